"""Merges, and the commits that they stand for."""

import re

import polars as pl

MOST_COMMITS = 10
_TRUNK = r"(\S+/)?(master|main|trunk|develop|dev|next|stable)"
_SYNC = re.compile(
    rf"Merge (remote(-tracking)? )?branch '{_TRUNK}'|Merge branch '(?P<branch>[^']+)' of \S+ into (?P=branch)$"
    rf"|Merge {_TRUNK} into ",
    re.IGNORECASE,
)


def is_sync(title: str) -> bool:
    """Say whether a merge only brings a branch up to date, as `git pull` does, and so stands for no work."""
    return bool(_SYNC.match(title))


def brought_in(commits: pl.DataFrame) -> pl.DataFrame:
    """Pair each `merge` that brought in at most MOST_COMMITS with every such `commit`."""
    merged_by = dict(commits.select("id", "merged_by").drop_nulls().iter_rows())
    members: dict[str, list[str]] = {}
    for commit, merge in merged_by.items():
        # Past this depth every merge is too large anyway.
        for _ in range(MOST_COMMITS + 1):
            members.setdefault(merge, []).append(commit)
            if (merge := merged_by.get(merge)) is None:
                break
    rows = [(merge, commit) for merge, some in members.items() if len(some) <= MOST_COMMITS for commit in some]
    return pl.DataFrame(rows, schema={"merge": pl.String, "commit": pl.String}, orient="row")


def stood_for(commits: pl.DataFrame) -> pl.DataFrame:
    """Pair each small `merge` of a topic branch with every `commit` that does its work."""
    merges = commits.filter(pl.col("parents").list.len() > 1)
    topics = [sha for sha, title in merges.select("id", "title").iter_rows() if not is_sync(title)]
    return brought_in(commits).filter(
        pl.col("merge").is_in(topics),
        ~pl.col("commit").is_in(merges["id"].implode()),
    )


def outermost(pairs: pl.DataFrame) -> pl.DataFrame:
    """Keep the pairs whose merge was not itself brought in by another of them."""
    return pairs.filter(~pl.col("merge").is_in(pairs["commit"].implode()))
