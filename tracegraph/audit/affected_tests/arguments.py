"""Writes tests as the arguments that make a test runner run them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from posixpath import dirname
from typing import NamedTuple

import polars as pl

from tracegraph.audit.affected_tests import go, gtest
from tracegraph.audit.affected_tests.runs import LONGEST, Test, Workplace
from tracegraph.errors import TracegraphError
from tracegraph.loaders.code.languages import language_of
from tracegraph.loaders.formats.skipped import skip_note


class Runner(NamedTuple):
    """A runner that has `takes_files` can be given a path. The others are given the names of the tests in a file."""

    languages: tuple[str, ...]
    write: Callable[[Sequence[Test], Workplace], list[str]]
    takes_files: bool = False


def arguments_for(
    runner: str,
    ids: Sequence[str],
    elements: pl.DataFrame,
    read: Callable[[str], str] = lambda path: "",
    unread: Sequence[str] = (),
) -> tuple[list[str], list[str]]:
    """Return the arguments for the tests that are this runner's, and notes on the others.

    `read` gives the text of a file. The `unread` files have tests that the graph lacks, and so are run whole.
    """
    if runner not in RUNNERS:
        raise TracegraphError(f"{runner} is no test runner that is known. Use one of {', '.join(RUNNERS)}.")
    languages, write, takes_files = RUNNERS[runner]
    listed = pl.DataFrame({"id": ids}, {"id": pl.String}).join(elements, on="id", maintain_order="left")
    tests = listed.filter(pl.col("language").is_in(languages))
    notes = skip_note(
        f"Affected tests that {runner} does not run", listed.join(tests, on="id", how="anti")["id"].to_list()
    )
    unread = [path for path in unread if language_of(path).name in languages]
    if tests.is_empty() and not unread:
        return [], notes

    def written(some: pl.DataFrame) -> tuple[list[str], list[str]]:
        whole = some.filter(pl.col("test_name").is_null()).select("path").unique(maintain_order=True)
        inside = elements.filter(pl.col("test_name").is_not_null() if not takes_files else pl.lit(False))
        inside = whole.join(inside, on="path", maintain_order="left_right").select(some.columns)
        named = pl.concat([some.join(inside, on="path", how="anti", maintain_order="left"), inside])
        rows = named.with_columns(is_whole=pl.col("path").is_in(whole["path"].implode())).to_dicts()
        rows += [{"id": path, "path": path, "test_name": None, "is_whole": True} for path in unread]
        place = Workplace(elements, read)
        return write(rows, place), [*notes, *place.notes]

    found = written(tests)
    is_short = sum(map(len, found[0])) <= LONGEST
    return found if is_short else written(tests.with_columns(test_name=pl.lit(None, pl.String)))


def _pytest(tests: Sequence[Test], place: Workplace) -> list[str]:
    """pytest takes what follows a bracket for parameters, so such a file is run with its folder."""
    names = [
        each
        for test in tests
        for each in re.findall(r"(.+?\.py(?:::\w+)+)(?:,|$)", test["test_name"] or "") or [test["path"]]
    ]
    names = [dirname(name.partition("[")[0]) or "." if "[" in name else name for name in names]
    return [_as_path(each) for each in _outermost(names, "::")]


def _maven(tests: Sequence[Test], place: Workplace) -> list[str]:
    """A method's name ends in `*`, since JUnit 4 adds its parameters to it. Other modules may lack the tests."""
    names = [each for test in tests for each in (test["test_name"] or _stem(test["path"])).split(",")]
    methods: dict[str, list[str]] = defaultdict(list)
    for owner, _, method in (each.partition("#") for each in _outermost(names, "#")):
        methods[owner] += [f"{method}*"] * bool(method)
    listed = ",".join(f"{owner}#{'+'.join(some)}" if some else f"{owner}*" for owner, some in methods.items())
    return [f"-Dtest={listed}", "-Dsurefire.failIfNoSpecifiedTests=false"]


def _jest(tests: Sequence[Test], place: Workplace) -> list[str]:
    """Titles are often computed, so a pattern of them could leave out a test. Whole files are run."""
    return ["--runTestsByPath", *dict.fromkeys(_as_path(test["path"]) for test in tests)]


def _outermost(names: Sequence[str], separator: str) -> list[str]:
    """Put a class or a file in the place of its first test, so that no test runs twice."""
    given = set(names)
    steps = (name.split(separator) for name in names)
    wholes = ((separator.join(parts[: end + 1]) for end in range(len(parts))) for parts in steps)
    return list(dict.fromkeys(next(each for each in some if each in given) for some in wholes))


def _as_path(name: str) -> str:
    """Keep a path from being read as an option, or as a file of options."""
    return f"./{name}" if name.startswith(("-", "@")) else name


def _stem(path: str) -> str:
    return re.sub(r"\W", "?", path.rpartition("/")[2].rpartition(".")[0])


RUNNERS = {
    "pytest": Runner(("Python",), _pytest, takes_files=True),
    "maven": Runner(("Java", "Kotlin", "Groovy", "Scala"), _maven),
    "go": Runner(("Go",), go.arguments),
    "jest": Runner(("JavaScript", "TypeScript"), _jest, takes_files=True),
    "gtest": Runner(("C++",), gtest.arguments),
}
