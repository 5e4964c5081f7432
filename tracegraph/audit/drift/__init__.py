"""Finds the docs that a change to the code has made false.

`docs` reads what a doc says, `code` reads the code at some time, and `claims` compares them. What needs a graph is
imported on first use, so that `since` starts without Polars.
"""

from typing import TYPE_CHECKING

from tracegraph.audit.drift.fixes import Fix, apply_fixes
from tracegraph.audit.drift.pull_request import since
from tracegraph.audit.drift.verdicts import Drift
from tracegraph.audit.findings import Finding

if TYPE_CHECKING:
    from tracegraph.audit.snapshot import Snapshot

__all__ = ["RULES", "Drift", "Fix", "apply_fixes", "drift_of", "findings", "since"]

RULES = {"suspect", "removed", "outdated"}


def findings(snapshot: "Snapshot") -> list[Finding]:
    from tracegraph.audit.drift.advice import notes_beside

    false = drift_of(snapshot).findings
    return [*false, *notes_beside(snapshot, false)]


def drift_of(snapshot: "Snapshot") -> Drift:
    """Return the claims that were true at some earlier commit and are false today."""
    from tracegraph.audit.drift.whole import whole_drift

    return snapshot.once(whole_drift)
