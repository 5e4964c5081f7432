"""Trains the shipped requirement ranker from scratch, on several projects whose links are all known."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from sklearn.linear_model import HuberRegressor

from tracegraph.linking.requirements import features, votes
from tracegraph.linking.requirements.corpus import RequirementCorpus
from tracegraph.linking.requirements.ranker import (
    MATCH_LOG_ODDS,
    RequirementRanker,
    density_features,
    offset,
    source_hashes,
    target_count_factor,
)
from tracegraph.linking.trees import Trees

_COLD_OPTIONS = {
    "trees": 150,
    "learning_rate": 0.04,
    "num_leaves": 6,
    "min_data_in_leaf": 60,
    "feature_fraction": 0.3,
    "lambda_l2": 30,
    "max_bin": 63,
}
_WARM_OPTIONS = _COLD_OPTIONS | {"trees": 200, "learning_rate": 0.07, "num_leaves": 12, "feature_fraction": 0.5}
_NEAR = 15
_FAR_ROWS = 1500
# Every project is weighted as if it had this many links.
_LINKS = 200


@dataclass(frozen=True)
class RequirementExamples:
    """One project's feature table, with a `label`."""

    corpus: RequirementCorpus
    table: pl.DataFrame

    @property
    def links(self) -> int:
        return int(self.table["label"].sum())


class RequirementTrainer:
    def __init__(self, projects: Mapping[str, RequirementExamples]) -> None:
        self._projects = projects
        self._rows = {name: _cold_rows(examples) for name, examples in projects.items()}
        self._episodes = {name: list(_episodes(examples)) for name, examples in projects.items()}
        self._cold: dict[tuple[str, ...], RequirementRanker] = {}

    def ranker(self, without: str | None = None) -> RequirementRanker:
        """Train on all projects but `without`.

        Warm trees learn from scores by cold trees that never saw the project.
        """
        names, parts = [name for name in self._projects if name != without], []
        for name in names:
            examples = self._projects[name]
            cold = self.cold_ranker([n for n in names if n != name]).cold_logits(examples.corpus, examples.table)
            parts += [
                sampled(
                    votes.with_cold(each, cold).filter(decided=False), _FAR_ROWS // 3, _LINKS / examples.links, seed
                )
                for seed, each in enumerate(self._episodes[name])
            ]
        rows = pl.concat(parts)
        warm = Trees.fit(rows, votes.DIRECTIONS, _WARM_OPTIONS, rows["cold"].to_numpy())
        return replace(self.cold_ranker(names), warm=warm)

    def cold_ranker(self, names: Sequence[str]) -> RequirementRanker:
        if tuple(names) not in self._cold:
            rows, projects = pl.concat(self._rows[name] for name in names), [self._projects[name] for name in names]
            trees = Trees.fit(rows, features.DIRECTIONS, _COLD_OPTIONS, rows["start"].to_numpy())
            density = HuberRegressor(alpha=1).fit(
                [density_features(each.corpus)[1:] for each in projects],
                [np.log(each.links / len(each.corpus.sources) / target_count_factor(each.corpus)) for each in projects],
            )
            hashes = {name: source_hashes(self._projects[name].corpus.sources) for name in names}
            self._cold[tuple(names)] = RequirementRanker(hashes, trees, [density.intercept_, *density.coef_], Trees())
        return self._cold[tuple(names)]


def _cold_rows(examples: RequirementExamples) -> pl.DataFrame:
    """Return a project's training rows. They start at its own share of links, so the trees learn only their order."""
    logits = MATCH_LOG_ODDS * examples.table["match"].to_numpy().astype(float)
    table = examples.table.with_columns(start=logits + offset(logits, examples.links))
    return sampled(table, _FAR_ROWS, _LINKS / examples.links)


def _episodes(examples: RequirementExamples) -> Iterator[pl.DataFrame]:
    """Yield vote tables for simulated partial knowledge: whole sources, some links, some pairs, or a review's start."""
    table, random = examples.table, np.random.default_rng(0)
    sources, right = table["source"].to_numpy(), table["label"].to_numpy()
    whole_sources = (
        right & (random.random(sources.max() + 1) < s)[sources] for s in (0.05, 0.2, 0.5, 0.8, 0.8, 0.8, 0.8)
    )
    some_links = (right & (random.random(table.height) < share) for share in (0.03, 0.15, 0.5))
    some_pairs = (random.random(table.height) < share for share in (0.7, 0.85, 0.85, 0.9, 0.9))
    place = table["match"].rank("ordinal", descending=True).to_numpy()
    reviewed = (place <= times * examples.links for times in (0.1, 0.5, 1.5, 4))
    for decided in (*whole_sources, *some_links, *some_pairs, *reviewed):
        if decided.any():
            yield votes.vote_table(
                examples.corpus, table.select("source", "target", "rank", "label"), table.filter(decided)
            )


def sampled(table: pl.DataFrame, far_rows: int, weight: float = 1, seed: int = 0) -> pl.DataFrame:
    """Subsample the wrong pairs that rank far down their source's list, and add a `weight` that makes up for it."""
    far = (table["rank"].to_numpy() >= _NEAR) & ~table["label"].to_numpy()
    chance = np.where(far, min(1, far_rows / max(far.sum(), 1)), 1.0)
    return table.with_columns(weight=weight / chance).filter(np.random.default_rng(seed).random(table.height) < chance)
