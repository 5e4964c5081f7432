"""Scores salience: whether a text is about a code element that it mentions, or only names it in passing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy.special import expit

from tracegraph.linking.reasons import strongest_reasons
from tracegraph.linking.refiner import Refiner, log_losses
from tracegraph.linking.salience.corpus import SalienceCorpus
from tracegraph.linking.salience.features import COLUMNS, feature_table
from tracegraph.linking.shipped import HELD_OUT
from tracegraph.linking.tree_model import TreeModel
from tracegraph.linking.trees import Numbers, Trees

__all__ = ["AUTHORS_LABELS", "DIRECTIONS", "SalienceCorpus", "SalienceModel", "feature_table"]

DIRECTIONS = {name: feature.direction for name, feature in COLUMNS.items()}
AUTHORS_LABELS = HELD_OUT / "salience-authors.parquet"
"""This table holds the features and `label` of the pairs that `evaluation.authors_labels` found.

Its `way` column names the heuristic that labelled a pair, and `project` says where the pair is from.
"""
_OPTIONS = {
    "trees": 200,
    "learning_rate": 0.03,
    "num_leaves": 4,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.5,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
}
_REFINING = _OPTIONS | {"trees": 60, "learning_rate": 0.08, "min_data_in_leaf": 4, "lambda_l2": 2}
REFINER = Refiner(DIRECTIONS, _REFINING, "source", log_losses)
_FEWEST_OWN_LABELS = 20
# All the labels from one heuristic together weigh as much as this many labels by people.
_WEIGHT_OF_A_HEURISTIC = 72


@dataclass(frozen=True)
class SalienceModel(TreeModel):
    kind = "salience"
    trees: Trees
    threshold: float = 0.5

    @classmethod
    def fit(
        cls, table: pl.DataFrame, directions: Mapping[str, int] = DIRECTIONS, authors: pl.DataFrame | None = None
    ) -> Self:
        """Train a model on a feature table with a `label`, and optionally on a table like AUTHORS_LABELS."""
        parts = [table.with_columns(weight=1.0)]
        if authors is not None:
            parts.append(authors.with_columns(weight=_WEIGHT_OF_A_HEURISTIC / pl.len().over("way")))
        rows = pl.concat(part.select(pl.col(*directions, "label", "weight").cast(pl.Float32)) for part in parts)
        return cls((), Trees.fit(rows, directions, _OPTIONS))

    def refined(self, table: pl.DataFrame) -> Self:
        """Return the model with extra trees for a project's own labels, if those help on its held-out texts."""
        if table.height < _FEWEST_OWN_LABELS or table["label"].n_unique() < 2 or table["source"].n_unique() < 3:
            return self
        corrections = REFINER.corrections(table.with_columns(logit=self.trees.logits(table)))
        if not corrections.boosters:
            return self
        trained_on = (*self.trained_on, f"{table.height} of this project's own labels")
        return replace(self, trees=self.trees + corrections, trained_on=trained_on)

    def scores(self, table: pl.DataFrame) -> Numbers:
        return np.asarray(expit(self.trees.logits(table)))

    def reasons(self, table: pl.DataFrame) -> pl.Series:
        return strongest_reasons(self.trees, table, {name: feature.reason for name, feature in COLUMNS.items()})
