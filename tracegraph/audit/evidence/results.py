"""What the reports say of a test, or of all the tests in a class or a file, whatever code they ran on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from tracegraph.audit.evidence.outline import Due, Outline
from tracegraph.graph import Graph
from tracegraph.graph.refs import Ref
from tracegraph.loaders.results.runs import Run

_SHOWN_LENGTH = 120


@dataclass(eq=False, slots=True)
class Result:
    """`code` has the test's function, with the class that ran it if it is inherited, or else its class or file."""

    id: str
    status: str
    message: str | None
    runs: Sequence[Run]
    code: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        """Return the first line of the message, as the end of a sentence about the result."""
        said = (self.message or "").strip().partition("\n")[0][:_SHOWN_LENGTH].rstrip(". ")
        return f"{self.id} {'failed' if self.status == 'failed' else 'was skipped'}{said and f': {said}'}."


class Results:
    def __init__(self, graph: Graph, outline: Outline) -> None:
        self._outline = outline
        table = graph.select("TestResult", "id", "status", "message", "runs", "report", "ran_at").sort("id")
        table = table.with_columns(table["runs"].list.join("\0"))
        runs = cache(_runs)
        self._by_id = {each: Result(each, status, said, runs(*ran)) for each, status, said, *ran in table.iter_rows()}
        self._of_code: dict[str, list[Result]] = {}
        self._naming = defaultdict(list)
        edges = graph.select("RESULT_OF", "source", "target_label", "target").sort("source", "target")
        for result, label, target in edges.iter_rows():
            if label == "Requirement":
                self._naming[target].append(self._by_id[result])
            else:
                self._of_code.setdefault(target, []).append(self._by_id[result])
                self._by_id[result].code.append(target)

    def __iter__(self) -> Iterator[Result]:
        return iter(self._by_id.values())

    def of(self, artifact: Ref) -> list[Result]:
        """Return the results that name a requirement, or those of everything in a code element."""
        label, _, name = artifact.partition(":")
        if label == "CodeElement":
            inside = (each for test in self._meant(name) for each in self._outline.within(test))
            return list(dict.fromkeys(result for each in inside for result in self._of_code.get(each, ())))
        return [self._by_id[name]] if label == "TestResult" else self._naming.get(name, [])

    def lack(self, test: Ref, results: Sequence[Result]) -> str | None:
        """Say which of the tests did not run, if any."""
        if skipped := [each for each in results if each.status == "skipped"]:
            from tracegraph.loaders.results.names import unprefixed

            # Sources with different prefixes are runs of the same tests, as on two boards.
            passed = {unprefixed(each.id) for each in results if each.status == "passed"}
            for each in (each for each in skipped if unprefixed(each.id) not in passed):
                return str(each)
        if not results:
            return f"No report has a result of {test.id}."
        meant = self._meant(test.id) if test.label == "CodeElement" else []
        due = [each for one in meant for each in self._outline.tests_in(one)]
        missing = [each for each in dict.fromkeys(due) if not self._has_run(each)]
        if not missing or len(missing) <= self._count_unmatched(results):
            return None
        first, more = missing[0], len(missing) - 1
        where = f" in {first.heir}" if first.heir else ""
        return f"No report has a result of {first.test}{where}{f', nor of {more:,} more' if more else ''}."

    def _meant(self, element: str) -> list[str]:
        """A function with results of its own is a test, even if no parser recognises it as one."""
        return [element] if element in self._of_code else self._outline.standing_for(element)

    def _has_run(self, due: Due) -> bool:
        results = self._of_code.get(due.test)
        if results is None:
            return any(each in self._of_code for each in self._outline.within(due.test))
        if due.heir:
            return any(due.heir in each.code for each in results)
        if any(len(each.code) == 1 for each in results):
            return True
        # Where only heirs ran it, its own class did not.
        heirs = {each.heir for each in self._outline.tests_in(due.test)}
        return any(heirs.isdisjoint(each.code) for each in results)

    def _count_unmatched(self, results: Sequence[Result]) -> int:
        """Count the tests that a report lists under a title, by which only their class or file could be found."""
        unmatched = (each for each in results if self._outline.functions.isdisjoint(each.code))
        return len({re.split(r"[\[({]", each.id)[0] for each in unmatched})


def _runs(stored: str | None, report: str | None, time: datetime | None) -> list[Run]:
    """A graph of the first release has only one time for each result."""
    return list(map(Run.parse, stored.split("\0"))) if stored else [Run(report or "", "", time)]
