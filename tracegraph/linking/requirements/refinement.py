"""Refines the requirement ranker on a project's own links and rejections."""

from collections.abc import Callable

import numpy as np
import polars as pl

from tracegraph.linking.folds import folds_by
from tracegraph.linking.refiner import Refiner, log_losses
from tracegraph.linking.requirements import features, votes
from tracegraph.linking.requirements.training import sampled
from tracegraph.linking.trees import Numbers, Trees

_DIRECTIONS = features.DIRECTIONS | {name: d for name, d in votes.DIRECTIONS.items() if name not in votes.OF_PROJECT}
_OPTIONS = {
    "trees": 200,
    "learning_rate": 0.05,
    "num_leaves": 12,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.4,
    "lambda_l2": 3,
    "max_bin": 63,
}
_FEWEST_LINKS = 30
_FOLDS = 8
_FAR_ROWS = 8000


def refinement(scored: Callable[[pl.DataFrame], pl.DataFrame], known: pl.DataFrame) -> Trees:
    """Return trees that correct the shipped ranker, or none if they do not help on held-out sources.

    `scored` takes any part of `known`, and returns the candidates with their votes and `logit`. A source that has links
    and no rejection is assumed to have all its links, and is held out whole.
    """
    if known["label"].sum() < _FEWEST_LINKS or known["source"].n_unique() < _FOLDS:
        return Trees()
    known = known.with_columns(complete=pl.col("label").all().over("source"))
    units = known.select(pl.when("complete").then(-1 - pl.col("source")).otherwise(pl.int_range(pl.len()))).to_series()
    parts = []
    for fold in folds_by(units.to_numpy(), _FOLDS):
        hidden = known.filter(fold)
        table = scored(known.filter(~fold)).join(hidden, on=["source", "target"], how="left", maintain_order="left")
        whole = pl.col("source").is_in(hidden.filter("complete")["source"].implode())
        parts.append(table.filter(whole | pl.col("label").is_not_null()).with_columns(pl.col("label").fill_null(False)))
    rows = sampled(pl.concat(parts), _FAR_ROWS)
    if rows["label"].n_unique() < 2 or rows["source"].n_unique() < 3:
        return Trees()
    return REFINER.corrections(rows)


def _source_losses(rows: pl.DataFrame, logits: Numbers) -> Numbers:
    """Return each source's weighted sum of log losses."""
    _, sources = np.unique(rows["source"].to_numpy(), return_inverse=True)
    return np.asarray(np.bincount(sources, log_losses(rows, logits) * rows["weight"].to_numpy()))


REFINER = Refiner(_DIRECTIONS, _OPTIONS, "source", _source_losses)
