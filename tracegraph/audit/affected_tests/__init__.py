"""Finds the tests that a change can affect, the likeliest first. It errs toward listing too many."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from tracegraph.audit.affected_tests import unfollowed
from tracegraph.audit.affected_tests.dependencies import COSTS, OVERRIDDEN, Dependencies
from tracegraph.audit.affected_tests.elements import element_table
from tracegraph.audit.affected_tests.measured import Measured
from tracegraph.audit.affected_tests.search import Search, Visit
from tracegraph.graph import Graph
from tracegraph.graph.refs import Ref, in_natural_order
from tracegraph.loaders.collector import without_collector

_FALLBACK = 100
_EVERY_TEST = -1


class AffectedTest(NamedTuple):
    """`path` starts at the change, and has a step and an element in turn."""

    id: str
    cost: int
    path: list[str]


class AffectedTests:
    def __init__(self, graph: Graph, read: Callable[[str], str] = lambda path: "") -> None:
        """`read` gives the text of a file of the checkout, which is empty if there is none."""
        self._graph = graph
        self.elements = elements = element_table(graph)
        self._ids, self._kinds, self._files, self._parents = (
            elements[name].to_list() for name in ("id", "kind", "file", "parent")
        )
        self._nodes = {name: node for node, name in enumerate(self._ids)}
        self._bits = {node: 1 << place for place, node in enumerate(elements.filter("is_test")["node"])}
        self._dependencies = Dependencies(graph, elements)
        self._search = Search(self._dependencies.table(read), self._bits)
        self._measured = Measured(graph, elements, self._bits) if graph.count("RUNS") else None
        self._unmeasured = ~self._measured.tests if self._measured else _EVERY_TEST

    def __contains__(self, element: str) -> bool:
        return element in self._nodes

    @without_collector()
    def of(self, changes: Mapping[str, int], other_files: Sequence[str] = ()) -> list[AffectedTest]:
        """Return the tests for the changed elements, which are given by id with the cost at which each starts.

        An id that the graph lacks is of removed or new code. `other_files` are the changed files that are not code.
        """
        starts = [Visit(self._nodes[name], _EVERY_TEST, cost) for name, cost in changes.items() if name in self._nodes]
        starts = [each for each in starts if self._kinds[each.node] != "package"]
        narrowed = self._measured.starts(starts, self._search) if self._measured else starts
        lacking = {name: cost for name, cost in changes.items() if name not in self._nodes}
        outside: dict[int, str] = {}
        widened = [*self._widened(starts), *self._outside(starts, lacking, other_files, outside)]
        found: dict[int, Visit] = {}
        for visit in self._search.visits([*narrowed, *widened]):
            if visit.tests & self._bits.get(visit.node, 0):
                found[visit.node] = visit
        # An inherited test has no element in the subclass that runs it, so the subclass is listed.
        for node, heir in self._dependencies.heirs.select("node", "heir").sort(pl.all()).iter_rows():
            if node in found and found[node].tests & self._bits[node] & self._unmeasured:
                found.setdefault(heir, Visit(heir, 0, found[node].cost + 1, "<-INHERITS-", found[node]))
        tests = [
            AffectedTest(self._ids[node], visit.cost, self._path(visit, outside))
            for node, visit in found.items()
            if not self._is_redundant(node, found)
        ]
        return sorted(tests, key=lambda each: (each.cost, in_natural_order(each.id)))

    def notes(self, changes: Sequence[str], other_files: Sequence[str]) -> list[str]:
        nodes = [self._nodes[each] for each in changes if each in self._nodes]
        return unfollowed.notes_on(self.elements, nodes, other_files)

    def _widened(self, starts: Sequence[Visit]) -> Iterator[Visit]:
        """Yield what a change affects other than by running it, and the whole files where calls tell nothing."""
        by_node = {each.node: each for each in starts}
        overrides = self._dependencies.overrides.filter(pl.col("base").is_in(list(by_node)))
        for base, node in overrides.select("base", "node").sort(pl.all()).iter_rows():
            yield Visit(node, self._unmeasured, by_node[base].cost + COSTS[OVERRIDDEN], OVERRIDDEN, by_node[base])
        definitions = self._dependencies.definitions_of(list(by_node))
        for node, definition in definitions:
            yield Visit(definition, _EVERY_TEST, by_node[node].cost + 1, "-DECLARES->", by_node[node])
        declared = {node for node, definition in definitions if node != definition}
        for each in self._search.unreached([each for each in starts if each.node not in declared]):
            if each.node != (file := self._files[each.node]):
                yield Visit(file, _EVERY_TEST, each.cost + _FALLBACK, "<-CONTAINS-", each)
        for node, starter in unfollowed.process_starters(self._graph, self.elements, list(by_node)):
            yield Visit(starter, _EVERY_TEST, by_node[node].cost + _FALLBACK, "<-MAY_START-", by_node[node])
        for node, test in unfollowed.related_files(self.elements, list(by_node)):
            yield Visit(test, self._bits[test], by_node[node].cost + _FALLBACK, "<-MAY_CALL-", by_node[node])

    def _outside(
        self, starts: Sequence[Visit], lacking: Mapping[str, int], other_files: Sequence[str], names: dict[int, str]
    ) -> Iterator[Visit]:
        """Yield the files that name what has no edges. What is no node gets a negative number in `names`."""
        named: dict[str, Visit] = {}
        data: dict[str, Visit] = {}
        for name, cost in (dict.fromkeys(other_files, 0) | dict(lacking)).items():
            visit, element = Visit(~len(names), 0, cost), Ref.of("CodeElement", name)
            names[visit.node] = element if name in lacking else name
            for test in unfollowed.tests_built_by(self.elements, name):
                yield Visit(test, self._bits[test], cost + _FALLBACK, "-BUILDS->", visit)
            if unfollowed.is_test_data(path := element.path if name in lacking else name, name in lacking):
                data.setdefault(path, visit)
            if name in lacking and element.path in self._nodes:
                yield Visit(self._nodes[element.path], _EVERY_TEST, cost + _FALLBACK, "<-CONTAINS-", visit)
            else:
                named.setdefault(unfollowed.name_of(element.path, name in lacking), visit)
        for each in starts:
            path = self._ids[self._files[each.node]]
            if unfollowed.is_test_data(path, True):
                data.setdefault(path, each)
            if path in data or unfollowed.is_unfollowed(self.elements["language"][each.node]):
                named.setdefault(unfollowed.name_of(path, False), each)
        naming = unfollowed.files_naming(self._graph, list(filter(None, named)))
        for name, path in naming:
            yield Visit(self._nodes[path], _EVERY_TEST, named[name].cost + _FALLBACK, "<-NAMES-", named[name])
        known = {name for name, path in naming if path not in data}
        for path, visit in data.items():
            for test in unfollowed.tests_beside(self.elements, path, unfollowed.name_of(path, False) in known):
                yield Visit(test, self._bits[test], visit.cost + _FALLBACK, "<-MAY_READ-", visit)

    def _is_redundant(self, node: int, found: Mapping[int, Visit]) -> bool:
        """Say whether a class or a file around a test is listed as a whole, and is at least as likely."""
        outer = self._parents[node]
        return outer in found and found[outer].cost <= found[node].cost

    def _path(self, last: Visit, outside: Mapping[int, str]) -> list[str]:
        path, visit = list[str](), last
        while True:
            if visit.node < len(self._ids):
                path += (outside.get(visit.node) or Ref.of("CodeElement", self._ids[visit.node]), visit.step)
            if visit.before is None:
                return path[-2::-1]
            visit = visit.before
