"""Decides which scored pairs of issue and commit become links."""

import polars as pl

from tracegraph.linking.commits.calibration import change_columns
from tracegraph.linking.commits.corpus import CommitCorpus

# On validation, this gave dismissed issues a fifth to a half fewer links than 0.6 did.
THRESHOLD = 0.8


def decided(corpus: CommitCorpus, pairs: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Return the pairs that are not known yet, with their `change` and whether each is `linked`."""
    pairs, taken = (each.with_columns(change=corpus.change[each["commit"].to_numpy()]) for each in (pairs, known))
    # An issue that already has a link gains another only through a twin.
    wanted = ~pl.col("issue").is_in(known["issue"].implode()) | pl.col("side").is_not_null()
    pairs = pairs.join(taken, on=["issue", "change"], how="anti", maintain_order="left").filter(wanted)
    passes = (pairs["score"] >= THRESHOLD) & ~_ruled_out(corpus, pairs, known)
    return pairs.with_columns(linked=passes & ~_redundant(corpus, pairs, passes))


def _ruled_out(corpus: CommitCorpus, pairs: pl.DataFrame, known: pl.DataFrame) -> pl.Series:
    """Mark the pairs that are never linked, whatever their score.

    A dismissed issue has no fix. An open issue that matches another issue's fix is only a duplicate of that issue.
    """
    claimed = change_columns(corpus, pairs).is_in(
        [*change_columns(corpus, known), *(2 * corpus.fixes_of_other_issues).tolist()]
    )
    still_open = pl.Series(corpus.still_open).gather(pairs["issue"])
    return corpus.issues["dismissed"].gather(pairs["issue"]) | (claimed & still_open)


def _redundant(corpus: CommitCorpus, pairs: pl.DataFrame, passes: pl.Series) -> pl.Series:
    """Mark a small merge if one of its commits passes, and the commits of a large merge if the merge passes."""
    commits = pairs["commit"].to_numpy()
    pairs = pairs.with_columns(
        passes=passes, is_merge=corpus.commits["is_merge"].gather(commits), merge=corpus.merge[commits]
    )
    merges = pairs.filter("passes", "is_merge").select("issue", merge="commit", merge_passes=True)
    has_work = (pl.col("passes") & ~pl.col("is_merge")).any().over("issue", "change")
    in_large_merge = (pl.col("change") == pl.col("commit")) & (pl.col("merge") != pl.col("commit"))
    pairs = pairs.join(merges, on=["issue", "merge"], how="left", maintain_order="left")
    return pairs.select(
        (pl.col("is_merge") & has_work) | (pl.col("merge_passes").is_not_null() & in_large_merge)
    ).to_series()
