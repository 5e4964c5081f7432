"""Lists the differences between two trace matrices."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tracegraph.graph.refs import in_natural_order
from tracegraph.store import Rows
from tracegraph.versions.fingerprints import text_tokens

COLUMNS = ("requirement", "target", "change", "before", "after")
OF_REQUIREMENT = ("title", "text", "status", "implemented", "verified", "exemption")
OF_LINK = ("kind", "origin", "result", "suspect", "decided_by", "reason", "target_hash")
LONGEST_CELL = 32_767
_NAMES = {"target_hash": "content", "decided_by": "decider"}
Row = Mapping[str, Any]


def changes_since(earlier: Sequence[Row], now: Sequence[Row]) -> Rows:
    changes = [
        *_differences(
            "requirement", OF_REQUIREMENT, *({(r["requirement"], "", ""): r for r in s} for s in (earlier, now))
        ),
        *_differences(
            "link", OF_LINK, *({_link(row): row for row in side if row["target"]} for side in (earlier, now))
        ),
    ]
    return Rows(COLUMNS, sorted(changes, key=lambda row: (in_natural_order(row[0]), row[1] or "")))


def _link(row: Row) -> tuple[str, str, str]:
    return row["requirement"], row["target"], row["target_label"]


def _differences(
    what: str,
    columns: Sequence[str],
    before: Mapping[tuple[str, str, str], Row],
    after: Mapping[tuple[str, str, str], Row],
) -> Iterator[tuple[Any, ...]]:
    for key in sorted({*before, *after}):
        ends, old, new = (key[0], key[1] or None), before.get(key), after.get(key)
        if old is None or new is None:
            yield *ends, f"{what} {'removed' if old else 'added'}", *(row and row[columns[0]] for row in (old, new))
            continue
        for column in (column for column in columns if _comparable(old[column]) != _comparable(new[column])):
            yield *ends, f"{_NAMES.get(column, column)} changed", old[column] or None, new[column] or None


def _comparable(value: str | None) -> list[str]:
    """Return a cell's words, without the layout and the excess length that some formats lose."""
    return text_tokens((value or "")[:LONGEST_CELL])
