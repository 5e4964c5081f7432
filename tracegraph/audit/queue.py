"""The links that nobody has decided, the most useful first."""

import re
from collections.abc import Mapping
from typing import Any

import polars as pl

from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.suspect import suspects
from tracegraph.graph import ENDS, Graph
from tracegraph.graph_schema import TRUSTED
from tracegraph.versions.artifacts import Artifacts, end_columns, ends_of, id_of, label_of

COLUMNS = (
    *("source_label", "source", "source_title", "target_label", "target", "target_title"),
    *("relationship", "origin", "kind", "score", "evidence", "source_text", "target_text"),
)
_LONGEST_TEXT = 20_000
_LONGEST_PREAMBLE = 5


def queue(snapshot: Snapshot, artifact: str | None = None, suspect: bool = False) -> list[dict[str, Any]]:
    """The links, as `with_texts` takes them. With `suspect`, those to look at again."""
    artifact = artifact and snapshot.find(artifact)
    if suspect:
        return _in_doubt(snapshot, artifact)
    # On a shared server the stored graph also has the decisions that others have yet to push.
    graph = snapshot.stored if snapshot.store.shared else snapshot.graph
    decided = {ruling.pair for ruling in snapshot.rulings}
    links = _undecided(graph, artifact).iter_rows(named=True)
    return [link for link in links if frozenset(ends_of(link)) not in decided]


def _in_doubt(snapshot: Snapshot, artifact: str | None) -> list[dict[str, Any]]:
    links: dict[tuple[str, str], dict[str, Any]] = {}
    for each in suspects(snapshot):
        if artifact in (None, each.source, each.target):
            link = end_columns(each.source, each.target) | {"relationship": "TRACES", "origin": each.origin}
            links.setdefault((each.source, each.target), {**link, "evidence": []})["evidence"].append(each.message)
    return list(links.values())


def _undecided(graph: Graph, artifact: str | None = None) -> pl.DataFrame:
    """By score, and requirements before the rest: theirs count as coverage only once they are confirmed.

    A passing reference is neither coverage nor training data, and a file adds nothing to a known link to one of its
    definitions, so those are offered only for a named `artifact`.
    """
    links = pl.concat(
        [graph[name].with_columns(relationship=pl.lit(name)) for name in ("TRACES", "CANDIDATE")], how="diagonal"
    ).filter(~pl.col("origin").is_in(TRUSTED))
    if artifact is None:
        known = graph["TRACES"].filter(pl.col("origin").is_in(TRUSTED), target_label="CodeElement")
        files = known.with_columns(pl.col("target").str.split("::").list.first())
        links = links.filter(pl.col("kind").ne_missing("references")).join(files, on=ENDS, how="anti")
    else:
        is_end = (
            (pl.col(f"{end}_label") == label_of(artifact)) & (pl.col(end) == id_of(artifact))
            for end in ("source", "target")
        )
        links = links.filter(pl.any_horizontal(is_end))
    return links.sort(pl.col("source_label") != "Requirement", -pl.col("score"), *ENDS, nulls_last=True)


def with_texts(link: Mapping[str, Any], artifacts: Artifacts) -> dict[str, Any]:
    """A row of COLUMNS. An end that is gone has no text."""
    row = dict(link) | {"evidence": link["evidence"] or []}
    for side, end in zip(("source", "target"), ends_of(link), strict=True):
        row[f"{side}_title"] = artifacts.title(end) if end in artifacts else ""
        row[f"{side}_text"] = _worth_reading(end, artifacts, row["evidence"]) if end in artifacts else ""
    return {column: row.get(column) for column in COLUMNS}


def _worth_reading(artifact: str, artifacts: Artifacts, reasons: list[str]) -> str:
    """A file opens at the definition that the first reason names, or else past its licence and imports."""
    text = artifacts.text(artifact)
    if artifacts[artifact].get("kind") == "file":
        inside = artifacts.graph["CodeElement"].filter(pl.col("kind") != "file", path=id_of(artifact))
        named = inside.filter(pl.col("name").is_in(re.findall(r"\w+", "".join(reasons[:1]))))
        first = min((named if named.height else inside)["start_line"], default=1)
        if first > _LONGEST_PREAMBLE:
            *above, rest = text.split("\n", first - 1)
            text = "\n".join([rest, "\u2026 and from the top of the file:", "", *above])
    return text[:_LONGEST_TEXT]
