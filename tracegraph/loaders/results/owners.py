"""Finds the test functions and the requirements that each test result belongs to."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import polars as pl

from tracegraph.graph import ENDS, Graph
from tracegraph.graph.refs import Ref
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.links.declared import DeclaredLinks
from tracegraph.loaders.links.named import Link
from tracegraph.loaders.results.names import TestNames, unprefixed
from tracegraph.loaders.results.sources import TestSources
from tracegraph.loaders.results.suites import FAILED, PASSED, STANDS_FOR

NAMED_IN_REPORT = "The test report names the requirement"
_INSIDE = re.compile(r"$|[.$+(\[]|::| \[#")


class _Result(NamedTuple):
    """A result, with the code and the requirements that it names itself."""

    name: str
    id: str
    status: str
    path: str
    place: Place
    stands_for: list[str]
    code: list[Ref]
    requirements: list[Ref]


def result_edges(declared: DeclaredLinks, graph: Graph) -> pl.DataFrame:
    """Return the RESULT_OF edges, and declare that a test's code verifies each requirement that its report names."""
    rows = _Owners(declared, graph).rows() if graph.count("TestResult") else ()
    return pl.DataFrame(list(rows), schema=dict.fromkeys(ENDS, pl.String), orient="row")


class _Owners:
    def __init__(self, declared: DeclaredLinks, graph: Graph) -> None:
        self._declared, self._tests = declared, TestNames(graph)
        self._sources = TestSources(graph)
        stored = graph.select("TestResult", "id", "status", "path", "links", "report", "line", "place")
        self._results = sorted(map(self._result, stored.iter_rows(named=True)), key=lambda each: each[:2])
        self._names = [each.name for each in self._results]
        self._with_results = {code for each in self._results for code in each.code}

    def rows(self) -> Iterator[tuple[str, str, str, str]]:
        for result in self._results:
            owners = [*result.code, *result.requirements]
            self._declare(result, result.code, result.requirements)
            listed = [each for name in result.stands_for for each in self._under(name) if each is not result]
            if result.status == FAILED:
                owners += (owner for each in listed for owner in (*each.code, *each.requirements))
            for code in self._sharing_the_outcome(result, listed):
                named = [each for each, is_sure in self._tests.requirements_in(code.id.partition("::")[2]) if is_sure]
                self._declare(result, [code], named)
                owners += (code, *named)
            if not owners and not listed:
                cause, own = "Test results whose test is not in the graph", Ref.of("TestResult", result.id)
                self._declared.skipped.guess(cause, result.id, result.place, own)
            yield from (("TestResult", result.id, each.label, each.id) for each in dict.fromkeys(owners))

    def _result(self, row: Mapping[str, Any]) -> _Result:
        result, status, path = row["id"], row["status"], row["path"]
        own, place = Ref.of("TestResult", result), Place.stored_in({**row, "path": row["report"]})
        name, links = unprefixed(result), list(map(Link.parse, row["links"] or ()))
        named = [
            each
            for link in links
            if link.role != STANDS_FOR
            for each in self._declared.find("test reports", link.name, place, ["Requirement"], about=own)
        ]
        in_name = list(self._tests.requirements_in(name))
        named = list(dict.fromkeys([*named, *(each for each, is_sure in in_name if is_sure)]))
        for each in dict.fromkeys(each for each, _ in in_name if each not in named):
            cause = "Tests with an id in the middle of their name, which gives no link (put the id first or last)"
            self._declared.skipped.guess(cause, result, place, each)
        stands_for = [unprefixed(link.name) for link in links if link.role == STANDS_FOR]
        return _Result(
            name, result, status, path or "", place, stands_for, self._tests.code_of(name, path or ""), named
        )

    def _declare(self, result: _Result, code: Sequence[Ref], requirements: Sequence[Ref]) -> None:
        """Only a function stands for one test. Its class or file holds other tests too."""
        functions = [each for each in code if each.id in self._tests.functions]
        evidence = f"{NAMED_IN_REPORT} for {result.id}."
        self._declared.add(requirements, functions, evidence, "verifies")

    def _under(self, name: str) -> Iterator[_Result]:
        """Yield the results of that test, or of the tests in that suite, from all reports."""
        later = (self._results[index] for index in range(bisect_left(self._names, name), len(self._names)))
        alike = takewhile(lambda each: each.name.startswith(name), later)
        return (each for each in alike if _INSIDE.match(each.name, len(name)))

    def _sharing_the_outcome(self, result: _Result, listed: Sequence[_Result]) -> list[Ref]:
        """Return the code that a failed suite kept from passing, or the tests that a passed executable surely ran."""
        if result.status == FAILED:
            wholes = [each for name in result.stands_for for each in self._tests.whole_named(name, result.path)]
            return [code for whole in wholes for code in (whole, *self._tests.functions_in(whole))]
        if result.status != PASSED or result.name not in result.stands_for:
            return []
        seen = [code for each in listed for code in each.code]
        files = sorted({each.path for each in (*self._tests.whole_named(result.name, result.path), *seen)})
        tests = (each for file in files for each in self._sources.surely_run(file))
        return [each for each in tests if each not in self._with_results]
