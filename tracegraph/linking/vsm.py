"""Implements the vector space model, in which each text is a weighted bag of terms."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

Matrix = Any
"""A `Matrix` is a SciPy CSR matrix or a NumPy array, with one row per artifact."""
Positions = NDArray[np.integer]
Floats = NDArray[np.float32]

_PAIRS_AT_ONCE = 20_000


class Space:
    """Term counts for named views of artifacts, such as titles and diffs, with one vocabulary and one idf for all."""

    def __init__(self, views: Mapping[str, Iterable[Iterable[str]]], weighed_by: Sequence[str] = ()) -> None:
        """Count the terms, reading each bag once. The idf comes from the views in `weighed_by`, or else from all."""
        sizes = dict.fromkeys(views, 0)

        def bags() -> Iterator[Iterable[str]]:
            for name, view in views.items():
                for bag in view:
                    sizes[name] += 1
                    yield bag
            # This keeps the vocabulary from being empty.
            yield [""]

        self._counter = CountVectorizer(analyzer=iter, dtype=np.float32)
        self._all = self._counter.fit_transform(bags())
        ends = np.cumsum(list(sizes.values()))
        self.counts = {name: self._all[end - sizes[name] : end] for name, end in zip(views, ends, strict=True)}
        if weighed_by:
            self._all = sparse.vstack([self.counts[name] for name in weighed_by]).tocsr()

    @cached_property
    def terms(self) -> NDArray[np.object_]:
        return np.asarray(self._counter.get_feature_names_out())

    @cached_property
    def idf(self) -> Floats:
        bags = np.count_nonzero(self._all.getnnz(axis=1))
        return np.log((bags + 1) / (self._all.getnnz(axis=0) + 0.5)).astype(np.float32)  # type: ignore[no-any-return]

    def weighed(self, measure: str, ours: str, theirs: str) -> tuple[Matrix, Matrix]:
        """Weight two views so that the dot products of their rows give a similarity `measure`.

        `cosine` and `bm25` are the usual ones. `covered` is the share of our text's idf that theirs contains, and
        `covers` is the reverse.
        """
        weigh_ours, weigh_theirs = {
            "cosine": (self.tfidf, self.tfidf),
            "bm25": (self.shares, self.bm25),
            "covered": (self.shares, present),
            "covers": (present, self.shares),
        }[measure]
        return weigh_ours(self.counts[ours]), weigh_theirs(self.counts[theirs])

    def tfidf(self, counts: Matrix) -> Matrix:
        """Return rows of (1 + log tf) x idf, scaled to unit length."""
        return _unit(
            _with_values(counts, np.log1p(counts.data * np.float32(math.e - 1)) * self.idf[counts.indices]),
            "l2",
        )

    def shares(self, counts: Matrix) -> Matrix:
        """Return rows of idf that sum to 1. Times `present`, they give the share of a text that another contains."""
        return _unit(_with_values(counts, self.idf[counts.indices]), "l1")

    def bm25(self, counts: Matrix, k: float = 1.2, b: float = 0.75) -> Matrix:
        """Return Okapi BM25's saturated term frequencies, to be multiplied by a query's `shares`."""
        lengths = np.asarray(counts.sum(axis=1)).ravel()
        damping = np.repeat(k * (1 - b + b * lengths / max(lengths.mean(), 1)), np.diff(counts.indptr))
        return _with_values(counts, counts.data * (k + 1) / (counts.data + damping))


def as_matrix(vectors: pl.Series) -> Floats:
    return vectors.list.to_array(len(vectors[0])).to_numpy()


def centred(vectors: Floats) -> Floats:
    """Subtract the vectors' mean and scale them to unit length. With few vectors, less is subtracted."""
    return np.asarray(normalize(vectors - vectors.sum(axis=0) / (len(vectors) + 20), copy=False))


def present(counts: Matrix) -> Matrix:
    return _with_values(counts, np.ones_like(counts.data))


def paired_products(left: Matrix, right: Matrix, rows: Positions, columns: Positions) -> Floats:
    """Return the dot product of `left[rows[i]]` and `right[columns[i]]`, for each i."""
    products = np.zeros(len(rows), np.float32)
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        ours, theirs = left[rows[part]], right[columns[part]]
        if sparse.issparse(ours):
            products[part] = np.asarray(ours.multiply(theirs).sum(axis=1)).ravel()
        else:
            products[part] = np.einsum("ij,ij->i", ours, theirs)
    return products


def all_products(left: Matrix, right: Matrix) -> Floats:
    products = left @ right.T
    return np.asarray(products.toarray() if sparse.issparse(products) else products, np.float32)


def _with_values(counts: Matrix, values: Any) -> Matrix:
    return sparse.csr_matrix((values.astype(np.float32), counts.indices, counts.indptr), shape=counts.shape)


def _unit(matrix: Matrix, norm: str) -> Matrix:
    return normalize(matrix, norm) if matrix.shape[0] else matrix
