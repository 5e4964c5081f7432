"""Running git, without running anything that a repository's own configuration names."""

import os
import subprocess
from collections.abc import Sequence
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


class GitError(TracegraphError):
    """git ran, and failed."""


def git(folder: Path, *arguments: str, feed: bytes = b"", **variables: str) -> bytes:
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


def diff_tree(repository: Path, commits: Sequence[str], *options: str) -> bytes:
    """Those commits' changes, read apart from the checkout and its index.

    Today's `.gitattributes` must not change what an old commit's patch says. Its `diff=java` also triples git's time.
    """
    folder = os.fsdecode(git(repository, "rev-parse", "--absolute-git-dir").rstrip(b"\n"))
    apart = {"GIT_DIR": folder, "GIT_WORK_TREE": folder, "GIT_INDEX_FILE": f"{folder}/no-index"}
    feed = "".join(f"{commit}\n" for commit in commits).encode()
    return git(Path(folder), "diff-tree", "--stdin", "-r", *options, feed=feed, **apart)


def in_checkout(folder: Path) -> bool:
    """A quick test that runs no git."""
    return any((each / ".git").exists() for each in (folder, *folder.parents))


def is_shallow(repository: Path) -> bool:
    return git(repository, "rev-parse", "--is-shallow-repository").strip() == b"true"


def repository_of(path: Path) -> Path | None:
    """The checkout that tracks something at or under `path`, or `path` if it is a bare repository."""
    path = path.resolve()
    folder = path if path.is_dir() else path.parent
    try:
        if git(folder, "rev-parse", "--is-bare-repository").strip() == b"true":
            return folder
        top = Path(os.fsdecode(git(folder, "rev-parse", "--show-toplevel").rstrip(b"\n"))).resolve()
    except GitError as error:
        if "not a git repository" in str(error):
            return None
        raise
    return top if top == folder or git(folder, "ls-files", "-z") else None


def top_of(path: Path) -> Path:
    """The repository that a path is in. Outside one, the folder itself, or a file's folder."""
    return repository_of(path) or (path if path.is_dir() else path.parent)
