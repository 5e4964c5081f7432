"""The calls that ask the graph, and those that take it elsewhere."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from tracegraph.explore.lookup import ArtifactDetails, Lookup
from tracegraph.export import chosen_format
from tracegraph.project.workspace import Workspace
from tracegraph.saving import save
from tracegraph.store import Limits, Rows, open_store

if TYPE_CHECKING:
    from tracegraph.explore.browsing import Atlas


class Exploring(Workspace):
    @property
    def name(self) -> str:
        """The project's name in the graph."""
        return self._existing_name()

    @property
    def location(self) -> str:
        """The graph's folder or URL."""
        return self._store.location

    def pin(self) -> str:
        """Keep to the project that is meant now, whichever others the graph gains. Returns its name."""
        self._name = self.name
        return self._name

    def revision(self) -> str:
        """A value that changes when a write to the project ends."""
        return self._store.revision(self._usual_name())

    def query(self, cypher: str, parameters: Mapping[str, Any] | None = None, limits: Limits | None = None) -> Rows:
        """Run read-only Cypher over the whole graph. `$project` is this project's name.

        It cannot reach files, URLs or extensions. `limits` also bounds its time and its rows.
        """
        own = {"project": self.name} if "$project" in cypher and "project" not in (parameters or {}) else {}
        return self._store.query(cypher, {**own, **(parameters or {})}, limits)

    def search(self, text: str, labels: Sequence[str] = (), limit: int = 20) -> Rows:
        """The artifacts that hold every word of `text`, the best first."""
        from tracegraph.explore.search import Index, matching

        return Index(matching(self._store, self.name, text, labels)).search(text, labels, limit)

    def show(self, artifact: str) -> ArtifactDetails:
        """A node and its edges, by `ID` or `Label:ID`."""
        return Lookup(self._store, self.name).show(artifact)

    def nearest(self, artifact: str) -> Rows:
        """The code elements of the same kind whose code vectors are nearest, by cosine."""
        return Lookup(self._store, self.name).nearest(artifact)

    def why(self, one: str, other: str) -> Rows:
        """The edges between two artifacts with their evidence, or else those to what they share."""
        return Lookup(self._store, self.name).why(one, other)

    def atlas(self, previous: Atlas | None = None) -> Atlas:
        """The graph as it is now, in memory, for many quick searches, neighbourhoods and paths."""
        from tracegraph.explore.browsing import Atlas

        return Atlas(self.tables(), Lookup(self._store, self.name).find, previous)

    def export(
        self,
        output: str | Path | BinaryIO,
        form: str | None = None,
        *,
        around: str | None = None,
        vectors: bool = False,
    ) -> None:
        """Write one of `export.FORMATS`, by default the suffix's. A picture shows what is `around` an artifact."""
        from tracegraph.export import neo4j_browser, pictures, reqif, tables

        output = Path(output) if isinstance(output, str) else output
        form = chosen_format(form, output, around)
        if form == "neo4j-browser":
            neo4j_browser.write_browser_files(self.name, Path(str(output)))
        elif form == "csv":
            tables.write_csv_files(tables.exported_tables(self.tables(), vectors), Path(str(output)))
        elif form == "reqif":
            _write([reqif.reqif_of(self.tables(), self.name)], output)
        elif around:
            draw = pictures.svg if form == "svg" else pictures.mermaid
            _write(map(str.encode, draw(self.atlas().neighbourhood(around))), output)
        else:
            _write(map(str.encode, tables.graphml(tables.exported_tables(self.tables(), vectors))), output)

    def copy_to(self, graph: str | Path, *, overwrite: bool = False) -> None:
        """Put this project, as it is, into another graph: a neo4j:// URL or a folder."""
        from tracegraph.export.copying import copy_project

        with closing(open_store(graph)) as destination:
            copy_project(self.tables(), self.name, destination, overwrite)


def _write(parts: Iterable[bytes], output: Path | BinaryIO) -> None:
    if isinstance(output, Path):
        save(output, parts)
    else:
        output.writelines(parts)
