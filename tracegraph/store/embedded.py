"""The embedded store: Parquet tables, which are the graph, and an index for Cypher that is made from them on demand.

Each write fills a new `generation-*` folder and then renames a manifest over the old one. So readers never wait, and a
write that dies leaves the last graph whole.
"""

from __future__ import annotations

import hashlib
import json
import re
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tracegraph.errors import TracegraphError, first_line
from tracegraph.graph_schema import FORMAT_VERSION, TABLES
from tracegraph.store import seals
from tracegraph.store.contract import Store
from tracegraph.store.cypher import Rows, check_format
from tracegraph.store.guard import Limits, reading_only
from tracegraph.store.index import CypherIndex, pass_on
from tracegraph.store.locks import locked

if TYPE_CHECKING:
    from tracegraph.graph import Graph

Result = TypeVar("Result")
_MANIFEST = "tracegraph-manifest.json"
_GENERATION = "generation-"
_DISK = "Check that the disk has room, and run the command again."


class EmbeddedStore(Store):
    shared = False

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise TracegraphError(f"{folder} is a file. The embedded graph needs a folder.")
        self._folder = folder.absolute()
        self._index = CypherIndex()
        self.location = str(folder)

    def projects(self) -> list[str]:
        return list(self._manifest().get("projects", []))

    def revision(self, project: str) -> str:
        return str(self._manifest().get("generation"))

    def read(self, project: str) -> Graph:
        from tracegraph.graph import Graph
        from tracegraph.graph.stored import StoredTables
        from tracegraph.store.parquet import ParquetTables

        if not self._manifest():
            return Graph(StoredTables(revision=str(None)))

        def opened(folder: Path) -> ParquetTables:
            tables = ParquetTables(folder, project, self._damaged)
            # Only a check after the opening shows that no writer had begun to remove the files.
            self._intact(folder)
            return tables

        return Graph(self._from_current(opened))

    def query(self, cypher: str, parameters: Mapping[str, Any] | None = None, limits: Limits | None = None) -> Rows:
        return self._answer(cypher, parameters or {}, limits, facts_only=False)

    def query_facts(self, cypher: str, parameters: Mapping[str, Any], limits: Limits) -> Rows:
        return self._answer(cypher, parameters, limits, facts_only=True)

    def _answer(self, cypher: str, parameters: Mapping[str, Any], limits: Limits | None, facts_only: bool) -> Rows:
        cypher = reading_only(cypher, parameters)
        if not self._manifest():
            raise TracegraphError(f"There is no graph in {self.location}. Run `tracegraph build` first.")

        def answer(folder: Path) -> Rows:
            try:
                return self._index.query(folder, self._intact, cypher, parameters, limits, facts_only)
            except OSError as error:
                self._intact(folder)
                raise TracegraphError(f"Could not index {self.location}: {first_line(error)}. {_DISK}") from error

        return self._from_current(answer)

    def nearest(self, project: str, kind: str, vector: Sequence[float], count: int) -> list[tuple[str, float]]:
        import polars as pl

        elements = self.read(project).select("CodeElement", "id", "embedding", kind=kind).drop_nulls()
        cosine = pl.col("embedding").list.to_array(len(vector)).arr.dot(list(vector))
        return elements.select("id", cosine=cosine).sort(-pl.col("cosine"), "id").head(count).rows()

    def close(self) -> None:
        self._index.close()

    def _manifest(self) -> dict[str, Any]:
        try:
            manifest: dict[str, Any] = json.loads((self._folder / _MANIFEST).read_bytes())
            check_format(manifest["format"], self.location)
            if not re.fullmatch(_GENERATION + "[0-9a-f]{32}", manifest["generation"]):
                raise ValueError("its manifest names no generation")
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError) as error:
            raise self._damaged(error) from error
        return manifest

    def _from_current(self, read: Callable[[Path], Result]) -> Result:
        """Read the current generation's folder, and the next one if a writer retires it meanwhile."""
        while True:
            folder = self._folder / self._manifest()["generation"]
            try:
                return read(folder)
            except OSError as error:
                if self._manifest()["generation"] == folder.name:
                    raise self._damaged(error) from error

    def _intact(self, folder: Path) -> Path:
        """Return the folder if it is current and its tables are as they were written. Otherwise raise OSError."""
        manifest = self._manifest()
        if manifest["generation"] != folder.name:
            raise OSError(f"{folder.name} is retired")
        for name, seal in manifest.get("seals", {}).items():
            if name.endswith(".parquet") and not seals.is_intact(folder / name, seal):
                raise OSError(f"{name} is damaged or lost")
        return folder

    def _damaged(self, error: Exception) -> TracegraphError:
        return TracegraphError(
            f"The graph in {self.location} cannot be read ({first_line(error)}). "
            "Delete that folder, and build again with all the sources named. Decisions are not kept there."
        )

    @contextmanager
    def _locked(self, project: str, purpose: str) -> Iterator[None]:
        """All projects share their files, and so one lock for writing."""
        if not self._folder.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / ".gitignore").write_text("*\n")
        name = "tracegraph" if purpose == "write" else f"{purpose}-{hashlib.sha256(project.encode()).hexdigest()[:16]}"
        with locked(self._folder / f"{name}.lock"):
            yield

    def _save(self, project: str, graph: Graph) -> Graph:
        from tracegraph.store.parquet import write_tables

        held, changed = self._manifest(), graph.unsaved_tables()
        projects = sorted({*held.get("projects", ()), project})
        if not changed and projects == held.get("projects"):
            return graph
        changed = changed if held.get("format") == FORMAT_VERSION else list(TABLES)
        last, folder = self._folder / held.get("generation", ""), self._folder / f"{_GENERATION}{uuid.uuid4().hex}"
        self._sweep()
        try:
            folder.mkdir()
            write_tables(folder, last, project, graph, changed, has_others=len(projects) > 1)
            sealed = {each.name: seals.seal(each, held.get("seals", {}).get(each.name)) for each in folder.iterdir()}
            manifest = {"format": FORMAT_VERSION, "generation": folder.name, "projects": projects, "seals": sealed}
            (folder / _MANIFEST).write_text(json.dumps(manifest))
            seals.flush(*folder.iterdir())
            pass_on(last, folder, changed)
            (folder / _MANIFEST).replace(self._folder / _MANIFEST)
        except OSError as error:
            raise TracegraphError(
                f"Could not write the graph in {self.location}: {first_line(error)}. It is as it was. {_DISK}"
            ) from error
        finally:
            self._sweep()
        return graph

    def _sweep(self) -> None:
        """Remove the generations that are retired, or that a killed write left."""
        for other in self._folder.glob(_GENERATION + "[0-9a-f]" * 32):
            if other.name != self._manifest().get("generation"):
                shutil.rmtree(other, ignore_errors=True)
