"""Finds the tests inside an executable in its output, since CTest gives one result for the whole executable."""

import re
from collections.abc import Iterator

from tracegraph.loaders.results.suites import FAILED, PASSED, SKIPPED, Result, Suite, status_of

# Each has the groups `name` and `outcome`. GoogleTest's lines, which cmocka shares, may follow a test's own output.
_LINES = (
    re.compile(r"\[ +(?P<outcome>RUN|OK|FAILED|SKIPPED|DISABLED) +\] (?P<name>[A-Za-z_][\w./]*)(?=[\s,:])"),
    # Unity, and Unity's fixtures.
    re.compile(
        r"(?m)^(?P<path>(?:\w:)?[^:\n]{1,500}):\d+:(?P<name>\w+(?:\(.{0,200}?\))?):(?P<outcome>PASS|FAIL|IGNORE)"
    ),
    re.compile(r"(?m)^(?P<name>TEST\(\w+, \w+\)) (?P<outcome>PASS)$"),
    # Azure's CTest.
    re.compile(r"Test (?P<name>\w+) result = (?:!!! )?(?P<outcome>Succeeded|FAILED)"),
    # Qt Test.
    re.compile(r"(?m)^(?P<outcome>PASS|FAIL|SKIP|XFAIL)!? +: (?P<name>[\w:]+)\("),
)
_CUT = re.compile(r"test output was removed since it exceeds the threshold")
_LEFT_OUT = re.compile(
    r"Google Test filter|This is test shard|^Filters: |\b[1-9]\d{0,9} (test cases? )?(skipped|ignored)", re.M | re.I
)
_NOTHING_RAN = re.compile(r"Running 0 tests from|^No tests ran|^0 Tests 0 Failures|test cases: +0 \|", re.M)


def with_inner_tests(executable: Result, output: str) -> list[Suite | Result]:
    """Return an executable's result, and a suite of the tests that its output shows.

    Where the output does not tell what became of each test, the result stands for the executable's own name, by which
    its source file is found later. A pass does so only if the output gives no sign that tests were left out.
    """
    is_cut = bool(_CUT.search(output))
    tests = _tests(executable, output + "\n", is_cut)
    if executable.status == PASSED and (
        all(each.status == SKIPPED for each in tests) and not is_cut if tests else _NOTHING_RAN.search(output)
    ):
        executable.status, executable.message = SKIPPED, "It ran no test."
    if len(tests) == 1 and _is_named_after(executable, tests[0]):
        executable.stands_for = []
        return [executable]
    alike = [each for each in tests if each.status == executable.status]
    is_unexplained = executable.status == FAILED and not alike
    executable.stands_for = [each.name for each in (tests if is_unexplained else alike)]
    is_partial = executable.status == PASSED and _LEFT_OUT.search(output)
    if executable.status != SKIPPED and (is_cut or is_unexplained or not tests) and not is_partial:
        executable.stands_for.append(executable.name)
    remedy = "CTest cut its output. Run ctest with --test-output-size-passed 10000000." if is_cut and tests else ""
    inner = Suite("", executable.element, list(tests), is_output=True, unlisted=remedy)
    return [executable, inner] if tests else [executable]


def _is_named_after(executable: Result, test: Result) -> bool:
    """Say whether CTest ran one test under its own name, as gtest_discover_tests has it, which rewrites parameters."""
    suite, _, name = test.name.rpartition(".")
    return executable.name == test.name or bool(
        suite and re.search(rf"\.{re.escape(name.partition('/')[0])}(?!\w)", executable.name)
    )


def _tests(executable: Result, output: str, is_cut: bool) -> list[Result]:
    """Return each test's worst outcome. A test that began and never ended is the one that the executable died in."""
    tests: dict[str, Result] = {}
    running = ""
    for name, outcome, path in _outcomes(output):
        running = name if outcome == "RUN" else ""
        status = status_of(outcome)
        if not running and (name not in tests or tests[name].status == PASSED or status == FAILED):
            tests[name] = Result(name, status, executable.element, path=path)
            # GoogleTest names a suite alone when its set-up or tear-down failed.
            tests[name].stands_for = [name] if status == FAILED and "." not in name else []
    if running and not is_cut:
        status = FAILED if executable.status == FAILED else SKIPPED
        tests[running] = Result(running, status, executable.element, "The executable ended during this test.")
    return list(tests.values())


def _outcomes(output: str) -> Iterator[tuple[str, str, str]]:
    for pattern in _LINES:
        for line in pattern.finditer(output):
            # CTest ends a cut line with dots, and the name before them is not whole.
            if not line["name"].endswith("..."):
                name = re.sub(r"^TEST\((\w+), (\w+)\)$", r"\1.\2", line["name"])
                yield name, line["outcome"], line.groupdict().get("path", "")
