"""Refines the commit ranker on a project's own links, and chooses how many of TraceFUN's pseudo-links to add."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from tracegraph.linking.commits.ranker import DIRECTIONS, PAIR_OPTIONS, CommitExamples, CommitRanker
from tracegraph.linking.refiner import Mask, Refiner, corrected_logits
from tracegraph.linking.trees import Numbers, Trees
from tracegraph.linking.twins import first_share

SHARES = (0.05, 0.2, 0.5, 1.1)
LEAST_LINKED_ISSUES = 30
_MOST_ISSUES = 5000
_MOST_LINKS = 4 * _MOST_ISSUES
_OPTIONS = PAIR_OPTIONS | {"trees": 100, "learning_rate": 0.05, "num_leaves": 8, "min_sum_hessian_in_leaf": 1}


@dataclass(frozen=True)
class Refinement:
    """The ranker to use for a project, with its log-odds for each candidate pair."""

    ranker: CommitRanker
    logits: Numbers
    unaugmented: Numbers
    """Log-odds from trees that saw neither the row nor any pseudo-link."""
    refined: bool = False
    share: float = 0.0


def refine(
    shipped: CommitRanker, examples: CommitExamples, pseudo: pl.DataFrame, share: float | None, rejected: pl.Series
) -> Refinement:
    """Refine the shipped ranker if that helps on held-out issues, or if a `share` above zero asks for it.

    `share` is TraceFUN's p. None chooses it on validation, where zero may win. `rejected` marks rows of the examples.
    """
    start = shipped.pair.logits(examples.table)
    rows = examples.labelled().with_columns(logit=start, change=examples.corpus.change[examples.table["commit"]])
    # More issues than this do not improve so few trees, and only cost time.
    training = rows["issue"].filter(rows["label"].is_not_null()).unique().sort()
    training = training.gather_every(len(training) // _MOST_ISSUES + 1).implode()
    rows = rows.with_columns(label=pl.when(rejected).then(False).when(pl.col("issue").is_in(training)).then("label"))
    if rows.filter("label")["issue"].n_unique() < LEAST_LINKED_ISSUES:
        return Refinement(shipped, start, start)
    trees, held_out = REFINER.cross_validate(rows)
    if not share and not REFINER.helps(rows, held_out, start):
        return Refinement(shipped, start, start)
    unlabelled = rows["label"].is_null().to_numpy()
    held_out[unlabelled] = corrected_logits(trees, rows, unlabelled)
    fit = partial(_fit_augmented, rows, examples.known, pseudo)
    if share is None:
        share = _best_share(fit, rows, held_out) if pseudo.height else 0.0
    logits = held_out.copy()
    if share:
        trees = fit(share, np.zeros(rows.height, bool))
        logits[unlabelled] = corrected_logits(trees, rows, unlabelled)
    return Refinement(replace(shipped, pair=shipped.pair + trees), logits, held_out, True, share)


def _fit_augmented(rows: pl.DataFrame, known: pl.DataFrame, pseudo: pl.DataFrame, share: float, fold: Mask) -> Trees:
    """Fit trees to the labels and a share of pseudo-links. None is copied from a link in the held-out `fold`."""
    hidden = rows["issue"].filter(fold).unique().implode()
    copied_from = pl.when(pl.col("side") == "issue").then("twin").otherwise("issue")
    links = min(known.filter(~pl.col("issue").is_in(hidden)).height, _MOST_LINKS)
    added = first_share(pseudo.filter(~copied_from.is_in(hidden)), share, links).select("issue", "commit", pseudo=True)
    pairs = rows.select("issue", "commit", "label")
    pairs = pairs.join(added, on=["issue", "commit"], how="left", maintain_order="left")
    return REFINER.fit(rows.with_columns(pairs.select(label=pl.coalesce("pseudo", "label"))), fold)


def _best_share(fit: Callable[[float, Mask], Trees], rows: pl.DataFrame, held_out: Numbers) -> float:
    """Raise the share until the first fold's loss grows, and return the last share that clearly lowered it."""
    fold = REFINER.folds(rows)[0]
    best, tested, best_logits = 0.0, rows.filter(fold), held_out[fold]
    for share in SHARES:
        logits = corrected_logits(fit(share, fold), rows, fold)
        if REFINER.helps(tested, logits, best_logits, errors=2):
            best, best_logits = share, logits
        elif _issue_losses(tested, logits).mean() > _issue_losses(tested, best_logits).mean():
            break
    return best


def _issue_losses(rows: pl.DataFrame, logits: Numbers) -> Numbers:
    """Return each linked issue's softmax loss: -log of the share of its odds that goes to its right changes."""
    odds = pl.col("logit").exp()
    changes = rows.with_columns(logit=logits).group_by("issue", "change").agg(pl.col("logit", "label").max())
    shares = changes.group_by("issue").agg(share=odds.filter("label").sum() / odds.sum()).sort("issue")["share"]
    return (-shares.filter(shares > 0).log()).to_numpy()


REFINER = Refiner(DIRECTIONS, _OPTIONS, "issue", _issue_losses)
