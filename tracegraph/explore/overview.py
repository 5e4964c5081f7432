"""Summarises a graph: what it holds, how much of it is linked, and where to start browsing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from tracegraph.explore.network import as_chance
from tracegraph.explore.nodes import Node, Nodes
from tracegraph.graph import Graph, between
from tracegraph.graph.refs import ref_column
from tracegraph.graph_schema import ARTIFACT_LABELS, RELATIONSHIPS, TRUSTED

_KNOWN = pl.col("origin").is_in(TRUSTED)
_STARTS = 6
_MOST_MONTHS = 36


@dataclass(frozen=True)
class LinkedShare:
    """Of `total` artifacts, `known` have a declared or confirmed link, and `found` more have only a recovered one."""

    name: str
    total: int
    known: int
    found: int


@dataclass(frozen=True)
class StartingPoint:
    node: Node
    note: str


@dataclass(frozen=True)
class Overview:
    """A graph's summary. `links` counts TRACES by origin, and `history` counts linked commits by month or year."""

    nodes: dict[str, int]
    edges: dict[str, int]
    links: dict[str, int]
    shares: list[LinkedShare]
    history: list[LinkedShare]
    starts: dict[str, list[StartingPoint]]


def overview_of(graph: Graph, nodes: Nodes) -> Overview:
    work = graph["TRACES"].filter(pl.col("kind").ne_missing("references"))
    fixes, commits = between("Issue", "Commit", work), graph["Commit"]
    commits = _linked(commits.filter(pl.col("parents").list.len().fill_null(0) <= 1), fixes, "target")
    closed = graph["Issue"].filter(pl.col("closed_at").is_not_null())
    classes = graph["CodeElement"].filter(pl.col("kind").is_in(["class", "interface"]))
    onward = work.filter(source_label="Requirement")
    shares = {
        "Requirements traced onward": _linked(graph["Requirement"], onward, "source"),
        "Closed issues with a commit": _linked(closed, fixes, "source"),
        "Commits with an issue": commits if graph["Issue"].height else commits.clear(),
        "Doc sections about code": _linked(graph["Doc"], between("Doc", "CodeElement", work), "source"),
        "Classes with a doc": _linked(classes, between("Doc", "CodeElement", work), "target"),
    }
    month = pl.col("committed_at").dt.strftime("%Y-%m")
    period = month if commits.select(month.n_unique()).item() <= _MOST_MONTHS else month.str.head(4)
    periods = commits.with_columns(period=period).drop_nulls("period").sort("period")
    return Overview(
        {label: graph[label].height for label in ARTIFACT_LABELS},
        {name: graph[name].height for name in RELATIONSHIPS},
        dict(graph["TRACES"]["origin"].value_counts().sort("origin").iter_rows()),
        [_share(name, table) for name, table in shares.items() if table.height],
        [_share(name, table) for (name,), table in periods.group_by("period", maintain_order=True)],
        {title: starts for title, starts in _starts(graph, nodes, work).items() if starts},
    )


def _linked(artifacts: pl.DataFrame, links: pl.DataFrame, end: str) -> pl.DataFrame:
    """Add the column `known`: whether the artifact has a declared or confirmed link, or null if it has no link."""
    return artifacts.join(links.group_by(id=end).agg(known=_KNOWN.any()), on="id", how="left")


def _share(name: str, table: pl.DataFrame) -> LinkedShare:
    return LinkedShare(name, table.height, int(table["known"].sum()), int((~table["known"]).sum()))


def _starts(graph: Graph, nodes: Nodes, work: pl.DataFrame) -> dict[str, list[StartingPoint]]:
    def best(table: pl.DataFrame, end: str, figure: pl.Expr, note: Callable[[Any], str]) -> list[StartingPoint]:
        figures = table.group_by(key=ref_column(end)).agg(figure=figure)
        top = figures.sort("figure", "key", descending=[True, False]).head(_STARTS)
        return [StartingPoint(nodes[nodes.numbers[key]], note(value)) for key, value in top.iter_rows()]

    files = graph["CodeElement"].filter(kind="file").select(target="id")
    recovered = work.filter(pl.col("origin").is_in(["predicted", "augmented"]))
    return {
        "Surest recovered links": best(recovered, "source", pl.col("score").max(), as_chance),
        "Code that most texts name": best(
            graph["MENTIONS"].filter(target_label="CodeElement"), "target", pl.len(), "{:,}".format
        ),
        "Files that most commits change": best(
            graph["CHANGES"].join(files, on="target"), "target", pl.len(), "{:,}".format
        ),
    }
