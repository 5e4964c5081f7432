"""The suites and tests of a report, whichever format it has, and the words in which runners give an outcome."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tracegraph.loaders.formats.containers import Element
from tracegraph.loaders.formats.places import Place

PASSED, FAILED, SKIPPED, UNKNOWN = "passed", "failed", "skipped", "unknown"
WORST_FIRST = (FAILED, UNKNOWN, SKIPPED, PASSED)
STANDS_FOR = "suite"
"""The role in `links` of a suite or test that shares the outcome of a result."""
_WORDS = {
    PASSED: "pass passed success successful succeeded ok run completed",
    FAILED: "fail failed failure error errored broken crashed aborted timeout timedout cancelled canceled invalid "
    "notrunnable passedbutrunaborted flaky flakyfailure flakyerror rerun rerunfailure rerunerror",
    SKIPPED: "skip skipped notrun notexecuted disabled suppressed ignore ignored pending todo xfail expectedfailure "
    "incomplete inconclusive undefined untested blocked warning risky",
}
STATUSES = {word: status for status, words in _WORDS.items() for word in words.split()}
_LINKING_PROPERTY = re.compile(
    r"(requirements?|reqs?|test_?case|test(?=_?(id|key)))(_?(ids?|keys?))?|(partially|fully)?_?verifies|covers", re.I
)


@dataclass
class Result:
    """One outcome that a report lists."""

    name: str
    """The full name, which includes the class."""
    status: str
    element: Element
    message: str = ""
    path: str = ""
    time: str = ""
    requirements: list[str] = field(default_factory=list)
    stands_for: list[str] = field(default_factory=list)
    """The suites and tests that share this outcome, such as the class whose set-up failed."""
    suite: "Suite | None" = field(default=None, repr=False, compare=False)
    report: Place = field(default=Place(""))
    runs: list[tuple[Path, str]] = field(default_factory=list)
    """The report and the time of each run that had this outcome."""
    attempts: int = 1
    """How often the test ran or failed. Some runners count each time in their totals."""


@dataclass(eq=False)
class Suite:
    """A group of tests. Its `path`, `time` and `requirements` apply to everything in it."""

    name: str
    element: Element
    parts: "list[Suite | Result]"
    path: str = ""
    time: str = ""
    requirements: list[str] = field(default_factory=list)
    error: str | None = None
    """A failure of the suite itself, outside any test."""
    has_failed: bool = False
    """Whether the runner calls the suite failed, which a failed test in it would explain."""
    message: str = ""
    """What the runner says of a suite that has failed."""
    tests: int = 0
    """With `failures` and `skips`, the runner's own totals, or 0 if it gives none."""
    failures: int = 0
    skips: int = 0
    is_output: bool = False
    """Whether its tests come from the output of an executable, and so are in none of the runner's totals."""
    unlisted: str = ""
    """Why the report lists only some of the suite's tests, if it says so."""


def status_of(*words: str | None) -> str:
    """Return the worst status that the words give, or UNKNOWN if there is none. Only a known word gives a pass."""
    return worst(STATUSES.get(re.sub(r"[ _-]", "", word.lower()), UNKNOWN) for word in words if word)


def worst(statuses: Iterable[str]) -> str:
    return min(statuses, key=WORST_FIRST.index, default=UNKNOWN)


def full_name(owner: str, name: str) -> str:
    return name if name == owner or name.startswith(f"{owner}.") or not owner else f"{owner}.{name}"


def total(element: Element | None, *attributes: str) -> int:
    """Add up the counts in an element's attributes. What is not a count adds nothing."""
    values = (element.get(each, "").strip() for each in attributes if element is not None)
    return sum(int(value) for value in values if re.fullmatch(r"[0-9]{1,12}", value))


def requirements_of(element: Element, where: str = "properties/property") -> list[str]:
    """Return the requirements that an element's properties or attributes name."""
    properties = [(each.get("name", ""), each.get("value") or each.text or "") for each in element.iterfind(where)]
    return list(named_in([*properties, *((str(name), str(value)) for name, value in element.items())]))


def named_in(properties: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, value in properties:
        if _LINKING_PROPERTY.fullmatch(name.replace("-", "_")):
            yield from re.findall(r"[^\s,;\[\]'\"]+", value)
