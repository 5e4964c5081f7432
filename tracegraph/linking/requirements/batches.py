"""Chooses which sources are compared with which targets at once. A large project compares only likely pairs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tracegraph.linking.requirements.corpus import RequirementCorpus, first_parts
from tracegraph.linking.shortlist import MOST_COMPARED, Shortlist, heaviest
from tracegraph.linking.vsm import Positions

MOST_PAIRS = 50_000_000
"""All pairs are compared up to this number, about two minutes' work, because a shortlist loses some links."""
_CELLS_AT_ONCE = 2_000_000
_SOURCES_AT_ONCE = 32
_SHORTLISTED = 60
# Features measure how far a similarity is above the average. To estimate that average, every source is compared with
# this many random targets, and every target with this many sources.
_RANDOM_TARGETS, _RANDOM_SOURCES = 500, 256


class Batch(NamedTuple):
    """The sorted rows of the sources and targets that are compared with each other in one step.

    `unbiased` marks the targets that were chosen regardless of their similarity, from which averages are estimated.
    """

    sources: Positions
    targets: Positions
    unbiased: NDArray[np.bool_]
    parts: Positions
    """These are the rows of the targets' parts. `starts` holds the position of each target's first part."""
    starts: Positions


def batches(corpus: RequirementCorpus, wanted: pl.DataFrame) -> tuple[int, Iterator[Batch]]:
    """Return the number of batches, and the batches. Each source is in one, along with its `wanted` targets."""
    sources, targets = np.arange(len(corpus.sources)), np.arange(len(corpus.targets))
    firsts = first_parts(corpus.targets)
    if len(sources) <= 2 * _RANDOM_SOURCES or len(targets) <= max(MOST_COMPARED, MOST_PAIRS // len(sources)):
        whole, step = _batch(sources, targets, targets, firsts), max(1, _CELLS_AT_ONCE // int(firsts[-1]))
        runs = np.split(sources, sources[step::step])
        return len(runs), (whole._replace(sources=run) for run in runs)

    count, shortlist = -(-len(sources) // _SOURCES_AT_ONCE), Shortlist(corpus.tfidf["target"])
    shuffled = np.random.default_rng(0).permutation(targets)
    size = max(min(_RANDOM_TARGETS, len(targets)), _RANDOM_SOURCES * len(targets) // len(sources) + 1)

    def narrowed(number: int) -> Batch:
        some, unbiased = sources[number::count], shuffled.take(number * size + np.arange(size), mode="wrap")
        likely = heaviest(shortlist.products(corpus.tfidf["source"][some]), _SHORTLISTED).indices
        named = wanted.filter(pl.col("source") % count == number)["target"].to_numpy()
        return _batch(some, np.unique(np.concatenate([unbiased, likely, named])), unbiased, firsts)

    return count, map(narrowed, range(count))


def _batch(sources: Positions, targets: Positions, unbiased: Positions, firsts: Positions) -> Batch:
    sizes = np.diff(firsts)[targets]
    starts = np.cumsum(sizes) - sizes
    parts = np.repeat(firsts[targets] - starts, sizes) + np.arange(sizes.sum())
    return Batch(sources, targets, np.isin(targets, unbiased), parts, starts)
