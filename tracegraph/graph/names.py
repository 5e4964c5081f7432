"""The artifacts of a graph, by the names that people write for them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from tracegraph.graph import Graph
from tracegraph.graph.refs import Ref

LINKABLE = ("Requirement", "Issue", "Commit", "CodeElement", "Doc")
_SIGNATURE = re.compile(r"(\(.*\))?(#\d+)?$")


class Names:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._ids = {label: set(graph[label]["id"]) for label in LINKABLE}

    def find(self, written: str, labels: Sequence[str] = LINKABLE, prefix: str = "") -> list[Ref]:
        """Every artifact that fits best: an id under `prefix`, else an id, else a shorter name."""
        label, _, rest = written.partition(":")
        if label in LINKABLE:
            written, labels = rest, [label]
        if re.fullmatch(r"[#!]\d+", written) and "Issue" in labels:
            # Every tracker has a number 12, so only this source's will do.
            own = prefixed(prefix, written.removeprefix("#"))
            return [Ref.of("Issue", own)] if own in self._ids["Issue"] else []
        for name in dict.fromkeys((prefixed(prefix, written), written)):
            if found := [Ref.of(label, name) for label in labels if name in self._ids[label]]:
                return found
        return [Ref.of(label, each) for label in labels for each in self._loosely(label, written)]

    def _loosely(self, label: str, written: str) -> list[str]:
        if label == "Commit":
            start = written.lower()
            index = bisect_left(self._shas, start)
            return [sha for sha in self._shas[index : index + 2] if sha.startswith(start) and len(start) >= 7]
        if label == "CodeElement":
            return self._code_named(written)
        keys = (written.casefold(), whole_number(written))
        return next((self._keys[label, key] for key in keys if (label, key) in self._keys), [])

    def _code_named(self, written: str) -> list[str]:
        """A path or its end, a qualified name or its end, or a path and then a name."""
        written = written.replace("\\", "/").removeprefix("./").rstrip("/")
        if files := self._paths.get(written):
            return [written] if written in files else files
        bare = _SIGNATURE.sub("", written, count=1)
        path, name = [*re.split(r"::?|#", bare, maxsplit=1), ""][:2]
        files = self._paths.get(path, []) if "." in path else []
        ending = "." + re.sub(r"::|[#$]", ".", name if files else bare)
        found = [
            each
            for each, qualified, file in self._definitions.get(ending.rpartition(".")[2], ())
            if f".{qualified}".endswith(ending) and (not files or file in files)
        ]
        signature = written[len(bare) :].replace(" ", "")
        if not found and not name:
            return self._stems.get(written, [])
        return [each for each in found if signature and each.replace(" ", "").endswith(signature)] or found

    @cached_property
    def _shas(self) -> list[str]:
        return sorted(self._ids["Commit"])

    @cached_property
    def _keys(self) -> dict[tuple[str, str], list[str]]:
        keys = defaultdict(list)
        for label in ("Requirement", "Issue", "Doc"):
            for each in sorted(self._ids[label]):
                for key in _spellings(each) | _spellings(each.partition(":")[2]):
                    keys[label, key].append(each)
        return keys

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for each, kind in self._graph["CodeElement"].select("id", "kind").iter_rows():
            for ending in _endings(each) if kind == "file" else [each] if kind == "package" else ():
                paths[ending].append(each)
        return paths

    @cached_property
    def _stems(self) -> dict[str, list[str]]:
        stems = defaultdict(list)
        for each in self._graph["CodeElement"].filter(kind="file")["id"]:
            stems[each.rpartition("/")[2].rpartition(".")[0]].append(each)
        return stems

    @cached_property
    def _definitions(self) -> dict[str, list[tuple[str, str, str]]]:
        definitions = defaultdict(list)
        for each, qualified, path in self._graph["CodeElement"].select("id", "qualified_name", "path").iter_rows():
            if each != path and qualified:
                dotted = qualified.replace("::", ".")
                definitions[dotted.rpartition(".")[2]].append((each, dotted, path))
        return definitions


def is_one(found: Sequence[Ref]) -> bool:
    """Whether a name is unambiguous. A method's overloads count as one."""
    return len({_SIGNATURE.sub("", each, count=1) if "::" in each.id else each for each in found}) == 1


def prefixed(prefix: str, name: str) -> str:
    """The id of what a source with that prefix, or with none, calls `name`."""
    return f"{prefix}:{name}" if prefix else name


def whole_number(name: str) -> str:
    """A data frame writes the id 12 as 12.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", name)


def prefix_of(artifact_id: str) -> str:
    """The prefix of its source, under which the names that it states are tried first."""
    return artifact_id.partition(":")[0] if ":" in artifact_id else ""


def _spellings(name: str) -> set[str]:
    """Spreadsheets drop the zeros of 007 and 1.10, Doorstop those of REQ007, and people vary the case."""
    name = name.casefold()
    short = re.sub(r"^(\d+\.\d+?)0+$", r"\1", re.sub(r"^(\D*)0+(?=\d+$)", r"\1", name))
    return {name, short} - {""}


def _endings(path: str) -> Iterator[str]:
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))
