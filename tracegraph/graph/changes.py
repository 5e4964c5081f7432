"""How one state of a graph differs from an earlier one. Vectors are not compared."""

from collections.abc import Sequence

import polars as pl

from tracegraph.graph.graph import Graph
from tracegraph.graph.settling import unsettled
from tracegraph.graph.tables import ENDS, key_of, table_of
from tracegraph.graph_schema import LINK_TYPES


def changed_rows(before: Graph, after: Graph, name: str, ignored: Sequence[str] = ()) -> pl.DataFrame:
    """Return the rows of a table that are new, or that differ in a column which is not `ignored`."""
    if not after.differs(before, name):
        return table_of(name)
    key, old, new = key_of(name), before.select(name), after.select(name)
    compared = [column for column in new.columns if column not in (*key, *ignored)]
    paired = new.join(old.select(*key, *compared, held=True), on=key, how="left", maintain_order="left")
    differs = [pl.col(column).ne_missing(pl.col(f"{column}_right")) for column in compared]
    return paired.filter(pl.any_horizontal(pl.col("held").is_null(), *differs)).select(new.columns)


def lost_rows(before: Graph, after: Graph, name: str) -> pl.DataFrame:
    if not after.differs(before, name):
        return table_of(name)
    return before.select(name).join(after.select(name), on=key_of(name), how="anti", maintain_order="left")


def changed_links(before: Graph, after: Graph) -> pl.DataFrame:
    """Return the ends of the believed links that came, went, or changed their origin or kind."""
    if not after.differs(before, "TRACES"):
        return table_of("TRACES").select(ENDS)
    old, new = (graph.select("TRACES", *ENDS, "origin", "kind") for graph in (before, after))
    sides = [one.join(other, on=one.columns, how="anti", nulls_equal=True) for one, other in ((old, new), (new, old))]
    return pl.concat(sides).select(ENDS)


def rows_of_layer(graph: Graph, name: str, layer: str) -> pl.DataFrame:
    """Return a layer's rows of one table, with its links that decisions displaced, which an undo brings back."""
    table = unsettled({each: graph[each] for each in LINK_TYPES})[name] if name in LINK_TYPES else graph[name]
    return table.filter(layer=layer)
