"""Reads TestNG's testng-results.xml."""

from tracegraph.loaders.formats.containers import Element
from tracegraph.loaders.results.suites import FAILED, Result, Suite, full_name, status_of, total


def read_testng(root: Element) -> Suite:
    """TestNG's `total` includes the disabled tests, which it does not list, so the other totals are added up."""
    classes: list[Suite | Result] = [_class(each) for each in root.iterfind("suite/test/class")]
    return Suite("", root, classes, tests=total(root, "passed", "failed", "skipped"), failures=total(root, "failed"))


def _class(element: Element) -> Suite:
    suite = Suite(element.get("name", ""), element, [])
    for method in element.iterfind("test-method"):
        # An attempt that failed and was repeated has the status SKIP.
        status = FAILED if method.get("retried") == "true" else status_of(method.get("status"))
        message = method.findtext("exception/message") or ""
        if method.get("is-config") != "true":
            name = full_name(suite.name, method.get("name", ""))
            suite.parts.append(Result(name, status, method, message, time=method.get("started-at", "")))
        elif status == FAILED:
            suite.error = message
    return suite
