"""Computes metrics from scored pairs. A tie is ranked pessimistically, and an unscored link counts as not found.

`pairs` always has `query`, `score` and `right`. `relevant` has the number of `links` of each `query`.
"""

import numpy as np
import polars as pl


def per_query(pairs: pl.DataFrame, relevant: pl.DataFrame) -> pl.DataFrame:
    """Return these metrics for each query of `relevant`.

    p@1         1 if the first answer is right
    mrr         1 / the rank of the first right answer
    map         the sum of P@rank over the right answers / all links
    map@3       the same sum over the first three ranks / the right answers there, as T-BERT's code has it
    map@3_eq14  that sum / all links, as TraceFUN's equation 14 prints it
    """
    rank = pl.int_range(1, pl.len() + 1).over("query")
    hits = (
        pairs.sort("query", -pl.col("score"), "right")
        .with_columns(rank=rank)
        .filter("right")
        .with_columns(precision=rank / pl.col("rank"))
    )
    early = pl.col("precision").filter(pl.col("rank") <= 3)
    sums = hits.group_by("query").agg(
        first=pl.col("rank").min(), all=pl.col("precision").sum(), early=early.sum(), mean=early.mean()
    )
    figures = {
        "p@1": (pl.col("first") == 1).cast(pl.Float64),
        "mrr": 1 / pl.col("first"),
        "map": pl.col("all") / pl.col("links"),
        "map@3": pl.col("mean"),
        "map@3_eq14": pl.col("early") / pl.col("links"),
    }
    return relevant.join(sums, on="query", how="left").select("query", **figures).fill_null(0).sort("query")


def at_decisions(right: np.ndarray, linked: np.ndarray, links: int) -> dict[str, float]:
    """Return precision, recall, F1 and F2. F-beta = (1 + beta^2) x hits / (beta^2 x links + decisions)."""
    hits, decisions = int((right & linked).sum()), int(linked.sum())
    return {
        "precision": hits / max(decisions, 1),
        "recall": hits / max(links, 1),
        "f1": 2 * hits / max(links + decisions, 1),
        "f2": 5 * hits / max(4 * links + decisions, 1),
    }


def at_best_threshold(pairs: pl.DataFrame, links: int) -> dict[str, float]:
    """Return F1 and F2, each at its own best threshold, and precision and recall at F1's threshold."""
    scores, right = pairs["score"].to_numpy(), pairs["right"].to_numpy()
    threshold, _ = best_cut(scores, right, 1, links)
    return at_decisions(right, scores >= threshold, links) | {"f2": best_cut(scores, right, 2, links)[1]}


def best_cut(scores: np.ndarray, right: np.ndarray, beta: float, links: int) -> tuple[float, float]:
    """Return the threshold with the best F-beta, and that F-beta."""
    if not len(scores):
        return 1.0, 0.0
    order = np.argsort(-scores, kind="stable")
    ranked, hits = scores[order], np.cumsum(right[order])
    # Equal scores fall on the same side of any cut.
    cuts = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    figures = (1 + beta**2) * hits[cuts] / (beta**2 * links + cuts + 1)
    return float(ranked[cuts[figures.argmax()]]), float(figures.max())


def paired_p_value(differences: np.ndarray, seed: int = 0, draws: int = 10_000) -> float:
    """Return the two-sided p-value of a sign-flip test on two methods' differences over the same queries."""
    differences, random = differences[differences != 0], np.random.default_rng(seed)
    sums = np.array([random.choice((-1, 1), len(differences)) @ differences for _ in range(draws)])
    return float((1 + (abs(sums) >= abs(differences.sum()) - 1e-12).sum()) / (1 + draws))
