"""Retrieves the few commits that are worth scoring for each issue, without holding a full similarity matrix."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tracegraph.linking.commits.corpus import CommitCorpus
from tracegraph.linking.commits.window import Times, window
from tracegraph.linking.shortlist import MOST_COMPARED, Shortlist, heaviest
from tracegraph.linking.vsm import Positions, all_products

_ISSUES_AT_ONCE = 128
_BY_WORDS, _BY_MEANING, _BY_CLOSING, _BY_OPENING = 24, 10, 12, 6
# An issue without times needs more candidates: a weak match in words is found only by ruling out the others.
_BY_WORDS_ALONE = 160


def candidates(corpus: CommitCorpus) -> pl.DataFrame:
    """Return the `issue` and `commit` rows of the pairs nearest in words, meaning or time, marked as `retrieved`."""
    search = _Search(corpus)
    order = np.argsort(corpus.created, kind="stable")
    runs = np.array_split(order, -(-len(order) // _ISSUES_AT_ONCE))
    count, found = corpus.commits.height, []
    for issues, commits in map(search.nearest, runs):
        # If a commit belongs to a small merge, that merge is a candidate too.
        issues, commits = np.tile(issues, 2), np.concatenate([commits, corpus.change[commits]])
        found.append(np.unique((issues * count + commits)[search.in_window(issues, commits)]))
    issues, commits = np.divmod(np.sort(np.concatenate(found)), count)
    return pl.DataFrame({"issue": issues, "commit": commits}).with_columns(retrieved=True)


class _Search:
    def __init__(self, corpus: CommitCorpus) -> None:
        self._corpus = corpus
        space = corpus.words
        self._issue_words, self._commit_words = (
            sparse.hstack([space.tfidf(space.counts[view]) for view in views], format="csr")
            for views in (("issue", "title"), ("commit", "message"))
        )
        self._first, self._last = window(corpus.created, corpus.closed)
        # A pull request's commits are older than it is, so they count from when they were merged.
        self._latest = np.fmax(corpus.landed, corpus.committed)
        self._issue_blocks, self._commit_blocks = corpus.blocks("issue"), corpus.blocks("commit")
        self._by_landing, self._by_making = np.argsort(corpus.landed), np.argsort(corpus.committed)

    def in_window(self, issues: Positions, commits: Positions) -> NDArray[np.bool_]:
        return ~((self._latest[commits] < self._first[issues]) | (self._corpus.committed[commits] > self._last[issues]))

    def nearest(self, issues: Positions) -> tuple[Positions, Positions]:
        """Return the issues' candidate pairs, as an array of issue rows and an array of commit rows."""
        corpus = self._corpus
        by_words = _BY_WORDS_ALONE if np.isnan(corpus.created[issues]).all() else _BY_WORDS
        outside = (self._latest < self._first[issues].min()) | (corpus.committed > self._last[issues].max())
        commits: Positions = np.flatnonzero(~outside)
        if len(commits) > MOST_COMPARED:
            commits = self._likely(issues, commits, by_words)
        allowed = self._allowed(issues[:, None], commits[None, :])
        issue_vectors, commit_vectors = corpus.vectors
        chosen = (
            _best(all_products(self._issue_words[issues], self._commit_words[commits]), allowed, by_words)
            | _best(all_products(issue_vectors[issues], commit_vectors[commits]), allowed, _BY_MEANING)
            | _best(-abs(corpus.landed[commits] - corpus.closed[issues, None]), allowed, _BY_CLOSING)
            | _best(-abs(corpus.committed[commits] - corpus.created[issues, None]), allowed, _BY_OPENING)
        )
        rows, columns = np.nonzero(chosen)
        return issues[rows], commits[columns]

    def _allowed(self, issues: Positions, commits: Positions) -> NDArray[np.bool_]:
        return np.asarray(
            self.in_window(issues, commits) & (self._issue_blocks[issues] == self._commit_blocks[commits])
        )

    def _likely(self, issues: Positions, commits: Positions, by_words: int) -> Positions:
        """Narrow a long list of commits to those that share rare words with an issue, or are close to one in time."""
        corpus = self._corpus
        blocks = self._commit_blocks[commits]
        commits = commits[np.isin(blocks, self._issue_blocks[issues])]
        if len(commits) <= MOST_COMPARED:
            return commits
        products = self._shortlist.products(self._issue_words[issues])
        products.data *= self._allowed(np.repeat(issues, np.diff(products.indptr)), products.indices)
        products.eliminate_zeros()
        near = [
            _around(corpus.landed, self._by_landing, corpus.closed[issues], _BY_CLOSING),
            _around(corpus.committed, self._by_making, corpus.created[issues], _BY_OPENING),
        ]
        return np.unique(np.concatenate([heaviest(products, by_words).indices, *near]))

    @cached_property
    def _shortlist(self) -> Shortlist:
        return Shortlist(self._commit_words)


def _around(times: Times, order: Positions, moments: Times, count: int) -> Positions:
    """Return the `count` rows before and after each moment. `order` is the permutation that sorts `times`."""
    places = np.searchsorted(times, moments[~np.isnan(moments)], sorter=order)
    return np.asarray(order.take(places[:, None] + np.arange(-count, count), mode="clip").ravel())


def _best(scores: NDArray[np.floating], allowed: NDArray[np.bool_], count: int) -> NDArray[np.bool_]:
    usable: NDArray[np.bool_] = allowed & ~np.isnan(scores)
    if scores.shape[1] <= count:
        return usable
    chosen: NDArray[np.bool_] = np.zeros_like(usable)
    np.put_along_axis(
        chosen, np.argpartition(np.where(usable, -scores, np.inf), count, axis=1)[:, :count], True, axis=1
    )
    return chosen & usable
