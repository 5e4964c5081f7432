"""Whether anything under some paths has changed, found without reading a file. Imports no table library."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tracegraph.git import GitError, git
from tracegraph.settings import GRAPH_FOLDER

_NOT_INPUT = {".git", "__pycache__", GRAPH_FOLDER}


def stamp(checkouts: Sequence[str], paths: Sequence[str]) -> str:
    """A hash of the commit of each checkout, of its files that git does not ignore, and of all under `paths`."""
    states = [
        *(state for checkout in checkouts for state in _of_checkout(Path(checkout))),
        *(_of_file(file) for path in paths for file in _files_under(path)),
    ]
    return hashlib.sha256(repr(states).encode()).hexdigest()


def _of_checkout(checkout: Path) -> Iterator[object]:
    with suppress(GitError):
        yield git(checkout, "rev-parse", "HEAD")
    with suppress(GitError):
        own = git(checkout, "rev-parse", "--git-path", "shallow", "--git-path", "config").splitlines()
        yield from (_of_file(str(checkout / os.fsdecode(name))) for name in own)
        listed = git(checkout, "ls-files", "-z", "-tco", "--exclude-standard").split(b"\0")[:-1]
        # The tag tells whether git tracks the file.
        yield from ((entry[0], _of_file(f"{checkout}/{os.fsdecode(entry[2:])}")) for entry in listed)


def _files_under(path: str) -> Iterator[str]:
    if not Path(path).is_dir():
        yield path
    for folder, folders, files in os.walk(path):
        folders[:] = sorted(set(folders) - _NOT_INPUT)
        yield from (f"{folder}/{name}" for name in sorted(files))


def _of_file(path: str) -> tuple[object, ...]:
    """An edit that keeps a file's size and sets its time back still moves its time of status change."""
    try:
        status = os.stat(path)  # noqa: PTH116  # A Path for each file doubles the time
    except OSError:
        return (path,)
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
