"""The graph's artifacts, one at a time, each known as `Label:ID`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from hashlib import sha256
from importlib.metadata import requires, version
from typing import Any

from tracegraph.cache import open_cache
from tracegraph.graph import Graph
from tracegraph.versions.files import Version, code_versions, file_version, text_version

Row = Mapping[str, Any]
_IN_FILE = {"CodeElement": re.compile(r"(.*?)(::.*)?", re.DOTALL), "Doc": re.compile(r"(.*?\.\w+)(#.*)?", re.DOTALL)}
_COLUMNS = (
    *("id", "kind", "name", "qualified_name", "path", "start_line", "end_line", "title", "text"),
    *("type", "level", "status", "resolution", "author", "author_email", "authored_at", "parents", "layer"),
)


def label_of(artifact: str) -> str:
    return artifact.partition(":")[0]


def id_of(artifact: str) -> str:
    return artifact.partition(":")[2]


def ends_of(edge: Mapping[str, Any]) -> tuple[str, str]:
    return f"{edge['source_label']}:{edge['source']}", f"{edge['target_label']}:{edge['target']}"


def end_columns(source: str, target: str) -> dict[str, str]:
    return {
        "source_label": label_of(source),
        "source": id_of(source),
        "target_label": label_of(target),
        "target": id_of(target),
    }


def in_natural_order(name: str) -> tuple[str, str]:
    """A key that sorts REQ-2 before REQ-10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name), name


def place_of(artifact: str) -> tuple[str, str]:
    """The file in the id of code or a document, and what follows it. Any other id is a file of its own."""
    pattern = _IN_FILE.get(label_of(artifact))
    found = pattern.fullmatch(id_of(artifact)) if pattern else None
    return (found[1], found[2] or "") if found else (id_of(artifact), "")


@cache
def _releases() -> bytes:
    """Ours and the grammars'."""
    grammars = re.findall(r"tree-sitter[\w-]*", " ".join(requires("tracegraph") or ()))
    return " ".join(map(version, ["tracegraph", *grammars])).encode()


class Artifacts:
    """`as_written` gives a label's row with the secrets that the graph masks. Only versions are made from those."""

    def __init__(self, graph: Graph, as_written: Callable[[str, Row], Row] = lambda label, row: row) -> None:
        self.graph = graph
        self._as_written = as_written
        self._source = cache(lambda path: as_written("CodeElement", self.of("CodeElement")[path])["text"] or "")
        self._rows: dict[str, dict[str, dict[str, Any]]] = {}
        self._hashes: dict[str, str] = {}
        self._versions: dict[tuple[str, str], dict[str, Version]] = {}

    def __contains__(self, artifact: str) -> bool:
        return id_of(artifact) in self.of(label_of(artifact))

    def __getitem__(self, artifact: str) -> dict[str, Any]:
        return self.of(label_of(artifact))[id_of(artifact)]

    def of(self, label: str) -> dict[str, dict[str, Any]]:
        """A label's rows by id, without their vectors and terms."""
        if label not in self._rows:
            table = self.graph[label]
            rows = table.select(column for column in _COLUMNS if column in table.columns).iter_rows(named=True)
            self._rows[label] = {row["id"]: row for row in rows}
        return self._rows[label]

    def title(self, artifact: str) -> str:
        row = self[artifact]
        return row.get("title") or row.get("qualified_name") or ""

    def text(self, artifact: str) -> str:
        """For code its source, and for a package the names of its files."""
        row = self[artifact]
        if row.get("kind") == "package":
            return "\n".join(map(id_of, self.files_under(artifact)))
        if label_of(artifact) == "Commit":
            commits = self.graph["Commit"]
            paths = commits["paths"].slice(commits["id"].search_sorted(row["id"]), 1).to_list()[0] or ()
            return "\n".join([row["text"] or "", "", *paths]).strip()
        if label_of(artifact) != "CodeElement":
            return row.get("text") or ""
        source: str = self.of("CodeElement")[row["path"]]["text"] or ""
        return "\n".join(source.split("\n")[row["start_line"] - 1 : row["end_line"]])

    def files_under(self, code: str) -> list[str]:
        """A package's files at any depth, or else the element's own file."""
        row = self[code]
        return self._files_by_package[row["id"]] if row["kind"] == "package" else [f"CodeElement:{row['path']}"]

    def version(self, artifact: str) -> Version:
        row = self[artifact]
        if row.get("kind") == "package":
            files = self.files_under(artifact)
            return Version("package", row["name"], lambda: sorted(self.hashes(files).values()))
        if row.get("kind") == "file":
            return file_version(row["id"], self._source(row["id"]))
        path, key = place_of(artifact)
        return self.versions_in(label_of(artifact), path)[key]

    def hashes(self, artifacts: Iterable[str]) -> dict[str, str]:
        """Those of `version`. Code takes long to hash, so the cache keeps its hashes by its file's text."""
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
        """What a file holds now. Empty if the graph has no such file."""
        if (label, path) not in self._versions:
            if label == "CodeElement":
                file = self.of(label).get(path)
                found = code_versions(path, self._source(path)) if file and file["kind"] == "file" else {}
            else:
                members = self._sections[path] if label == "Doc" else [f"{label}:{path}"]
                rows = {place_of(each)[1]: self._as_written(label, self[each]) for each in members if each in self}
                found = {key: text_version(label, row) for key, row in rows.items()}
            self._versions[label, path] = found
        return self._versions[label, path]

    @cached_property
    def _sections(self) -> dict[str, list[str]]:
        sections = defaultdict(list)
        for name in self.of("Doc"):
            sections[place_of(f"Doc:{name}")[0]].append(f"Doc:{name}")
        return sections

    @cached_property
    def _files_by_package(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for path in self.graph["CodeElement"].filter(kind="file")["id"]:
            for slash in re.finditer("/", path):
                files[path[: slash.start()]].append(f"CodeElement:{path}")
        return files
