"""Looks up the artifacts of a graph one at a time: their rows, texts and versions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from hashlib import sha256
from importlib.metadata import requires, version
from typing import Any

from tracegraph.cache import open_cache
from tracegraph.graph import Graph
from tracegraph.graph.refs import Ref
from tracegraph.versions.files import Version, code_versions, file_version, text_version

Row = Mapping[str, Any]
_COLUMNS = (
    *("id", "kind", "name", "qualified_name", "path", "start_line", "end_line", "title", "text"),
    *("type", "level", "status", "resolution", "author", "author_email", "authored_at", "parents", "layer"),
)


@cache
def _releases() -> bytes:
    """Return the releases of Tracegraph and of its grammars, on which a cached hash depends."""
    grammars = re.findall(r"tree-sitter[\w-]*", " ".join(requires("tracegraph") or ()))
    return " ".join(map(version, ["tracegraph", *grammars])).encode()


class Artifacts:
    """The artifacts of a graph, by reference.

    `as_written` takes a label and a row, and restores the secrets that the graph masks. It is used only to make
    versions, so no secret appears in a row or a text.
    """

    def __init__(self, graph: Graph, as_written: Callable[[str, Row], Row] = lambda label, row: row) -> None:
        self.graph = graph
        self._as_written = as_written
        self._source = cache(lambda path: as_written("CodeElement", self.of("CodeElement")[path])["text"] or "")
        self._rows: dict[str, dict[str, dict[str, Any]]] = {}
        self._hashes: dict[Ref, str] = {}
        self._versions: dict[tuple[str, str], dict[str, Version]] = {}

    def __contains__(self, artifact: Ref) -> bool:
        return artifact.id in self.of(artifact.label)

    def __getitem__(self, artifact: Ref) -> dict[str, Any]:
        return self.of(artifact.label)[artifact.id]

    def of(self, label: str) -> dict[str, dict[str, Any]]:
        """Return a label's rows by id, without their vectors and terms."""
        if label not in self._rows:
            table = self.graph[label]
            rows = table.select(column for column in _COLUMNS if column in table.columns).iter_rows(named=True)
            self._rows[label] = {row["id"]: row for row in rows}
        return self._rows[label]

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
            commits = self.graph["Commit"]
            paths = commits["paths"].slice(commits["id"].search_sorted(row["id"]), 1).to_list()[0] or ()
            return "\n".join([row["text"] or "", "", *paths]).strip()
        if artifact.label != "CodeElement":
            return row.get("text") or ""
        source: str = self.of("CodeElement")[row["path"]]["text"] or ""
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
            return file_version(row["id"], self._source(row["id"]))
        return self.versions_in(artifact.label, artifact.path)[artifact.fragment]

    def hashes(self, artifacts: Iterable[Ref]) -> dict[Ref, str]:
        """Return the hash of each artifact's version. Hashing code is slow, so it is cached by the file's text."""
        wanted, new = set(artifacts), []
        with open_cache("fingerprints") as kept:
            for each in sorted(wanted - self._hashes.keys()):
                row = self[each]
                if row.get("kind") in (None, "package"):
                    self._hashes[each] = self.version(each).hash
                    continue
                key = sha256(f"{each}\0{self._source(row['path'])}".encode()).digest()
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
                file = self.of(label).get(path)
                found = code_versions(path, self._source(path)) if file and file["kind"] == "file" else {}
            else:
                members = self._sections[path] if label == "Doc" else [Ref.of(label, path)]
                rows = {each.fragment: self._as_written(label, self[each]) for each in members if each in self}
                found = {key: text_version(label, row) for key, row in rows.items()}
            self._versions[label, path] = found
        return self._versions[label, path]

    @cached_property
    def _sections(self) -> dict[str, list[Ref]]:
        sections = defaultdict(list)
        for doc in self.refs("Doc"):
            sections[doc.path].append(doc)
        return sections

    @cached_property
    def _files_by_package(self) -> dict[str, list[Ref]]:
        files = defaultdict(list)
        for path in self.graph["CodeElement"].filter(kind="file")["id"]:
            for slash in re.finditer("/", path):
                files[path[: slash.start()]].append(Ref.of("CodeElement", path))
        return files
