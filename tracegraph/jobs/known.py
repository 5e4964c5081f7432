"""Collects the links that sources declare and that people confirm or reject, as training data."""

import polars as pl

from tracegraph.graph import ENDS, Graph
from tracegraph.graph_schema import TRUSTED


def known_labels(graph: Graph) -> pl.DataFrame:
    """Return ENDS, `kind` and `label`, which is true for declared and confirmed links and false for rejected ones."""
    believed = graph["TRACES"].filter(pl.col("origin").is_in(TRUSTED))
    return pl.concat(
        [
            believed.select(*ENDS, "kind", label=True),
            graph["REJECTED"].select(*ENDS, kind=pl.lit(None, pl.String), label=False),
        ]
    )
