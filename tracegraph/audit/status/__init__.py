"""Works out what each requirement needs and has, and which code serves no requirement."""

from collections.abc import Iterator

from tracegraph.audit.findings import Finding
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.status.coverage import coverage_rows
from tracegraph.audit.status.traces import Traces
from tracegraph.graph.refs import Ref

RULES = {"unimplemented", "unverified", "failing", "untraced"}
_GAPS = {
    ("unimplemented", "no"): "Nothing that implements it is declared or confirmed.",
    ("unimplemented", "partly"): "Not all that refines it is implemented.",
    ("unverified", "no test"): "No test verifies it.",
    ("unverified", "not run"): "A test of it was skipped, or has no result.",
    ("failing", "failed"): "A test of it failed.",
    ("untraced", None): "No requirement leads to it.",
}


def findings(snapshot: Snapshot) -> Iterator[Finding]:
    for row in coverage_rows(snapshot, Traces(snapshot)) if snapshot.graph.count("Requirement") else ():
        for rule in row["gaps"]:
            status = {"unimplemented": row["implemented"], "untraced": None}.get(rule, row["verified"])
            yield Finding(rule, row["id"], _GAPS[rule, status], Ref.of(row["label"], row["id"]))
