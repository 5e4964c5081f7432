"""What holds what in the code, and which tests a class or a file stands for."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import polars as pl

from tracegraph.graph import Graph
from tracegraph.graph.direction import is_test_code
from tracegraph.graph.standing import has_trait
from tracegraph.paths import is_test_file


class Due(NamedTuple):
    """A test that has to run. An inherited test is due once in each class that inherits it, which is its `heir`."""

    test: str
    heir: str | None = None


class Outline:
    """Code elements go by their ids. Each table is read when it is first needed."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @cached_property
    def functions(self) -> set[str]:
        return set(self._graph.select("CodeElement", "id", kind=["function", "method"])["id"].to_list())

    def around(self, element: str) -> list[str]:
        """Return an element and all that holds it, the nearest first."""
        return _closure(element, self._parents)

    def within(self, element: str) -> list[str]:
        """Return an element and all that it holds."""
        return _closure(element, self._children)

    def tests_in(self, element: str) -> list[Due]:
        return [due for each in self.within(element) for due in self._due.get(each, ())]

    def standing_for(self, element: str) -> list[str]:
        """Return the element if it is a test or holds any. Otherwise return the tests that it serves, if there are any.

        So a link to a table of cases, a helper or a local function stands for the tests that use it, and a link to a
        fixture that no test names stands for the tests beside it.
        """
        if element in self._due or self.tests_in(element) or not is_test_file(element.partition("::")[0]):
            return [element]
        tests = [each for each in _closure(element, self._users) if each in self._due]
        return tests or (self._parents[element][:1] if element in self._fixtures else [element])

    @cached_property
    def _users(self) -> dict[str, list[str]]:
        """The test code that calls, uses or locally defines each element."""
        edges = pl.concat(self._graph.select(name, "target", "source") for name in ("CALLS", "USES"))
        edges = edges.filter(is_test_code(pl.col("source")), is_test_code(pl.col("target"))).sort("target", "source")
        local = ((inner, outer) for outer, inner in self._contains if outer in self.functions)
        return _grouped(chain(edges.iter_rows(), local))

    @cached_property
    def _fixtures(self) -> set[str]:
        return set(self._graph.select("CodeElement", "id", "traits").filter(has_trait("fixture"))["id"])

    @cached_property
    def _contains(self) -> list[tuple[str, str]]:
        """The tests of a GoogleTest fixture stand beside its class, but belong to it."""
        pairs = self._graph.select("CONTAINS", "source", "target")
        tests = self._graph.select("CodeElement", "id", language="C++", kind="function")
        fixture = pl.col("id").str.extract_groups(r"^(.*::)\w*TEST\w*\((\w+),").struct
        beside = tests.select(source=fixture[0] + fixture[1], target="id").drop_nulls()
        return [*zip(*(each.to_list() for each in pl.concat([pairs, beside])), strict=True)]

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        return _grouped((inner, outer) for outer, inner in self._contains)

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        return _grouped(iter(self._contains))

    @cached_property
    def _due(self) -> dict[str, list[Due]]:
        """List each test under itself, and under each class that inherits it."""
        elements = self._graph.select("CodeElement", "id", "kind", "language", "traits", "test_name")
        classes = dict(elements.filter(kind="class").select("test_name", "id").drop_nulls().iter_rows())
        # pytest does not collect the tests of a base class that nothing inherits.
        is_collected = pl.col("test_name").is_not_null() | (pl.col("language") != "Python")
        tests = elements.filter(has_trait("test"), ~has_trait("dead"), is_collected)
        runners = pl.col("test_name").str.replace_all(r"(#|::)\w+(,|$)", "$2").fill_null("")
        due = defaultdict(list)
        for test, listed in tests.select("id", runners).iter_rows():
            heirs = [classes[each] for each in listed.split(",") if each in classes]
            for heir in heirs or [test]:
                is_own = heir == test or test.startswith(f"{heir}.")
                for holder in (test,) if is_own else (test, heir):
                    due[holder].append(Due(test, None if is_own else heir))
        return dict(due)


def _grouped(pairs: Iterator[tuple[str, str]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def _closure(start: str, steps: dict[str, list[str]]) -> list[str]:
    if start not in steps:
        return [start]
    found, seen = [start], {start}
    for each in found:
        new = [other for other in steps.get(each, ()) if other not in seen]
        seen.update(new)
        found += new
    return found
