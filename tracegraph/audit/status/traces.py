"""Works out each requirement's status: what implements it, what tests it, and how those tests ended."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import cached_property
from typing import Any

import polars as pl

from tracegraph.audit.snapshot import Snapshot
from tracegraph.graph.adjacency import Adjacency
from tracegraph.graph.direction import is_test_case, is_test_file
from tracegraph.graph.refs import Ref, ends_of
from tracegraph.graph_schema import TRUSTED

Link = dict[str, Any]
Steps = Generator[list[Ref], list[str], str]
"""A generator that yields the requirements whose statuses it needs, is sent those, and returns its own status."""


class Traces:
    """The TRACES links by source (`down`) and by target (`up`), and the statuses that follow from those that count."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.down: dict[Ref, list[Link]] = defaultdict(list)
        self.up: dict[Ref, list[Link]] = defaultdict(list)
        self._implementations: dict[Ref, str] = {}
        self._verifications: dict[Ref, str] = {}
        for link in snapshot.graph["TRACES"].iter_rows(named=True):
            link["from"], link["to"] = ends_of(link)
            self.down[link["from"]].append(link)
            self.up[link["to"]].append(link)

    def is_test(self, artifact: Ref) -> bool:
        """Say whether an artifact is a test case, or code in a test file."""
        if artifact.label == "CodeElement":
            return is_test_file(artifact.path)
        return artifact.label == "Requirement" and artifact.id in self._test_cases

    def implemented(self, requirement: Ref) -> str:
        """Return `yes`, `partly` or `no`. A refined requirement is implemented only if all its refinements are."""
        return _evaluated(self._implemented, requirement, self._implementations, in_a_cycle="no")

    def verified(self, requirement: Ref) -> str:
        """Return `passed`, `failed`, `not run` or `no test`.

        A requirement without tests of its own has the worst status of its refinements.
        """
        return _evaluated(self._verified, requirement, self._verifications, in_a_cycle="no test")

    def _implemented(self, requirement: Ref) -> Steps:
        parts = yield self._refinements(requirement, "unimplemented")
        for link in self._counted(requirement):
            if link["kind"] != "verifies" and link["target_label"] != "Requirement":
                # A ticket is only a plan until a commit does the work.
                is_plan = link["target_label"] == "Issue" and not any(self._counted(link["to"]))
                parts.append("no" if is_plan else "yes")
        return "no" if set(parts) <= {"no"} else "yes" if set(parts) == {"yes"} else "partly"

    def _verified(self, requirement: Ref) -> Steps:
        tests = [
            *self.results[requirement],
            *(link["to"] for link in self._counted(requirement) if self._verifies(link)),
        ]
        yield [each for each in tests if each.label == "Requirement"]
        own = list(map(self.result, tests))
        failures = [each for each in (yield self._refinements(requirement, "failing")) if each == "failed"]
        found = failures + (own or (yield self._refinements(requirement, "unverified")))
        return next((worst for worst in ("failed", "no test", "not run", "passed") if worst in found), "no test")

    def result(self, test: Ref) -> str:
        """Return `passed`, `failed` or `not run`, for a test case or for all the tests in a piece of code."""
        if test.label == "Requirement":
            return self.verified(test).replace("no test", "not run")
        return self._outcome([test] if test.label == "TestResult" else self.results[test])

    @cached_property
    def results(self) -> dict[Ref, list[Ref]]:
        """Return the test results by requirement and by element. An element has those of everything in it."""
        results, containers = defaultdict(list), Adjacency(self._snapshot.graph, "CONTAINS", backwards=True)
        pairs = list(map(ends_of, self._snapshot.graph["RESULT_OF"].iter_rows(named=True)))
        while pairs:
            for result, holder in pairs:
                results[holder].append(result)
            containers.load(holder for _, holder in pairs)
            pairs = [(result, outer) for result, holder in pairs for outer in containers.of(holder)]
        return results

    def _outcome(self, results: Iterable[Ref]) -> str:
        statuses = {self._snapshot.artifacts[each]["status"] for each in results}
        return "failed" if "failed" in statuses else "passed" if statuses == {"passed"} else "not run"

    def _verifies(self, link: Link) -> bool:
        is_of_a_test_case = self.is_test(link["from"]) and link["target_label"] == "CodeElement"
        return link["kind"] == "verifies" and (not is_of_a_test_case or self.is_test(link["to"]))

    def _counted(self, artifact: Ref) -> Iterator[Link]:
        return (link for link in self.down[artifact] if counts(link))

    def _refinements(self, requirement: Ref, rule: str) -> list[Ref]:
        links = (link for link in self._counted(requirement) if link["target_label"] == "Requirement")
        below = (link["to"] for link in links if link["kind"] != "verifies")
        return [each for each in below if not self._snapshot.exemptions.reason(rule, each)]

    @cached_property
    def _test_cases(self) -> set[str]:
        return set(self._snapshot.graph["Requirement"].filter(is_test_case(pl.col("type")))["id"])


def _evaluated(status: Callable[[Ref], Steps], requirement: Ref, known: dict[Ref, str], in_a_cycle: str) -> str:
    """Run `status` depth first without recursion, since a chain of requirements can exceed Python's stack."""

    def visit(name: Ref) -> Iterator[Ref]:
        known[name], steps = in_a_cycle, status(name)
        try:
            needed = next(steps)
            while True:
                yield from (each for each in needed if each not in known)
                needed = steps.send([known[each] for each in needed])
        except StopIteration as end:
            known[name] = end.value

    stack = [] if requirement in known else [visit(requirement)]
    while stack:
        if (below := next(stack[-1], None)) is None:
            stack.pop()
        else:
            stack.append(visit(below))
    return known[requirement]


def counts(link: Link) -> bool:
    """Return whether a link is coverage: it is declared or confirmed, and no mere reference or documentation."""
    return link["origin"] in TRUSTED and link["kind"] not in ("references", "documents")
