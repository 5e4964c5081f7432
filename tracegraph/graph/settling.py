"""Which of several claims about one pair stands."""

from collections.abc import Mapping

import polars as pl

from tracegraph.graph.tables import ENDS, conformed

LINK_TYPES = ("TRACES", "CANDIDATE", "REJECTED")
_PRECEDENCE = ("REJECTED", "confirmed", "declared", "augmented", "predicted", "salient", "CANDIDATE")


def settle(tables: Mapping[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """Keep one link per pair: by precedence, then a fix before a passing reference, then by score."""
    claims = pl.concat([tables[name].with_columns(type=pl.lit(name)) for name in LINK_TYPES], how="diagonal_relaxed")
    standing = pl.when(pl.col("type") == "TRACES").then("origin").otherwise("type").cast(pl.Enum(_PRECEDENCE))
    kept = claims.sort(standing, pl.col("kind") == "references", -pl.col("score"), "layer", maintain_order=True).unique(
        ENDS, keep="first"
    )
    return {name: conformed(name, kept.filter(type=name)) for name in LINK_TYPES}
