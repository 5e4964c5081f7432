"""Reads the reports of .NET's runners: TRX, NUnit 2 and 3, and xUnit.net."""

from collections.abc import Callable

from tracegraph.loaders.formats.containers import Element
from tracegraph.loaders.results.suites import (
    FAILED,
    Result,
    Suite,
    full_name,
    named_in,
    requirements_of,
    status_of,
    total,
)


def read_trx(run: Element) -> Suite:
    definitions = {each.get("id"): each for each in run.iterfind("TestDefinitions/*")}
    listed = (each for each in run.iterfind("Results//*") if each.get("testName") is not None)
    suite = Suite("Test run", run, [_trx_result(each, definitions.get(each.get("testId"), each)) for each in listed])
    if (summary := run.find("ResultSummary")) is not None:
        counters = summary.find("Counters")
        suite.tests, suite.failures = total(counters, "total"), total(counters, "failed")
        suite.has_failed = status_of(summary.get("outcome")) == FAILED
        suite.message = summary.findtext("RunInfos/RunInfo[@outcome='Error']/Text") or ""
    return suite


def _trx_result(result: Element, definition: Element) -> Result:
    method = next(definition.iter("TestMethod"), definition)
    owner = method.get("className", "").partition(",")[0]
    properties = ((each.findtext("Key") or "", each.findtext("Value") or "") for each in definition.iter("Property"))
    return Result(
        _name(owner, method.get("name", ""), result.get("testName", "")),
        status_of(result.get("outcome")),
        result,
        message=result.findtext("Output/ErrorInfo/Message") or "",
        time=result.get("startTime", ""),
        requirements=list(named_in(properties)),
    )


def read_nunit(element: Element) -> Suite:
    """NUnit 2 wraps a suite's parts in `results`, and gives totals only for the whole run."""
    children = (each for each in element.iterfind("results/*" if element.find("results") is not None else "*"))
    parts = [_NUNIT_PARTS[each.tag](each) for each in children if each.tag in _NUNIT_PARTS]
    suite = Suite(element.get("fullname") or element.get("name", ""), element, parts)
    suite.requirements, suite.message = requirements_of(element), _reason(element)
    suite.has_failed = _nunit_status(element) == FAILED
    suite.time = _day_and_time(element, "date", "time")
    suite.error = suite.message if suite.has_failed and element.get("site") == "TearDown" else None
    if element.tag != "test-suite":
        suite.tests, suite.failures = total(element, "total"), total(element, "failed", "failures", "errors")
    return suite


def _nunit_result(case: Element) -> Result:
    name = case.get("fullname") or case.get("name") or "(unnamed)"
    time = case.get("start-time", "")
    return Result(name, _nunit_status(case), case, _reason(case), time=time, requirements=requirements_of(case))


def _nunit_status(element: Element) -> str:
    if result := element.get("result"):
        return status_of(result.partition("(")[0])
    if element.find("failure") is not None:
        return FAILED
    if element.get("executed", "").lower() == "false":
        return status_of("notrun")
    return status_of({"true": "success", "false": "failure"}.get(element.get("success", "").lower()))


_NUNIT_PARTS: dict[str, Callable[[Element], Suite | Result]] = {"test-suite": read_nunit, "test-case": _nunit_result}


def read_xunit(element: Element) -> Suite:
    name = element.get("name", "").replace("\\", "/").rpartition("/")[2]
    suite = Suite(name, element, [], tests=total(element, "total"), failures=total(element, "failed"))
    suite.time = element.get("start-rtf") or _day_and_time(element, "run-date", "run-time")
    suite.parts += [read_xunit(each) for each in element if each.tag in ("assembly", "collection", "class")]
    suite.parts += map(_xunit_result, element.iterfind("test"))
    for error in element.iterfind("errors/error"):
        # The clean-up of a class or a test names it. Any other error concerns the whole assembly.
        if error.get("type", "").startswith("test-") and error.get("type") != "test-collection-cleanup":
            concerned = error.get("name") or name
            suite.parts.append(Result(concerned, FAILED, error, _reason(error), stands_for=[concerned]))
        else:
            suite.error = _reason(error)
    return suite


def _xunit_result(test: Element) -> Result:
    return Result(
        _name(test.get("type", ""), test.get("method", ""), test.get("name", "")),
        status_of(test.get("result")),
        test,
        message=_reason(test),
        path=test.get("source-file", ""),
        requirements=requirements_of(test, "traits/trait"),
    )


def _day_and_time(element: Element, day: str, time: str) -> str:
    return f"{element.get(day)} {element.get(time)}" if element.get(day) and element.get(time) else ""


def _name(owner: str, method: str, shown: str) -> str:
    """A display name goes after the method's name, by which the test's code is found."""
    is_plain = shown.removeprefix(f"{owner}.").startswith(method.removeprefix(f"{owner}."))
    return full_name(owner, (shown if is_plain else f"{method}({shown})") or "(unnamed)")


def _reason(element: Element) -> str:
    return next(filter(None, map(element.findtext, ("failure/message", "reason/message", "reason"))), "")
