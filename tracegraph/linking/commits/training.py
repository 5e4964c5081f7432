"""Trains the shipped commit ranker from scratch, on several projects."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from tracegraph.linking.commits import calibration
from tracegraph.linking.commits.features import COLUMNS
from tracegraph.linking.commits.ranker import DIRECTIONS, PAIR_OPTIONS, CommitExamples, CommitRanker, commit_sample
from tracegraph.linking.folds import folds_by
from tracegraph.linking.trees import Numbers, Trees

_CALIBRATION_OPTIONS = PAIR_OPTIONS | {"trees": 150, "num_leaves": 8, "feature_fraction": 0.6}
# Some trackers and data sets lack these fields, so they are also hidden for some training issues.
_MISSING_FIELDS = (("people",), ("closing",), ("closing", "people"), ("opening", "closing", "people"))
_ONE_IN = 8
_MOST_ISSUES = 1500


class CommitTrainer:
    def __init__(self, projects: Mapping[str, CommitExamples]) -> None:
        self._views = {
            name: [whole, *(_without_fields(whole, each) for each in _MISSING_FIELDS)]
            for name, whole in projects.items()
        }
        self._rows = {name: _pair_rows(views) for name, views in self._views.items()}
        self._trees: dict[tuple[str, ...], Trees] = {}

    def ranker(self, without: str | None = None) -> CommitRanker:
        """Train on all projects but `without`. Calibration learns from scores by trees that never saw the project."""
        names = [name for name in self._views if name != without]
        context = []
        for name in names:
            trees = self._pair_trees([other for other in names if other != name])
            context.append(
                _weighted(_mixed([_calibration_rows(view, trees.logits(view.table)) for view in self._views[name]]))
            )
        return CommitRanker(
            {name: commit_sample(self._views[name][0].corpus.commits["id"]) for name in names},
            self._pair_trees(names),
            Trees.fit(pl.concat(context), calibration.DIRECTIONS, _CALIBRATION_OPTIONS),
        )

    def _pair_trees(self, names: Sequence[str]) -> Trees:
        key = tuple(names)
        if key not in self._trees:
            self._trees[key] = Trees.fit(pl.concat(self._rows[name] for name in names), DIRECTIONS, PAIR_OPTIONS)
        return self._trees[key]


def _without_fields(examples: CommitExamples, sources: Sequence[str]) -> CommitExamples:
    columns = [name for name, feature in COLUMNS.items() if feature.source in sources]
    return replace(examples, table=examples.table.with_columns(pl.lit(None, pl.Float16).alias(c) for c in columns))


def _pair_rows(views: Sequence[CommitExamples]) -> pl.DataFrame:
    rows = _mixed([view.labelled().drop_nulls("label") for view in views])
    issues = rows["issue"].unique().sort()
    return _weighted(
        rows.filter(pl.col("issue").is_in(issues.sample(min(len(issues), _MOST_ISSUES), seed=0).implode()))
    )


def _calibration_rows(examples: CommitExamples, logits: Numbers) -> pl.DataFrame:
    """Return the calibration's labelled rows, once with no link known and once with half the issues' links known."""
    labels, issues = examples.labelled()["label"], examples.table["issue"].to_numpy()
    parts = []
    for hidden in (np.ones(len(issues), bool), *folds_by(issues, 2)):
        known = examples.known.filter(pl.col("issue").is_in(np.unique(issues[~hidden])))
        context = calibration.calibration_table(examples.corpus, examples.table, logits, known)
        parts.append(context.with_columns(label=labels).filter(hidden).drop_nulls("label"))
    return pl.concat(parts)


def _mixed(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Join all rows of the complete table with a different eighth of the issues from each table that lacks fields."""
    whole, *lacking = tables
    return pl.concat([whole, *(rows.filter(pl.col("issue") % _ONE_IN == turn) for turn, rows in enumerate(lacking))])


def _weighted(rows: pl.DataFrame) -> pl.DataFrame:
    """Weight a project's rows so that its influence grows only with the square root of its size."""
    return rows.with_columns(weight=(50_000 / rows.height) ** 0.5)
