"""Which of several claims about one pair stands.

A decision can be undone, so its edge keeps the claims that it beat, in `displaced`. `unsettled` lays them out again.
"""

from collections.abc import Mapping

import polars as pl

from tracegraph.graph.refs import ref_column
from tracegraph.graph.tables import ENDS, columns_of, conformed
from tracegraph.graph_schema import LINK_TYPES

_DECIDED = ("REJECTED", "confirmed")
_PRECEDENCE = (*_DECIDED, "declared", "augmented", "predicted", "salient", "CANDIDATE")
_CLAIM = {"type": pl.String()} | {
    column: columns_of("TRACES")[column] for column in (*ENDS, "origin", "kind", "score", "evidence", "layer")
}


def settle(tables: Mapping[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """Keep one link per pair, whichever way it runs: by precedence, a fix before a passing reference, then by score."""
    standing = pl.when(pl.col("type") == "TRACES").then("origin").otherwise("type").cast(pl.Enum(_PRECEDENCE))
    ends = [ref_column("source"), ref_column("target")]
    claims = (
        _claims(tables)
        .sort(standing, pl.col("kind") == "references", -pl.col("score"), "layer", *ENDS)
        .with_columns(pair=pl.struct(one=pl.min_horizontal(ends), other=pl.max_horizontal(ends)))
    )
    decided = standing.is_in(_DECIDED)
    displaced = (
        claims.filter(~decided)
        .join(claims.filter(decided), on="pair", how="semi", maintain_order="left")
        .group_by("pair")
        .agg(displaced=pl.struct(*_CLAIM).struct.json_encode())
    )
    kept = claims.unique("pair", keep="first").drop("displaced").join(displaced, on="pair", how="left")
    return _by_type(kept)


def unsettled(tables: Mapping[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """The links, beside those that decisions displaced."""
    claims = _claims(tables)
    displaced = claims["displaced"].explode().drop_nulls().str.json_decode(pl.Struct(_CLAIM)).struct.unnest()
    return _by_type(pl.concat([claims.drop("displaced"), displaced], how="diagonal_relaxed"))


def _claims(tables: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    return pl.concat([tables[name].with_columns(type=pl.lit(name)) for name in LINK_TYPES], how="diagonal_relaxed")


def _by_type(claims: pl.DataFrame) -> dict[str, pl.DataFrame]:
    return {name: conformed(name, claims.filter(type=name)) for name in LINK_TYPES}
