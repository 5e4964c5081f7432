"""The embedded store's index for Cypher: a Ladybug file, which the first query of a generation makes from its tables.

The file is made in two steps, and the one without links is kept too. A decision leaves that one valid, so the query
after it copies only the links. Users' rules get a file of their own, without the suggested links.
"""

from __future__ import annotations

import json
import os
import shutil
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from tracegraph.graph_schema import FORMAT_VERSION, LINK_TYPES, TABLES, TRUSTED
from tracegraph.progress import stage
from tracegraph.store import seals
from tracegraph.store.cypher import Rows
from tracegraph.store.guard import Limits
from tracegraph.store.locks import locked

if TYPE_CHECKING:
    from tracegraph.store.ladybug import Reader

_LINK_TABLES = ("Layer", "MENTIONS", "SIMILAR_TO", *LINK_TYPES)
_WHOLE, _FACTS, _WITHOUT_LINKS = "graph.lbdb", "facts.lbdb", "without-links.lbdb"


class CypherIndex:
    def __init__(self) -> None:
        self._reader: Reader | None = None
        self._opening = threading.Lock()
        self._scratch: TemporaryDirectory[str] | None = None

    def query(
        self,
        generation: Path,
        checked: Callable[[Path], object],
        cypher: str,
        parameters: Mapping[str, Any],
        limits: Limits | None,
        facts_only: bool = False,
    ) -> Rows:
        """Answer from a generation's index. `checked` raises an error if the tables are not fit to make one from."""
        from tracegraph.store import confined, ladybug

        with self._opening:
            path = self._file_of(generation, checked, _FACTS if facts_only else _WHOLE)
        if limits:
            return confined.query(path, cypher, parameters, limits)
        with self._opening:
            reader = self._reader = self._reader if self._reader and self._reader.path == path else ladybug.Reader(path)
        return reader.query(cypher, parameters)

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()
        self._reader = self._scratch = None

    def _file_of(self, generation: Path, checked: Callable[[Path], object], file: str) -> Path:
        folder = generation
        if not _is_sound(folder / file) and not os.access(folder, os.W_OK):
            # The index of a graph that we may only read lasts as long as this object.
            self._scratch = self._scratch or TemporaryDirectory(prefix="tracegraph-index-")
            (folder := Path(self._scratch.name, generation.name)).mkdir(exist_ok=True)
        if not _is_sound(folder / file):
            checked(generation)
            self._reader = None
            with locked(folder.parent / "index.lock"), stage("Indexing the graph for Cypher"):
                others = [name for name in TABLES if name not in _LINK_TABLES]
                _make(folder / _WITHOUT_LINKS, None, generation, others)
                _make(folder / file, folder / _WITHOUT_LINKS, generation, _LINK_TABLES)
        return folder / file


def pass_on(last: Path, folder: Path, changed: Collection[str]) -> None:
    """Give a new generation the last one's index without links, if it has one that is still valid."""
    if set(changed) <= set(_LINK_TABLES) and _seal_of(last / _WITHOUT_LINKS).exists():
        with suppress(OSError):
            seals.share(last / _WITHOUT_LINKS, folder)
            seals.share(_seal_of(last / _WITHOUT_LINKS), folder)


def _make(path: Path, start: Path | None, generation: Path, names: Sequence[str]) -> None:
    """Add tables to a copy of the file `start`, unless another process has just done so. The seal is written last."""
    from tracegraph.store import ladybug
    from tracegraph.store.parquet import read_table

    if _is_sound(path):
        return
    for stale in path.parent.glob(f"{path.name}*"):
        stale.unlink()
    if start:
        shutil.copyfile(start, path)
    tables = {name: read_table(generation, name) for name in names}
    if path.name == _FACTS:
        tables |= {name: tables[name].clear() for name in ("CANDIDATE", "SIMILAR_TO")}
        tables["TRACES"] = tables["TRACES"].filter(tables["TRACES"]["origin"].is_in(TRUSTED))
    ladybug.add_tables(path, tables)
    seals.flush(path)
    _seal_of(path).write_text(json.dumps([[ladybug.storage_version(), FORMAT_VERSION], seals.seal(path)]))


def _is_sound(path: Path) -> bool:
    """Say whether the file is finished, undamaged, and of this Ladybug's format and our own."""
    from tracegraph.store import ladybug

    try:
        version, seal = json.loads(_seal_of(path).read_bytes())
        return version == [ladybug.storage_version(), FORMAT_VERSION] and seals.is_intact(path, seal)
    except (OSError, ValueError, TypeError):
        return False


def _seal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-seal.json")
