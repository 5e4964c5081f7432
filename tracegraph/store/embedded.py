"""The embedded store: Parquet tables, and a Ladybug database made from them for Cypher.

Each write fills a new `generation-*` folder and then renames a manifest over the old one, so readers
never wait, and a write that dies leaves the last graph whole. The tables are the graph; `repair` can make all other
files again.
"""

from __future__ import annotations

import hashlib
import json
import re
import shutil
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tracegraph.errors import TracegraphError, first_line
from tracegraph.graph_schema import FORMAT_VERSION, TABLES
from tracegraph.progress import stage
from tracegraph.store import ladybug, seals
from tracegraph.store.contract import Drafted, LastRead, result_of
from tracegraph.store.cypher import Rows, check_format
from tracegraph.store.guard import Limits, reading_only

if TYPE_CHECKING:
    import polars as pl

    from tracegraph.graph import Graph, Layer
    from tracegraph.store.generations import HeadStart

Result = TypeVar("Result")
_MANIFEST = "tracegraph-manifest.json"
_GENERATION = "generation-"
_TABLE_FILES = "*.parquet"
# Writing beside the linking adds to the peak of memory, which matters more than time past this many bytes.
_LARGEST_HEAD_START = 300 << 20


class EmbeddedStore:
    shared = False

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise TracegraphError(f"{folder} is a file. The embedded graph needs a folder.")
        self._folder = folder.absolute()
        self._reader: ladybug.Reader | None = None
        self._last_read = LastRead()
        self._head_start: HeadStart | None = None
        self._opening = threading.Lock()
        self.location = str(folder)

    def key(self, project: str, identity: str) -> dict[str, str]:
        return ladybug.primary_key(project, identity)

    def projects(self) -> list[str]:
        return list(self._manifest().get("projects", []))

    def revision(self, project: str) -> str:
        return str(self._manifest().get("generation"))

    def unfinished(self, project: str) -> bool:
        return False

    def repair(self) -> None:
        if self._manifest() and not self._is_reusable():
            with self._locked("tracegraph"):
                self._publish({}, self.projects())

    @contextmanager
    def turn(self, project: str) -> Iterator[None]:
        with self._locked(_job_of(project)):
            try:
                yield
            finally:
                if self._head_start:
                    self._head_start.discard()
                self._head_start = None

    def expect(self, project: str, graph: Graph) -> None:
        from tracegraph.store.generations import FIRST_IN, HeadStart

        changed = set(graph.differing(self.read(project))) & set(FIRST_IN)
        size = sum(graph[name].estimated_size() for name in FIRST_IN)
        if changed and size < _LARGEST_HEAD_START and set(self.projects()) <= {project}:
            self._head_start = HeadStart(self._folder / f"{_job_of(project)}.lbdb", project, graph)

    def read(self, project: str) -> Graph:
        return self._last_read.get(project, self.revision(project), lambda: _graph_of(project, self._tables()))

    def replace(self, project: str, layers: Sequence[Layer], drafted: Drafted | None = None) -> Graph:
        import polars as pl

        with self._locked("tracegraph"):
            before, projects = self.read(project), self.projects()
            graph = result_of(before, layers, drafted)
            names = graph.differing(before) if project in projects else list(TABLES)
            held = self._tables() if names and set(projects) - {project} else {}
            changed = {name: graph[name].with_columns(project=pl.lit(project)) for name in names}
            for name in changed.keys() & held.keys():
                changed[name] = pl.concat([held[name].filter(pl.col("project") != project), changed[name]])
            if changed:
                begun = self._head_start.file_for(project, graph) if self._head_start and not held else None
                self._publish(changed, sorted({*projects, project}), begun)
            return self._last_read.get(project, self.revision(project), lambda: graph)

    def query(self, cypher: str, parameters: Mapping[str, Any] | None = None, limits: Limits | None = None) -> Rows:
        cypher = reading_only(cypher, parameters or {})
        manifest = self._manifest()
        if not manifest:
            raise TracegraphError(f"There is no graph in {self.location}. Run `tracegraph build` first.")
        if manifest.get("ladybug") != ladybug.storage_version():
            self.repair()
        if limits:
            from tracegraph.store import confined

            return self._from_current(
                lambda each: confined.query(each / ladybug.FILE_NAME, cypher, parameters or {}, limits),
                ladybug.FILE_NAME,
            )
        return self._from_current(self._reader_of, ladybug.FILE_NAME).query(cypher, parameters or {})

    def nearest(self, project: str, kind: str, vector: Sequence[float], count: int) -> list[tuple[str, float]]:
        from tracegraph.store.nearest import FILES, nearest

        return self._from_current(lambda folder: nearest(folder, project, kind, vector, count), FILES)

    def close(self) -> None:
        self._reader = None

    def _reader_of(self, folder: Path) -> ladybug.Reader:
        with self._opening:
            if self._reader is None or self._reader.path.parent != folder:
                self._reader = ladybug.Reader(folder / ladybug.FILE_NAME)
            return self._reader

    def _manifest(self) -> dict[str, Any]:
        try:
            manifest: dict[str, Any] = json.loads((self._folder / _MANIFEST).read_bytes())
            check_format(manifest["format"], self.location)
            if not re.fullmatch(_GENERATION + "[0-9a-f]{32}", manifest["generation"]):
                raise ValueError("its manifest names no generation")
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError) as error:
            raise self._damaged(error, _TABLE_FILES) from error
        return manifest

    def _is_reusable(self) -> bool:
        """Whether the files that are made from the tables are sound, and of this Ladybug's format."""
        manifest = self._manifest()
        return (
            manifest.get("ladybug") == ladybug.storage_version()
            and "seals" in manifest
            and not seals.broken(self._folder / manifest["generation"], manifest["seals"], "*")
        )

    def _tables(self) -> dict[str, pl.DataFrame]:
        from tracegraph.store.generations import read_tables

        return self._from_current(read_tables, _TABLE_FILES) if self._manifest() else {}

    def _from_current(self, read: Callable[[Path], Result], files: str) -> Result:
        """Read those files of the current generation, and again if a writer retired it meanwhile."""
        while True:
            manifest = self._manifest()
            folder = self._folder / manifest["generation"]
            try:
                for name in seals.broken(folder, manifest.get("seals", {}), files):
                    raise OSError(f"{name} is damaged or lost")
                return read(folder)
            except OSError as error:
                if self._manifest()["generation"] == folder.name:
                    raise self._damaged(error, files) from error

    def _damaged(self, error: Exception, files: str) -> TracegraphError:
        advice = "Run `tracegraph build`, which repairs it."
        if files == _TABLE_FILES:
            advice = "Delete that folder, and build again with all the sources named. Decisions are not kept there."
        return TracegraphError(f"The graph in {self.location} cannot be read ({first_line(error)}). {advice}")

    @contextmanager
    def _locked(self, name: str) -> Iterator[None]:
        """The system frees the lock when its holder dies."""
        from filelock import FileLock, Timeout

        if not self._folder.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / ".gitignore").write_text("*\n")
        lock = FileLock(self._folder / f"{name}.lock")
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            with stage("Waiting for another run"):
                lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _publish(self, changed: Mapping[str, pl.DataFrame], projects: list[str], begun: Path | None = None) -> None:
        from tracegraph.store.generations import flush, write_generation

        if not self._is_reusable():
            changed = {**self._tables(), **changed}
        folder = self._folder / f"{_GENERATION}{uuid.uuid4().hex}"
        manifest = {
            "format": FORMAT_VERSION,
            "ladybug": ladybug.storage_version(),
            "generation": folder.name,
            "projects": projects,
        }
        self._sweep()
        try:
            folder.mkdir()
            write_generation(folder, changed, self._folder / self._manifest().get("generation", ""), begun)
            sealed = seals.seals_of(folder, self._manifest().get("seals", {}))
            (folder / _MANIFEST).write_text(json.dumps(manifest | {"seals": sealed}))
            flush(folder)
            (folder / _MANIFEST).replace(self._folder / _MANIFEST)
        except OSError as error:
            raise TracegraphError(
                f"Could not write the graph in {self.location}: {first_line(error)}. It is as it was. "
                "Check that the disk has room, and run the command again."
            ) from error
        finally:
            self._sweep()

    def _sweep(self) -> None:
        """Remove the generations that are retired, or that a killed write left."""
        for other in self._folder.glob(_GENERATION + "[0-9a-f]" * 32):
            if other.name != self._manifest().get("generation"):
                shutil.rmtree(other, ignore_errors=True)


def _job_of(project: str) -> str:
    return f"job-{hashlib.sha256(project.encode()).hexdigest()[:16]}"


def _graph_of(project: str, tables: Mapping[str, pl.DataFrame]) -> Graph:
    from tracegraph.graph import Graph

    return Graph({name: table.filter(project=project) for name, table in tables.items()})
