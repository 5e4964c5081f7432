"""The declared links of a graph that need a date."""

from typing import NamedTuple

import polars as pl

from tracegraph.graph import Graph
from tracegraph.graph.refs import Ref, ref_column
from tracegraph.graph.settling import unsettled
from tracegraph.graph_schema import LINK_TYPES
from tracegraph.loaders.results.owners import NAMED_IN_REPORT


class DeclaredLink(NamedTuple):
    """`table` is the file of links that lists it, if one does."""

    source: Ref
    target: Ref
    table: str | None
    is_from_report: bool

    @property
    def pair(self) -> tuple[Ref, Ref]:
        return self.source, self.target


def declared_links(graph: Graph) -> list[DeclaredLink]:
    """Return the links of requirements that are no mere references, including those that a decision has displaced."""
    links = unsettled({name: graph.select(name) for name in LINK_TYPES})["TRACES"]
    has_requirement = (pl.col("source_label") == "Requirement") | (pl.col("target_label") == "Requirement")
    rows = links.filter(has_requirement, pl.col("kind") != "references", origin="declared").select(
        ref_column("source"),
        ref_column("target"),
        pl.col("layer").str.extract("^links:(.*)"),
        pl.col("evidence").list.first().str.starts_with(NAMED_IN_REPORT).fill_null(False),
    )
    ordered = rows.sort(pl.all(), nulls_last=True).unique(["source", "target"], keep="first", maintain_order=True)
    return [DeclaredLink(Ref(source), Ref(target), *rest) for source, target, *rest in ordered.iter_rows()]
