"""Finds the artifacts that a name stands for. Commands, link tables and the service all use these rules."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property

import polars as pl

from tracegraph.errors import NotFound, TracegraphError
from tracegraph.graph.graph import Graph
from tracegraph.graph.refs import Ref
from tracegraph.graph.standing import has_trait, standing
from tracegraph.graph.stored import Words
from tracegraph.graph_schema import ARTIFACT_LABELS

LINKABLE = ("Requirement", "Issue", "Commit", "CodeElement", "Doc")
_SIGNATURE = re.compile(r"(\(.*\))?(#\d+)?$")
_SEPARATOR = re.compile(r"(?<=[^\W\d_])[-_ ](?=\d+$)")
_SHORTEST_SHA = 7
_LONGEST_NAME = 10_000
_MATCHES_NAMED = 8
_CODE = ("id", "kind", "qualified_name", "path", "traits")


class Names:
    """Resolves any number of names. `find_artifact` is quicker for one."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._ids = cache(lambda label: graph.select(label, "id")["id"].to_list())
        self._has = cache(lambda label: set(self._ids(label)))
        self._keys = cache(self._index_keys)

    def find(self, written: str, labels: Sequence[str] = LINKABLE, prefix: str | None = "") -> list[Ref]:
        """Return the artifacts that fit best: by id, else by a shorter name, else by another spelling.

        `prefix` is that of the source in which the name is written, whose own ids come first. A user has none.
        """
        written, labels = _without_label(written, labels)
        if re.fullmatch(r"[#!]\d+", written) and "Issue" in labels:
            written, labels = written.removeprefix("#"), ["Issue"]
            if prefix is not None:
                # Every tracker has a number 12, so only this source's will do.
                return [Ref.of("Issue", each) for each in self._by_id("Issue", prefixed(prefix, written))]
        rules = [(self._by_id, prefixed(prefix or "", written))]
        rules += [(rule, written) for rule in (self._by_id, self._by_short_name, self._by_spelling)]
        for rule, name in rules:
            if found := [Ref.of(label, each) for label in labels for each in rule(label, name)]:
                return found
        return []

    def _by_id(self, label: str, written: str) -> list[str]:
        if written not in self._has(label):
            return []
        is_dead = label == "CodeElement" and "::" in written and "#" not in written and written in self._dead
        live = [each for each in self._code_named(written) if each.startswith(f"{written}#")] if is_dead else []
        return live or [written]

    def _by_short_name(self, label: str, written: str) -> list[str]:
        """Try the start of a SHA, an id without its prefix, the end of a document's path, or a name of code."""
        if label == "Commit":
            start, shas = written.lower(), self._ids(label)
            index = bisect_left(shas, start)
            return [sha for sha in shas[index : index + 2] if sha.startswith(start) and len(start) >= _SHORTEST_SHA]
        if label == "CodeElement":
            return self._code_named(written)
        found = self._keys(label, _short_names).get(written, [])
        # A document's whole path goes before the end of another's.
        return [each for each in found if Ref.of(label, each).path == written] or found

    def _by_spelling(self, label: str, written: str) -> list[str]:
        """Try a file's name without its suffix, another case, or a number without its zeros or its separator."""
        if label == "CodeElement":
            return self._stems.get(written) or self._code_named(written, str.lower)
        keys, lower = self._keys(label, _spellings) if label != "Commit" else {}, written.lower()
        return keys.get(lower) or keys.get(whole_number(written)) or keys.get(_SEPARATOR.sub("", lower), [])

    def _code_named(self, written: str, fold: Callable[[str], str] = str) -> list[str]:
        """Try a file's path or its end, then a qualified name or its end, which may follow a path."""
        written = fold(_with_slashes(written))

        def ending_in(path: str) -> list[str]:
            return [each for each in self._paths.get(path.lower(), ()) if fold(each).endswith(path)]

        if files := ending_in(written):
            return [written] if written in files else files
        bare = _SIGNATURE.sub("", written, count=1)
        path, name = [*re.split(r"::?|#", bare, maxsplit=1), ""][:2]
        files = ending_in(path) if "." in path else []
        ending = "." + re.sub(r"::|[#$]", ".", name if files else bare)
        fitting = [
            (each, file, rank)
            for each, qualified, file, rank in self._qualified.get(ending.rpartition(".")[2].lower(), ())
            if fold(f".{qualified}").endswith(ending) and (not files or file in files)
        ]
        best = max((rank for *_, rank in fitting), default=0)
        ids = {each: file for each, file, rank in fitting if rank == best}
        signature = written[len(bare) :].replace(" ", "")
        if exact := [each for each in ids if signature and fold(each).replace(" ", "").endswith(signature)]:
            return exact
        # A class goes before its constructors, a definition before its own module, and a package before its __init__.
        modules = {file for each, file in ids.items() if each != file} | {f"{each}/__init__.py" for each in ids}
        constructors = {each for each in ids if "(" in each and each.partition("(")[0].rpartition(".")[0] in ids}
        return [each for each in ids if each not in modules and each not in constructors]

    def _index_keys(self, label: str, keys_of: Callable[[str, str], set[str]]) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for each in self._ids(label) if label in LINKABLE else ():
            for key in keys_of(label, each) - {""}:
                keys[key].append(each)
        return keys

    @cached_property
    def _dead(self) -> set[str]:
        """Dead code may have the id `a.c::heat`, while the function that people mean by that is `a.c::heat#2`."""
        return set(self._graph.select("CodeElement", "id", "traits").filter(has_trait("dead"))["id"])

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        """Files and packages, by each end of their paths in lower case."""
        paths = defaultdict(list)
        for each, kind in self._graph.select("CodeElement", "id", "kind", kind=["file", "package"]).iter_rows():
            # A package's last part alone is a name like any other.
            for ending in (end for end in _endings(each) if kind == "file" or "/" in end or end == each):
                paths[ending.lower()].append(each)
        return paths

    @cached_property
    def _stems(self) -> dict[str, list[str]]:
        stems = defaultdict(list)
        for each in self._graph.select("CodeElement", "id", kind="file")["id"]:
            stems[each.rpartition("/")[2].rpartition(".")[0]].append(each)
        return stems

    @cached_property
    def _qualified(self) -> dict[str, list[tuple[str, str, str, int]]]:
        """Each element's id, qualified name, path and standing, by the last part of that name in lower case."""
        elements = defaultdict(list)
        table = self._graph.select("CodeElement", *_CODE).select("id", "qualified_name", "path", standing())
        for each, qualified, path, rank in table.iter_rows():
            if qualified and qualified != path:
                dotted = qualified.replace("::", ".")
                elements[dotted.rpartition(".")[2].lower()].append((each, dotted, path, rank))
        return elements


def find_artifact(graph: Graph, name: str) -> Ref:
    """Return the one artifact that a name in a command stands for. Only rows that could fit it are read."""
    if len(name) > _LONGEST_NAME:
        raise TracegraphError(f"A name is at most {_LONGEST_NAME:,} characters long.")
    if name != name.encode(errors="replace").decode():
        raise TracegraphError(f"The name {name!a} holds bytes that are not text. Give it in UTF-8.")
    written, labels = _without_label(name, ARTIFACT_LABELS)
    exact = [Ref.of(label, written) for label in labels if graph.select(label, "id", id=written).height]
    # Go's `-port` is stored as `--port`.
    if not exact and "Setting" in labels and re.match(r"-\w\w", written):
        exact = [Ref.of("Setting", each) for each in graph.select("Setting", "id", id=f"-{written}")["id"]]
    # A setting's id is a bare name, which means the code of that name if there is any.
    found = [each for each in exact if each.label != "Setting"]
    if not found:
        candidates = Graph({label: _candidates(graph, label, written) for label in labels})
        found = Names(candidates).find(written, [each for each in labels if each != "Setting"], prefix=None) or exact
    if not found:
        raise NotFound(f"The project has nothing called {name}. Find its id with `tracegraph search`.")
    if len(found) > 1:
        more = f" and {len(found) - _MATCHES_NAMED} more" if len(found) > _MATCHES_NAMED else ""
        raise TracegraphError(f"{name} could be {', '.join(found[:_MATCHES_NAMED])}{more}. Give one of those.")
    return found[0]


def is_one(found: Sequence[Ref]) -> bool:
    """Say whether a name is unambiguous. A method's overloads count as one."""
    return len({_SIGNATURE.sub("", each, count=1) if "::" in each.id else each for each in found}) == 1


def prefixed(prefix: str, name: str) -> str:
    """Return the id of what a source with that prefix, or with none, calls `name`."""
    return f"{prefix}:{name}" if prefix else name


def whole_number(name: str) -> str:
    """Turn 12.0, which is how a data frame writes the id 12, back into 12."""
    return re.sub(r"^(\d+)\.0$", r"\1", name)


def prefix_of(artifact_id: str) -> str:
    """Return the prefix of an artifact's source, under which the names that it declares are tried first."""
    return artifact_id.partition(":")[0] if ":" in artifact_id else ""


def _candidates(graph: Graph, label: str, written: str) -> pl.DataFrame:
    """Select the rows whose ids or qualified names have the words that any rule of `Names` needs to find there."""
    if label == "CodeElement":
        words = re.findall(r"[a-z0-9]+", _SIGNATURE.sub("", written, count=1).lower())
        named = graph.select(label, *_CODE, holding=Words(["id", "qualified_name"], words))
        path = re.split(r"::?|#", _with_slashes(written), maxsplit=1)[0]
        files = graph.select(
            label, *_CODE, holding=Words(["id"], [path.lower()]), kind="file" if path != written else []
        )
        return pl.concat([named, files]).unique("id")
    return graph.select(label, "id", holding=Words(["id"], re.findall(r"[^\W\d_]+|[1-9]+", written.lower())))


def _without_label(written: str, labels: Sequence[str]) -> tuple[str, Sequence[str]]:
    label, _, rest = written.partition(":")
    return (rest, [label]) if label in (*LINKABLE, *labels) and rest else (written, labels)


def _with_slashes(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./").rstrip("/")


def _short_names(label: str, artifact_id: str) -> set[str]:
    bare = artifact_id.partition(":")[2]
    if label != "Doc":
        return {bare}
    section = Ref.of(label, bare if ":" in artifact_id.partition("#")[0] else artifact_id)
    names = {end + fragment for end in _endings(section.path) for fragment in ("", section.fragment)}
    return {bare, Ref.of(label, artifact_id).path, *names}


def _spellings(label: str, artifact_id: str) -> set[str]:
    """Spreadsheets drop the zeros of 007 and 1.10, Doorstop drops those of REQ007, and people vary the case."""
    names = {artifact_id.lower(), artifact_id.partition(":")[2].lower()}
    names |= {_SEPARATOR.sub("", name) for name in names}
    return names | {re.sub(r"^(\d+\.\d+?)0+$", r"\1", re.sub(r"^(\D*)0+(?=\d+$)", r"\1", name)) for name in names}


def _endings(path: str) -> Iterator[str]:
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))
