"""The files of a generation never change. These functions put them on disk, and find out if one has been damaged."""

import os
import shutil
import zlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

Seal = Sequence[int]
"""A file's size, its time of change and its CRC-32."""


def seal(path: Path, earlier: Seal | None = None) -> Seal:
    """Seal a file. One that still fits the seal of an earlier generation is not read again."""
    status = _status(path)
    return earlier if earlier and earlier[:2] == status else [*status, _checksum(path)]


def is_intact(path: Path, held: Seal) -> bool:
    """Say whether a file fits its seal. It is read only if its time has changed, as it has in a copied graph."""
    try:
        size, time = _status(path)
        return size == held[0] and (time == held[1] or _checksum_at(path, time, path.stat().st_ctime_ns) == held[2])
    except OSError:
        return False


def flush(*paths: Path) -> None:
    """Force files onto the disk. Otherwise a power cut could leave a seal for a file that never reached the disk."""
    for path in paths:
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def share(path: Path, folder: Path) -> None:
    """Put a file into another generation too, as a hard link where the file system has those."""
    try:
        (folder / path.name).hardlink_to(path)
    except OSError:
        shutil.copyfile(path, folder / path.name)


def _status(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


@lru_cache(256)
def _checksum_at(path: Path, *times: int) -> int:
    """Each query checks its file, and must not read all of a copied graph every time. An edit changes the `times`."""
    return _checksum(path)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
