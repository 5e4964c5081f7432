"""Derives an element's code vector from those of its neighbours, without training."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Vectors = NDArray[np.float32]
# This many rounds reach a method of a nested class in a new file of a new package.
_PLACING_ROUNDS = 6
_SMOOTHING_ROUNDS = 8


def placed(vectors: Vectors, new: NDArray[np.bool_], triples: NDArray[np.int64]) -> Vectors:
    """Return the vectors, with each `new` element placed at the mean of its neighbours."""
    neighbours, vectors = _neighbours(len(vectors), triples)[new], vectors * ~new[:, None]
    for _ in range(_PLACING_ROUNDS):
        vectors[new] = _unit(neighbours @ vectors)
    return vectors


def smoothed(vectors: Vectors, triples: NDArray[np.int64]) -> Vectors:
    """Move each vector towards its neighbours. Training from these takes half as many epochs as from random ones."""
    neighbours = _neighbours(len(vectors), triples)
    for _ in range(_SMOOTHING_ROUNDS):
        vectors = _unit(vectors + _unit(neighbours @ vectors))
    return vectors


def _neighbours(count: int, triples: NDArray[np.int64]) -> sparse.csr_matrix:
    """Return the weighted adjacency matrix. A neighbour with many edges weighs less, since it says less."""
    ends = np.concatenate([triples[:, [0, 2]], triples[:, [2, 0]]])
    weights = np.bincount(ends[:, 0])[ends[:, 1]].astype(np.float32) ** -0.5
    return sparse.csr_matrix((weights, tuple(ends.T)), shape=(count, count))


def _unit(vectors: Vectors) -> Vectors:
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1e-9)[:, None]
    return vectors
