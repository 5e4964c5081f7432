"""Trains relation-aware code vectors (Cao et al., section 3.2)."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tracegraph.embeddings.neighbours import Vectors
from tracegraph.embeddings.worker import started
from tracegraph.progress import stage

DIMENSIONS = 200


def triples_of(ids: pl.Series, relationships: Mapping[str, pl.DataFrame]) -> NDArray[np.int64]:
    """Return rows of head, relation and tail, as positions in `ids` and in `relationships`."""
    position = pl.Enum(ids)
    parts = [
        table.select(
            pl.col("source").cast(position).to_physical().cast(pl.Int64),
            pl.lit(relation, pl.Int64),
            pl.col("target").cast(position).to_physical().cast(pl.Int64),
        )
        for relation, table in enumerate(relationships.values())
    ]
    return pl.concat(parts).to_numpy()


def epochs_for(triples: int) -> int:
    """Return the number of epochs. A small graph gets more, so that its relations' matrices get enough steps."""
    return min(max(400_000 // triples, 4), 12)


@contextmanager
def training(count: int, triples: NDArray[np.int64]) -> Iterator[Callable[[], Vectors]]:
    """Train in the background while the `with` block runs.

    The yielded function waits for the result: a unit vector for each element, or zeros if there are no triples.
    """
    if not len(triples):
        yield lambda: np.zeros((count, DIMENSIONS), np.float32)
        return
    epochs = epochs_for(len(triples))
    with started("tracegraph.embeddings.transr:train", count, triples, DIMENSIONS, epochs) as results:

        def vectors() -> Vectors:
            with stage("Training code vectors", epochs) as advance:
                for after_epoch in results:
                    last: Vectors = after_epoch
                    advance(1)
            return last

        yield vectors
