"""Wraps LightGBM's gradient-boosted trees so that the same rows always give the same model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import lightgbm
import numpy as np
import polars as pl
from numpy.typing import NDArray

from tracegraph.shards import clustered, map_shards

Numbers = NDArray[np.float64]

_ROWS_PER_SHARD = 100_000
# On so few rows a second thread gains little, and on a busy machine waiting for it makes training ten times slower.
_COMMON = {
    "objective": "binary",
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Trees:
    """A sequence of boosters whose log-odds add up. Each booster corrects those before it."""

    boosters: tuple[lightgbm.Booster, ...] = ()

    def __add__(self, later: Self) -> Self:
        return type(self)((*self.boosters, *later.boosters))

    def logits(self, table: pl.DataFrame) -> Numbers:
        total = np.zeros(table.height)
        for booster in self.boosters if table.height else ():
            total += _predicted(booster, table, "raw_score")
        return total

    def contributions(self, table: pl.DataFrame) -> dict[str, Numbers]:
        """Return how much each feature adds to each row's log-odds (its SHAP value)."""
        total: dict[str, Numbers] = {}
        for booster in self.boosters if table.height else ():
            values = _predicted(booster, table, "pred_contrib")
            for name, column in zip(booster.feature_name(), values.T, strict=False):
                total[name] = total.get(name, 0) + column
        return total

    @classmethod
    def fit(
        cls,
        table: pl.DataFrame,
        directions: Mapping[str, int],
        options: Mapping[str, Any],
        start: Numbers | None = None,
    ) -> Self:
        """Fit one booster to the table's `label` column, weighted by its `weight` column if it has one.

        `directions` maps each feature to 1 if a higher value can only raise the score, to -1 if it can only lower it,
        and otherwise to 0. `start` holds the log-odds that the new trees correct.
        """
        names = list(directions)
        data = lightgbm.Dataset(
            _matrix(table, names),
            label=table["label"].cast(pl.Float32).to_numpy(),
            weight=table["weight"].to_numpy() if "weight" in table.columns else None,
            init_score=start,
            feature_name=names,
        )
        parameters: dict[str, Any] = _COMMON | {"monotone_constraints": list(directions.values())} | dict(options)
        return cls((lightgbm.train(parameters, data, parameters.pop("trees")),))

    def to_json(self) -> list[str]:
        return [booster.model_to_string() for booster in self.boosters]

    @classmethod
    def from_json(cls, texts: Sequence[str]) -> Self:
        return cls(tuple(lightgbm.Booster(model_str=text) for text in texts))


def _predicted(booster: lightgbm.Booster, table: pl.DataFrame, what: str) -> Numbers:
    """Run a booster on a table. LightGBM uses all local cores by itself, so only a cluster is sent shards."""
    shards = table.select(booster.feature_name()).iter_slices(_ROWS_PER_SHARD)
    predict = partial(_predict, booster, what)
    return np.concatenate(list(map_shards(predict, list(shards)) if clustered() else map(predict, shards)))


def _predict(booster: lightgbm.Booster, what: str, table: pl.DataFrame) -> Numbers:
    options: dict[str, Any] = {what: True}
    return np.asarray(booster.predict(_matrix(table, table.columns), **options))


def _matrix(table: pl.DataFrame, names: Sequence[str]) -> NDArray[np.float32]:
    return table.select(pl.col(names).cast(pl.Float32)).to_numpy()
