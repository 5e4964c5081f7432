"""Lists the differences between two trace matrices."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tracegraph.graph.refs import in_natural_order
from tracegraph.store import Rows
from tracegraph.versions.fingerprints import text_tokens

COLUMNS = ("requirement", "target", "change", "before", "after")
ADDED = ("type", "source_status", "attributes")
"""A matrix of the first release lacks these columns, which are then not compared."""
OF_REQUIREMENT = ("title", "text", "status", "implemented", "verified", "exemption", *ADDED)
OF_LINK = ("kind", "origin", "result", "suspect", "decided_by", "reason", "target_hash")
LONGEST_CELL = 32_767
_NAMES = {"target_hash": "content", "decided_by": "decider", "source_status": "source status"}
Row = Mapping[str, Any]


def changes_since(earlier: Sequence[Row], now: Sequence[Row]) -> Rows:
    sides = [[row for row in side if row["requirement"]] for side in (earlier, now)]
    faults = ({_fault(row): row for row in side if not row["requirement"]} for side in (earlier, now))
    changes = [
        *_differences("fault", ["text"], *faults),
        *_differences("requirement", OF_REQUIREMENT, *({(r["requirement"], "", ""): r for r in s} for s in sides)),
        *_differences("link", OF_LINK, *({_link(row): row for row in side if row["target"]} for side in sides)),
    ]
    return Rows(COLUMNS, sorted(changes, key=lambda row: (in_natural_order(row[0]), row[1] or "")))


def _link(row: Row) -> tuple[str, str, str]:
    return row["requirement"], row["target"], row["target_label"]


def _fault(row: Row) -> tuple[str, str, str]:
    """A broken link or a loss stays the same when its line moves."""
    return "", re.sub(r":\d+$", "", row["target"]), " ".join(_comparable(row["text"]))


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
        for column in (each for each in columns if each in old and _comparable(old[each]) != _comparable(new[each])):
            yield *ends, f"{_NAMES.get(column, column)} changed", _text(old[column]) or None, _text(new[column]) or None


def _text(value: object) -> str:
    return "\n".join(value) if isinstance(value, list) else str(value or "")


def _comparable(value: object) -> list[str]:
    """Return a cell's words, without the layout and the excess length that some formats lose."""
    return text_tokens(_text(value)[:LONGEST_CELL])
