"""Mends the docs in which a name has certainly been replaced by another."""

from dataclasses import replace
from pathlib import Path

from tracegraph.audit.check.result import COLUMNS, Check
from tracegraph.audit.drift import Drift, apply_fixes
from tracegraph.store import Rows


def fixed(result: Check, drift: Drift, top: Path) -> Check:
    """Edit the docs, and return the result without the findings whose words were edited."""
    wanted = [drift.fixes.get(row["entries"][0], []) for row in result.rows]
    made = apply_fixes(top, (fix for fixes in wanted for fix in fixes))
    left = (
        row.values()
        for row, fixes in zip(result.rows, wanted, strict=True)
        if not (set(made).issuperset(fixes) and any(fix[:2] == (row["path"], row["line"]) for fix in fixes))
    )
    edits = [f"{fix.path}:{fix.line}: `{fix.old}` is now `{fix.new}`." for fix in made]
    return replace(result, rows=Rows(COLUMNS, map(list, left)), fixed=edits)
