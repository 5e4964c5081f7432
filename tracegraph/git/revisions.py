"""Files as git remembers them."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tracegraph.git import GitError, git

_ENTRY = re.compile(
    rb"\n?:\d+ \d+ (?P<old>\w+) (?P<new>\w+) (?:R\d*\0(?P<old_path>[^\0]*)|\w+)\0(?P<path>[^\0]*)\0|(?P<commit>\w+)\0"
)
RAW = ("--raw", "-z", "--no-abbrev", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules")


@dataclass(frozen=True)
class Edit:
    """What happened to one file. A blob is None where there was no file, or where it is the working tree's."""

    commit: str | None
    old_path: str
    path: str
    old_blob: str | None
    blob: str | None


def edits_along(repository: Path, revisions: str, most: int = -1) -> list[Edit]:
    """The newest first, along first parents, so that a merge stands for its whole branch."""
    options = ("--first-parent", "--diff-merges=first-parent", "--root", "--format=%H", f"--max-count={most}")
    return _listed(repository, "log", options, revisions)


def edits_between(repository: Path, revisions: str) -> list[Edit]:
    """As `git diff` reads `revisions`: a range, or one commit against the working tree."""
    return _listed(repository, "diff", (), revisions)


def changed_paths(repository: Path, commit: str) -> set[str]:
    """The files of the working tree that differ from that commit's, untracked ones too."""
    listings = (
        git(repository, "diff", "--name-only", "--no-renames", "-z", commit, "--"),
        git(repository, "ls-files", "-z", "--others", "--exclude-standard"),
    )
    return {name for listing in listings for name in listing.decode(errors="replace").split("\0") if name}


def contents(repository: Path, names: Sequence[str]) -> list[bytes]:
    """Each blob, named by its hash or as `commit:path`. Empty for one that the clone lacks."""
    feed = "".join(name.replace("\n", " ") + "\n" for name in names).encode()
    try:
        output = io.BytesIO(git(repository, "cat-file", "--batch", feed=feed))
    except GitError:
        # In a partial clone, git stops at the first that it lacks.
        return [b""] if len(names) == 1 else [each for name in names for each in contents(repository, [name])]
    found = []
    for _ in names:
        header = re.fullmatch(rb"\w+ (\w+) (\d+)\n", output.readline())
        content = output.read(int(header[2]) + 1)[:-1] if header else b""
        found.append(content if header and header[1] == b"blob" else b"")
    return found


def commit_named(folder: Path, name: str | None) -> str | None:
    """Its SHA. None in a plain folder, and if the clone has no such commit."""
    if name is None or not (folder / ".git").exists():
        return None
    try:
        return git(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").decode().strip()
    except GitError:
        return None


def is_ancestor(repository: Path, commit: str, other: str) -> bool:
    """Whether the clone has `commit`, and `other` is it or comes after it."""
    try:
        git(repository, "merge-base", "--is-ancestor", "--end-of-options", commit, other)
    except GitError:
        return False
    return True


def _listed(repository: Path, command: str, options: Sequence[str], revisions: str) -> list[Edit]:
    try:
        output = git(repository, command, *RAW, *options, "--end-of-options", revisions, "--")
    except GitError:
        # A partial clone lacks old files, and only exact renames can be found without them.
        output = git(repository, command, *RAW, "-M100%", *options, "--end-of-options", revisions, "--")
    return list(edits_in(output))


def edits_in(output: bytes) -> Iterator[Edit]:
    commit = None
    for entry in _ENTRY.finditer(output):
        if entry["commit"]:
            commit = entry["commit"].decode()
        else:
            old_path, path = (
                each.decode(errors="replace") for each in (entry["old_path"] or entry["path"], entry["path"])
            )
            old, new = (each.decode() if each.strip(b"0") else None for each in (entry["old"], entry["new"]))
            yield Edit(commit, old_path, path, old, new)
