"""Holds the results of an evaluation, and writes them as JSON and CSV."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tracegraph.evaluation.metrics import paired_p_value

PREDICTION_COLUMNS = ("fold", "source_id", "target_id", "score", "linked")


@dataclass(frozen=True)
class FoldResult:
    """The result of one method on one fold.

    `predictions` has PREDICTION_COLUMNS. `judged` has `score` and `right` for each answer, and `links`
    counts the right ones, scored or not. `paired` has one figure per test case, to compare methods by.
    `labels` has `fold`, `source_id`, `target_id` and `part`: train, pseudo or test.
    """

    metrics: dict[str, float]
    predictions: pl.DataFrame
    judged: pl.DataFrame
    links: int
    paired: np.ndarray
    labels: pl.DataFrame


@dataclass(frozen=True)
class Report:
    """An evaluation's `results`, by method and fold. The first method is reported, and compared with the rest."""

    dataset: str
    protocol: str
    trained_on: Sequence[str]
    results: Mapping[str, Sequence[FoldResult]]
    notes: Sequence[str] = field(default_factory=tuple)

    @property
    def method(self) -> str:
        return next(iter(self.results))

    @property
    def metrics(self) -> dict[str, float]:
        return dict(self._figures(self.method)["metrics"])

    def to_json(self) -> dict[str, Any]:
        methods = {name: self._figures(name) for name in self.results}
        for name in list(methods)[1:]:
            methods[name]["p_value"] = paired_p_value(self._paired(self.method) - self._paired(name))
        return {
            "dataset": self.dataset,
            "protocol": self.protocol,
            "method": self.method,
            "trained_on": list(self.trained_on),
            "test_cases": len(self._paired(self.method)),
            **methods[self.method],
            "calibration": self.calibration().to_dicts(),
            "methods": methods,
            "notes": list(self.notes),
        }

    def judged(self, method: str) -> pl.DataFrame:
        return pl.concat([fold.judged.select("score", "right") for fold in self.results[method]])

    def calibration(self) -> pl.DataFrame:
        """Return, for each tenth of the score's range, its answers' count, mean score and share that is right."""
        tenth = (pl.col("score") * 10).floor().clip(0, 9) / 10
        bins = self.judged(self.method).group_by(tenth.alias("from"))
        return bins.agg(answers=pl.len(), score=pl.col("score").mean().round(4), right=pl.col("right").mean()).sort(
            "from"
        )

    def write_predictions(self, path: Path) -> None:
        table = pl.concat([fold.predictions for fold in self.results[self.method]])
        table.select(PREDICTION_COLUMNS).with_columns(pl.col("linked").cast(pl.Int8)).write_csv(path)

    def write_folds(self, path: Path) -> None:
        pl.concat([fold.labels for fold in self.results[self.method]]).write_csv(path)

    def _paired(self, method: str) -> np.ndarray:
        return np.concatenate([fold.paired for fold in self.results[method]])

    def _figures(self, method: str) -> dict[str, Any]:
        """Return a method's metrics for each fold, with their mean and standard deviation."""
        folds = pl.DataFrame([fold.metrics for fold in self.results[method]])
        spread = folds.std().row(0, named=True) if folds.height > 1 else {}
        return {"metrics": folds.mean().row(0, named=True), "spread": spread, "folds": folds.to_dicts()}
