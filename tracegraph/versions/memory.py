"""Keeps what was read from old commits between runs. A value depends only on its key, the settings and our own code."""

import json
import sysconfig
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from tracegraph.cache import Cache, open_cache
from tracegraph.settings import Settings

_ROWS_AT_ONCE = 200


class Memory:
    def __init__(self, held: Cache, settings: Settings) -> None:
        self._held, self._waiting = held, list[tuple[bytes, bytes, bytes]]()
        inputs = settings.build_inputs()
        choices = [inputs.get("columns"), inputs.get("patterns"), settings.watch_attributes, settings.ignore_attributes]
        self._choices = json.dumps(choices)

    def get(self, key: str, version: str = "") -> Any:
        """Return a value as it reads back from JSON, or None. A key holds only the latest of its versions."""
        held = self._held.get(*self._entry(key, version))
        return None if held is None else json.loads(zlib.decompress(held))

    def put(self, values: Mapping[str, Any], version: str = "") -> None:
        for key, value in values.items():
            self._waiting.append((*self._entry(key, version), zlib.compress(json.dumps(value).encode(), 1)))
        if len(self._waiting) >= _ROWS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        if self._waiting:
            self._held.put(self._waiting)
        self._waiting = []

    def _entry(self, key: str, version: str) -> tuple[bytes, bytes]:
        return _hashed(f"{self._choices}\0{key}"), _code_digest() + _hashed(version)


@contextmanager
def open_memory(settings: Settings) -> Iterator[Memory]:
    with open_cache("dates") as held:
        yield (memory := Memory(held, settings))
        memory.flush()


def _hashed(text: str) -> bytes:
    return sha256(text.encode(errors="backslashreplace")).digest()


@cache
def _code_digest() -> bytes:
    """Hash our own code, and the names of the installed libraries, which have their releases."""
    top, installed = Path(__file__).parents[1], Path(sysconfig.get_path("purelib")).glob("*.dist-info")
    libraries = " ".join(sorted(each.name for each in installed)).encode()
    files = sorted(top.rglob("*.py"))
    return sha256(libraries + b"\0".join(file.read_bytes() for file in files)).digest()
