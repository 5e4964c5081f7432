"""Decides which scored pairs of requirement and target become links."""

import numpy as np
from numpy.typing import NDArray

from tracegraph.linking.trees import Numbers

LEAST_SCORE = 0.1


def above_best_cut(scores: Numbers) -> NDArray[np.bool_]:
    """Mark the scores that reach the threshold with the best expected F1.

    The expected F1 is 2 x the sum of the chosen scores / (their count + the sum of all scores).
    """
    ranked = np.sort(scores)[::-1]
    expected = np.cumsum(ranked) / (np.arange(1, len(ranked) + 1) + ranked.sum())
    return scores >= max(ranked[expected.argmax()] if len(ranked) else 0, LEAST_SCORE)
