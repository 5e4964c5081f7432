"""Seeded folds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def folds_by(groups: NDArray[Any], count: int, seed: int = 0) -> Iterator[NDArray[np.bool_]]:
    """For each fold, which rows it holds out. Rows of one group stay together."""
    distinct, rows = np.unique(groups, return_inverse=True)
    folds = np.random.default_rng(seed).permutation(len(distinct)) % count
    return (folds[rows] == fold for fold in range(min(count, len(distinct))))
