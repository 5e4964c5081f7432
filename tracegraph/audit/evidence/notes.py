"""Tells `check` of the reports whose results nothing ties to the code."""

from collections.abc import Iterator

from tracegraph.audit.findings import Finding
from tracegraph.audit.snapshot import Snapshot

RULES = {"undated"}


def findings(snapshot: Snapshot) -> Iterator[Finding]:
    """Without requirements, no result is evidence for anything."""
    if snapshot.graph.count("Requirement") and snapshot.graph.count("TestResult"):
        for report, reason in snapshot.evidence.undated_reports().items():
            yield Finding("undated", report, reason, None, place=(report, None), is_note=True, cause=report)
