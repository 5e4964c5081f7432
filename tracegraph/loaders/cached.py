"""Files through a parser. Each is parsed on its own, so on any machine, and again only when it changes."""

import gc
import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from tracegraph.cache import open_cache
from tracegraph.loaders.collector import without_collector
from tracegraph.progress import stage
from tracegraph.shards import map_shards, shards_of

_CHARACTERS_PER_SHARD = 1_500_000


@dataclass(frozen=True)
class CachedParser:
    """`parse` turns a file's name and text into bytes. It depends only on its own package and on `libraries`."""

    title: str
    parse: Callable[[str, str], bytes]
    package: str
    libraries: Sequence[str]

    def __call__(self, checkout: Path, texts: Mapping[str, str]) -> dict[str, bytes]:
        entries = {name: self.entry(checkout, name, text) for name, text in texts.items()}
        with open_cache("parsed") as cache:
            found = {name: parsed for name, entry in entries.items() if (parsed := cache.get(*entry)) is not None}
            missing = [(name, text) for name, text in texts.items() if name not in found]
            shards = shards_of(missing, _CHARACTERS_PER_SHARD, lambda file: len(file[1]))
            with stage(self.title, len(missing)) as advance:
                for fresh in map_shards(partial(_parse_shard, self.parse), shards):
                    cache.put((*entries[name], parsed) for name, parsed in fresh.items())
                    found |= fresh
                    advance(len(fresh))
        return found

    def entry(self, checkout: Path, name: str, text: str) -> tuple[bytes, bytes]:
        """Return the cache's key and version for a result that depends on the text."""
        key = hashlib.sha256(os.fsencode(f"{self.package}\0{checkout}\0{name}")).digest()
        return key, hashlib.sha256(self._version + text.encode()).digest()

    @cached_property
    def _version(self) -> bytes:
        from importlib.metadata import version

        here = Path(__file__).parent
        files = [
            *sorted((here / self.package).rglob("*.py")),
            here / "formats/text.py",
            *sorted(here.glob("secrets/*.py")),
        ]
        sources = [path.read_bytes() for path in files]
        return hashlib.sha256(b"\0".join(sources + [version(name).encode() for name in self.libraries])).digest()


def _parse_shard(parse: Callable[[str, str], bytes], files: Sequence[tuple[str, str]]) -> dict[str, bytes]:
    with without_collector():
        parsed = {}
        for name, text in files:
            parsed[name] = parse(name, text)
            # A file's elements form cycles. Freeing them now, while they are in the processor's cache, is cheapest.
            gc.collect(0)
        return parsed
