"""Chooses which of several links between one pair of artifacts stands.

A decision can be undone, so its edge keeps the links that it beat, in `displaced`. `unsettled` lays them out again.
"""

from collections.abc import Mapping

import polars as pl

from tracegraph.graph.refs import ref_column
from tracegraph.graph.tables import ENDS, columns_of, conformed
from tracegraph.graph_schema import LINK_TYPES

_DECIDED = ("REJECTED", "confirmed")
_PRECEDENCE = (*_DECIDED, "declared", "augmented", "predicted", "salient", "CANDIDATE")
_DISPLACED = {"type": pl.String()} | {
    column: columns_of("TRACES")[column]
    for column in (*ENDS, "origin", "kind", "role", "covers_as", "needs", "score", "evidence", "layer")
}


def settle(tables: Mapping[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """Keep one link per pair, whichever way it runs: by precedence, a fix before a passing reference, then by score."""
    standing = pl.when(pl.col("type") == "TRACES").then("origin").otherwise("type").cast(pl.Enum(_PRECEDENCE))
    ends = [ref_column("source"), ref_column("target")]
    links = (
        _all_links(tables)
        .sort(standing, pl.col("kind") == "references", -pl.col("score"), "layer", *ENDS)
        .with_columns(pair=pl.struct(one=pl.min_horizontal(ends), other=pl.max_horizontal(ends)))
    )
    decided = standing.is_in(_DECIDED)
    displaced = (
        links.filter(~decided)
        .join(links.filter(decided), on="pair", how="semi", maintain_order="left")
        .group_by("pair")
        .agg(displaced=pl.struct(*_DISPLACED).struct.json_encode())
    )
    kept = links.unique("pair", keep="first").drop("displaced").join(displaced, on="pair", how="left")
    return _by_type(kept)


def unsettled(tables: Mapping[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """Return the links together with those that decisions displaced."""
    links = _all_links(tables)
    displaced = links["displaced"].explode().drop_nulls().str.json_decode(pl.Struct(_DISPLACED)).struct.unnest()
    return _by_type(pl.concat([links.drop("displaced"), displaced], how="diagonal_relaxed"))


def _all_links(tables: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    return pl.concat([tables[name].with_columns(type=pl.lit(name)) for name in LINK_TYPES], how="diagonal_relaxed")


def _by_type(links: pl.DataFrame) -> dict[str, pl.DataFrame]:
    return {name: conformed(name, links.filter(type=name)) for name in LINK_TYPES}
