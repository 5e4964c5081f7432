"""Loads test reports."""

from collections.abc import Callable, Iterator
from datetime import UTC
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.graph import table_of
from tracegraph.graph.names import prefixed
from tracegraph.loaders.formats.containers import Element, read_xml
from tracegraph.loaders.formats.places import Place, portable
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.links.named import Link
from tracegraph.loaders.results.ctest import read_ctest
from tracegraph.loaders.results.dotnet import read_nunit, read_trx, read_xunit
from tracegraph.loaders.results.junit import read_junit
from tracegraph.loaders.results.listing import listed_results
from tracegraph.loaders.results.namesakes import one_for_each_test
from tracegraph.loaders.results.robot import read_robot
from tracegraph.loaders.results.runs import Run, report_digest, time_of
from tracegraph.loaders.results.suites import SKIPPED, STANDS_FOR, Result, Suite
from tracegraph.loaders.results.testng import read_testng

FORMATS: dict[str, Callable[[Element], Suite]] = {
    "testsuites": read_junit,
    "testsuite": read_junit,
    "testrun": read_junit,
    "Site": read_ctest,
    "TestRun": read_trx,
    "test-run": read_nunit,
    "test-results": read_nunit,
    "test-suite": read_nunit,
    "assemblies": read_xunit,
    "assembly": read_xunit,
    "testng-results": read_testng,
    "robot": read_robot,
}
"""The reader for each root element."""
# How the reports that have no reader begin. Their runners all write JUnit XML too.
_OTHER_FORMATS = {
    "TestRun/Statistics": "CppUnit",
    "TestLog": "Boost.Test",
    "TestResult/TestSuite": "Boost.Test",
    "Catch": "Catch2",
    "Catch2TestRun": "Catch2",
    "doctest": "doctest",
    "TestCase/TestFunction": "Qt Test",
    "CUNIT_TEST_RUN_REPORT": "CUnit",
    "unittest-results": "UnitTest++",
    "testsuites/suite": "Check",
    "suite/test/status": "Robot Framework, without its root element",
    "events/started": "Open Test Reporting",
    "execution/root": "Open Test Reporting",
}
_LONGEST_MESSAGE = 2000


def load_results(path: Path, prefix: str, skipped: Skipped, repository: Path | None = None) -> pl.DataFrame:
    """Return one result for each test. A test in several reports has failed if it failed in any of them."""
    reports = [results for file in report_files(path) for results in reports_in(file, skipped)]
    if not any(reports):
        advice = "Give JUnit XML, as from pytest --junitxml."
        raise TracegraphError(" ".join([f"{path} holds no test result.", *(f"{e}." for e in skipped.notes()), advice]))

    @cache
    def run(file: Path, time: str) -> str:
        return str(Run(portable(file, repository), digest(file), time_of(time)))

    digest = cache(report_digest)
    rows = (
        _row(each, prefix, skipped, repository) | {"runs": sorted({run(*one) for one in each.runs})}
        for each in one_for_each_test(reports)
    )
    return table_of("TestResult", rows)


def report_files(path: Path) -> list[Path]:
    """Return the reports at a path, including those that git ignores, since reports are build output."""
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("*") if file.suffix.lower() in (".xml", ".trx"))
    return sorted(file for file in found if file.is_file() and not file.is_symlink())


def reports_in(file: Path, skipped: Skipped) -> Iterator[list[Result]]:
    """Yield the results of each report in a file, as it lists them. Reports that were joined give several."""
    for root in read_xml(file):
        if other := next((name for start, name in _OTHER_FORMATS.items() if _begins(root, start)), None):
            skipped.lost("Test reports in a format that is not read", f"{file.name} is from {other}", Place(file))
        elif root.tag in FORMATS or root.find(".//testsuite/testcase") is not None:
            try:
                yield listed_results(FORMATS.get(root.tag, read_junit)(root), file, skipped)
            except RecursionError as error:
                raise TracegraphError(f"{file} nests its suites hundreds deep. Write the report again.") from error
        else:
            skipped.guess("Files that are not JUnit XML", file.name, Place(file))


def _begins(root: Element, start: str) -> bool:
    tag, _, child = start.partition("/")
    return root.tag == tag and (not child or root.find(child) is not None)


def _row(result: Result, prefix: str, skipped: Skipped, repository: Path | None) -> dict[str, Any]:
    links = [Link("parent", name) for name in result.requirements]
    links += [Link(STANDS_FOR, name) for name in result.stands_for if name]
    if (time := time_of(result.time)) is None and result.time.strip() and result.status != SKIPPED:
        skipped.guess("Times in test reports that cannot be read", result.time, result.report)
    place = result.report.properties(repository)
    return place | {
        "report": place["path"],
        "id": prefixed(prefix, result.name),
        "status": result.status,
        "message": result.message.strip()[:_LONGEST_MESSAGE] or None,
        "path": result.path.replace("\\", "/") or None,
        "ran_at": time and time.replace(tzinfo=UTC),
        "links": list(dict.fromkeys(map(str, links))),
    }
