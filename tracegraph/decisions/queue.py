"""Lists the links that nobody has decided, the most useful first, with the texts that a reviewer reads."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from tracegraph.decisions.decided_graph import DecidedGraph
from tracegraph.graph import ENDS, Graph
from tracegraph.graph.refs import Ref, ends_of
from tracegraph.graph_schema import TRUSTED
from tracegraph.store import Rows
from tracegraph.versions.artifacts import Artifacts

COLUMNS = (
    *("source_label", "source", "source_title", "target_label", "target", "target_title"),
    *("relationship", "origin", "kind", "score", "evidence", "source_text", "target_text", "diff", "sources"),
)
_LONGEST_TEXT = 20_000
_LONGEST_PREAMBLE = 5


def undecided_links(decided: DecidedGraph, artifact: Ref | None, is_shared: bool) -> list[dict[str, Any]]:
    """Return the undecided links of one artifact, or of all, as rows that `with_texts` takes.

    A graph that `is_shared` between checkouts also holds decisions that others have not pushed yet, and those count.
    """
    pairs = {link.pair for link in decided.decided_links}
    links = _unconfirmed(decided.stored if is_shared else decided.graph, artifact).iter_rows(named=True)
    return [link for link in links if frozenset(ends_of(link)) not in pairs]


def _unconfirmed(graph: Graph, artifact: Ref | None) -> pl.DataFrame:
    """Return the recovered links by score. Those of requirements come first, since coverage waits for them.

    Two kinds are offered only for a named `artifact`. A mere reference is neither coverage nor training data, and a
    link to a file adds nothing to a known link to one of its definitions.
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
            (pl.col(f"{end}_label") == artifact.label) & (pl.col(end) == artifact.id) for end in ("source", "target")
        )
        links = links.filter(pl.any_horizontal(is_end))
    return links.sort(pl.col("source_label") != "Requirement", -pl.col("score"), *ENDS, nulls_last=True)


def review_rows(links: Sequence[Mapping[str, Any]], decided: DecidedGraph) -> Rows:
    """Return `with_texts` for many links, whose artifacts are read together."""
    artifacts, shown = decided.artifacts, {"sources": decided.sources_digest}
    artifacts.load((end for link in links for end in ends_of(link)), with_sources=True)
    return Rows(COLUMNS, (list(with_texts({**link, **shown}, artifacts).values()) for link in links))


def with_texts(link: Mapping[str, Any], artifacts: Artifacts) -> dict[str, Any]:
    """Return a link as a row of COLUMNS, with the titles and texts of its ends. An end that is gone has neither."""
    row = dict(link) | {"evidence": link["evidence"] or []}
    for side, end in zip(("source", "target"), ends_of(link), strict=True):
        row[f"{side}_title"] = artifacts.title(end) if end in artifacts else ""
        row[f"{side}_text"] = _worth_reading(end, artifacts, row["evidence"]) if end in artifacts else ""
    return {column: row.get(column) for column in COLUMNS}


def _worth_reading(artifact: Ref, artifacts: Artifacts, reasons: list[str]) -> str:
    """Return an end's text. A file starts at the definition that the first reason names, or else after its imports."""
    text = artifacts.text(artifact)
    if artifacts[artifact].get("kind") == "file":
        inside, words = artifacts.definitions_in(artifact), re.findall(r"\w+", "".join(reasons[:1]))
        named = [line for name, line in inside if name in words]
        first = min(named or [line for _, line in inside], default=1)
        if first > _LONGEST_PREAMBLE:
            *above, rest = text.split("\n", first - 1)
            text = "\n".join([rest, "\u2026 and from the top of the file:", "", *above])
    return text[:_LONGEST_TEXT]
