"""A cache of results that are slow to compute, in the user's cache folder. Deleting it loses nothing but time.

Values are plain data, and each carries a checksum. A damaged value counts as missing, and a damaged file is replaced.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from tracegraph.errors import TracegraphError

_FORMAT = 2
# The files of format 1 hold pickles, and may hold secrets.
_RETIRED = ("builds", "dropped-words", "fingerprints", "parsed", "text-vectors")
_ENVIRONMENT_ERRORS = ("BUSY", "LOCKED", "FULL", "IOERR", "CANTOPEN", "PERM", "NOMEM")
"""These SQLite errors come from the disk or from another process, so replacing the file would not cure them."""
_chosen_folder: ContextVar[Path | None] = ContextVar("cache", default=None)


class Cache:
    """A cache stores bytes by key. A key holds one version, so a newer result replaces the one that is out of date."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None

    def get(self, key: bytes, version: bytes = b"") -> bytes | None:
        sql = "SELECT CAST(value AS BLOB), checksum FROM results WHERE key = ? AND version = ?"
        rows = self._run(sql, [(key, version)])
        return next((value for value, held in rows if held == _checksum(key, version, value or b"")), None)

    def put(self, rows: Iterable[tuple[bytes, bytes, bytes]]) -> None:
        """Store rows that each hold a key, a version and a value."""
        self._run("REPLACE INTO results VALUES (?, ?, ?, ?)", [(*row, _checksum(*row)) for row in rows])

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _run(self, sql: str, rows: Sequence[Sequence[object]], may_replace: bool = True) -> list[Any]:
        try:
            with self._connected() as connection:
                return [found for row in rows for found in connection.execute(sql, row)]
        except (sqlite3.Error, UnicodeError) as error:
            if not may_replace or any(cause in getattr(error, "sqlite_errorname", "") for cause in _ENVIRONMENT_ERRORS):
                raise TracegraphError(
                    f"The cache {self._path} failed: {error}. Check that the disk has room; the file is safe to delete."
                ) from error
        self.close()
        _remove(self._path)
        return self._run(sql, rows, may_replace=False)

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = sqlite3.connect(self._path, timeout=60)
            self._connection.execute(
                "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, version BLOB, value BLOB, checksum INTEGER)"
            )
        return self._connection


@contextmanager
def cached_in(folder: Path) -> Iterator[None]:
    """Keep the block's results in another folder, and leave the user's cache as it is."""
    token = _chosen_folder.set(folder)
    try:
        yield
    finally:
        _chosen_folder.reset(token)


def cache_folder() -> Path:
    import platformdirs

    folder = Path(
        _chosen_folder.get() or os.environ.get("TRACEGRAPH_CACHE") or platformdirs.user_cache_dir("tracegraph")
    )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def open_cache(name: str) -> Iterator[Cache]:
    folder = cache_folder()
    for retired in _RETIRED:
        _remove(folder / f"{retired}.sqlite")
    with closing(Cache(folder / f"{name}-{_FORMAT}.sqlite")) as cache:
        yield cache


def _checksum(key: bytes, version: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key + version))


def _remove(database: Path) -> None:
    for path in (database, database.with_name(f"{database.name}-journal")):
        path.unlink(missing_ok=True)
