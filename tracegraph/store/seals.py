"""Whether a generation's files are still as they were written."""

import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

Seal = Sequence[int]
"""A file's size, its time of change and its CRC-32."""


def seals_of(folder: Path, earlier: Mapping[str, Seal]) -> dict[str, Seal]:
    """Seal each file. One that an earlier generation passed on is not read again."""
    seals = {}
    for path in sorted(folder.iterdir()):
        status, held = _status(path), earlier.get(path.name)
        seals[path.name] = held if held and held[:2] == status else [*status, _checksum(path)]
    return seals


def broken(folder: Path, seals: Mapping[str, Seal], pattern: str) -> list[str]:
    """Name the files that match `pattern` and are lost or altered.

    A file is read only if its time has changed, as it also does when a graph is copied.
    """

    def is_intact(path: Path, seal: Seal) -> bool:
        try:
            size, time = _status(path)
            return size == seal[0] and (time == seal[1] or _checksum_at(path, time, path.stat().st_ctime_ns) == seal[2])
        except OSError:
            return False

    return [name for name, seal in seals.items() if Path(name).match(pattern) and not is_intact(folder / name, seal)]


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
