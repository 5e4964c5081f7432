"""Refines a shipped model on a project's own labels, but only if cross-validation shows a gain."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from joblib import cpu_count
from numpy.typing import NDArray

from tracegraph.linking.folds import folds_by, is_gain
from tracegraph.linking.trees import Numbers, Trees

Mask = NDArray[np.bool_]
_FOLDS = 3
_ROWS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Refiner:
    """Fits extra trees that correct a model's log-odds.

    The `rows` of each method have the features, the model's `logit`, and a `label`, which is null where unknown.
    """

    directions: Mapping[str, int]
    options: Mapping[str, Any]
    group: str
    """Rows with the same value in this column are held out together."""
    losses: Callable[[pl.DataFrame, Numbers], Numbers]
    """Takes rows and their log-odds, and returns one loss for each test case."""

    def corrections(self, rows: pl.DataFrame) -> Trees:
        """Return the extra trees, or none if they do not help on held-out rows."""
        trees, held_out = self.cross_validate(rows)
        return trees if self.helps(rows, held_out, rows["logit"].to_numpy()) else Trees()

    def cross_validate(self, rows: pl.DataFrame) -> tuple[Trees, Numbers]:
        """Return trees fitted to all the labels, and each labelled row's log-odds from trees that never saw it."""
        folds, held_out = self.folds(rows), rows["logit"].to_numpy().copy()
        with ThreadPoolExecutor(min(cpu_count(), _FOLDS + 1)) as pool:
            trees, *of_folds = pool.map(lambda fold: self.fit(rows, fold), [np.zeros(rows.height, bool), *folds])
        for fold, each in zip(folds, of_folds, strict=True):
            held_out[fold] = corrected_logits(each, rows, fold)
        return trees, held_out

    def folds(self, rows: pl.DataFrame) -> list[Mask]:
        labelled = rows["label"].is_not_null().to_numpy()
        return [fold & labelled for fold in folds_by(rows[self.group].to_numpy(), _FOLDS)]

    def fit(self, rows: pl.DataFrame, held_out: Mask) -> Trees:
        rows = rows.filter(~held_out, pl.col("label").is_not_null())
        return Trees.fit(rows, self.directions, self.options, rows["logit"].to_numpy())

    def helps(self, rows: pl.DataFrame, new: Numbers, old: Numbers, errors: float = 1) -> bool:
        """Tell whether the `new` log-odds lower the mean loss by more than that many standard errors."""
        return is_gain(self.losses(rows, old) - self.losses(rows, new), errors)


def corrected_logits(trees: Trees, rows: pl.DataFrame, chosen: Mask) -> Numbers:
    """Return the chosen rows' `logit` plus the trees' correction."""
    # A copy of all the rows at once would double the memory that linking takes.
    parts = np.array_split(np.flatnonzero(chosen), chosen.sum() // _ROWS_AT_ONCE + 1)
    return np.concatenate([some["logit"].to_numpy() + trees.logits(some) for some in (rows[part] for part in parts)])


def log_losses(rows: pl.DataFrame, logits: Numbers) -> Numbers:
    """Return each row's cross-entropy."""
    return np.asarray(np.logaddexp(0, np.where(rows["label"], -logits, logits)))
