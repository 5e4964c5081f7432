"""Which sources are compared with which targets at once. In a large project, not all with all."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tracegraph.linking.requirements.corpus import RequirementCorpus, first_parts
from tracegraph.linking.shortlist import MOST_COMPARED, Shortlist, heaviest
from tracegraph.linking.vsm import Positions

MOST_PAIRS = 50_000_000
"""A shortlist loses links, so up to this many pairs, or about two minutes' work, all are compared."""
_CELLS_AT_ONCE = 2_000_000
_SOURCES_AT_ONCE = 32
_SHORTLISTED = 60
# A score counts by how far it stands out, so every source meets this many random targets, and every target sources.
_RANDOM_TARGETS, _RANDOM_SOURCES = 500, 256


class Batch(NamedTuple):
    """Rows of the two sides, in order. `usual` marks the targets that were not chosen for being likely."""

    sources: Positions
    targets: Positions
    unbiased: NDArray[np.bool_]
    parts: Positions
    """The rows of the targets' parts. `starts` says where among these each target's begin."""
    starts: Positions


def batches(corpus: RequirementCorpus, wanted: pl.DataFrame) -> tuple[int, Iterator[Batch]]:
    """How many there are, and the blocks. Each source is in one, with the `target` of each of its `wanted` pairs."""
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
