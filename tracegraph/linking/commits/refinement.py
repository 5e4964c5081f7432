"""A project's own links improve the shipped ranker, but only where held-out issues show that they do."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
from joblib import cpu_count

from tracegraph.linking.commits.ranker import DIRECTIONS, PAIR_OPTIONS, Examples, Ranker
from tracegraph.linking.folds import folds_by, is_gain
from tracegraph.linking.trees import Numbers, Trees
from tracegraph.linking.twins import first_share

SHARES = (0.05, 0.2, 0.5, 1.1)
LEAST_LINKED_ISSUES = 30
_MOST_ISSUES = 5000
_MOST_LINKS = 4 * _MOST_ISSUES
_FOLDS = 3
_ROWS_AT_ONCE = 500_000
_PAIR_OPTIONS = PAIR_OPTIONS | {
    "trees": 100,
    "learning_rate": 0.05,
    "num_leaves": 8,
    "min_sum_hessian_in_leaf": 1,
}


@dataclass(frozen=True)
class Refinement:
    """`logits` are the ranker's. `unaugmented` come from trees that saw neither the row nor a pseudo-link."""

    ranker: Ranker
    logits: Numbers
    unaugmented: Numbers
    refined: bool = False
    share: float = 0.0


def refine(
    shipped: Ranker, examples: Examples, pseudo: pl.DataFrame, share: float | None, rejected: pl.Series
) -> Refinement:
    """`share` is TraceFUN's p. None chooses it on validation, zero included. `rejected` marks rows of the examples."""
    start = shipped.pair.logits(examples.table)
    rows = examples.labelled().with_columns(start=start, change=examples.corpus.change[examples.table["commit"]])
    # Past a point more issues teach these few trees nothing, and only cost time.
    teaching = rows["issue"].filter(rows["label"].is_not_null()).unique().sort()
    teaching = teaching.gather_every(len(teaching) // _MOST_ISSUES + 1).implode()
    rows = rows.with_columns(label=pl.when(rejected).then(False).when(pl.col("issue").is_in(teaching)).then("label"))
    if rows.filter("label")["issue"].n_unique() < LEAST_LINKED_ISSUES:
        return Refinement(shipped, start, start)
    learner = _Learner(shipped.pair, rows, examples.known, pseudo)
    labelled, issues = rows["label"].is_not_null().to_numpy(), rows["issue"].to_numpy()
    folds = [fold & labelled for fold in folds_by(issues, _FOLDS)]
    nothing, held_out = np.zeros(rows.height, bool), start.copy()
    with ThreadPoolExecutor(min(cpu_count(), _FOLDS + 1)) as pool:
        trees, *of_folds = pool.map(partial(learner.fit, 0), [nothing, *folds])
    for fold, each in zip(folds, of_folds, strict=True):
        held_out[fold] = learner.logits(each, fold)
    if not share and not _helps(rows, held_out, start):
        return Refinement(shipped, start, start)
    held_out[~labelled] = learner.logits(trees, ~labelled)
    share = learner.best_share(folds[0], held_out[folds[0]]) if share is None else share
    logits = held_out.copy()
    if share:
        trees = learner.fit(share, nothing)
        logits[~labelled] = learner.logits(trees, ~labelled)
    return Refinement(replace(shipped, pair=trees), logits, held_out, True, share)


class _Learner:
    def __init__(self, shipped: Trees, rows: pl.DataFrame, known: pl.DataFrame, pseudo: pl.DataFrame) -> None:
        self._shipped, self._rows, self._known, self._pseudo = shipped, rows, known, pseudo

    def fit(self, share: float, held_out: np.ndarray) -> Trees:
        """No pseudo-link is copied from a link that is held out."""
        hidden = self._rows["issue"].filter(held_out).unique().implode()
        lender = pl.when(pl.col("side") == "issue").then("twin").otherwise("issue")
        links = min(self._known.filter(~pl.col("issue").is_in(hidden)).height, _MOST_LINKS)
        borrowed = first_share(self._pseudo.filter(~lender.is_in(hidden)), share, links)
        pairs = self._rows.select("issue", "commit", "label").join(
            borrowed.select("issue", "commit", borrowed=True), on=["issue", "commit"], how="left", maintain_order="left"
        )
        labels = pairs.select(label=pl.coalesce("borrowed", "label"))
        rows = self._rows.with_columns(labels).filter(~held_out, pl.col("label").is_not_null())
        return self._shipped.boosted(rows, DIRECTIONS, _PAIR_OPTIONS, rows["start"].to_numpy())

    def logits(self, trees: Trees, chosen: np.ndarray) -> Numbers:
        """A part at a time, since a copy of all rows would double the memory that linking takes."""
        added, rows = Trees(trees.boosters[-1:]), np.flatnonzero(chosen)
        parts = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
        return np.concatenate(
            [some["start"].to_numpy() + added.logits(some) for some in (self._rows[part] for part in parts)]
        )

    def best_share(self, fold: np.ndarray, without: Numbers) -> float:
        """Raise p for as long as that helps."""
        best, rows = 0.0, self._rows.filter(fold)
        for share in SHARES if self._pseudo.height else ():
            logits = self.logits(self.fit(share, fold), fold)
            if _helps(rows, logits, without, errors=2):
                best, without = share, logits
            elif _losses(rows, logits).mean() > _losses(rows, without).mean():
                break
        return best


def _losses(rows: pl.DataFrame, logits: Numbers) -> Numbers:
    """For each linked issue, minus the log of the share of its odds that goes to its right changes."""
    odds = pl.col("logit").exp()
    changes = rows.with_columns(logit=logits).group_by("issue", "change").agg(pl.col("logit", "label").max())
    shares = changes.group_by("issue").agg(share=odds.filter("label").sum() / odds.sum()).sort("issue")["share"]
    return (-shares.filter(shares > 0).log()).to_numpy()


def _helps(rows: pl.DataFrame, new: Numbers, old: Numbers, errors: float = 1) -> bool:
    return is_gain(_losses(rows, old) - _losses(rows, new), errors)
