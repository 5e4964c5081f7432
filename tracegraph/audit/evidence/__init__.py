"""Says what a test's results prove about the code as it is now."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from tracegraph.audit.evidence.freshness import PASSED, STALE, UNDATED, Freshness
from tracegraph.audit.evidence.outline import Outline
from tracegraph.audit.evidence.results import Result, Results
from tracegraph.decisions.decided_graph import DecidedGraph
from tracegraph.graph.refs import Ref

FAILED, NOT_RUN = "failed", "not run"
WORST_FIRST = (FAILED, NOT_RUN, STALE, UNDATED, PASSED)


class Outcome(NamedTuple):
    """`status` is one of WORST_FIRST, and `reason` is a sentence. `ran_at` is the time of the earliest run.

    `ran_code` says whether the test ran any of the implementing code. It is None where coverage does not tell.
    `unpassed` has the ids of the results that failed or were skipped, each with its status.
    """

    status: str
    reason: str
    ran_at: datetime | None = None
    ran_code: bool | None = None
    unpassed: tuple[tuple[str, str], ...] = ()


class Evidence:
    def __init__(self, project: DecidedGraph) -> None:
        self._project = project
        self._outline = Outline(project.stored)
        self._results = Results(project.stored, self._outline)
        self._passes = {run for each in self._results if each.status == PASSED for run in each.runs}
        self._freshness = Freshness(project, self._outline, self._passes)

    def undated_reports(self) -> dict[str, str]:
        """Return each report with a pass that nothing dates, and the reason."""
        reasons = ((run.report, self._freshness.why_undated(run)) for run in self._passes)
        return dict(sorted((report, reason) for report, reason in reasons if reason))

    def results(self, artifact: Ref) -> list[Ref]:
        """Return the results that name a requirement, or those of everything in a code element."""
        return [Ref.of("TestResult", each.id) for each in self._results.of(artifact)]

    def of(self, test: Ref, code: Collection[Ref] = ()) -> Outcome:
        """Return the outcome of a result, or of all the tests in a code element, as evidence for `code`.

        `code` is what implements the requirement. Without any, the evidence is for all that the test reaches.
        """
        results = self._results.of(test)
        times = [run.time for each in results if each.status != "skipped" for run in each.runs if run.time]
        ran_at = min((each.replace(tzinfo=UTC) for each in times), default=None)
        implementing = [each.id for each in code if each.label == "CodeElement"]
        unpassed = tuple((each.id, each.status) for each in results if each.status != PASSED)
        return Outcome(*self._judged(test, results, implementing), ran_at, self._ran(results, implementing), unpassed)

    def _judged(self, test: Ref, results: Sequence[Result], code: Sequence[str]) -> tuple[str, str]:
        for each in results:
            if each.status == FAILED:
                return FAILED, str(each)
        if lack := self._results.lack(test, results):
            return NOT_RUN, lack
        passes = (each for each in results if each.status == PASSED)
        found = (self._freshness.of(run, each.code, code) for each in passes for run in each.runs)
        return min(found, key=lambda each: WORST_FIRST.index(each[0]))

    def _ran(self, results: Sequence[Result], code: Sequence[str]) -> bool | None:
        """Say whether coverage shows that the tests ran a function of the code.

        The coverage of a class or a file stands for each test in it that has none of its own.
        """
        if not self._runs:
            return None
        outline, runs = self._outline, self._runs
        tests = dict.fromkeys(test for each in results for test in each.code)
        measured = [next((runs[each] for each in outline.around(test) if each in runs), None) for test in tests]
        functions = {each for one in code for each in outline.within(one)} & outline.functions
        if any(each and not each.isdisjoint(functions) for each in measured):
            return True
        # A test runs a whole file where the file has changed since it was measured.
        files = {each.partition("::")[0] for each in functions}
        return False if measured and functions and all(each and each.isdisjoint(files) for each in measured) else None

    @cached_property
    def _runs(self) -> dict[str, set[str]]:
        """The functions that each test ran. A file runs those of its own that ran outside any test."""
        runs: dict[str, set[str]] = {}
        for test, code in self._project.stored.select("RUNS", "source", "target").iter_rows():
            if not code.startswith(f"{test}::"):
                runs.setdefault(test, set()).add(code)
        return runs
