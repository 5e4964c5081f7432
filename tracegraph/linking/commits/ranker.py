"""Scores pairs of issue and commit: one set of trees reads a pair's features, and another calibrates the result."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl
from scipy.special import expit

from tracegraph.linking.commits.calibration import calibration_table
from tracegraph.linking.commits.corpus import CommitCorpus
from tracegraph.linking.commits.features import COLUMNS
from tracegraph.linking.shipped import blind_model
from tracegraph.linking.tree_model import TreeModel
from tracegraph.linking.trees import Numbers, Trees

DIRECTIONS = {name: feature.direction for name, feature in COLUMNS.items()}
PAIR_OPTIONS = {
    "trees": 300,
    "learning_rate": 0.06,
    "num_leaves": 16,
    "min_data_in_leaf": 50,
    "feature_fraction": 0.3,
    "lambda_l2": 10,
    "max_bin": 63,
}
# The calibration trees give many pairs the same value. Adding this much of a pair's own log-odds breaks the ties.
_TIE_BREAK = 0.01


@dataclass(frozen=True)
class CommitExamples:
    """One project's candidate pairs with their features, and its `known` links as `issue` and `commit` rows."""

    corpus: CommitCorpus
    table: pl.DataFrame
    known: pl.DataFrame

    def labelled(self) -> pl.DataFrame:
        """Return `table` with a `label`, which is null for a resolved issue that has no link among its candidates.

        Every commit of a linked change is right. All candidates of a dismissed or open issue without a link are wrong.
        """
        corpus = self.corpus
        issues, changes = self.table["issue"].to_numpy(), corpus.change[self.table["commit"].to_numpy()]
        known_issues = self.known["issue"].to_numpy()
        linked = known_issues * len(corpus.change) + corpus.change[self.known["commit"].to_numpy()]
        right = np.isin(issues * len(corpus.change) + changes, linked)
        unfixed = (corpus.issues["dismissed"].to_numpy() | corpus.still_open)[issues] & ~np.isin(issues, known_issues)
        settled = np.isin(issues, issues[right]) | unfixed
        return self.table.with_columns(label=pl.when(pl.Series(settled), "retrieved").then(pl.Series(right)))


@dataclass(frozen=True)
class CommitRanker(TreeModel):
    kind = "commits"
    pair: Trees
    calibration: Trees
    one_to_one: bool = field(default=False, kw_only=True)
    """If true, each issue is assumed to have exactly one change, as in some data sets but in no real tracker."""

    @classmethod
    def blind_to(cls, name: str, commits: pl.Series) -> Self:
        """Load a shipped model that was not trained on the project with that name or those commits."""
        sample = set(commit_sample(commits))
        return cls.from_json(blind_model(cls.kind, name, lambda known: not sample.isdisjoint(known)))

    def scores(self, examples: CommitExamples, logits: Numbers | None = None) -> Numbers:
        """Return the probability of each pair of `examples.table`, or 0 for a pseudo-link that was not retrieved.

        Pass `logits` to avoid running the pair trees again.
        """
        logits = self.pair.logits(examples.table) if logits is None else logits
        retrieved = examples.table["retrieved"].to_numpy()
        pairs, logits = (
            examples.table.select("issue", "commit", "after_opening", "after_closing").filter(retrieved),
            logits[retrieved],
        )
        context = calibration_table(examples.corpus, pairs, logits, examples.known)
        log_odds = context["assigned"].to_numpy() if self.one_to_one else self.calibration.logits(context)
        scores = np.zeros(len(retrieved))
        scores[retrieved] = expit(log_odds + _TIE_BREAK * logits)
        return scores


def commit_sample(commits: pl.Series) -> list[str]:
    """Return the start of one commit hash in 32, which is enough to recognise a repository."""
    return commits.filter(commits.str.contains(r"^0[0-7][0-9a-f]{38}")).str.head(10).unique().sort().to_list()
