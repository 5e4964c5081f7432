"""Which of a text's mentions are what the text is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from scipy.special import expit

from tracegraph.linking.reasons import strongest_reasons
from tracegraph.linking.salience.features import FEATURES, feature_table
from tracegraph.linking.salience.paper_features import Setting
from tracegraph.linking.trees import MODELS, Numbers, Trees, read_model, write_model

__all__ = ["DIRECTIONS", "THRESHOLD", "SalienceModel", "Setting", "feature_table"]

THRESHOLD = 0.5
_SHIPPED = MODELS / "salience.json.xz"
_OPTIONS = {
    "trees": 200,
    "learning_rate": 0.03,
    "num_leaves": 4,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.5,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
}
DIRECTIONS = {feature.name: feature.direction for feature in FEATURES} | {
    f"{name}_share": 1 for name in ("tfidf", "expwords", "doccos", "relation", "in_prose", "opens_sentence")
}


@dataclass(frozen=True)
class SalienceModel:
    trees: Trees
    trained_on: tuple[str, ...]

    @classmethod
    def fit(cls, table: pl.DataFrame, trained_on: Sequence[str], directions: Mapping[str, int] = DIRECTIONS) -> Self:
        """`table` is a feature table with a `label`."""
        return cls(Trees().boosted(table, directions, _OPTIONS), tuple(trained_on))

    @classmethod
    def load(cls, path: Path = _SHIPPED) -> Self:
        model = read_model(path)
        return cls(Trees.from_json(model["trees"]), tuple(model["trained_on"]))

    def save(self, path: Path = _SHIPPED) -> None:
        write_model(path, {"trees": self.trees.to_json(), "trained_on": self.trained_on})

    def scores(self, table: pl.DataFrame) -> Numbers:
        return np.asarray(expit(self.trees.logits(table)))

    def reasons(self, table: pl.DataFrame) -> pl.Series:
        sentences = {name: feature.reason for feature in FEATURES for name in (feature.name, f"{feature.name}_share")}
        return strongest_reasons(self.trees, table, sentences)
