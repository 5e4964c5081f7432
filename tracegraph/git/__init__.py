"""Everything that runs git. No program that a repository's own configuration names is ever started."""

import os
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from tracegraph.errors import TracegraphError, first_line

_OPTIONS = (
    "core.fsmonitor=false",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
    # Larger files count as binary, which bounds the size of a patch.
    "core.bigFileThreshold=1m",
)
# Inside a hook these point at the hook's repository, whatever folder we name.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_ASKED_SINGLY = 8


class GitError(TracegraphError):
    """git ran, and failed."""


def git(folder: Path, *arguments: str, feed: bytes = b"", **variables: str) -> bytes:
    """Run git in a folder and return its output. `feed` is its input, and `variables` are added to its environment."""
    command = ["git", "-C", str(folder), *(part for option in _OPTIONS for part in ("-c", option)), *arguments]
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"} | variables
    try:
        done = subprocess.run(command, input=feed, capture_output=True, env=environment, check=False)
    except FileNotFoundError as error:
        raise TracegraphError("git is not installed, or not on PATH.") from error
    if done.returncode:
        raise GitError(f"git failed in {folder}: {first_line(done.stderr.decode(errors='replace'))}.")
    return done.stdout


def names_in(listing: bytes) -> list[str]:
    """Split the paths that git printed with `-z`."""
    return listing.decode(errors="replace").split("\0")[:-1]


def read_available(read: Callable[[Sequence[str]], dict[str, bytes]], names: Sequence[str]) -> dict[str, bytes]:
    """Return what `read` gives for those of the names that git can read.

    In a partial clone, git stops at the first object that it lacks. So a batch that fails is split and tried again.
    """
    try:
        return read(names) if names else {}
    except GitError:
        size = 1 if len(names) <= _ASKED_SINGLY else (len(names) + 1) // 2
        parts = [names[start : start + size] for start in range(0, len(names), size)] if len(names) > 1 else []
        return {name: value for part in parts for name, value in read_available(read, part).items()}


def in_checkout(folder: Path) -> bool:
    """Return whether a folder is inside a checkout. This is quick, since it runs no git."""
    return any((each / ".git").exists() for each in (folder, *folder.parents))


def is_shallow(repository: Path) -> bool:
    return git(repository, "rev-parse", "--is-shallow-repository").strip() == b"true"


def tracked_files(folder: Path, *pathspecs: str) -> list[str]:
    """Return the files under a folder that git tracks, or those of them that match a pathspec."""
    return names_in(git(folder, "ls-files", "-z", "--", *pathspecs))


def is_untracked(file: Path) -> bool:
    """Return whether a file in a checkout exists, and git does not track it. An ignored file counts."""
    return bool(git(file.parent, "ls-files", "--others", "--", f":(literal){file.name}"))


def is_ignored(repository: Path, path: str) -> bool:
    """Return whether the repository's own `.gitignore` files match a path, as they do for what a build makes."""
    try:
        matches = git(
            repository, "check-ignore", "--verbose", "--no-index", "-z", "--stdin", feed=f"{path}\0{path}/\0".encode()
        )
    except GitError:
        return False
    fields = names_in(matches)
    return any(
        file.endswith(".gitignore") and file[0] != "/" and rule[0] != "!"
        for file, rule in zip(fields[::4], fields[2::4], strict=True)
    )


def user_name(folder: Path) -> str | None:
    """Return the name that git would give to the author of a commit in a folder, if one is configured."""
    try:
        return git(folder, "config", "user.name").decode(errors="replace").strip()
    except GitError:
        return None


def repository_of(path: Path) -> Path | None:
    """Return the checkout that tracks something at or under `path`, or `path` if it is a bare repository."""
    path = path.resolve()
    folder = path if path.is_dir() else path.parent
    # Most calls ask about the top of a checkout, which needs no process to answer.
    if all((folder / ".git" / each).is_file() for each in ("HEAD", "index")):
        return folder
    try:
        is_bare, *way_up = git(folder, "rev-parse", "--is-bare-repository", "--show-cdup").split(b"\n")[:-1]
    except GitError as error:
        if "not a git repository" in str(error):
            return None
        raise
    if is_bare == b"true":
        return folder
    if not way_up:
        raise GitError(f"{folder} is inside git's own folder. Name the checkout instead.")
    top = (folder / os.fsdecode(way_up[0])).resolve()
    return top if top == folder or git(folder, "ls-files", "-z") else None


def top_of(path: Path) -> Path:
    """Return the repository that a path is in. Outside one, return the folder itself, or a file's folder."""
    return repository_of(path) or (path if path.is_dir() else path.parent)
