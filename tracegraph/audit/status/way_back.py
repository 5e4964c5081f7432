"""Goes back from each function and file of the code to the requirements that it serves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import polars as pl

from tracegraph.audit.affected_tests.dependencies import Dependencies
from tracegraph.audit.affected_tests.elements import element_table
from tracegraph.audit.snapshot import Snapshot
from tracegraph.graph.refs import Ref
from tracegraph.graph.standing import has_trait
from tracegraph.paths import SUPPORT_PATH

_PLACEHOLDERS = ("__init__.py", "package-info.java", "module-info.java")
_HEADER = r"\.(h|hh|hpp|hxx|pyi|pxd|ads|d\.[cm]?ts)$"
_WITHOUT_BODY = r"\babstract\b|\)[^()]*= ?(0|default|delete)$"


class File(NamedTuple):
    """`untraced` has the functions that serve no requirement, or the file itself if nothing in it does.

    `excuse` says why a file needs no link.
    """

    functions: list[str]
    untraced: list[str]
    excuse: str | None


class WayBack:
    """`linked` gives the requirements of each element that has a link. Elements go by their ids."""

    def __init__(self, snapshot: Snapshot, linked: Mapping[str, list[Ref]]) -> None:
        self._graph, self._dependencies, self._linked = snapshot.graph, snapshot.dependencies, linked
        columns = ("id", "kind", "name", "path", "traits", "conditions", "signature", "parameters")
        elements = self._graph.select("CodeElement", *columns)
        is_for_tests = has_trait("test", "fixture") | pl.col("conditions").list.contains("test").fill_null(False)
        self._elements = elements.with_columns(is_support=pl.col("path").str.contains(SUPPORT_PATH) | is_for_tests)
        self._outer: dict[str, list[str]] = defaultdict(list)
        self._inner: dict[str, list[str]] = defaultdict(list)
        for outer, inner in self._graph.select("CONTAINS", "source", "target").iter_rows():
            self._outer[inner].append(outer)
            self._inner[outer].append(inner)

    @cached_property
    def files(self) -> dict[str, File]:
        """Judge each file but the empty ones. Tests are judged by the file, and the product's code by the function."""
        traced, found = self.traced, {}
        touched = {each.partition("::")[0] for each in traced}
        for path, is_support in self._elements.filter(kind="file").select("id", "is_support").iter_rows():
            functions = self._functions.get(path, [])
            untraced, excuse = [each for each in functions if each not in traced], None
            if len(untraced) == len(functions) and path not in (self._by_file if functions else touched):
                if path in self._empty:
                    continue
                excuse = None if functions else self._excuse(path, is_support)
                untraced = [] if excuse else [path]
            found[path] = File(functions, untraced, excuse)
        return found

    @cached_property
    def traced(self) -> dict[str, str]:
        """Map each element that serves a requirement to the linked element that holds or reaches it.

        A link to a class, a file or a package covers all that is in it. Tests cover nothing that they call.
        """
        found = {each: each for each in self._linked}
        _spread(found, list(found), self._inner)
        support = set(self._elements.filter("is_support")["id"].to_list())
        starts = [each for each in found if each not in support]
        _spread(found, starts, self._dependencies.following)
        if any(each not in found for some in self._functions.values() for each in some):
            _spread(found, [each for each in found if each not in support], self._dependencies.following, self._implied)
        return found

    def requirements_of(self, element: str) -> list[Ref]:
        """Return the requirements that are linked to an element, or to anything around it."""
        around = [element]
        for each in around:
            around += self._outer.get(each, ())
        return [requirement for each in around for requirement in self._linked.get(each, ())]

    def requirements_in(self, path: str) -> list[Ref]:
        """Return the requirements that are linked to a file, to anything in it, or to a package around it."""
        return [*self.requirements_of(path), *self._by_file.get(path, ())]

    @cached_property
    def _by_file(self) -> dict[str, list[Ref]]:
        found = defaultdict[str, list[Ref]](list)
        for element, requirements in self._linked.items():
            found[element.partition("::")[0]] += requirements
        return found

    @cached_property
    def _functions(self) -> dict[str, list[str]]:
        """These are the functions of each file that need a requirement. One inside another goes with that one."""
        elements, kind = self._elements, pl.col("kind")
        holders = elements.filter(kind.is_in(["function", "method", "interface"]))["id"]
        held = self._graph.select("CONTAINS", "source", "target").filter(pl.col("source").is_in(holders.implode()))
        functions = elements.filter(
            kind.is_in(["function", "method"]),
            ~pl.col("is_support") & ~has_trait("dead", "macro") & ~pl.col("id").is_in(held["target"].implode()),
            ~pl.col("signature").fill_null("").str.contains(_WITHOUT_BODY),
            ~pl.col("path").str.contains(r"\.(pyi|d\.[cm]?ts)$"),
        )
        return dict(functions.group_by("path", maintain_order=True).agg("id").iter_rows())

    @cached_property
    def _implied(self) -> dict[str, list[str]]:
        """Lead to what runs with no call that the graph has, such as a constructor, or a call by name alone."""
        steps, elements = defaultdict(list), element_table(self._graph)
        for needed, user in Dependencies(self._graph, elements).without_calls():
            steps[user].append(needed)
        return steps

    def _excuse(self, path: str, is_support: bool) -> str | None:
        if is_support:
            return None if path in self._tests else "It only supports tests."
        if path in self._declaring:
            return "It only declares."
        is_imported = not self._imported.get(path, set()).isdisjoint(self._with_traced_code)
        return "It has no functions, and traced code imports it." if is_imported else None

    @cached_property
    def _tests(self) -> set[str]:
        return set(element_table(self._graph).filter("is_test")["path"])

    @cached_property
    def _declaring(self) -> set[str]:
        """These are the headers, and the files of interfaces. Only files without functions are asked about."""
        is_declaration = pl.col("path").str.contains(_HEADER) | (pl.col("kind") == "interface")
        return set(self._elements.filter(is_declaration)["path"])

    @cached_property
    def _imported(self) -> dict[str, set[str]]:
        importers = defaultdict(set)
        for source, target in self._graph.select("IMPORTS", "source", "target").iter_rows():
            importers[target.partition("::")[0]].add(source)
        return importers

    @cached_property
    def _with_traced_code(self) -> set[str]:
        return {path for path, some in self._functions.items() if any(each in self.traced for each in some)}

    @cached_property
    def _empty(self) -> set[str]:
        """These files have no definitions, and are blank or only mark a package. No other file's text is read."""
        paths = (each for each in self._elements.filter(kind="file")["id"] if each not in self._inner)
        files = self._graph.select("CodeElement", "id", "name", "text", id=paths)
        return {path for path, name, text in files.iter_rows() if name in _PLACEHOLDERS or not text.strip()}


def _spread(found: dict[str, str], waiting: list[str], *steps: Mapping[str, Iterable[str]]) -> None:
    for each in waiting:
        for other in _next_to(each, steps):
            if other not in found:
                found[other] = found[each]
                waiting.append(other)


def _next_to(element: str, steps: Iterable[Mapping[str, Iterable[str]]]) -> Iterator[str]:
    return (other for each in steps for other in each.get(element, ()))
