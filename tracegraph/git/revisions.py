"""Commits, and the files that git holds for them."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from tracegraph.git import GitError, git, names_in, read_available

_OBJECT_HEADER = re.compile(rb"(?:\w+ (\w+) (\d+)|.*)\n")


def commit_named(folder: Path, name: str | None) -> str | None:
    """Return the SHA of a commit. It is None in a plain folder, and if the clone has no such commit."""
    if name is None or not (folder / ".git").exists():
        return None
    try:
        return git(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").decode().strip()
    except GitError:
        return None


def is_ancestor(repository: Path, commit: str, other: str) -> bool:
    """Return whether the clone has `commit`, and `other` is that commit or comes after it."""
    try:
        git(repository, "merge-base", "--is-ancestor", "--end-of-options", commit, other)
    except GitError:
        return False
    return True


def commits_in(repository: Path, revisions: str, *, merges: bool = True) -> list[str]:
    """Return the SHAs of the commits in a range, newest first."""
    options = () if merges else ("--no-merges", "--date-order")
    return git(repository, "rev-list", *options, "--end-of-options", revisions, "--").decode().split()


def count_commits(repository: Path, head: str) -> int:
    """Count a commit and all its ancestors that the clone holds."""
    return int(git(repository, "rev-list", "--count", "--end-of-options", head, "--"))


def messages_in(repository: Path, revisions: str, most: int = -1) -> str:
    """Return the messages of the commits in a range as one text, newest first."""
    options = ("--format=%B", f"--max-count={most}", "--end-of-options")
    return git(repository, "log", *options, revisions, "--").decode(errors="replace")


def logged(repository: Path, head: str, placeholders: Iterable[str]) -> list[str]:
    """Return those fields of each commit that `head` reaches, as one list. Children come before their parents."""
    return names_in(git(repository, "log", "-z", "--date-order", f"--format={'%x00'.join(placeholders)}", head, "--"))


def history_digest(repository: Path) -> str:
    """Hash all that decides what `git log` says: HEAD, where the history is cut or grafted, and names and remotes."""
    parts = [git(repository, "config", "--list")]
    files = git(repository, "rev-parse", "--git-path", "shallow", "--git-path", "info/grafts").splitlines()
    for file in (repository / os.fsdecode(name) for name in (*files, b".mailmap")):
        parts.append(file.read_bytes() if file.is_file() and not file.is_symlink() else b"")
    with suppress(GitError):
        parts.append(git(repository, "rev-parse", "HEAD", "--glob=refs/replace/*", "--"))
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def last_change(repository: Path, file: Path, head: str) -> str | None:
    """Return the last commit up to `head` that changed a file, which may lie outside the repository."""
    if not file.is_relative_to(repository):
        return None
    return git(repository, "log", "-1", "--format=%H", head, "--", f":(literal){file}").decode().strip() or None


def deleting_commit(repository: Path, path: str, head: str) -> str | None:
    """Return the last commit up to `head` that deleted a file or moved it away."""
    options = ("-1", "--format=%H", "--no-renames", "--no-follow", "--diff-filter=D")
    return git(repository, "log", *options, head, "--", f":(literal){path}").decode().strip() or None


def paths_in(repository: Path, tree: str) -> list[str]:
    """Return the paths of all the files in a commit, or in a folder that is named as `commit:folder`."""
    return names_in(git(repository, "ls-tree", "-r", "-z", "--name-only", tree))


def blobs_in(repository: Path, commit: str) -> dict[str, str]:
    """Return the blob of each plain file in a commit, by its path."""
    entries = (each.partition("\t") for each in names_in(git(repository, "ls-tree", "-r", "-z", commit)))
    return {path: about.rpartition(" ")[2] for about, _, path in entries if about.startswith("100")}


def changed_paths(repository: Path, commit: str) -> set[str]:
    """Return the files of the working tree that differ from a commit's, including untracked ones."""
    changed = git(repository, "diff", "--name-only", "--no-renames", "-z", commit, "--")
    return {*names_in(changed), *names_in(git(repository, "ls-files", "-z", "--others", "--exclude-standard"))}


def count_present(repository: Path, blobs: Collection[str]) -> int:
    """Count the blobs that the clone holds, without fetching those that a partial clone lacks."""
    options = ("--objects", "--missing=print", "--ignore-missing", "--stdin")
    lines = git(repository, "rev-list", *options, feed="\n".join(blobs).encode()).split(b"\n")
    return sum(line[:1].isalnum() for line in lines)


def contents(repository: Path, names: Sequence[str]) -> list[bytes]:
    """Return the content of each blob, named by its hash or as `commit:path`. It is empty if the clone lacks it."""
    found = read_available(partial(_blobs, repository), names)
    return [found.get(name, b"") for name in names]


def _blobs(repository: Path, names: Sequence[str]) -> dict[str, bytes]:
    feed = "".join(name.replace("\n", " ") + "\n" for name in names).encode()
    output, position, found = git(repository, "cat-file", "--batch", "--buffer", feed=feed), 0, {}
    for name in names:
        if header := _OBJECT_HEADER.match(output, position):
            position = header.end() + (int(header[2]) + 1 if header[2] else 0)
            if header[1] == b"blob":
                found[name] = output[header.end() : position - 1]
    return found
