"""Finds the likely nearest rows of a sparse matrix, at a cost per query that does not grow with the matrix."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from tracegraph.linking.vsm import Matrix, Positions

MOST_COMPARED = 4000
"""A query is compared with every row if there are no more rows than this."""
_TERMS_PER_QUERY = 24
_ROWS_PER_TERM = 200
_ROWS_AT_ONCE = 256
_SHORTLISTED = 8


class Shortlist:
    """An inverted index with champion lists (Manning et al., Introduction to Information Retrieval, 7.1.3)."""

    def __init__(self, rows: Matrix) -> None:
        self._champions = heaviest(rows.T.tocsr(), _ROWS_PER_TERM)

    def products(self, queries: Matrix) -> Matrix:
        """Return sparse lower bounds of the dot products, computed from each query's heaviest terms."""
        return heaviest(queries, _TERMS_PER_QUERY) @ self._champions


def comparisons(vectors: Matrix, rows: Positions, among: Positions) -> Iterator[tuple[Positions, Positions]]:
    """Yield batches of `rows`, each with the rows of `among` to compare it with: all, unless there are very many."""
    shortlist = Shortlist(vectors[among]) if len(among) > MOST_COMPARED and sparse.issparse(vectors) else None
    for start in range(0, len(rows) if len(among) else 0, _ROWS_AT_ONCE):
        run = rows[start : start + _ROWS_AT_ONCE]
        likely = heaviest(shortlist.products(vectors[run]), _SHORTLISTED).indices if shortlist else None
        yield run, among if likely is None else among[np.union1d(likely, [0])]


def heaviest(matrix: Matrix, count: int) -> Matrix:
    """Return the matrix with only the largest `count` values of each row."""
    lengths = np.diff(matrix.indptr)
    kept = np.ones(matrix.nnz, bool)
    for row in np.flatnonzero(lengths > count):
        start, end = matrix.indptr[row : row + 2]
        kept[start + np.argpartition(-matrix.data[start:end], count)[count:]] = False
    starts = np.concatenate([[0], np.cumsum(np.minimum(lengths, count))])
    return sparse.csr_matrix((matrix.data[kept], matrix.indices[kept], starts), shape=matrix.shape)
