"""Computes the features of a pair of source and target. No feature here reads a link."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from tracegraph.linking.requirements.batches import Batch, batches
from tracegraph.linking.requirements.components import component_table
from tracegraph.linking.requirements.corpus import RequirementCorpus, first_parts
from tracegraph.linking.requirements.neighbours import adjacent
from tracegraph.linking.vsm import Floats, Matrix, Space, all_products, present
from tracegraph.progress import stage

Compare = Callable[[Batch], Floats]
"""A `Compare` returns similarities, with a row for each of a batch's sources and a column for each target."""
_SENTENCES_AT_ONCE = 128
_MOST_PAIRS = 500_000
_CANDIDATES = (60, 300)


@dataclass(frozen=True)
class Similarity:
    name: str
    prepare: Callable[[RequirementCorpus], Compare]
    reason: str


def _products(ours: Matrix, theirs: Matrix) -> Compare:
    return lambda batch: all_products(ours[batch.sources], theirs[batch.targets])


def _compared(space: str, ours: str, theirs: str, measure: str = "cosine") -> Callable[[RequirementCorpus], Compare]:
    def prepare(corpus: RequirementCorpus) -> Compare:
        within: Space = getattr(corpus, space)
        return _products(*within.weighed(measure, ours, theirs))

    return prepare


def _best_part(corpus: RequirementCorpus) -> Compare:
    ours, parts = corpus.tfidf["source"], corpus.tfidf["part"]
    return lambda batch: np.maximum.reduceat(all_products(ours[batch.sources], parts[batch.parts]), batch.starts, 1)


def _meaning(corpus: RequirementCorpus) -> Compare:
    return _products(*corpus.vectors)


def _opening_meaning(corpus: RequirementCorpus) -> Compare:
    sides = zip(corpus.part_vectors, (corpus.sources, corpus.targets), strict=True)
    return _products(*(vectors[first_parts(side)[:-1]] for vectors, side in sides))


def _part_meaning(corpus: RequirementCorpus) -> Compare:
    """Match each sentence with the target's closest part, and average the best match with the mean match."""
    (ours, theirs), firsts = corpus.part_vectors, first_parts(corpus.sources)

    def compare(batch: Batch) -> Floats:
        sentences = np.concatenate([ours[firsts[row] : firsts[row + 1]] for row in batch.sources])
        parts = theirs[batch.parts].T
        runs = np.split(sentences, range(_SENTENCES_AT_ONCE, len(sentences), _SENTENCES_AT_ONCE))
        best = np.concatenate([np.maximum.reduceat(run @ parts, batch.starts, axis=1) for run in runs])
        matches = np.split(best, np.cumsum(np.diff(firsts)[batch.sources])[:-1])
        return np.stack([(each.max(axis=0) + each.mean(axis=0)) / 2 for each in matches])

    return compare


def _topics(corpus: RequirementCorpus) -> Compare:
    """Compare by latent semantic indexing, in which words that occur together count as alike."""
    both = sparse.vstack([corpus.tfidf["source"], corpus.tfidf["target"]])
    left, values, _ = randomized_svd(both, min(100, both.shape[0] // 4 + 2), random_state=0)
    return _products(*np.split(normalize(left * values), [len(corpus.sources)]))


def _through_other_sources(corpus: RequirementCorpus) -> Compare:
    """Compare the target with the sources that resemble or adjoin this one, which may say what it leaves out."""
    others = normalize(corpus.similar("source", 3) + 0.3 * adjacent(len(corpus.sources)), "l1")
    return _products(others @ corpus.tfidf["source"], corpus.tfidf["target"])


# Word features have no sentence, because the linker lists the shared words itself.
_WORDS, _MEANING = "", "The two texts are close in meaning."
_TITLE = "The target's names, comments or sentences share words with the requirement's title."
_NAME = "The requirement contains words of the target's name."
SIMILARITIES = (
    Similarity("words", _compared("words", "source", "target"), _WORDS),
    Similarity("bm25", _compared("words", "source", "target", "bm25"), _WORDS),
    Similarity("outline", _compared("words", "source", "outline"), _WORDS),
    Similarity("title", _compared("words", "title", "outline"), _TITLE),
    Similarity("name", _compared("words", "source", "name", "covers"), _NAME),
    Similarity("phrases", _compared("phrases", "source", "target"), "The two texts share phrases."),
    Similarity("letters", _compared("letters", "source", "target"), _WORDS),
    Similarity("topics", _topics, _WORDS),
    Similarity("best_part", _best_part, _WORDS),
    Similarity("meaning", _meaning, _MEANING),
    Similarity("opening_meaning", _opening_meaning, _MEANING),
    Similarity("part_meaning", _part_meaning, _MEANING),
    Similarity("others", _through_other_sources, "The target also matches similar or adjacent requirements."),
)
_NEIGHBOURS = {
    "users": "Code that uses this file matches the requirement.",
    "used": "Code that this file uses matches the requirement.",
    "alike": "Artifacts similar to the target also match the requirement.",
    "beside": "The target's neighbours in its folder or document also match the requirement.",
}
REASONS = (
    {f"{each.name}_{form}": each.reason for each in SIMILARITIES for form in ("z", "of_best", "target_z")}
    | {"words": _WORDS, "meaning": _MEANING}
    | dict.fromkeys(("match", "match_z", "match_gap", "match_target_z", "match_target_gap"), _WORDS)
    | _NEIGHBOURS
)
DIRECTIONS = dict.fromkeys(REASONS, 1) | {
    "rank": -1,
    "target_rank": -1,
    "size": 0,
    "users_count": 0,
    "used_count": 0,
}


def feature_table(corpus: RequirementCorpus) -> pl.DataFrame:
    """Return the `source` and `target` rows of each source's best candidates, with their features and components."""
    sources, targets = len(corpus.sources), len(corpus.targets)
    compares = {each.name: each.prepare(corpus) for each in SIMILARITIES}
    uses, components = corpus.targets.uses, component_table(corpus.sources, corpus.targets)
    neighbours = {"users": uses.T, "used": uses, "alike": corpus.alike_targets, "beside": adjacent(targets)}
    neighbours = {name: normalize(sparse.csr_matrix(each), "l1") for name, each in neighbours.items()}
    keep = int(np.clip(_MOST_PAIRS // sources, *_CANDIDATES))
    parts, sums = [], {name: np.zeros((3, targets)) for name in [*compares, "match"]}
    count, all_batches = batches(corpus, components)
    with stage("Comparing requirements", count) as advance:
        for batch in all_batches:
            values = _row_features(batch, compares, neighbours)
            for name, total in sums.items():
                unbiased = values[name][:, batch.unbiased]
                total[:, batch.targets[batch.unbiased]] += [(unbiased**power).sum(axis=0) for power in range(3)]
            parts.append(_candidates(batch, values, keep, components))
            advance(1)
    table = _with_column_features(corpus, pl.concat(parts).sort("source", "target"), sums)
    return table.join(components, on=["source", "target"], how="left", maintain_order="left")


def _row_features(batch: Batch, compares: dict[str, Compare], neighbours: dict[str, Matrix]) -> dict[str, Floats]:
    """Compute each similarity, and its z-score among the source's targets. `match` is the mean of the z-scores."""
    values = {name: compare(batch) for name, compare in compares.items()}
    for name in compares:
        values[f"{name}_z"] = _z(values[name], batch.unbiased)
        values[f"{name}_of_best"] = values[name] / (abs(values[name].max(axis=1, keepdims=True)) + 1e-3)
    match = values["match"] = np.mean([values[f"{name}_z"] for name in compares], axis=0)
    values |= {"match_z": _z(match, batch.unbiased), "match_gap": match - match.max(axis=1, keepdims=True)}
    # A neighbour outside the batch counts as 0, which is the mean.
    return values | {name: (each[batch.targets][:, batch.targets] @ match.T).T for name, each in neighbours.items()}


def _candidates(batch: Batch, values: dict[str, Floats], keep: int, components: pl.DataFrame) -> pl.DataFrame:
    """Keep each source's `keep` best targets, and the files of the components that it names."""
    ranks = (-values["match"]).argsort(axis=1, kind="stable").argsort(axis=1)
    chosen, named = ranks < keep, components.filter(pl.col("source").is_in(batch.sources))
    chosen[batch.sources.searchsorted(named["source"]), batch.targets.searchsorted(named["target"])] = True
    rows, columns = np.nonzero(chosen)
    features = {name: each[rows, columns].astype(np.float32) for name, each in (values | {"rank": ranks}).items()}
    return pl.DataFrame({"source": batch.sources[rows], "target": batch.targets[columns]} | features)


def _with_column_features(corpus: RequirementCorpus, table: pl.DataFrame, sums: dict[str, np.ndarray]) -> pl.DataFrame:
    """Add each similarity's z-score among the target's sources, and the target's size and dependency counts."""
    targets, uses, columns = table["target"].to_numpy(), corpus.targets.uses, {}
    for name, total in sums.items():
        # The variance is smoothed with ten sources of average variance, so that a few sources cannot look extreme.
        count, mean, square = total[0], total[1] / total[0], total[2] / total[0]
        variance = (square - mean**2).clip(0)
        spread = np.sqrt((count * variance + 10 * variance.mean()) / (count + 10)) + 1e-6
        columns[f"{name}_target_z"] = (table[name].to_numpy() - mean[targets]) / spread[targets]
    about = {"size": present(corpus.words.counts["target"]), "users_count": uses.T, "used_count": uses}
    for name, matrix in about.items():
        logs = np.log1p(np.asarray(matrix.sum(axis=1)).T)
        columns[name] = _z(logs)[0, targets]
    return table.with_columns(
        **{name: values.astype(np.float32) for name, values in columns.items()},
        match_target_gap=pl.col("match") - pl.col("match").max().over("target"),
        target_rank=pl.col("match").rank("min", descending=True).over("target"),
    ).select("source", "target", pl.col(list(DIRECTIONS)).cast(pl.Float32).round(4))


def _z(values: Floats, unbiased: NDArray[np.bool_] | slice = slice(None)) -> Floats:
    sample = values[:, unbiased]
    return np.asarray((values - sample.mean(axis=1, keepdims=True)) / (sample.std(axis=1, keepdims=True) + 1e-6))
