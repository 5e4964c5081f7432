"""The result as text, and the parts of it that the other formats share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from tracegraph.audit.check.result import Check

Row = dict[str, Any]


def content(result: Check) -> str:
    return "".join(f"{line}\n" for line in (*findings(result), verdict(result), *details(result)))


def findings(result: Check) -> Iterator[str]:
    """Yield the notes, and then what fails, so that a long log ends with what matters."""
    if notes := notes_of(result):
        yield from ("Notes, which fail nothing:", *_lines(notes, "note: "), "")
    yield from _lines(failures_of(result), "")


def _lines(rows: list[Row], level: str) -> Iterator[str]:
    for group in by_cause(rows):
        first = group[0]
        key = f" [{first['group']}]" if first["group"] else ""
        lines = [f"{place_of(row)} {level}{row['rule']}: {sentence_of(row)}".lstrip() for row in group]
        if len(group) > 1:
            lines = [f"{len(group):,} with one cause: {first['cause']}{key}", *(f"  {line}" for line in lines)]
        else:
            lines[0] += key
        yield from (line.replace("\n", "\n    ") for line in lines)


def failures_of(result: Check) -> list[Row]:
    return [row for row in result.rows if row["new"]]


def notes_of(result: Check) -> list[Row]:
    return [row for row in result.rows if row["level"] == "note"]


def by_cause(rows: Iterable[Row]) -> list[list[Row]]:
    """Group the findings that one decision settles. A finding without a cause is a group of its own."""
    groups = defaultdict(list)
    for number, row in enumerate(rows):
        groups[row["group"] or number].append(row)
    return list(groups.values())


def place_of(row: Row) -> str:
    return "".join(f"{part}:" for part in (row["path"], row["line"]) if part)


def sentence_of(row: Row) -> str:
    return f"{row['subject']}: {row['message']}"


def verdict(result: Check) -> str:
    counts = Counter(row["rule"] for row in failures_of(result))
    return f"Failed: {', '.join(f'{count:,} {rule}' for rule, count in counts.items())}." if counts else "Passed."


def details(result: Check) -> Iterator[str]:
    """Yield the sentences that follow the verdict."""
    if old := sum(not row["new"] and row["level"] != "note" for row in result.rows):
        yield f"In the baseline: {old:,}."
    if result.settled:
        yield f"Settled since the baseline: {len(result.settled):,}. Drop those with --update-baseline."
    yield from extent(result)
    if any(row["group"] for row in failures_of(result)):
        since = f" --since {result.base[:10]}" if result.base else ""
        yield f"If a finding needs no action, run `tracegraph dismiss KEY{since}` with the key in its brackets."


def extent(result: Check) -> Iterator[str]:
    """Yield the sentences that say what was edited, what was checked and what was not."""
    yield from (f"Fixed {each}" for each in result.fixed)
    if result.base:
        counts = _counted(result.claims, "claim"), _counted(result.sections, "section")
        yield f"Checked {counts[0]} in {counts[1]} of the docs, against the changes since {result.base[:10]}."
    for reason in dict.fromkeys(result.not_run.values()):
        yield f"Not run: {', '.join(rule for rule, why in result.not_run.items() if why == reason)}. {reason}"
    yield from (f"Warning: {each}" for each in result.warnings)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
