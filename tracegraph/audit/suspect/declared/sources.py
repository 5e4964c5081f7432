"""Lists the commits to go through, and the files that were each source in them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tracegraph.git.lineage import WORKING, Step, steps_to
from tracegraph.git.revisions import blobs_in, changed_paths
from tracegraph.loaders.requirements.readers import format_of
from tracegraph.settings import Settings
from tracegraph.versions.history import FileHistory
from tracegraph.versions.memory import Memory
from tracegraph.versions.old_sources import OldSource

File = tuple[str, str]
"""A path and a blob."""
_PACKED = (b"PK", b"%PDF", b"\xd0\xcf", b"\xff\xfe", b"\xfe\xff")
"""Files that begin so do not show their ids in their bytes."""


def steps_of(history: FileHistory, head: str, also: Iterable[str]) -> list[Step]:
    """Return the history, and then the working tree as one more step, which lists the files `also` in any case."""
    blobs, changed = blobs_in(history.folder, head), changed_paths(history.folder, head)
    edits = {
        path: (blobs.get(path), blobs[path] if path in blobs and path not in changed else history.working_file(path))
        for path in sorted({*changed, *also})
    }
    return [*steps_to(history.folder, head), Step(WORKING, (head,), edits)]


def with_former_paths(
    source: OldSource, steps: Sequence[Step], fitting: Callable[[list[File], list[File]], Iterable[str]]
) -> OldSource:
    """Add the files that were deleted by a commit which wrote to the source, and that held some of its content.

    That covers a move, a merger of files and a conversion to another format, which git would not all call renames.
    `fitting` takes the deleted files and the written ones, and chooses among the first.
    """
    for step in reversed(steps):
        deleted = [(path, old) for path, (old, new) in step.edits.items() if old and not new]
        if deleted := [each for each in deleted if not source.contains(each[0])]:
            written = [(path, new) for path, (old, new) in step.edits.items() if new and new != old]
            if written := [each for each in written if source.contains(each[0])]:
                source = replace(source, former=source.former.union(fitting(deleted, written)))
    return source


def holding_requirements(
    source: OldSource,
    ids: Collection[str],
    history: FileHistory,
    settings: Settings,
    memory: Memory,
    files: list[File],
    written: list[File],
) -> Iterator[str]:
    """Yield the paths of those files that hold any of these requirements."""
    files = (
        [each for each in files if format_of(Path(each[0]))] if any(source.holds(path) for path, _ in written) else []
    )
    last_words = {word for each in ids for word in re.findall(r"[\w.~-]*\w", each)[-1:]}
    for (path, blob), content in zip(files, history.contents([blob for _, blob in files]), strict=True):
        words = re.findall(r"[\w.~-]*\w", f"{Path(path).stem} {content.decode(errors='replace')}")
        if content.startswith(_PACKED) or not last_words.isdisjoint(words):
            if (held := memory.get(key := f"ids {path} {blob} {source.prefix} {source.is_folder}")) is None:
                alone = replace(source, former=frozenset([path]))
                memory.put({key: (held := list(alone.read([path], {path: blob}, history, settings).rows))})
            yield from [path] * any(each in ids for each in held)
