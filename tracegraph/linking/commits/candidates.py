"""The few commits worth a close look for each issue. No full matrix is ever held."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tracegraph.linking.commits.corpus import DAY, Corpus
from tracegraph.linking.vsm import Positions, all_products

_ISSUES_AT_ONCE = 128
_BY_WORDS, _BY_MEANING, _BY_CLOSING, _BY_OPENING = 24, 10, 12, 6
# Without times, words are all there is, and a weak match can only be found by ruling out the others.
_BY_WORDS_ALONE = 160


def _window(corpus: Corpus) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """When each issue's commits can be: from a day before it was opened to a year after, or past its closing."""
    first = corpus.created - DAY
    last = np.fmax(corpus.created + 365 * DAY, corpus.closed + 7 * DAY)
    return np.nan_to_num(first, nan=-np.inf), np.where(np.isnan(corpus.created), np.inf, last)


def _in_window(corpus: Corpus, issues: Positions, commits: Positions) -> NDArray[np.bool_]:
    """A pull request's commits are older than it is, so they count from when they were merged."""
    first, last = _window(corpus)
    return ~(
        (np.fmax(corpus.landed, corpus.committed)[commits] < first[issues]) | (corpus.committed[commits] > last[issues])
    )


def candidates(corpus: Corpus) -> pl.DataFrame:
    """`issue` and `commit` rows, all `retrieved`: those nearest by words, by meaning and by time."""
    space = corpus.words
    issue_words, commit_words = (space.tfidf(space.counts[view]) for view in ("issue", "commit"))
    titles, messages = (space.tfidf(space.counts[view]) for view in ("title", "message"))
    issue_vectors, commit_vectors = corpus.vectors
    first, last = _window(corpus)
    latest = np.fmax(corpus.landed, corpus.committed)
    issue_blocks, commit_blocks = corpus.blocks("issue"), corpus.blocks("commit")
    order = np.argsort(corpus.created, kind="stable")
    found = [np.zeros((2, 0), np.int64)]
    for issues in np.array_split(order, -(-len(order) // _ISSUES_AT_ONCE)):
        commits = np.flatnonzero(~((latest < first[issues].min()) | (corpus.committed > last[issues].max())))
        allowed = _in_window(corpus, issues[:, None], commits[None, :])
        allowed &= issue_blocks[issues, None] == commit_blocks[commits]
        by_words = all_products(issue_words[issues], commit_words[commits]) + all_products(
            titles[issues], messages[commits]
        )
        chosen = (
            _best(by_words, allowed, _BY_WORDS_ALONE if np.isnan(corpus.created[issues]).all() else _BY_WORDS)
            | _best(all_products(issue_vectors[issues], commit_vectors[commits]), allowed, _BY_MEANING)
            | _best(-abs(corpus.landed[commits] - corpus.closed[issues, None]), allowed, _BY_CLOSING)
            | _best(-abs(corpus.committed[commits] - corpus.created[issues, None]), allowed, _BY_OPENING)
        )
        rows, columns = np.nonzero(chosen)
        found.append(np.stack([issues[rows], commits[columns]]))
    issues, commits = np.concatenate(found, axis=1)
    # A commit brings the merge that stands for it.
    issues, commits = np.tile(issues, 2), np.concatenate([commits, corpus.change[commits]])
    pairs = pl.DataFrame({"issue": issues, "commit": commits}).filter(_in_window(corpus, issues, commits))
    return pairs.unique().sort("issue", "commit").with_columns(retrieved=True)


def _best(scores: NDArray[np.floating], allowed: NDArray[np.bool_], count: int) -> NDArray[np.bool_]:
    usable: NDArray[np.bool_] = allowed & ~np.isnan(scores)
    if scores.shape[1] <= count:
        return usable
    chosen: NDArray[np.bool_] = np.zeros_like(usable)
    np.put_along_axis(
        chosen, np.argpartition(np.where(usable, -scores, np.inf), count, axis=1)[:, :count], True, axis=1
    )
    return chosen & usable
