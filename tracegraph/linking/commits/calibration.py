"""Computes the calibration's features, which compare a pair with the others of its issue and of its change.

Think of a matrix with a row for each issue and a column for each change. Most issues have one change and most changes
one issue, so a good pair lowers the odds of the others in its row and column.
"""

import numpy as np
import polars as pl

from tracegraph.linking.commits.corpus import CommitCorpus
from tracegraph.linking.trees import Numbers

DIRECTIONS = {
    "logit": 1,
    "change_logit": 1,
    "behind_in_change": -1,
    "lead_in_row": 1,
    "lead_in_column": 1,
    "row_share": 1,
    "matched": 1,
    "assigned": 1,
    "claimed": -1,
    "neighbour_logit": 1,
    "has_opening": 0,
    "has_closing": 0,
}
_ROUNDS = 20
_SINKHORN_ROUNDS = 100
_TEMPERATURE = 0.7
_NONE = -12.0


def calibration_table(corpus: CommitCorpus, pairs: pl.DataFrame, logits: Numbers, known: pl.DataFrame) -> pl.DataFrame:
    """Return `pairs` with the columns of DIRECTIONS.

    An issue with `known` links claims those changes, and does not compete for any others.
    """
    table = pairs.select("issue", "commit").with_columns(
        logit=logits,
        column=change_columns(corpus, pairs),
        has_opening=pairs["after_opening"].is_not_null(),
        has_closing=pairs["after_closing"].is_not_null(),
        neighbour=_previous_by_author(corpus).gather(pairs["commit"]),
    )
    claims = known.select("issue", column=change_columns(corpus, known)).unique()
    changes = (
        table.group_by("issue", "column")
        .agg(change_logit=pl.col("logit").max())
        .sort("issue", "column")
        .join(claims.with_columns(own=1), on=["issue", "column"], how="left", maintain_order="left")
        .join(claims.group_by("column").len("claims"), on="column", how="left", maintain_order="left")
        .with_columns(
            claimed=(pl.col("claims").fill_null(0) > pl.col("own").fill_null(0))
            | pl.col("column").is_in(2 * corpus.fixes_of_other_issues),
            competes=~pl.col("issue").is_in(known["issue"].implode()),
        )
    )
    logit = pl.col("change_logit")
    changes = changes.with_columns(
        lead_in_row=logit - _best_other(logit, "issue"),
        lead_in_column=logit - _best_other(pl.when("competes").then(logit).otherwise(_NONE), "column"),
        row_share=logit - logit.exp().sum().over("issue").log(),
        matched=_matched(changes),
        assigned=_assigned(changes),
    )
    return (
        table.join(changes, on=["issue", "column"], maintain_order="left")
        .with_columns(behind_in_change=logit - pl.col("logit"), neighbour_logit=_neighbour_logits(table))
        .select("issue", "commit", pl.col(list(DIRECTIONS)).cast(pl.Float64).round(4))
    )


def change_columns(corpus: CommitCorpus, pairs: pl.DataFrame) -> pl.Series:
    """Return each pair's matrix column. A change has two, as it can resolve both an issue and a pull request."""
    is_request = corpus.issues["is_request"].to_numpy()[pairs["issue"].to_numpy()]
    return pl.Series(2 * corpus.change[pairs["commit"].to_numpy()] + is_request)


def _best_other(value: pl.Expr, group: str) -> pl.Expr:
    best = value.max().over(group)
    second = pl.when(pl.len().over(group) > 1).then(value.top_k(2).min().over(group)).otherwise(_NONE)
    return pl.when(value == best).then(second).otherwise(best)


def _matched(changes: pl.DataFrame) -> pl.Series:
    """Return each pair's log-odds in a matching, by belief propagation (Williams and Lau, 2014)."""
    rows, columns = changes["issue"].to_numpy(), changes["column"].to_numpy()
    odds, competes = np.exp(changes["change_logit"].to_numpy() + 2), changes["competes"].to_numpy()
    from_column = np.ones(len(odds))
    for _ in range(_ROUNDS):
        offered = odds * from_column
        from_row = 1 / (1 + np.bincount(rows, offered)[rows] - offered)
        wanted = odds * from_row * competes
        from_column = 1 / (1 + np.bincount(columns, wanted)[columns] - wanted)
    return pl.Series(np.log(odds * from_row * from_column))


def _assigned(changes: pl.DataFrame) -> pl.Series:
    """Return each pair's log-odds if every issue must have a change and no change is used twice (Sinkhorn)."""
    rows, columns = changes["issue"].to_numpy(), changes["column"].to_numpy()
    odds, competes = np.exp(changes["change_logit"].to_numpy() / _TEMPERATURE), changes["competes"].to_numpy()
    scarcity = np.ones(columns.max(initial=0) + 1)
    for _ in range(_SINKHORN_ROUNDS):
        shares = odds / scarcity[columns]
        shares /= np.bincount(rows, shares)[rows]
        scarcity = np.maximum(1, scarcity * np.bincount(columns, shares * competes, len(scarcity)))
    return pl.Series(np.log((shares + 1e-9) / (1 - shares + 1e-9)))


def _previous_by_author(corpus: CommitCorpus) -> pl.Series:
    """Return the row of the same author's previous commit, or null if there was none within a day."""
    commits = corpus.commits.with_row_index("row").sort("authored_at", "id")
    recent = pl.col("authored_at").diff().over("author") < pl.duration(days=1)
    previous = pl.when(recent).then(pl.col("row").shift().over("author"))
    return commits.select("row", previous=previous.cast(pl.Int64)).sort("row")["previous"]


def _neighbour_logits(table: pl.DataFrame) -> pl.Series:
    """Return the issue's best log-odds for the author's previous and next commits, since a fix often takes several."""
    before = table.select("issue", neighbour="commit", before="logit")
    after = table.group_by("issue", commit="neighbour").agg(after=pl.col("logit").max())
    joined = table.join(before, on=["issue", "neighbour"], how="left", maintain_order="left").join(
        after, on=["issue", "commit"], how="left", maintain_order="left"
    )
    return joined.select(pl.max_horizontal("before", "after", _NONE)).to_series()
