"""Reads from commits and issues what each file was changed for, as evidence for requirement links."""

import polars as pl

from tracegraph.graph import Graph, between

# A commit that changes more files than this says little about any one of them.
_MOST_FILES = 10
_LATEST_COMMITS = 20
_TOKEN = r"\w(?:[\w.~:-]*\w)?"


def file_histories(graph: Graph) -> pl.DataFrame:
    """Return each file's `id` and `history`: the titles of its latest commits and of the issues that those fixed."""
    issues = _fixes(graph).join(graph.select("Issue", "id", "title").select("title", issue="id"), on="issue")
    titles = pl.concat(
        [graph.select("Commit", "id", "title").select("title", commit="id"), issues.select("title", "commit")]
    )
    latest = _changes(graph).sort("committed_at", "commit").group_by("target").tail(_LATEST_COMMITS)
    return (
        latest.join(titles, on="commit")
        .group_by(id="target")
        .agg(history=pl.col("title").unique().sort().str.join("\n"))
    )


def history_hints(graph: Graph) -> pl.DataFrame:
    """Return the files that were changed for a requirement, as `source`, `target`, `chance` and `reason`.

    A commit was made for a requirement if it, or an issue that it fixed, names the requirement or is linked to it.
    """
    changes = _changes(graph)
    direct = _naming(graph, "Commit").select("source", commit="target", path=pl.lit("names"))
    by_issue = _naming(graph, "Issue").join(_fixes(graph), left_on="target", right_on="issue")
    paths = pl.concat([direct, by_issue.select("source", "commit", path=pl.format("fixed {}, which names", "target"))])
    reason = pl.format("Commit {} changed this file, and {} the requirement.", pl.col("commit").str.head(10), "path")
    return (
        paths.join(changes, on="commit")
        .sort("files", "committed_at", "commit", "path")
        .unique(["source", "target"], keep="first")
        .select("source", "target", chance=0.8 / pl.col("files").sqrt(), reason=reason)
    )


def _naming(graph: Graph, label: str) -> pl.DataFrame:
    """Pair each requirement with the artifacts of that label that name it or are linked to it.

    An id counts as named only if it has both a letter and a digit, since `12` and `login` turn up anywhere.
    """
    ids = graph["Requirement"].filter(pl.col("id").str.contains(r"\d"), pl.col("id").str.contains(r"\pL"))["id"]
    tokens = pl.concat_str("title", "text", separator="\n", ignore_nulls=True).str.extract_all(_TOKEN)
    named = (
        graph.select(label, "id", "title", "text")
        .select(source=tokens, target="id")
        .explode("source")
        .filter(pl.col("source").is_in(ids.implode()))
    )
    return pl.concat([named, between("Requirement", label, graph["TRACES"]).select("source", "target")])


def _fixes(graph: Graph) -> pl.DataFrame:
    return between("Issue", "Commit", graph["TRACES"]).filter(kind="fixes").select(issue="source", commit="target")


def _changes(graph: Graph) -> pl.DataFrame:
    commits = graph.select("Commit", "id", "committed_at", "paths", "current_paths").select(
        "committed_at", commit="id", target="current_paths", files=pl.col("paths").list.len()
    )
    return commits.filter(pl.col("files") <= _MOST_FILES).explode("target").drop_nulls("target")
