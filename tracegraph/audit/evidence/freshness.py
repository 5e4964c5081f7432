"""Decides whether one run of a test still speaks for the code as it is now."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from tracegraph.audit.evidence.changes import Changes, Code
from tracegraph.audit.evidence.commits import Commits, Tested
from tracegraph.audit.evidence.outline import Outline
from tracegraph.audit.evidence.stamps import Stamp, Stamps
from tracegraph.audit.evidence.watching import Watching
from tracegraph.decisions.decided_graph import DecidedGraph
from tracegraph.loaders.results.runs import Run
from tracegraph.loaders.sources import other_repositories
from tracegraph.versions.dependencies import WithNamesakes

STALE, UNDATED, PASSED = "stale", "undated", "passed"
_RUN_AGAIN = "Run the tests again."
_STAMP = "Run `tracegraph stamp` on the report after the tests."


class _Checkout(NamedTuple):
    """One of the project's repositories. Its files have `prefix` in the graph."""

    prefix: str
    commits: Commits


class Freshness:
    def __init__(self, project: DecidedGraph, outline: Outline, runs: Iterable[Run]) -> None:
        self._project, self._outline, self._runs = project, outline, runs
        self._top = project.location.top if project.location else None
        self.stamp, self._for_any_code = cache(self._stamp), cache(self._if_nothing_changed)
        self._tested = cache(lambda checkout, run: checkout.commits.tested(run))
        self._since_stamp = cache(lambda stamp: self._code.since_stamp(stamp))
        self._since_commit = cache(
            lambda each, commit: self._code.since_commit(each.commits.folder, each.prefix, commit)
        )

    def of(self, run: Run, tests: Sequence[str], code: Sequence[str]) -> tuple[str, str]:
        """Return `stale`, `undated` or `passed`, with the reason. `tests` are the result's code elements."""
        return self._for_any_code(run) or self._judged(run, tests, code)

    def _if_nothing_changed(self, run: Run) -> tuple[str, str] | None:
        """Return the verdict on all tests of a run, unless some code has changed since. That is the usual case."""
        if stamp := self.stamp(run.report, run.digest):
            changes: list[Changes | None] = [self._since_stamp(stamp)]
        else:
            tested = [(each, one.commit) for each in self._checkouts for one in self._tested(each, run)]
            changes = [self._since_commit(each, commit) if commit else None for each, commit in tested]
        return self._judged(run, (), ()) if all(each and each.is_empty for each in changes) else None

    def _judged(self, run: Run, tests: Sequence[str], code: Sequence[str]) -> tuple[str, str]:
        if stamp := self.stamp(run.report, run.digest):
            if change := self._watching.change(self._since_stamp(stamp), tests, code):
                return STALE, f"{change} after {run.report} was stamped. {_RUN_AGAIN}"
            return PASSED, f"It passed on this code, as the stamp of {run.report} shows."
        if reason := self.why_undated(run):
            committed = (self._by_commits(each, run, tests, code) for each in self._checkouts[:1])
            return next((each for each in committed if each[0] == STALE), (UNDATED, reason))
        found = [self._by_commits(each, run, tests, code) for each in self._checkouts]
        return min(found, key=lambda each: (STALE, UNDATED, PASSED).index(each[0]))

    def why_undated(self, run: Run) -> str | None:
        """Say why nothing can show that a run is current, whatever the code."""
        if self.stamp(run.report, run.digest):
            return None
        if run.time is None:
            return f"{run.report or 'The report'} has no stamp and no time. {_STAMP}"
        if not self._checkouts or self._checkouts[0].commits.head is None:
            return f"{run.report} has no stamp, and there are no commits to compare its time with. {_STAMP}"
        return None

    def _by_commits(self, checkout: _Checkout, run: Run, tests: Sequence[str], code: Sequence[str]) -> tuple[str, str]:
        readings = sorted(self._tested(checkout, run), key=str)
        changes = [self._change_since(checkout, each, run, tests, code) for each in readings]
        if not any(changes):
            assumed = next((each.commit for each in readings if each.is_assumed), None)
            basis = f", taking {assumed[:7]} as the code that ran" if assumed else ""
            return PASSED, f"It passed, and by the time of {run.report} its code has not changed since{basis}."
        if all(changes):
            return STALE, str(changes[0])
        return UNDATED, f"The time of {run.report} has no zone, so it may be before the code last changed. {_STAMP}"

    def _change_since(
        self, checkout: _Checkout, tested: Tested, run: Run, tests: Sequence[str], code: Sequence[str]
    ) -> str | None:
        if tested.commit is None:
            if not any(each.startswith(checkout.prefix) for each in (*tests, *code)) and checkout.prefix:
                return None
            if checkout.commits.is_shallow:
                return f"{run.report} is older than this shallow clone. Run `git fetch --unshallow`, or the tests."
            return f"{run.report} is from {_shown(run.time)}, before the first commit. {_RUN_AGAIN}"
        change = self._watching.change(self._since_commit(checkout, tested.commit), tests, code)
        if change and tested.commit == checkout.commits.head and not tested.is_assumed:
            return f"{change} since the last commit, and only a stamp can show that the test ran after that. {_STAMP}"
        return change and f"{change} after {tested.commit[:7]}, on which {run.report} ran. {_RUN_AGAIN}"

    def _stamp(self, report: str, digest: str) -> Stamp | None:
        found = self._stamps.of(self._top / report, digest) if self._top and report else None
        return found[1] if found else None

    @cached_property
    def _stamps(self) -> Stamps:
        return Stamps(self._top or Path())

    @cached_property
    def _checkouts(self) -> list[_Checkout]:
        if (top := self._top) is None:
            return []
        others = other_repositories(self._project.stored).values()
        own = _Checkout("", Commits(top, (each.report for each in self._runs)))
        return [own, *(_Checkout(f"{prefix}/", Commits(top / path)) for prefix, path in others)]

    @cached_property
    def _code(self) -> Code:
        return Code(self._project.stored, self._project.artifacts.source, self._top or Path())

    @cached_property
    def _watching(self) -> Watching:
        dependencies = WithNamesakes(self._project.stored, self._project.artifacts.source)
        return Watching(self._project.stored, self._outline, dependencies)


def _shown(time: datetime | None) -> str:
    return f"{time.replace(tzinfo=time.tzinfo or UTC):%Y-%m-%d %H:%M}" if time else "an unknown time"
