"""Decides which results of the same name are runs of one test, and gives each test one result and one id."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from tracegraph.loaders.results.suites import FAILED, PASSED, SKIPPED, WORST_FIRST, Result

# A test that one run skipped and another passed has passed. A failure in any run stands.
_OF_RUNS = (FAILED, PASSED, SKIPPED)


def one_for_each_test(reports: Sequence[Sequence[Result]]) -> list[Result]:
    """Return results with unique names. Of different tests that share a name, the worst keeps it as it is."""
    tests = [pair for report in reports for pair in _numbered(report)]
    files = {each.name: _file(each) for each, _ in tests if each.path}
    numbers = {id(each): number for each, number in tests}
    merged = _merged(
        (each for each, _ in tests),
        lambda each: (each.name, _file(each) or files.get(each.name), numbers[id(each)]),
        _OF_RUNS,
    )
    taken, seen = {each.name for each in merged}, Counter[str]()
    for result in _worst_first(merged):
        name = result.name
        seen[name] += 1
        while seen[name] > 1 and result.name in taken:
            result.name = f"{result.name} [#{seen[name]}]"
        taken.add(result.name)
    return merged


def _numbered(report: Sequence[Result]) -> Iterable[tuple[Result, int]]:
    """Yield the different tests of one report, each with its rank among those of its name and file.

    Namesakes in one suite may be attempts of one test or different tests, so they pass only if all of them did. A
    suite that is listed twice has run twice.
    """
    in_suites = _merged(report, lambda each: (each.name, each.path, each.suite), WORST_FIRST)
    tests = _merged(in_suites, lambda each: (each.name, each.path, each.suite and each.suite.name), _OF_RUNS)
    seen = Counter[tuple[str, str]]()
    ranks = {}
    for result in _worst_first(tests):
        seen[result.name, _file(result)] += 1
        ranks[id(result)] = seen[result.name, _file(result)]
    return ((each, ranks[id(each)]) for each in tests)


def _merged(results: Iterable[Result], key: Callable[[Result], Hashable], order: Sequence[str]) -> list[Result]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return [group[0] if len(group) == 1 else _joined(group, order) for group in groups.values()]


def _joined(group: Sequence[Result], order: Sequence[str]) -> Result:
    chosen = min(group, key=lambda each: order.index(each.status))
    return replace(
        chosen,
        path=chosen.path or max(each.path for each in group),
        requirements=[name for each in group for name in each.requirements],
        runs=[run for each in group if each.status == chosen.status for run in each.runs],
        stands_for=[name for each in group if each.status == chosen.status for name in each.stands_for],
    )


def _worst_first(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda each: (WORST_FIRST.index(each.status), each.path))


def _file(result: Result) -> str:
    """Return the name of a test's file, which unlike its path is the same on every machine."""
    return result.path.replace("\\", "/").rpartition("/")[2]
