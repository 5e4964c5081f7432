"""Implements TraceFUN: an unlinked artifact copies the links of its twin, which is the most similar linked one."""

import numpy as np
import polars as pl

from tracegraph.linking.shortlist import comparisons
from tracegraph.linking.vsm import Matrix, Positions, all_products

TWIN_COLUMNS = {"side": pl.String, "unlinked": pl.Int64, "twin": pl.Int64, "similarity": pl.Float64}


def nearest_twins(side: str, vectors: Matrix, unlinked: Positions, linked: Positions) -> pl.DataFrame:
    """Find each unlinked row's nearest linked row, by the dot product of their vectors."""
    parts = [pl.DataFrame(schema=TWIN_COLUMNS)]
    for rows, candidates in comparisons(vectors, unlinked, linked):
        products = all_products(vectors[rows], vectors[candidates])
        parts.append(twin_table(side, rows, candidates[products.argmax(axis=1)], products.max(axis=1)))
    return pl.concat(parts)


def twin_table(side: str, unlinked: Positions, twins: Positions, similarities: Matrix) -> pl.DataFrame:
    columns = [[side] * len(unlinked), unlinked, twins, np.clip(similarities, 0, 1).astype(float).round(4)]
    return pl.DataFrame(dict(zip(TWIN_COLUMNS, columns, strict=True)), schema=TWIN_COLUMNS)


def pseudo_links(twins: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Copy each twin's links to its unlinked artifact, and sort the copies by similarity, as the paper does.

    `links` has two columns, whose names are the two values of the twins' `side`, such as `issue` and `commit`.
    """
    copies = [
        twins.filter(side=side).join(links, left_on="twin", right_on=side).with_columns(pl.col("unlinked").alias(side))
        for side in links.columns
    ]
    ranked = pl.concat(copies, how="diagonal").sort(-pl.col("similarity"), "side", "unlinked", *links.columns)
    return ranked.unique(links.columns, keep="first", maintain_order=True)


def first_share(pseudo: pl.DataFrame, share: float, links: int) -> pl.DataFrame:
    """Return the first `share * links` pseudo-links, rounded up so that no artifact gets only some of its twin's."""
    begun = pl.col("index").min().over("side", "unlinked")
    return pseudo.with_row_index().filter(begun < int(share * links)).drop("index")
