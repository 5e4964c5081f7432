"""Reads a source of requirements as it was in a commit, with the includes and settings that it had then."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph
from tracegraph.loaders.files import suffix_of
from tracegraph.loaders.formats.places import portable
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.requirements import requirement_rows
from tracegraph.loaders.requirements.items import ReadContext
from tracegraph.loaders.requirements.readers import READ_TOGETHER, format_of
from tracegraph.loaders.requirements.surroundings import Surroundings
from tracegraph.loaders.sources import layers_of
from tracegraph.settings import Settings
from tracegraph.versions.history import FileHistory

Tree = Mapping[str, str]
"""The blob of each file, by its path."""
_REACHES_OTHER_FILES = re.compile(rb"needextend|needimport|<SPEC-RELATION\b")


@dataclass
class Reading:
    """What some files gave. `asked` has every other path that a reader looked for, whether it existed or not.

    `is_entangled` says that one file may change the requirements of another, so only all of them can be read.
    """

    rows: dict[str, dict[str, Any]] = field(default_factory=dict)
    asked: set[str] = field(default_factory=set)
    unreadable: set[str] = field(default_factory=set)
    is_entangled: bool = False


@dataclass(frozen=True)
class OldSource:
    """A file or folder that the user named. `former` are the paths outside it at which its files once lay.

    `suffixes` are those of the files that hold its requirements today.
    """

    root: str
    prefix: str
    is_folder: bool
    former: frozenset[str] = frozenset()
    suffixes: frozenset[str] = frozenset()

    def contains(self, path: str) -> bool:
        return self.root in (path, ".") or path.startswith(f"{self.root}/") or path in self.former

    def holds(self, path: str) -> bool:
        """Return whether a build would read a file at this path for its requirements."""
        is_there = self.contains(path) and bool(format_of(Path(path)))
        return is_there and not (self.is_folder and path.rpartition("/")[2].startswith((".", "~$")))

    def read(self, paths: Sequence[str], tree: Tree, history: FileHistory, settings: Settings) -> Reading:
        """Read some of its files. If that fails, each is read alone, so that one bad file hides no other."""
        # Where two files have one id, the first counts. A copy at a former path, or an export, must not be that one.
        paths = sorted(paths, key=lambda path: (path in self.former, suffix_of(path) not in self.suffixes))
        reading = Reading()
        with self._checked_out(tree, history, reading.asked) as (top, provide):
            for path, content in zip(paths, history.contents([tree[each] for each in paths]), strict=True):
                provide(path)
                reading.is_entangled |= format_of(Path(path)) in READ_TOGETHER
                reading.is_entangled |= bool(_REACHES_OTHER_FILES.search(content))
            reading.asked.clear()

            def add(some: Sequence[str]) -> bool:
                around = _OldSurroundings(top / self.root, top, tree, provide)
                context = replace(ReadContext.of(settings), source=top / self.root, surroundings=around)
                context = replace(context, is_one_file=not self.is_folder, wants_only_items=True)
                try:
                    rows = requirement_rows([top / each for each in some], self.prefix, context, top)
                except TracegraphError:
                    return False
                reading.rows = {row["id"]: row for row in rows} | reading.rows
                return True

            if not add(paths):
                reading.unreadable = {path for path in paths if len(paths) == 1 or not add([path])}
        return reading

    @contextmanager
    def _checked_out(
        self, tree: Tree, history: FileHistory, asked: set[str]
    ) -> Iterator[tuple[Path, Callable[[str], None]]]:
        """Give an empty folder, and a function that writes one file of the tree there."""

        def provide(path: str) -> None:
            asked.add(path)
            # A tree can name any path, and the file system may refuse one that git takes.
            if path in tree and not {"", "..", ".git"} & set(re.split(r"[/\\]", path.lower())):
                with suppress(OSError):
                    (top / path).parent.mkdir(parents=True, exist_ok=True)
                    with (top / path).open("xb") as file:
                        file.write(history.content(tree[path]))

        with TemporaryDirectory() as folder:
            top = Path(folder).resolve()
            # This ends the search for a tool's settings, which would go on among other people's temporary files.
            (top / ".git").mkdir()
            if self.is_folder:
                (top / self.root).mkdir(parents=True, exist_ok=True)
            yield top, provide


class _OldSurroundings(Surroundings):
    """These take each file from git when a reader asks for it, so a large repository is never checked out."""

    def __init__(self, source: Path, top: Path, tree: Tree, provide: Callable[[str], None]) -> None:
        super().__init__(source, Skipped())
        self._folder, self._tree, self._provide = top, tree, provide

    @cached_property
    def _top(self) -> Path:
        return self._folder

    def file(self, path: Path, nearby: Path | None = None) -> Path | None:
        return super().file(self._provided(path), nearby)

    def file_within(self, path: Path, place: Path) -> Path | None:
        return super().file_within(self._provided(path), place)

    def files_ending_in(self, suffix: str) -> list[Path]:
        paths = sorted(path for path in self._tree if path.lower().endswith(suffix))
        return list(filter(None, (self.file(self._top / path) for path in paths)))

    def _provided(self, path: Path) -> Path:
        plain = Path(os.path.normpath(path))
        if plain.is_relative_to(self._top):
            self._provide(portable(plain, self._top))
        return plain


def old_sources(graph: Graph, top: Path, kind: str = "requirements") -> dict[str, OldSource]:
    """Return those sources of a kind that lie in the repository, by layer."""
    found = {}
    for layer in layers_of(graph, kind):
        # A source that was ingested before its repository is known by its full path.
        named = layer.partition(":")[2]
        if not Path(root := portable(Path(named), top)).is_absolute():
            prefix, paths = (
                graph.sources[layer].removesuffix(named)[:-1],
                graph.select("Requirement", "path", layer=layer),
            )
            suffixes = frozenset(map(suffix_of, paths["path"].drop_nulls().unique()))
            found[layer] = OldSource(root, prefix, (top / root).is_dir(), suffixes=suffixes)
    return found
