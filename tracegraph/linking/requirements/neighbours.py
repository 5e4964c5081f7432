"""Finds the neighbours of each artifact within its own set, by similarity or by position."""

import numpy as np
from scipy import sparse

from tracegraph.linking.shortlist import comparisons
from tracegraph.linking.vsm import Matrix, Positions, all_products


def similar(words: Matrix, vectors: Matrix, count: int, among: Positions | None = None) -> Matrix:
    """Return each row's similarity to its `count` nearest others: the mean of the word and the vector cosines."""
    size = len(vectors)
    among = np.arange(size) if among is None else among
    if not len(among):
        return sparse.csr_matrix((size, size), dtype=np.float32)
    batches = []
    for rows, candidates in comparisons(words, np.arange(size), among):
        values = (all_products(words[rows], words[candidates]) + all_products(vectors[rows], vectors[candidates])).clip(
            0
        ) / 2
        values[rows[:, None] == candidates] = 0
        kept = min(count, len(candidates))
        best = np.argpartition(-values, kept - 1, axis=1)[:, :kept]
        entries = (
            np.take_along_axis(values, best, axis=1).ravel(),
            candidates[best].ravel(),
            np.arange(len(rows) + 1) * kept,
        )
        batches.append(sparse.csr_matrix(entries, shape=(len(rows), size)))
    return sparse.vstack(batches).tocsr()


def adjacent(size: int) -> Matrix:
    """Return a matrix that is 1 for rows next to each other, and 0.5 for rows that are two apart."""
    steps = [step for step in (-2, -1, 1, 2) if abs(step) < size]
    bands = (sparse.eye(size, k=step, dtype=np.float32) / abs(step) for step in steps)
    return sparse.csr_matrix(sum(bands, sparse.csr_matrix((size, size), dtype=np.float32)))
