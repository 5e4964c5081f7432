"""Looks up the artifacts of a graph one at a time: their rows, texts and versions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from hashlib import sha256
from importlib.metadata import version
from typing import Any

from tracegraph.cache import open_cache
from tracegraph.graph import Graph
from tracegraph.graph.refs import Ref, ids_by_label
from tracegraph.graph.rows import RowCache
from tracegraph.graph.tables import columns_of
from tracegraph.graph_schema import ARTIFACT_LABELS
from tracegraph.installation import VERSION
from tracegraph.loaders.code.parsing import PARSER
from tracegraph.versions.files import Version, code_versions, file_version, text_version

Row = Mapping[str, Any]
_COLUMNS = (
    *("id", "kind", "name", "qualified_name", "path", "start_line", "end_line", "title", "text"),
    *("type", "level", "status", "resolution", "author", "author_email", "authored_at", "parents", "layer"),
    *("needs", "derived", "revision", "attributes"),
)


@cache
def _releases() -> bytes:
    """Return the releases of Tracegraph and of its grammars, on which a cached hash depends."""
    return " ".join([VERSION, *map(version, PARSER.libraries)]).encode()


class Artifacts:
    """The artifacts of a graph, by reference.

    `as_written` takes a label and a row, and restores the secrets that the graph masks. It is used only to make
    versions, so no secret appears in a row or a text.
    """

    def __init__(self, graph: Graph, as_written: Callable[[str, Row], Row] = lambda label, row: row) -> None:
        self.graph = graph
        self._as_written = as_written
        self.source = cache(self._unmasked_source)
        self._rows = {label: RowCache(graph, label, _columns_of(label)) for label in ARTIFACT_LABELS}
        self._files = RowCache(graph, "CodeElement", ["id", "path", "layer", "text"], kind="file")
        self._paths = RowCache(graph, "Commit", ["id", "paths"])
        self._definitions: dict[str, list[tuple[str, int]]] = {}
        self._hashes: dict[Ref, str] = {}
        self._versions: dict[tuple[str, str], dict[str, Version]] = {}

    def __contains__(self, artifact: Ref) -> bool:
        return artifact.label in self._rows and self._rows[artifact.label].get(artifact.id) is not None

    def __getitem__(self, artifact: Ref) -> dict[str, Any]:
        """Return an artifact's main properties. The source of code is not among them; see `text`."""
        return self._rows[artifact.label][artifact.id]

    def of(self, label: str) -> dict[str, dict[str, Any]]:
        """Return all rows of a label, by id."""
        return self._rows[label].all()

    def load(self, artifacts: Iterable[Ref], with_sources: bool = False) -> None:
        """Read many artifacts at once, which is far quicker than asking for each. `with_sources` prepares `text`."""
        ids = ids_by_label(artifacts)
        for label in ids.keys() & self._rows.keys():
            self._rows[label].load(ids[label])
        if with_sources:
            self._paths.load(ids["Commit"])
            self._files.load(row["path"] for row in map(self._rows["CodeElement"].get, ids["CodeElement"]) if row)

    def definitions_in(self, file: Ref) -> list[tuple[str, int]]:
        """Return the name and first line of each definition in a file. Those of all loaded files are read together."""
        if file.id not in self._definitions:
            paths = {file.id, *self._files.loaded} - self._definitions.keys()
            self._definitions |= {path: [] for path in paths}
            rows = self.graph.select("CodeElement", "path", "kind", "name", "start_line", path=paths)
            for path, kind, name, line in rows.iter_rows():
                self._definitions[path] += [(name, line)] * (kind != "file")
        return self._definitions[file.id]

    def refs(self, label: str) -> list[Ref]:
        return [Ref.of(label, name) for name in self.of(label)]

    def title(self, artifact: Ref) -> str:
        row = self[artifact]
        return row.get("title") or row.get("qualified_name") or ""

    def text(self, artifact: Ref) -> str:
        """Return an artifact's text. That is the source for code, and the names of its files for a package."""
        row = self[artifact]
        if row.get("kind") == "package":
            return "\n".join(file.id for file in self.files_under(artifact))
        if artifact.label == "Commit":
            paths = self._paths[row["id"]]["paths"] or ()
            return "\n".join([row["text"] or "", "", *paths]).strip()
        if artifact.label != "CodeElement":
            return row.get("text") or ""
        source: str = self._files[row["path"]]["text"] or ""
        return "\n".join(source.split("\n")[row["start_line"] - 1 : row["end_line"]])

    def files_under(self, code: Ref) -> list[Ref]:
        """Return a package's files at any depth, or the file that any other element is in."""
        row = self[code]
        return self._files_by_package[row["id"]] if row["kind"] == "package" else [Ref.of("CodeElement", row["path"])]

    def version(self, artifact: Ref) -> Version:
        row = self[artifact]
        if row.get("kind") == "package":
            files = self.files_under(artifact)
            return Version("package", row["name"], lambda: sorted(self.hashes(files).values()))
        if row.get("kind") == "file":
            return file_version(row["id"], self.source(row["id"]))
        return self.versions_in(artifact.label, artifact.path)[artifact.fragment]

    def hashes(self, artifacts: Iterable[Ref]) -> dict[Ref, str]:
        """Return the hash of each artifact's version. Hashing code is slow, so it is cached by the file's text."""
        wanted, new = set(artifacts), []
        self.load(wanted, with_sources=True)
        with open_cache("fingerprints") as kept:
            for each in sorted(wanted - self._hashes.keys()):
                row = self[each]
                if row.get("kind") in (None, "package"):
                    self._hashes[each] = self.version(each).hash
                    continue
                key = sha256(f"{each}\0{self.source(row['path'])}".encode()).digest()
                if (held := kept.get(key, _releases())) is None:
                    held = self.version(each).hash.encode()
                    new.append((key, _releases(), held))
                self._hashes[each] = held.decode()
            kept.put(new)
        return {each: self._hashes[each] for each in wanted}

    def versions_in(self, label: str, path: str) -> dict[str, Version]:
        """Return the versions of the artifacts in a file, by fragment. There are none if the graph lacks the file."""
        if (label, path) not in self._versions:
            if label == "CodeElement":
                found = code_versions(path, self.source(path)) if self._files.get(path) else {}
            else:
                members = self._sections[path] if label == "Doc" else [Ref.of(label, path)]
                self.load(members)
                rows = {each.fragment: self._as_written(label, self[each]) for each in members if each in self}
                found = {key: text_version(label, row) for key, row in rows.items()}
            self._versions[label, path] = found
        return self._versions[label, path]

    def _unmasked_source(self, path: str) -> str:
        """Return a source file's text as it is written. It is for hashing only, since it may hold secrets."""
        row = self._files[path]
        return self._as_written("CodeElement", row)["text"] or ""

    @cached_property
    def _sections(self) -> dict[str, list[Ref]]:
        sections = defaultdict(list)
        for doc in (Ref.of("Doc", name) for name in self.graph.select("Doc", "id")["id"]):
            sections[doc.path].append(doc)
        return sections

    @cached_property
    def _files_by_package(self) -> dict[str, list[Ref]]:
        files = defaultdict(list)
        for path in self.graph.select("CodeElement", "id", kind="file")["id"]:
            for slash in re.finditer("/", path):
                files[path[: slash.start()]].append(Ref.of("CodeElement", path))
        return files


def _columns_of(label: str) -> list[str]:
    return [name for name in _COLUMNS if name in columns_of(label) and (label, name) != ("CodeElement", "text")]
