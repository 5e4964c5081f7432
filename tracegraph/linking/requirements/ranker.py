"""Scores requirement links.

The cold-start trees read the texts and the code, and the warm trees add the known links.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.optimize import brentq
from scipy.special import expit, logit

from tracegraph.linking.requirements.artifact_sets import ArtifactSet
from tracegraph.linking.requirements.corpus import RequirementCorpus
from tracegraph.linking.shipped import blind_model
from tracegraph.linking.tree_model import TreeModel
from tracegraph.linking.trees import Numbers, Trees

# The trees correct this multiple of `match`, so a project unlike any that they saw still gets a sound order.
MATCH_LOG_ODDS = 1.2
_NAMED_COMPONENT, _MEANT_COMPONENT = 0.8, 0.6
_INSIDE_COMPONENT_LOG_ODDS = 1.0
_SOME_WORDS, _SOME_MEANING, _NOTHING_COMMON_LOG_ODDS = 0.04, 0.25, -4.0
_FEW_DECISIONS = 8


@dataclass(frozen=True)
class RequirementRanker(TreeModel):
    kind = "requirements"
    cold: Trees
    """These trees only order a project's pairs, since the share of links differs too much between projects."""
    density: Sequence[float]
    """These coefficients of `density_features` predict log(links per source / `target_count_factor`)."""
    warm: Trees

    @classmethod
    def blind_to(cls, name: str, sources: ArtifactSet) -> Self:
        """Load a shipped model that was not trained on the data set with that name or those sources."""
        hashes = set(source_hashes(sources))
        return cls.from_json(blind_model(cls.kind, name, lambda known: len(hashes.intersection(known)) > 2))

    def cold_logits(self, corpus: RequirementCorpus, table: pl.DataFrame) -> Numbers:
        """Return each row's log-odds when no link is known.

        Scores are shifted so that the expected number of links per requirement matches the training projects.
        """
        whole, named = table["whole"].fill_null(False).to_numpy(), table["named"].fill_null(False).to_numpy()
        logits = MATCH_LOG_ODDS * table["match"].to_numpy().astype(float) + self.cold.logits(table)
        logits += _INSIDE_COMPONENT_LOG_ODDS * named
        per_source = np.exp(np.dot(self.density, density_features(corpus))) * target_count_factor(corpus)
        # A document that describes whole components has few links to single files.
        per_source *= (1 - table.filter(whole)["source"].n_unique() / len(corpus.sources)) ** 2 + 0.01
        # Even a source's best target is no link if the two have almost nothing in common. Other pairs are raised to
        # keep the expected number of links, but only a little, since a project may really have few.
        common = np.maximum(table["words"].to_numpy() / _SOME_WORDS, table["meaning"].to_numpy() / _SOME_MEANING)
        doubted, links = logits + _NOTHING_COMMON_LOG_ODDS * (1 - common.clip(0, 1)), per_source * len(corpus.sources)
        logits = doubted + min(offset(doubted, links), offset(logits, links) + 1)
        as_component = np.logaddexp(logits, logit(np.where(named, _NAMED_COMPONENT, _MEANT_COMPONENT)))
        return np.asarray(np.where(whole, as_component, logits))

    def logits(self, voted: pl.DataFrame) -> Numbers:
        """Return the log-odds for a table from `votes.with_cold`: the cold ones, corrected by the warm trees."""
        cold = voted["cold"].to_numpy().astype(float)
        decided = int(voted["decided"].sum())
        # The warm trees were mostly trained with many known links, so their correction is damped when there are few.
        return np.asarray(cold + self.warm.logits(voted) * decided / (decided + _FEW_DECISIONS) if decided else cold)


def source_hashes(sources: ArtifactSet) -> list[str]:
    """Return hashes of the sources' texts, by which a data set is recognised under another name."""
    letters = sources.artifacts["text"].str.to_lowercase().str.replace_all(r"\P{L}", "")
    return sorted({hashlib.sha256(text.encode()).hexdigest()[:8] for text in letters if len(text) > 40})


def density_features(corpus: RequirementCorpus) -> list[float]:
    """Return the features that predict links per source: longer requirements and more targets both mean more."""
    words = corpus.words.counts["source"].getnnz(axis=1).mean()
    return [1.0, np.log(np.clip(words, 5, 200)), np.log(np.clip(len(corpus.targets) / len(corpus.sources), 0.25, 4))]


def target_count_factor(corpus: RequirementCorpus) -> float:
    """Return a factor from 0 to 1 that lowers the expected number of links when there are few targets."""
    return len(corpus.targets) / (len(corpus.targets) + 8)


def offset(logits: Numbers, links: float) -> float:
    """Return the amount to add to all log-odds so that their probabilities sum to `links`."""
    return float(brentq(lambda shift: expit(logits + shift).sum() - min(links, 0.3 * len(logits)), -500, 500))
