"""Reads Robot Framework's output.xml."""

import re

from tracegraph.loaders.formats.containers import Element
from tracegraph.loaders.results.suites import PASSED, WORST_FIRST, Result, Suite, full_name, status_of

_Outcome = tuple[str, str]


def read_robot(root: Element) -> Suite:
    """Before version 7, Robot wrote its times as 20240131 12:00:00.000."""
    time = re.sub(r"^(\d{4})(\d\d)(\d\d) ", r"\1-\2-\3T", root.get("generated", ""))
    return Suite("", root, [_suite(each, "", (PASSED, "")) for each in root.iterfind("suite")], time=time)


def _suite(element: Element, outer: str, teardown: _Outcome) -> Suite:
    """Tests get the names that they have in Robot's JUnit XML, so that a folder with both files has each test once.

    A suite's teardown that fails after its tests fails them all, although they keep their passes in the file.
    """
    name = ".".join(filter(None, (outer, element.get("name"))))
    teardowns = (each for each in element.iterfind("kw") if each.get("type", "").lower() == "teardown")
    teardown = _worst(teardown, *map(_outcome, teardowns))
    suite = Suite(name, element, [_suite(each, name, teardown) for each in element.iterfind("suite")])
    for test in element.iterfind("test"):
        status, message = _worst(_outcome(test), teardown)
        suite.parts.append(
            Result(full_name(name, test.get("name", "")), status, test, message, element.get("source", ""))
        )
    return suite


def _outcome(element: Element) -> _Outcome:
    status = next(element.iterfind("status"), element)
    return status_of(status.get("status")), status.text or ""


def _worst(*outcomes: _Outcome) -> _Outcome:
    return min(outcomes, key=lambda each: WORST_FIRST.index(each[0]))
