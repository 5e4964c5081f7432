"""Makes the trace matrix: every requirement beside its links, with a stamp of what it was made from."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tracegraph.audit.matrix.changes import changes_since
from tracegraph.audit.matrix.files import Matrix, read_matrix
from tracegraph.audit.matrix.stamp import stamp_of
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.status.coverage import coverage_rows, requirements_in_order
from tracegraph.audit.status.traces import Traces, counts
from tracegraph.audit.suspect.confirmed import ConfirmedLinks
from tracegraph.graph.refs import Ref, in_natural_order
from tracegraph.graph_schema import TRUSTED
from tracegraph.store import Rows

COLUMNS = (
    *("requirement", "title", "text", "status", "implemented", "verified", "exemption"),
    *("target_label", "target", "kind", "origin", "result", "suspect"),
    *("decided_by", "decided_at", "reason", "target_hash"),
)
PREDICTION_COLUMNS = ("requirement", "title", "target_label", "target", "kind", "score", "evidence")
REJECTION_COLUMNS = ("requirement", "target_label", "target", "decided_by", "decided_at", "reason")


def matrix_of(snapshot: Snapshot, since: Path | None) -> Matrix:
    traces = Traces(snapshot)
    coverage = coverage_rows(snapshot, traces, "requirements")
    rows = Rows(COLUMNS, ([row.get(name) for name in COLUMNS] for row in _rows(snapshot, traces, coverage)))
    stamp = stamp_of(snapshot)
    changes = None
    if since is not None:
        earlier_stamp, earlier = read_matrix(since)
        changes = changes_since(earlier, rows)
        stamp["compared with"] = f"{since.name}, of commit {earlier_stamp.get('commit', 'unknown')}"
    predicted = [
        link | {"requirement": link["source"], "title": snapshot.artifacts.title(each)}
        for each in requirements_in_order(snapshot)
        for link in sorted(traces.down[each], key=lambda link: -(link["score"] or 0))
        if link["origin"] not in TRUSTED
    ]
    rejected = snapshot.graph["REJECTED"].filter(source_label="Requirement").rename({"source": "requirement"})
    return Matrix(
        stamp,
        rows,
        coverage,
        Rows(PREDICTION_COLUMNS, ([link[name] for name in PREDICTION_COLUMNS] for link in predicted)),
        Rows(REJECTION_COLUMNS, rejected.select(REJECTION_COLUMNS).iter_rows()),
        changes,
    )


def _rows(snapshot: Snapshot, traces: Traces, coverage: Rows) -> Iterator[dict[str, Any]]:
    artifacts, suspects = snapshot.artifacts, defaultdict[Ref, dict[Ref, str]](dict)
    for each in snapshot.once(ConfirmedLinks).suspects:
        suspects[each.source][each.target] = f"{suspects[each.source].get(each.target, '')} {each.message}".strip()
    listed = {
        each: [link for link in traces.down[each] if counts(link) or link["origin"] == "confirmed"]
        for each in requirements_in_order(snapshot)
    }
    hashes = artifacts.hashes(link["to"] for links in listed.values() for link in links)
    for summary in (row for row in coverage if row["label"] == "Requirement"):
        requirement = Ref.of("Requirement", summary["id"])
        links = {link["to"]: link | {"target_hash": hashes[link["to"]]} for link in listed[requirement]}
        links |= {result: {"kind": "verifies", "origin": "declared"} for result in traces.results[requirement]}
        # A confirmed link whose other end is gone stays in the matrix, so that the loss is seen.
        links |= {gone: {"origin": "confirmed"} for gone in suspects[requirement] if gone not in artifacts}
        about = summary | {"requirement": summary["id"], "text": artifacts.text(requirement)}
        about |= {"exemption": summary["reason"], "reason": None}
        for target in sorted(links, key=lambda end: (links[end].get("kind") or "", in_natural_order(end))):
            yield (about | links[target]) | {
                "target_label": target.label,
                "target": target.id,
                "result": traces.result(target) if links[target].get("kind") == "verifies" else None,
                "suspect": suspects[requirement].get(target),
            }
        if not links:
            yield about
