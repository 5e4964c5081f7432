"""The files that commits changed, and their patches. This is the only parser of git's diff output."""

import os
import re
import uuid
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tracegraph.git import GitError, git, read_available

_RAW = ("--raw", "-z", "--no-abbrev", "--no-ext-diff", "--no-textconv")
_RAW_ENTRY = re.compile(rb"\n?:(\d+) (\d+) (\w+) (\w+) (?:[RC]\d*\0([^\0]*)|[A-Z]\d*)\0([^\0]*)\0")
_BLOBS = re.compile(rb"\nindex (\w+)\.\.(\w+)")


class Edit(NamedTuple):
    """The change to one file. A blob is None where there was no file, or where the file is the working tree's."""

    commit: str | None
    old_path: str
    path: str
    old_blob: str | None
    blob: str | None


class Patch(NamedTuple):
    """An edit with git's file modes before and after it, and its changed lines.

    Each line of `hunks` starts with a line break. It is empty for a binary file, and if no line changed.
    Secrets in it are not masked yet.
    """

    edit: Edit
    old_mode: int
    mode: int
    hunks: bytes


def edits_along(repository: Path, revisions: str, most: int = -1) -> list[Edit]:
    """Return the edits along first parents, newest first, so that a merge stands for its whole branch."""
    marker = _new_marker()
    options = ("--first-parent", "--diff-merges=first-parent", "--root", f"--format={marker}%H", f"--max-count={most}")
    output = _with_renames(repository, "log", options, revisions)
    return [patch.edit for commit, record in _records(output, marker) for patch in _patches(commit, record)]


def all_edits(repository: Path, head: str) -> Iterator[tuple[list[str], dict[str, tuple[str | None, str | None]]]]:
    """Yield each commit's SHA with its parents', parents first, and by path the blobs before and after it.

    A merge is compared with its first parent. No file is read, and a symbolic link or a submodule counts as no file.
    """
    marker = _new_marker()
    options = ("--topo-order", "--reverse", "--diff-merges=first-parent", "--root", "--no-renames", "--no-relative")
    output = git(repository, "log", *_RAW, *options, f"--format={marker}%H %P", "--end-of-options", head, "--")
    for commits, record in _records(output, marker):
        yield (
            commits.split(),
            {
                path.decode(errors="replace"): (_plain_blob(old_mode, old), _plain_blob(mode, new))
                for old_mode, mode, old, new, _, path in _RAW_ENTRY.findall(record)
            },
        )


def _plain_blob(mode: bytes, name: bytes) -> str | None:
    return name.decode() if mode.startswith(b"100") else None


def edits_between(repository: Path, revisions: str) -> list[Edit]:
    """Return the edits that `git diff` shows for a range, or for one commit against the working tree."""
    return [patch.edit for patch in _patches(None, _with_renames(repository, "diff", (), revisions))]


def commit_patches(repository: Path, commits: Sequence[str], *options: str) -> Iterator[tuple[str, list[Patch]]]:
    """Yield each commit with its patches, leaving out a commit if the clone lacks it or a file that it changed.

    `options` go to `git diff-tree`. Without `--patch` no file is read, and the hunks are empty.
    """
    # Today's `.gitattributes` must not change an old commit's patch, so git sees neither the checkout nor its index.
    # The attribute `diff=java` would also triple git's time.
    folder = os.fsdecode(git(repository, "rev-parse", "--absolute-git-dir").rstrip(b"\n"))
    apart = {"GIT_DIR": folder, "GIT_WORK_TREE": folder, "GIT_INDEX_FILE": f"{folder}/no-index"}
    marker = _new_marker()
    command = ("diff-tree", "--stdin", "-r", "--always", "--root", "--full-index", f"--format={marker}%H", *_RAW)

    def read(some: Sequence[str]) -> dict[str, bytes]:
        feed = "".join(f"{commit}\n" for commit in some).encode()
        return dict(_records(git(Path(folder), *command, *options, feed=feed, **apart), marker))

    return ((commit, _patches(commit, record)) for commit, record in read_available(read, commits).items())


def _with_renames(repository: Path, command: str, options: Sequence[str], revisions: str) -> bytes:
    arguments = (*_RAW, "--ignore-submodules", *options, "--end-of-options", revisions, "--")
    try:
        return git(repository, command, "-M", *arguments)
    except GitError:
        # A partial clone lacks old files, and only exact renames can be found without them.
        return git(repository, command, "-M100%", *arguments)


def _new_marker() -> str:
    """Return a text to put before each commit. It is random, because a patch can hold any fixed one, even NUL."""
    return uuid.uuid4().hex


def _records(output: bytes, marker: str) -> Iterator[tuple[str, bytes]]:
    for record in output.split(marker.encode())[1:]:
        commit, _, rest = record.partition(b"\0")
        yield commit.decode(), rest


def _patches(commit: str | None, record: bytes) -> list[Patch]:
    """Parse one commit's output: a raw entry for each file, and then the patches."""
    entries, position = [], 0
    while entry := _RAW_ENTRY.match(record, position):
        entries.append(entry.groups())
        position = entry.end()
    hunks = _hunks_by_blobs(record[position:])

    def take(blobs: tuple[bytes, bytes]) -> bytes:
        return waiting.popleft() if (waiting := hunks.get(blobs)) else b""

    patches = []
    for old_mode, mode, old, new, old_path, path in entries:
        name = path.decode(errors="replace")
        edit = Edit(commit, old_path.decode(errors="replace") if old_path else name, name, _blob(old), _blob(new))
        if old_mode[:2] != mode[:2] and edit.old_blob and edit.blob:
            # git prints a file that became a link, or the reverse, as a deletion and an addition.
            lines = take((old, b"0" * len(new))) + take((b"0" * len(old), new))
        else:
            lines = take((old, new))
        patches.append(Patch(edit, int(old_mode, 8), int(mode, 8), lines))
    return patches


def _hunks_by_blobs(patches: bytes) -> dict[tuple[bytes, bytes], deque[bytes]]:
    """Group the files' hunks by their old and new blob, which unlike a path git never quotes."""
    found = defaultdict[tuple[bytes, bytes], deque[bytes]](deque)
    for patch in patches.split(b"\ndiff --git "):
        if (start := patch.find(b"\n@@ ")) >= 0 and (blobs := _BLOBS.search(patch, 0, start)):
            found[blobs[1], blobs[2]].append(patch[start:])
    return found


def _blob(name: bytes) -> str | None:
    return name.decode() if name.strip(b"0") else None
