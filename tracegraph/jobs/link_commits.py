"""The predicted and augmented links between issues and commits: all of them, or those that a change can reach.

The ranker takes a second to import, which an update that reaches no issue is spared.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tracegraph.graph import Graph, Layer, between, edges
from tracegraph.graph.changes import changed_links, changed_rows, rows_of_layer
from tracegraph.graph.tables import columns_of
from tracegraph.graph_schema import TRUSTED
from tracegraph.linking.commits.window import Times, seconds, window
from tracegraph.loaders.links.commits import with_other_fixes

if TYPE_CHECKING:
    from tracegraph.linking.commits.corpus import CommitCorpus
    from tracegraph.linking.commits.linker import CommitLinking

LAYER = "commit links"
# Enough for the weights of words, and the refinement, to be much as they are in the whole project.
_FEWEST_ISSUES = 200
_FEWEST_COMMITS = 500
_RUNNERS_UP = 3
_LEAST_SCORE = 0.05


def known_links(graph: Graph) -> pl.DataFrame:
    """Return the links that sources or people call fixes. A passing reference is not training data."""
    links = between("Issue", "Commit", graph["TRACES"])
    return links.filter(pl.col("origin").is_in(TRUSTED), pl.col("kind") != "references")


def commit_link_layer(graph: Graph, twins: str = "vsm", share: float | None = None) -> Layer:
    if not graph.count("Issue") or not graph.count("Commit"):
        return Layer(LAYER)
    from tracegraph.jobs.twins import TWIN_FINDERS
    from tracegraph.linking.commits.corpus import CommitCorpus
    from tracegraph.linking.commits.linker import link_commits
    from tracegraph.linking.commits.ranker import CommitRanker

    corpus = CommitCorpus(graph["Issue"], with_other_fixes(graph["Issue"], graph["Commit"]))
    known, rejected = map(corpus.link_rows, (known_links(graph), between("Issue", "Commit", graph["REJECTED"])))
    linking = link_commits(corpus, known, CommitRanker.shipped(), TWIN_FINDERS[twins], share, rejected)
    place = pl.col("score").rank("ordinal", descending=True).over("issue", "linked")
    in_linked_change = pl.col("linked").any().over("issue", "change")
    worth_a_look = (pl.col("score") >= _LEAST_SCORE) | pl.col("side").is_not_null()
    pairs = linking.pairs.filter(pl.col("linked") | ~in_linked_change).filter(
        pl.col("linked") | ((place <= _RUNNERS_UP) & worth_a_look)
    )
    links = edges("Issue", "Commit", corpus.with_ids(pairs)).with_columns(
        pl.col("score").round(4),
        origin=pl.when(pl.col("side").is_null()).then(pl.lit("predicted")).otherwise(pl.lit("augmented")),
        kind=pl.lit("fixes"),
        evidence=pl.concat_list(_twin_reasons(corpus, pairs), linking.reasons(pairs)),
    )
    tables = {
        "TRACES": links.filter("linked"),
        "CANDIDATE": links.filter(linked=False),
        "SIMILAR_TO": _twin_edges(linking),
    }
    return Layer(LAYER, tables, source=_described(linking))


def _twin_reasons(corpus: CommitCorpus, pairs: pl.DataFrame) -> pl.Series:
    def reason(side: str | None, twin: int, similarity: float) -> list[str]:
        if side is None:
            return []
        name, other = (
            (corpus.issues["id"][twin], "commit") if side == "issue" else (corpus.commits["id"][twin][:10], "issue")
        )
        return [f"The {side} resembles {name} (similarity {similarity:.2f}), which is linked to the same {other}."]

    return pl.Series(
        [reason(*row) for row in pairs.select("side", "twin", "similarity").iter_rows()],
        dtype=pl.List(pl.String),
    )


def _twin_edges(linking: CommitLinking) -> pl.DataFrame:
    parts = []
    for side, label in (("issue", "Issue"), ("commit", "Commit")):
        twins, ids = linking.twins.filter(side=side), linking.examples.corpus.table(side)["id"]
        pairs = twins.select(source=ids.gather(twins["unlinked"]), target=ids.gather(twins["twin"]), score="similarity")
        parts.append(edges(label, label, pairs))
    return pl.concat(parts)


def _described(linking: CommitLinking) -> str:
    shipped = f"the shipped ranker (trained on {', '.join(linking.refinement.ranker.trained_on)})"
    if not linking.refinement.refined:
        return shipped
    return f"{shipped}, refined on {linking.examples.known.height} links with p = {linking.refinement.share}"


def relinked(before: Graph, graph: Graph, twins: str = "vsm", share: float | None = None) -> list[Layer]:
    """Rank again the issues and commits that have changed since `before`, the graph as it was last linked."""
    if not graph.count("Issue"):
        return []
    issues, commits = _touched(before, graph)
    spans = graph.select("Issue", "id", "created_at", "closed_at")
    history = graph.select("Commit", "id", "committed_at", "merged_by")
    first, last = window(seconds(spans["created_at"]), seconds(spans["closed_at"]))
    made, landed = _times(history)
    is_touched = history["id"].is_in(commits).to_numpy()
    reached = _overlapping(first, last, made[is_touched], landed[is_touched])
    reached |= spans["id"].is_in(issues).to_numpy()
    if not reached.any():
        return []

    kept = _padded(reached, first, _FEWEST_ISSUES)
    within = _padded(_overlapping(made, landed, first[kept], last[kept]), made, _FEWEST_COMMITS)
    if kept.mean() > 0.5 and within.mean() > 0.5:
        return [commit_link_layer(graph, twins, share)]
    fresh = commit_link_layer(_part(graph, spans["id"].filter(kept), history["id"].filter(within)), twins, share)
    # An issue that is given a new commit may have to give up an old one.
    issues += fresh.tables["TRACES"].filter(pl.col("target").is_in(commits))["source"].to_list() if fresh.tables else []
    tables = {}
    for name, rows in fresh.tables.items():
        redone = pl.col("source").is_in(issues + commits) | (pl.col("target").is_in(commits) & (name != "SIMILAR_TO"))
        held = rows_of_layer(graph, name, LAYER).filter(~redone)
        tables[name] = pl.concat([held, rows.filter(redone)], how="diagonal_relaxed")
    return [Layer(LAYER, tables, source=graph.sources.get(LAYER, fresh.source))] if tables else []


def _touched(before: Graph, graph: Graph) -> tuple[list[str], list[str]]:
    """Return the issues and commits that are new or edited, or that gained or lost a link."""
    links = between("Issue", "Commit", changed_links(before, graph))
    issues = changed_rows(before, graph, "Issue", ignored=("layer", "url"))
    commits = changed_rows(before, graph, "Commit", ignored=("current_paths", "current_definitions"))
    return [*issues["id"], *links["source"]], [*commits["id"], *links["target"]]


def _times(commits: pl.DataFrame) -> tuple[Times, Times]:
    """Return when each commit was made, and when it had landed."""
    merged = pl.col("merged_by").replace_strict(commits["id"], commits["committed_at"], default=None)
    landed = commits.select(pl.max_horizontal("committed_at", merged)).to_series() if commits.height else None
    made = seconds(commits["committed_at"])
    return np.nan_to_num(made, nan=-np.inf), np.nan_to_num(made if landed is None else seconds(landed), nan=np.inf)


def _overlapping(starts: Times, ends: Times, other_starts: Times, other_ends: Times) -> NDArray[np.bool_]:
    """A span overlaps one of the others if more of those start before its end than end before its start."""
    begun = np.searchsorted(np.sort(other_starts), ends, "right")
    return np.asarray(begun > np.searchsorted(np.sort(other_ends), starts, "left"))


def _padded(chosen: NDArray[np.bool_], times: Times, fewest: int) -> NDArray[np.bool_]:
    """Add the nearest in time to the chosen ones, if those are too few."""
    times = np.clip(times, -1e18, 1e18)
    middle = np.median(times[chosen]) if chosen.any() else times.max(initial=0)
    padded = chosen.copy()
    padded[np.argsort(np.where(chosen, -1, abs(times - middle)), kind="stable")[:fewest]] = True
    return padded


def _part(graph: Graph, issues: pl.Series, commits: pl.Series) -> Graph:
    """Cut out those issues and commits, the issues already linked to the commits, and the commits of all the issues."""
    links = between("Issue", "Commit", graph["TRACES"]).filter(pl.col("layer") != LAYER)
    issues = pl.concat([issues, links.filter(pl.col("target").is_in(commits.implode()))["source"]])
    links = links.filter(pl.col("source").is_in(issues.implode()))
    ids = {"Issue": issues, "Commit": pl.concat([commits, links["target"]])}
    nodes = {label: graph.select(label, *columns_of(label), id=some) for label, some in ids.items()}
    merged_by = pl.when(pl.col("merged_by").is_in(pl.col("id").implode())).then("merged_by")
    nodes["Commit"] = nodes["Commit"].with_columns(merged_by)
    return Graph(nodes | {"TRACES": links, "REJECTED": graph["REJECTED"]})
