"""Predicts issue-to-commit links from the issues, the commits and the links that are already known."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from tracegraph.linking.commits.candidates import candidates
from tracegraph.linking.commits.corpus import CommitCorpus
from tracegraph.linking.commits.decision import decided
from tracegraph.linking.commits.features import COLUMNS, feature_table
from tracegraph.linking.commits.ranker import CommitExamples, CommitRanker
from tracegraph.linking.commits.refinement import SHARES, Refinement, refine
from tracegraph.linking.reasons import strongest_reasons
from tracegraph.linking.twins import first_share, nearest_twins, pseudo_links
from tracegraph.linking.vsm import Positions
from tracegraph.progress import stage

TwinFinder = Callable[[CommitCorpus, str, Positions, Positions], pl.DataFrame]
"""A `TwinFinder` takes a corpus, a side, and its unlinked and linked rows, and returns a `twin_table`."""

LEAST_SIMILARITY = 0.4
MOST_PAIRS = 1_000_000
_FEWEST_KEPT = 10
_PAIR = ["issue", "commit"]


def vsm_twins(corpus: CommitCorpus, side: str, unlinked: Positions, linked: Positions) -> pl.DataFrame:
    return nearest_twins(side, corpus.words.tfidf(corpus.words.counts[side]), unlinked, linked)


def find_twins(corpus: CommitCorpus, known: pl.DataFrame, finder: TwinFinder) -> pl.DataFrame:
    """Find twins for the unlinked issues and commits. All commits of a linked change count as linked."""
    issues, commits = (np.unique(known[side].to_numpy()) for side in _PAIR)
    taken = np.flatnonzero(np.isin(corpus.change, corpus.change[commits]))
    return pl.concat(
        [
            finder(corpus, "issue", np.setdiff1d(corpus.pool("issue"), issues), issues),
            finder(corpus, "commit", np.setdiff1d(corpus.pool("commit"), taken), commits),
        ]
    )


@dataclass(frozen=True)
class CommitLinking:
    """The result of linking a project's issues to its commits.

    `pairs` has `issue`, `commit`, `score` and `linked`. A pseudo-link also has its `side`, `twin` and `similarity`.
    """

    pairs: pl.DataFrame
    twins: pl.DataFrame
    trained_pseudo: pl.DataFrame
    examples: CommitExamples
    refinement: Refinement

    def reasons(self, pairs: pl.DataFrame) -> pl.Series:
        corpus, table = (
            self.examples.corpus,
            pairs.select(_PAIR).join(self.examples.table, on=_PAIR, maintain_order="left"),
        )
        issues, commits = table["issue"].to_numpy(), table["commit"].to_numpy()
        table = table.with_columns(
            closing_gap=pl.Series(map(_in_words, corpus.landed[commits] - corpus.closed[issues]), dtype=pl.String),
            opening_gap=pl.Series(map(_in_words, corpus.committed[commits] - corpus.created[issues]), dtype=pl.String),
        )
        sentences = {name: feature.reason for name, feature in COLUMNS.items()}
        return strongest_reasons(self.refinement.ranker.pair, table, sentences)


def link_commits(
    corpus: CommitCorpus,
    known: pl.DataFrame,
    shipped: CommitRanker,
    finder: TwinFinder = vsm_twins,
    share: float | None = None,
    rejected: pl.DataFrame | None = None,
) -> CommitLinking:
    """Score every issue's candidates. `share` is TraceFUN's p, and None chooses it on validation.

    The `rejected` pairs are negative examples for training. They then stop competing, so the next best pair can win.
    """
    rejected = known.clear() if rejected is None else rejected
    with stage("Finding candidates"):
        twins = find_twins(corpus, known, finder)
        pseudo = pseudo_links(twins, known).join(rejected, on=_PAIR, how="anti", maintain_order="left")
        for_training = first_share(pseudo, max(SHARES) if share is None else share, known.height)
        alike = pseudo.filter(pl.col("similarity") >= LEAST_SIMILARITY)
        borrowed = pl.concat([for_training, alike]).select(*_PAIR, retrieved=False)
        pairs = candidates(corpus)
        pairs = pl.concat([pairs, borrowed.unique().join(pairs, on=_PAIR, how="anti")]).sort(_PAIR)
    examples = CommitExamples(corpus, _promising(feature_table(corpus, pairs), shipped), known)
    pairs = examples.table.select(pairs.columns)
    refused = pairs.select(pl.struct(_PAIR).is_in(rejected.select(pl.struct(_PAIR)).to_series().implode())).to_series()
    with stage("Ranking commits"):
        refinement = refine(shipped, examples, pseudo, share, refused)
        examples = replace(examples, table=examples.table.with_columns(pl.col("retrieved") & ~refused))
        scores = unaugmented = refinement.ranker.scores(examples, refinement.logits)
        if refinement.share:
            unaugmented = refinement.ranker.scores(examples, refinement.unaugmented)
    pairs = pairs.join(alike.drop("unlinked"), on=_PAIR, how="left", maintain_order="left").with_columns(
        # A pseudo-link is judged by a ranker that was not trained on it.
        score=pl.when(pl.col("side").is_null()).then(pl.Series(scores)).otherwise(pl.Series(unaugmented))
    )
    return CommitLinking(
        decided(corpus, pairs, known),
        twins.filter(pl.col("similarity") >= LEAST_SIMILARITY),
        first_share(pseudo, refinement.share, known.height),
        examples,
        refinement,
    )


def _promising(table: pl.DataFrame, shipped: CommitRanker) -> pl.DataFrame:
    """Keep each issue's best pairs by the shipped trees, if there are too many to refine and calibrate them all."""
    if table.height <= MOST_PAIRS:
        return table
    kept = max(MOST_PAIRS // table["issue"].n_unique(), _FEWEST_KEPT)
    with stage("Narrowing the candidates"):
        pairs = table.select("issue", "retrieved").with_columns(logit=shipped.pair.logits(table))
    place = pl.when("retrieved").then("logit").rank("ordinal", descending=True).over("issue")
    return table.filter(pairs.select(place.fill_null(0) <= kept).to_series())


def _in_words(seconds: float) -> str:
    if np.isnan(seconds):
        return ""
    units = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))
    unit, length = next((each for each in units if abs(seconds) >= each[1]), units[-1])
    count = round(abs(seconds) / length)
    return f"{count} {unit}{'s' * (count != 1)} {'before' if seconds < 0 else 'after'}"
