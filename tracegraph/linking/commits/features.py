"""Computes the features of a pair of issue and commit. No feature reads a link."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tracegraph.linking.commits.corpus import CommitCorpus
from tracegraph.linking.vsm import Positions, Space, paired_products
from tracegraph.progress import track

Compute = Callable[[CommitCorpus, Positions, Positions], NDArray[Any]]
Source = Literal["text", "diff", "opening", "closing", "people"]
"""A `Source` names the fields that a feature needs, and that a project may lack."""


@dataclass(frozen=True)
class CommitFeature:
    """One feature, with the `reason` that users see when it raises a score.

    `relative` adds columns that compare the value with those of the issue's other candidates, and of the commit's.
    """

    name: str
    compute: Compute
    reason: str = ""
    source: Source = "text"
    direction: int = 1
    relative: bool = True


def _compared(space: str, ours: str, theirs: str, measure: str = "cosine") -> Compute:
    """Make a feature that compares a view of the issue with a view of the commit. It is NaN if the issue's is empty."""

    def compute(corpus: CommitCorpus, issues: Positions, commits: Positions) -> NDArray[Any]:
        within: Space = getattr(corpus, space)
        products = paired_products(*within.weighed(measure, ours, theirs), issues, commits)
        return np.where(within.counts[ours].getnnz(axis=1)[issues] > 0, products, np.nan)

    return compute


def _meaning(corpus: CommitCorpus, issues: Positions, commits: Positions) -> NDArray[Any]:
    empty = (corpus.commits["headline"] == "").to_numpy()
    return np.where(empty[commits], np.nan, paired_products(*corpus.vectors, issues, commits))


def _gap(issue_time: str, commit_time: str) -> Compute:
    """Make a feature that is the signed logarithm of the minutes from the issue's time to the commit's."""

    def compute(corpus: CommitCorpus, issues: Positions, commits: Positions) -> NDArray[Any]:
        seconds = getattr(corpus, commit_time)[commits] - getattr(corpus, issue_time)[issues]
        return np.asarray(np.sign(seconds) * np.log1p(abs(seconds) / 60))

    return compute


def _nearness(issue_time: str, commit_time: str) -> Compute:
    return lambda corpus, issues, commits: 1 / (1 + abs(_gap(issue_time, commit_time)(corpus, issues, commits)))


def _commits_between(issue_time: str) -> Compute:
    """Make a feature that counts the changes that landed between the issue's time and the commit.

    Unlike a gap in minutes, this does not depend on how busy a project is.
    """

    def compute(corpus: CommitCorpus, issues: Positions, commits: Positions) -> NDArray[Any]:
        landings, times = np.unique(corpus.landed), getattr(corpus, issue_time)[issues]
        steps = np.searchsorted(landings, corpus.landed[commits]) - np.searchsorted(landings, times, "right") + 0.5
        return np.where(np.isnan(times + corpus.landed[commits]), np.nan, steps)

    return compute


def _lifetime(corpus: CommitCorpus, issues: Positions, commits: Positions) -> NDArray[Any]:
    return np.asarray(np.log1p(abs(corpus.closed - corpus.created) / 60)[issues])


def _author_rarity(corpus: CommitCorpus, issues: Positions, commits: Positions) -> NDArray[Any]:
    """Return the share of the issue's candidates that have a different author than this commit.

    It says little that the assignee wrote a commit, if they wrote all the other candidates too.
    """
    authors = corpus.commits["author"].rank("dense").fill_null(0).to_numpy()[commits]
    _, groups, sizes = np.unique(issues * (len(corpus.change) + 1) + authors, return_inverse=True, return_counts=True)
    return np.where(authors, 1 - sizes[groups] / np.bincount(issues)[issues], np.nan)


def _of_issue(column: pl.Expr) -> Compute:
    return lambda corpus, issues, commits: corpus.issues.select(column).to_series().to_numpy()[issues]


def _of_commit(column: pl.Expr) -> Compute:
    return lambda corpus, issues, commits: corpus.commits.select(column).to_series().to_numpy()[commits]


def _change_size(corpus: CommitCorpus, issues: Positions, commits: Positions) -> NDArray[Any]:
    return np.bincount(corpus.change)[corpus.change[commits]]


def _plain(name: str, compute: Compute, source: Source = "text") -> CommitFeature:
    return CommitFeature(name, compute, source=source, direction=0, relative=False)


_TITLE = "The commit's message shares words with the issue's title."
_BODY = "The commit's message, or its merge's, shares words with the issue's description."
_DIFF = "The diff shares words with the issue."
_FILES = "The commit changes files whose paths share words with the issue."
_DEFINITIONS = "The commit changes functions whose names share words with the issue."
_CLOSING = "The commit landed {closing_gap} the issue was closed."
_OPENING = "The commit was made {opening_gap} the issue was opened."

FEATURES = (
    CommitFeature("meaning", _meaning, "The commit's subject and the issue's title are close in meaning."),
    CommitFeature("title_subject", _compared("words", "title", "subject"), _TITLE),
    CommitFeature("title_letters", _compared("letters", "title", "subject"), _TITLE),
    CommitFeature("title_in_message", _compared("words", "title", "message", "covered"), _TITLE),
    CommitFeature("subject_in_issue", _compared("words", "issue", "subject", "covers"), _BODY),
    CommitFeature("issue_message", _compared("words", "issue", "message"), _BODY),
    CommitFeature("issue_change", _compared("words", "issue", "change"), _BODY),
    CommitFeature("title_diff", _compared("words", "title", "diff", "bm25"), _DIFF, "diff"),
    CommitFeature("issue_diff", _compared("words", "issue", "diff"), _DIFF, "diff"),
    CommitFeature("issue_commit", _compared("words", "issue", "commit", "bm25"), _DIFF, "diff"),
    CommitFeature("title_in_commit", _compared("words", "title", "commit", "covered"), _DIFF, "diff"),
    CommitFeature(
        "code_names",
        _compared("names", "issue", "commit"),
        "The issue and the commit use the same identifiers.",
        "diff",
    ),
    CommitFeature("issue_paths", _compared("words", "issue", "paths"), _FILES, "diff"),
    CommitFeature("named_files", _compared("names", "said", "files", "covers"), _FILES, "diff"),
    CommitFeature("title_definitions", _compared("words", "title", "definitions"), _DEFINITIONS, "diff"),
    CommitFeature("named_definitions", _compared("names", "said", "definitions", "covers"), _DEFINITIONS, "diff"),
    CommitFeature("near_closing", _nearness("closed", "landed"), _CLOSING, "closing"),
    CommitFeature("made_near_closing", _nearness("closed", "committed"), _CLOSING, "closing"),
    CommitFeature("near_opening", _nearness("created", "authored"), _OPENING, "opening"),
    CommitFeature(
        "by_assignee",
        _compared("people", "assignee", "author", "covered"),
        "The issue's assignee wrote the commit.",
        "people",
        relative=False,
    ),
    CommitFeature(
        "by_reporter",
        _compared("people", "reporter", "author", "covered"),
        "The issue's reporter wrote the commit.",
        "people",
        relative=False,
    ),
    CommitFeature(
        "assignee_committed",
        _compared("people", "assignee", "committer", "covered"),
        "The issue's assignee is the committer.",
        "people",
        relative=False,
    ),
    CommitFeature(
        "credits_assignee",
        _compared("credits", "assignee", "message", "covered"),
        "The commit's message names the issue's assignee.",
        "people",
        relative=False,
    ),
    CommitFeature(
        "credits_reporter",
        _compared("credits", "reporter", "message", "covered"),
        "The commit's message names the issue's reporter.",
        "people",
        relative=False,
    ),
    _plain("author_rarity", _author_rarity, "people"),
    CommitFeature("after_closing", _gap("closed", "landed"), _CLOSING, "closing", 0, relative=False),
    CommitFeature("steps_after_closing", _commits_between("closed"), _CLOSING, "closing", 0, relative=False),
    CommitFeature("after_opening", _gap("created", "committed"), _OPENING, "opening", 0, relative=False),
    CommitFeature("written_after_opening", _gap("created", "authored"), _OPENING, "opening", 0, relative=False),
    CommitFeature("steps_after_opening", _commits_between("created"), _OPENING, "opening", 0, relative=False),
    _plain("lifetime", _lifetime, "closing"),
    _plain("is_request", _of_issue(pl.col("is_request"))),
    _plain("title_length", _of_issue(pl.col("headline").str.len_chars())),
    _plain("is_merge", _of_commit(pl.col("is_merge"))),
    _plain("change_size", _change_size),
    _plain("subject_length", _of_commit(pl.col("headline").str.len_chars())),
    _plain("files", _of_commit(pl.col("paths").list.len()), "diff"),
    _plain("diff_length", _of_commit(pl.col("terms").list.len()), "diff"),
)
_RELATIVE_FORMS: dict[str, Callable[[pl.Expr, pl.Expr], pl.Expr]] = {
    "z": lambda value, others: (value - others.mean().over("issue")) / (others.std().over("issue") + 1e-3),
    "of_best": lambda value, others: value / (pl.max_horizontal(value, others.max().over("issue")) + 1e-3),
    "of_commit_best": lambda value, others: value / (pl.max_horizontal(value, others.max().over("commit")) + 1e-3),
}
COLUMNS = {
    column: feature
    for feature in FEATURES
    for column in (feature.name, *(f"{feature.name}_{form}" for form in _RELATIVE_FORMS if feature.relative))
}


def feature_table(corpus: CommitCorpus, pairs: pl.DataFrame) -> pl.DataFrame:
    """Add every column of COLUMNS to `pairs`. Relative features compare a pair only with the `retrieved` ones.

    This table is most of the memory that linking takes. Trees see only 63 levels of a column, so 16 bits are plenty.
    """
    issues, commits = pairs["issue"].to_numpy(), pairs["commit"].to_numpy()
    columns = []
    for feature in track(FEATURES, "Comparing issues with commits"):
        values = pl.Series("value", feature.compute(corpus, issues, commits).astype(np.float64), nan_to_null=True)
        value, forms = pl.col("value"), _RELATIVE_FORMS if feature.relative else {}
        # Sums over a group can differ in their last bits from run to run; rounding hides that.
        relative = {
            f"{feature.name}_{name}": form(value, pl.when("retrieved").then(value)).round(4)
            for name, form in forms.items()
        }
        columns += (
            pairs.with_columns(values).select(value.alias(feature.name), **relative).cast(pl.Float16).get_columns()
        )
    return pairs.with_columns(columns)
