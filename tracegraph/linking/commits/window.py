"""Defines the period in which an issue's commits are looked for. Times are in seconds, and NaN where unknown."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

DAY = 86_400.0
Times = NDArray[np.float64]


def window(created: Times, closed: Times) -> tuple[Times, Times]:
    """Return each issue's first and last time to search.

    The window starts a day before the issue was opened. It ends a year after that opening, or a week after the issue
    was closed if that is later.
    """
    last = np.fmax(created + 365 * DAY, closed + 7 * DAY)
    return np.nan_to_num(created - DAY, nan=-np.inf), np.where(np.isnan(created), np.inf, last)


def seconds(times: pl.Series) -> Times:
    return (times.dt.epoch("ms") / 1000).to_numpy()
