"""Choosing on held-out rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def folds_by(groups: NDArray[Any], count: int, seed: int = 0) -> Iterator[NDArray[np.bool_]]:
    """For each fold, which rows it holds out. Rows of one group stay together."""
    distinct, rows = np.unique(groups, return_inverse=True)
    folds = np.random.default_rng(seed).permutation(len(distinct)) % count
    return (folds[rows] == fold for fold in range(min(count, len(distinct))))


def best_threshold(
    scores: NDArray[Any], labels: NDArray[Any], beta: float = 1, relevant: int | None = None
) -> tuple[float, float]:
    """The cut with the best F-beta, and that figure. `relevant` counts the links, if some have no score."""
    if not len(scores):
        return 1.0, 0.0
    order = np.argsort(-scores, kind="stable")
    ranked, hits = scores[order], np.cumsum(labels[order])
    # Equal scores fall on the same side of any cut.
    cuts = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    total = hits[-1] if relevant is None else relevant
    figures = (1 + beta**2) * hits[cuts] / (beta**2 * total + cuts + 1)
    return float(ranked[cuts[figures.argmax()]]), float(figures.max())
