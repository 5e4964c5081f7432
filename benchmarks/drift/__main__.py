"""Scores the docs gate on real commits that made a doc false, and on commits that did not.

CLONES is a folder with a clone at OWNER/NAME for each repository of the set. The README beside this program explains
the figures.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from benchmarks.drift.cases import Case, checked_out, read_cases
from benchmarks.drift.passages import passage_lines
from tracegraph.audit import drift
from tracegraph.settings import read_settings

_FINDINGS_SHOWN = 4


class Result(NamedTuple):
    """`is_right` says that a stale commit was caught at its passage, or that a harmless one passed."""

    case: Case
    is_right: bool
    findings: list[str]


def gate_result(case: Case, top: Path, base: str) -> Result:
    findings = [each for each in drift.since(top, top, base, read_settings(top)).findings if not each.is_note]
    shown = [f"{':'.join(map(str, each.place or ()))} {each.message}" for each in findings]
    if not case.is_stale:
        return Result(case, not findings, shown)
    passages = {
        (path, line)
        for path in case.doc_paths
        for line in passage_lines((top / path).read_text(encoding="utf-8", errors="replace"), case.quote)
    }
    if not passages:
        raise SystemExit(f"{case.repository} {case.commit}: {', '.join(case.doc_paths)} lacks {case.quote!r}.")
    return Result(case, any(each.place in passages for each in findings), shown)


def notes_result(case: Case, top: Path, base: str) -> Result:
    from benchmarks.drift.notes import notes_of

    notes = notes_of(case, top, base)
    return Result(case, any(is_right for is_right, _ in notes), [text for _, text in notes])


def print_error(result: Result) -> None:
    case = result.case
    what = f"missed {case.kind}: {case.doc_paths[0]} {case.quote!r}" if case.is_stale else "false alarm"
    print(f"{case.repository} {case.commit[:10]} {what}", flush=True)
    for finding in result.findings[:_FINDINGS_SHOWN]:
        print(f"    {finding}")
    if (more := len(result.findings) - _FINDINGS_SHOWN) > 0:
        print(f"    and {more} more")


def share(answers: Iterable[bool]) -> str:
    counted = list(answers)
    return f"{sum(counted)}/{len(counted)} {sum(counted) / len(counted):4.0%}" if counted else "-"


def print_table(heading: str, results: list[Result], key: Callable[[Case], str]) -> None:
    groups = defaultdict(list)
    for each in results:
        groups[key(each.case)].append(each)
    print(f"\n{heading:<36}{'stale, caught':>18}{'behaviour, caught':>20}{'harmless, failed':>20}")
    for name, group in sorted(groups.items()):
        stale = share(each.is_right for each in group if each.case.kind not in ("", "behaviour"))
        behaviour = share(each.is_right for each in group if each.case.kind == "behaviour")
        harmless = share(not each.is_right for each in group if not each.case.is_stale)
        print(f"{name:<36}{stale:>18}{behaviour:>20}{harmless:>20}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path, nargs="+", metavar="CASES.csv")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--only", action="append", metavar="TEXT", help="A part of a project, kind or commit's name.")
    parser.add_argument("--notes", action="store_true", help="Score the notes instead, on the `behaviour` cases.")
    options = parser.parse_args()
    cases = [
        case for path in options.sets for case in read_cases(path) if case.kind == "behaviour" or not options.notes
    ]
    if options.only:
        cases = [
            c for c in cases if any(t in f"{c.repository} {c.commit} {c.kind or 'harmless'}" for t in options.only)
        ]
    if not cases:
        parser.error("No case is left to score.")
    results, seconds = [], 0.0
    for case, top, base in checked_out(cases, options.clones):
        started = time.perf_counter()
        results.append(result := (notes_result if options.notes else gate_result)(case, top, base))
        seconds += time.perf_counter() - started
        if not result.is_right and (case.kind != "behaviour" or options.notes or result.findings):
            print_error(result)
    print_table("kind", results, lambda case: case.kind or "harmless")
    print_table("project", results, lambda case: case.repository)
    print_table("", results, lambda case: "all")
    print(f"\nA case took {seconds / len(results):.2f} s on average, without its checkout.")


main()
