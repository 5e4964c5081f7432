"""Makes the trace matrix: every requirement beside its links, with a stamp of what it was made from."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from tracegraph.audit.matrix.changes import changes_since
from tracegraph.audit.matrix.files import Matrix, read_matrix
from tracegraph.audit.matrix.stamp import stamp_of
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.status.coverage import coverage_rows
from tracegraph.audit.status.statuses import Statuses, place_of
from tracegraph.audit.suspect import link_suspects
from tracegraph.audit.suspect.attested import attestations
from tracegraph.graph.refs import Ref, ends_of, in_natural_order
from tracegraph.graph_schema import TRUSTED
from tracegraph.store import Rows

COLUMNS = (
    *("requirement", "title", "text", "status", "implemented", "verified", "exemption"),
    *("target_label", "target", "kind", "origin", "result", "suspect"),
    *("decided_by", "decided_at", "reason", "target_hash"),
    *("type", "source_status", "attributes", "needs", "gaps", "reasons", "tested_at", "ran_code"),
)
PREDICTION_COLUMNS = ("requirement", "title", "target_label", "target", "kind", "score", "evidence")
REJECTION_COLUMNS = ("requirement", "target_label", "target", "decided_by", "decided_at", "reason")
Row = dict[str, Any]


def matrix_of(snapshot: Snapshot, since: Path | None, with_predictions: bool = False) -> Matrix:
    statuses = snapshot.once(Statuses)
    coverage, functions = (coverage_rows(snapshot, of) for of in ("requirements", "functions"))
    found = (*_rows(snapshot, statuses, coverage), *_faults(statuses))
    rows = Rows(COLUMNS, ([row.get(name) for name in COLUMNS] for row in found))
    stamp = stamp_of(snapshot, with_predictions)
    changes = None
    if since is not None:
        earlier_stamp, earlier = read_matrix(since)
        changes = changes_since(earlier, rows)
        stamp["compared with"] = f"{since.name}, of commit {earlier_stamp.get('commit', 'unknown')}"
    if not with_predictions:
        for row in (*coverage, *functions):
            row["predicted"] = []
    predictions = Rows(PREDICTION_COLUMNS, _predictions(snapshot, statuses) if with_predictions else ())
    rejected = snapshot.graph["REJECTED"].filter(source_label="Requirement").rename({"source": "requirement"})
    rejections = Rows(REJECTION_COLUMNS, rejected.select(REJECTION_COLUMNS).iter_rows())
    return Matrix(stamp, rows, coverage, predictions, rejections, changes, functions, with_predictions)


def _rows(snapshot: Snapshot, statuses: Statuses, coverage: Rows) -> Iterator[Row]:
    graph, suspects = snapshot.graph, defaultdict[Ref, dict[Ref, str]](dict)
    for each in link_suspects(snapshot):
        suspects[each.source][each.target] = f"{suspects[each.source].get(each.target, '')} {each.message}".strip()
    columns = ("source_label", "source", "target_label", "target", "decided_by", "decided_at", "reason")
    signed = {ends_of(row): row for row in graph.select("TRACES", *columns, origin="confirmed").iter_rows(named=True)}
    listed = {
        each: [link for link in statuses.traces.down[each] if link.counts or link.origin == "confirmed"]
        for each in statuses.needs
    }
    hashes = snapshot.artifacts.hashes(link.target for links in listed.values() for link in links)
    stated = graph.select("Requirement", "id", "text", "type", "status", "attributes").rename(
        {"status": "source_status"}
    )
    properties, attested = stated.rows_by_key("id", named=True, unique=True), attestations(snapshot)
    for summary in (row for row in coverage if row["label"] == "Requirement"):
        requirement = Ref.of("Requirement", summary["id"])
        links: dict[Ref, Row] = {
            link.target: signed.get((requirement, link.target), {})
            | {"kind": link.kind, "origin": link.origin, "target_hash": hashes[link.target]}
            for link in listed[requirement]
        }
        for test, outcome in statuses.verdicts.of[requirement].outcomes.items():
            tested = {"kind": "verifies", "result": outcome.status, "tested_at": outcome.ran_at}
            links[test] = links.get(test, {"origin": "declared"}) | tested | {"ran_code": outcome.ran_code}
        # A confirmed link whose other end is gone stays in the matrix, so that the loss is seen.
        links |= {gone: {"origin": "confirmed"} for gone in suspects[requirement] if gone not in snapshot.artifacts}
        about = summary | properties[summary["id"]]
        about |= {"requirement": summary["id"], "exemption": summary["reason"], "reason": None}
        for target in sorted(links, key=lambda end: (links[end].get("kind") or "", in_natural_order(end))):
            ends = {"target_label": target.label, "target": target.id}
            yield about | links[target] | ends | {"suspect": suspects[requirement].get(target)}
        for record in attested.get(requirement, ()):
            ends = {"target_label": record.method.capitalize(), "target": record.reference, "kind": "verifies"}
            signature = {"origin": "confirmed", "decided_by": record.by, "decided_at": record.at}
            yield about | ends | signature | {"suspect": record.suspect, "tested_at": record.at}
        if not links and requirement not in attested:
            yield about


def _faults(statuses: Statuses) -> Iterator[Row]:
    """Yield a row for each broken link and each loss, since a flat file has no other place for them."""
    for finding, _, exemption in statuses.faults:
        if finding.place and not finding.is_note:
            yield {
                "text": finding.subject,
                "status": "exempt" if exemption else "gap",
                "exemption": exemption,
                "target_label": "Unread",
                "target": place_of(finding),
                "gaps": [] if exemption else [finding.rule],
                "reasons": [finding.message],
            }


def _predictions(snapshot: Snapshot, statuses: Statuses) -> Iterator[list[Any]]:
    links = snapshot.graph.select("TRACES", source_label="Requirement").filter(~pl.col("origin").is_in(TRUSTED))
    by_source = links.sort(-pl.col("score").fill_null(0), maintain_order=True).rows_by_key("source", named=True)
    for each in statuses.in_order():
        for link in by_source.get(each.id, ()):
            yield [each.id, snapshot.artifacts.title(each), *(link[name] for name in PREDICTION_COLUMNS[2:])]
