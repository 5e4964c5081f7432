"""Writes GoogleTest's filter. A filter that fits no test passes, so it must fit every name that a test may have."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from tracegraph.audit.affected_tests.runs import LONGEST, Test, Workplace

_OWN_MACRO = r"(?:GTEST_|TYPED_)?TEST(?:_F|_P)?"
_DEFINES_A_TEST = rf"\b{_OWN_MACRO}\s*\("
_SUITE = re.compile(rf"{_DEFINES_A_TEST}\s*(?:(\w+)\s*,)?")
_REGISTERS = re.compile(r"\bRegisterTest\s*[(<]")


def arguments(tests: Sequence[Test], place: Workplace) -> list[str]:
    """A test that has no name in GoogleTest's form can be selected only with all the others."""
    names = [*(test["test_name"] or "" for test in tests), *_made_by_macros(tests, place)]
    # The prefix of a parameterised suite may be empty, and then there is no slash after it.
    names = list(dict.fromkeys(each for name in names for each in (name, name.removeprefix("*/"))))
    is_named = all(re.fullmatch(r"[\w*/:]+\.[\w*/:.]+", each) for each in names) and sum(map(len, names)) < LONGEST
    return [f"--gtest_filter={':'.join(names) if is_named else '*'}"]


def defining_macros(elements: pl.DataFrame) -> dict[str, set[str]]:
    """Return the project's macros that define tests, also through others, each with patterns that fit those tests."""
    macros = elements.filter(pl.col("traits").list.contains("macro"), pl.col("language").is_in(["C", "C++"]))
    found: dict[str, set[str]] = {}
    direct = macros.filter(
        pl.col("value").str.contains(_DEFINES_A_TEST), ~pl.col("name").str.contains(f"^{_OWN_MACRO}$")
    )
    for name, body, parameters in direct.select("name", "value", "parameters").iter_rows():
        # A long body is cut, and may define more than it shows.
        suites = [*_SUITE.findall(body), *[""] * ("…" in body)]
        is_known = all(suites) and not {*suites} & {*(parameters or ()), "__VA_ARGS__", *macros["name"]}
        found.setdefault(name, set()).update([f"*{each}*.*" for each in suites] if is_known else [""])
    grown = set(found)
    while grown:
        users = macros.filter(pl.col("value").str.contains_any(sorted(grown)))
        grown = set()
        for name, body in users.select("name", "value").iter_rows():
            if more := {one for each in re.findall(r"\w+", body) for one in found.get(each, ())} - found.get(
                name, set()
            ):
                found.setdefault(name, set()).update(more)
                grown.add(name)
    return found


def _made_by_macros(tests: Sequence[Test], place: Workplace) -> Iterator[str]:
    """Yield patterns for the tests that the graph has no names for, in the files where they may be affected."""
    macros = defining_macros(place.elements)
    unsure = (each for each in tests if each["is_whole"] or not re.search(rf"::{_OWN_MACRO}\(", each["id"]))
    for path in sorted({each["path"] for each in unsure}):
        text = place.read(path)
        yield from sorted({each for word in macros.keys() & re.findall(r"\w+", text) for each in macros[word]})
        yield from [""] * bool(_REGISTERS.search(text))
