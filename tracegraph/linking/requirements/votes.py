"""Computes the features that known links give a pair, such as TraceFUN's twins. A "voter" is a source with links."""

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.preprocessing import normalize

from tracegraph.linking.requirements.corpus import RequirementCorpus
from tracegraph.linking.requirements.neighbours import adjacent
from tracegraph.linking.trees import Numbers
from tracegraph.linking.vsm import Floats, Matrix, Positions, all_products, paired_products, present

_MOST_VOTERS = 1000
_RIDGE = 0.5
_TWINS = "Similar requirements are linked to the same target."
_SIBLINGS = "The requirement is already linked to a similar target."
_TOGETHER = "Requirements that share a link with this one are also linked to the target."
_POPULAR = "Other requirements are linked to the same target."
_NEARBY = "Artifacts similar to the target, or in its folder, are linked to requirements."
REASONS = {
    "twins": _TWINS,
    "twins_of_best": _TWINS,
    "ridge": _TWINS,
    "ridge_of_best": _TWINS,
    "nearest_twin": _TWINS,
    "twin_similarity": _TWINS,
    "next_sources": "An adjacent requirement is linked to the same target.",
    "fellow_sources": _TOGETHER,
    "together": _TOGETHER,
    "together_of_best": _TOGETHER,
    "alike_targets": _SIBLINGS,
    "next_targets": "The requirement is already linked to a neighbour of the target in its folder or document.",
    "related_targets": "The requirement is already linked to code that uses this file, or that this file uses.",
    "twins_alike": "Similar requirements are linked to similar targets.",
    "popularity": _POPULAR,
    "alike_popularity": _NEARBY,
    "folder_popularity": _NEARBY,
    "surprise": _POPULAR,
}
OF_PROJECT = ("voters", "per_source", "per_target", "coverage")
DIRECTIONS = (
    dict.fromkeys(("cold", "cold_gap", "cold_target_gap", "cold_open_gap", *REASONS), 1)
    | dict.fromkeys(("cold_rank", "twins_against", "alike_against", "next_against", "target_rejected"), -1)
    | dict.fromkeys(("source_links", "source_decided", "source_surprise", "target_links", *OF_PROJECT), 0)
)


def vote_table(corpus: RequirementCorpus, pairs: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Add the vote features to `pairs`, and whether each pair is `decided` and `linked`.

    `known` has `source`, `target` and `label`, which is true for a link and false for a rejection.
    """
    links, rejections = (_matrix(corpus, known.filter(label=label)) for label in (True, False))
    rows, columns = pairs["source"].to_numpy(), pairs["target"].to_numpy()
    matrices = _pair_votes(corpus, links, rejections) | {"linked": links, "decided": links + rejections}
    values = {name: np.asarray(sparse.csr_matrix(each)[rows, columns]).ravel() for name, each in matrices.items()}
    values |= {name: each[columns] for name, each in _target_votes(corpus, links, rejections).items()}
    values["ridge"] = _ridge(corpus, links, rows, columns)
    voters, covered = (np.count_nonzero(links.getnnz(axis=axis)) for axis in (1, 0))
    relative = pl.col("twins", "together", "ridge")
    return pairs.with_columns(**values).with_columns(
        pl.col("decided") > 0,
        (relative / (relative.max().over("source").abs() + 1e-3)).name.suffix("_of_best"),
        source_links=links.getnnz(axis=1)[rows],
        source_decided=pl.lit(pl.Series(rejections.getnnz(axis=1)[rows])) / pl.len().over("source"),
        voters=voters / len(corpus.sources),
        per_source=links.nnz / voters if voters > 2 else None,
        per_target=links.nnz / covered if voters > 2 else None,
        coverage=covered / len(corpus.targets),
    )


def with_cold(voted: pl.DataFrame, logits: Numbers) -> pl.DataFrame:
    """Add the rest of DIRECTIONS' columns to a vote table. `logits` are its log-odds when no link is known."""
    cold, voter = pl.col("cold"), pl.col("source_links") > 0
    surprise = pl.col("linked") - 1 / (1 + (-cold).exp())
    return (
        voted.with_columns(cold=logits)
        .with_columns(
            cold_gap=cold - cold.max().over("source"),
            cold_open_gap=cold - cold.filter(~pl.col("decided")).max().over("source"),
            cold_target_gap=cold - cold.max().over("target"),
            cold_rank=cold.rank("min", descending=True).over("source"),
            surprise=(surprise * voter).sum().over("target") - surprise * voter,
            source_surprise=(surprise * pl.col("decided")).sum().over("source"),
        )
        .with_columns(pl.col(list(DIRECTIONS)).cast(pl.Float32).round(4))
    )


def _pair_votes(corpus: RequirementCorpus, links: Matrix, rejections: Matrix) -> dict[str, Matrix]:
    twins = corpus.similar("source", 8, np.flatnonzero(links.getnnz(axis=1)))
    weights = normalize(twins.power(3), "l1")
    nearest = _with_best_only(twins)
    alike, beside, uses = corpus.alike_targets.power(2).T, adjacent(len(corpus.targets)), corpus.targets.uses
    fellows = _off_diagonal(normalize(links) @ normalize(links).T).power(2)
    together = sparse.diags(1 / (links.getnnz(axis=0) + 1)) @ _off_diagonal(links.T @ links)
    return {
        "twins": weights @ links,
        "twins_against": weights @ rejections,
        "twins_alike": weights @ links @ alike,
        "nearest_twin": nearest @ links,
        "twin_similarity": twins.power(2) @ links,
        "next_sources": adjacent(len(corpus.sources)) @ links,
        "fellow_sources": normalize(fellows, "l1") @ links,
        "together": normalize(links, "l1") @ together,
        "alike_targets": links @ alike,
        "alike_against": rejections @ alike,
        "next_targets": links @ beside,
        "next_against": rejections @ beside,
        "related_targets": links @ normalize(present(sparse.csr_matrix(uses + uses.T)), "l2", axis=0),
    }


def _ridge(corpus: RequirementCorpus, links: Matrix, rows: Positions, columns: Positions) -> Floats:
    """Predict each target's links from the voters' texts by kernel ridge regression, leaving out a source's own."""
    voters = np.flatnonzero(links.getnnz(axis=1))[:_MOST_VOTERS]
    if not len(voters):
        return np.zeros(len(rows), np.float32)
    words, vectors = corpus.tfidf["source"], corpus.vectors[0]
    kernel = (all_products(words, words[voters]) + vectors @ vectors[voters].T) / 2
    inverse = np.linalg.inv(kernel[voters] + _RIDGE * np.eye(len(voters), dtype=np.float32))
    weights = kernel @ inverse
    weights[voters] = np.eye(len(voters)) - inverse / inverse.diagonal()[:, None]
    return paired_products(weights, links[voters].T.toarray(), rows, columns)


def _target_votes(corpus: RequirementCorpus, links: Matrix, rejections: Matrix) -> dict[str, Numbers]:
    counts = links.getnnz(axis=0)
    popularity = counts / (np.count_nonzero(links.getnnz(axis=1)) + 3)
    folders = corpus.targets.artifacts.select("folder", linked=counts > 0)
    in_folder = pl.col("linked").mean().over("folder") - pl.col("linked").mean()
    return {
        "target_links": counts,
        "target_rejected": rejections.getnnz(axis=0) / len(corpus.sources),
        "popularity": popularity,
        "alike_popularity": normalize(corpus.alike_targets, "l1") @ popularity,
        "folder_popularity": folders.select(in_folder).to_series().to_numpy(),
    }


def _matrix(corpus: RequirementCorpus, pairs: pl.DataFrame) -> Matrix:
    entries = np.ones(pairs.height, np.float32), (pairs["source"].to_numpy(), pairs["target"].to_numpy())
    return present(sparse.csr_matrix(entries, shape=(len(corpus.sources), len(corpus.targets))))


def _with_best_only(matrix: Matrix) -> Matrix:
    best = np.repeat(matrix.max(axis=1).toarray().ravel(), np.diff(matrix.indptr))
    return sparse.csr_matrix((matrix.data * (matrix.data == best), matrix.indices, matrix.indptr), shape=matrix.shape)


def _off_diagonal(matrix: Matrix) -> Matrix:
    return sparse.csr_matrix(matrix - sparse.diags(matrix.diagonal()))
