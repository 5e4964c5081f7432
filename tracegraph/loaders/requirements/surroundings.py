"""Finds the files that a reader needs beyond the one at hand: those that it includes, and the settings above it.

Anybody who can commit can name such a file. So every reader asks here, and never gets one that lies outside the
repository, is in `.git`, or may hold secrets.
"""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from tracegraph.git import top_of
from tracegraph.loaders.files import Folder, suffix_of
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.secrets import SECRET_FILE


class Surroundings:
    """`consulted` collects the files that were handed out. They belong in the digest of the `source`."""

    def __init__(self, source: Path, skipped: Skipped) -> None:
        self.source, self._skipped = source.resolve(), skipped
        self.consulted: set[Path] = set()

    @cached_property
    def _top(self) -> Path:
        return top_of(self.source)

    def file_within(self, path: Path, place: Path) -> Path | None:
        """Return the file that a path leads to, or None if it is missing or is not one that `place` may give."""
        if file := readable_within(path, place):
            self.consulted.add(file)
        return file

    def file(self, path: Path, nearby: Path | None = None) -> Path | None:
        """Return a file of the folder `nearby` or of the source's repository. Without one, its folder counts."""
        # Asking git for the repository starts a process, so that comes last.
        if not os.path.lexists(path):
            return None
        return self.file_within(path, nearby or self.source) or self.file_within(path, self._top)

    def files_ending_in(self, suffix: str) -> list[Path]:
        """Return such files of the source's repository. Outside one, these are those in the source and beside it."""
        own = Folder(self.source, named=True)
        folders = [own, Folder(own.repository, named=True)] if own.repository else [own]
        paths = [each.base / name for each in folders for name in each.names(lambda name: suffix_of(name) == suffix)]
        beside = [] if own.repository else sorted(own.path.parent.glob(f"*{suffix}"))
        files = (self.file_within(path, own.repository or own.path.parent) for path in paths + beside)
        return list(dict.fromkeys(filter(None, files)))

    def settings_above(self, file: Path, names: Sequence[str]) -> Iterator[Path]:
        """Yield the files with these names in a file's folder and those above it, up to the top of its checkout."""
        for folder in (file.parent.resolve() / file.name).parents:
            for path in (folder / name for name in names):
                if self.file(path, folder):
                    yield path
                elif path.is_symlink():
                    cause = "Settings that are links to a missing or secret file, or out of the repository"
                    self._skipped.guess(cause, path.name, Place(path))
            if (folder / ".git").exists():
                return


def readable_within(path: Path, place: Path) -> Path | None:
    """Follow a path's symbolic links, and return its file if that is in `place`, outside `.git` and no secret file."""
    try:
        inner = (file := path.resolve(strict=True)).relative_to(place)
        is_private = ".git" in map(str.lower, inner.parts) or SECRET_FILE.search(inner.as_posix())
        return file if file.is_file() and not is_private else None
    except (OSError, ValueError, RuntimeError):
        return None
