"""Splits rows into seeded folds for cross-validation, and tests whether a gain on them is significant."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Summing in another order changes a result by far less than this, and must not decide between two equal models.
_ROUNDING = 1e-9


def folds_by(groups: NDArray[Any], count: int, seed: int = 0) -> Iterator[NDArray[np.bool_]]:
    """Yield a mask of the rows that each fold holds out. Rows of one group stay in the same fold."""
    distinct, rows = np.unique(groups, return_inverse=True)
    folds = np.random.default_rng(seed).permutation(len(distinct)) % count
    return (folds[rows] == fold for fold in range(min(count, len(distinct))))


def is_gain(gains: NDArray[Any], errors: float = 1) -> bool:
    """Tell whether the mean of the held-out gains exceeds `errors` standard errors."""
    return len(gains) > 1 and bool(gains.mean() > errors * gains.std() / np.sqrt(len(gains)) + _ROUNDING)
