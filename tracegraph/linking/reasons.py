"""Explains a model's score in the sentences that `tracegraph why` shows."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from tracegraph.linking.trees import Numbers, Trees

_MOST_REASONS = 4
_LEAST_LOG_ODDS = 0.05


def strongest_reasons(trees: Trees, table: pl.DataFrame, sentences: Mapping[str, str]) -> pl.Series:
    """Return, for each row, the sentences of the features that raised its score most.

    A sentence may hold `{column}` for that row's value. A sentence is left out where its feature is missing or zero,
    since the trees can favour a row for what it lacks.
    """
    support: dict[str, Numbers] = {}
    applies: dict[str, Numbers] = {}
    for name, added in trees.contributions(table).items():
        if sentence := sentences.get(name):
            support[sentence] = support.get(sentence, 0) + added
            applies.setdefault(sentence, table[name].cast(pl.Float64).fill_nan(0).fill_null(0).to_numpy() != 0)
    if not support:
        return pl.Series([[]] * table.height, dtype=pl.List(pl.String))
    texts, strengths = list(support), np.stack([support[each] * applies[each] for each in support], axis=1)
    order = np.argsort(-strengths, axis=1, kind="stable")[:, :_MOST_REASONS]
    reasons = [
        [texts[index].format_map(row) for index in best if strength[index] > _LEAST_LOG_ODDS]
        for row, best, strength in zip(table.iter_rows(named=True), order, strengths, strict=True)
    ]
    return pl.Series(reasons, dtype=pl.List(pl.String))
