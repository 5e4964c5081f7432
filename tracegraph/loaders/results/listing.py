"""Lists the results in a report's suites, and checks them against the totals that the runner gives."""

from dataclasses import dataclass, field
from pathlib import Path

from tracegraph.loaders.formats.containers import Element, place_of
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.results.suites import FAILED, PASSED, SKIPPED, UNKNOWN, Result, Suite


@dataclass
class _Listed:
    """The results in a suite, and how much of a total they and the records of its inner suites account for."""

    results: list[Result] = field(default_factory=list)
    tests: int = 0
    failures: int = 0
    others: int = 0
    """The tests that neither passed nor failed, or that are not listed."""


def listed_results(report: Suite, file: Path, skipped: Skipped) -> list[Result]:
    """Return the result of each test, and one for each suite that failed outside its tests."""
    results = _Lister(file, skipped).listed(report).results
    for result in results:
        result.report, result.runs = place_of(file, result.element), [(file, result.time)]
    return results


@dataclass
class _Lister:
    file: Path
    skipped: Skipped

    def listed(self, suite: Suite) -> _Listed:
        found = _Listed()
        for part in suite.parts:
            part.path, part.time = part.path or suite.path, part.time or suite.time
            part.requirements = [*part.requirements, *suite.requirements]
            inner = self.listed(part) if isinstance(part, Suite) else self._test(part, suite)
            found.results += inner.results
            found.tests += inner.tests
            found.failures += inner.failures
            found.others += inner.others
        # A failure that names this suite concerns every test in it, whatever their classes are called.
        own = (each for each in found.results if each.suite is suite and each.status == FAILED)
        if failure := next((each for each in own if suite.name in each.stands_for), None):
            failure.stands_for += [each.name for each in found.results if each is not failure]
        self._add_own_failure(suite, found)
        self._check_totals(suite, found)
        return _Listed(found.results) if suite.is_output else found

    def _test(self, result: Result, suite: Suite) -> _Listed:
        result.suite = suite
        if result.status == UNKNOWN:
            said = " ".join(filter(None, map(result.element.get, ("status", "result", "outcome", "Status"))))
            result.status = SKIPPED
            result.message = f"The status '{said}' is not known." if said else result.message or "It has no outcome."
            self._lost("Test results with an unknown status", f"{result.name}: {result.message}", result.element)
        failures = result.attempts * (result.status == FAILED)
        return _Listed([result], result.attempts, failures, int(result.status != PASSED))

    def _add_own_failure(self, suite: Suite, found: _Listed) -> None:
        is_unexplained = (suite.has_failed or suite.failures) and all(each.status != FAILED for each in found.results)
        if suite.error is None and not is_unexplained:
            return
        name = suite.name or self.file.name
        message = suite.error or suite.message or "The report says that the suite failed, and lists no failed test."
        concerned = [name, *(each.name for each in found.results)]
        found.results.append(
            Result(name, FAILED, suite.element, message, suite.path, suite.time, suite.requirements, concerned, suite)
        )
        if suite.error is not None:
            # Runners count a suite's error as one test, or as a failure of each test that it kept from running.
            found.tests, found.failures = max(found.tests, suite.tests), max(found.failures + 1, suite.failures)

    def _check_totals(self, suite: Suite, found: _Listed) -> None:
        name, missing = suite.name or self.file.name, max(suite.tests - found.tests, 0)
        counted = f"{name} counts {suite.tests:,} tests and lists {found.tests:,}."
        if suite.unlisted and (missing or suite.is_output):
            text = f"{counted if missing else suite.element.get('name', name) + ':'} {suite.unlisted}"
            self.skipped.guess(
                "Test suites that may not list all their tests", text, place_of(self.file, suite.element)
            )
        elif missing:
            self._lost("Test suites that list fewer tests than they count", counted, suite.element)
        found.tests, found.others = found.tests + missing, found.others + missing
        if suite.failures > found.failures:
            text = f"{name} counts {suite.failures:,} failures and lists {found.failures:,}."
            self._lost("Test suites that list fewer failures than they count", text, suite.element)
            found.failures = suite.failures
        if suite.skips > found.others and (doubtful := [each for each in found.results if each.status == PASSED]):
            text = (
                f"{name} counts {suite.skips:,} skipped tests and marks {found.others:,}, so no pass in it is certain."
            )
            self._lost("Test suites that do not say which tests they skipped", text, suite.element)
            for result in doubtful:
                result.status, result.message = SKIPPED, text
            found.others = max(suite.skips, found.others + len(doubtful))

    def _lost(self, cause: str, text: str, element: Element) -> None:
        self.skipped.lost(cause, text, place_of(self.file, element))
