"""Lists TraceFUN's ways to find an artifact's twin, by the names that `--twins` takes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.spatial.distance import cdist

from tracegraph.embeddings.models import DEFAULT_ENCODER, pinned
from tracegraph.embeddings.worker import in_worker
from tracegraph.linking.commits.corpus import CommitCorpus
from tracegraph.linking.commits.linker import TwinFinder, vsm_twins
from tracegraph.linking.shipped import MODELS
from tracegraph.linking.shortlist import comparisons
from tracegraph.linking.twins import twin_table
from tracegraph.linking.vsm import Positions

SHIPPED_LSTM = MODELS / "twins-lstm.safetensors"


@dataclass(frozen=True)
class LstmTwins:
    """Finds twins with the Siamese LSTM. The shipped weights, used by default, read the default encoder's words."""

    weights: bytes | None = None
    glove: Path | None = None

    def __call__(self, corpus: CommitCorpus, side: str, unlinked: Positions, linked: Positions) -> pl.DataFrame:
        if not len(unlinked) or not len(linked):
            return twin_table(side, unlinked[:0], linked[:0], [])
        texts = corpus.texts(side)
        chosen = [texts[row] for row in (*unlinked, *linked)]
        weights = self.weights or SHIPPED_LSTM.read_bytes()
        batches = in_worker(
            "tracegraph.embeddings.siamese_lstm:encode", pinned(DEFAULT_ENCODER), self.glove, weights, chosen
        )
        encoded = np.concatenate(list(batches))
        vectors = np.zeros((len(texts), encoded.shape[1]), encoded.dtype)
        vectors[np.concatenate([unlinked, linked])] = encoded
        parts = []
        for rows, candidates in comparisons(corpus.words.tfidf(corpus.words.counts[side]), unlinked, linked):
            distances = cdist(vectors[rows], vectors[candidates], "cityblock")
            parts.append(twin_table(side, rows, candidates[distances.argmin(axis=1)], np.exp(-distances.min(axis=1))))
        return pl.concat(parts)


def random_twins(corpus: CommitCorpus, side: str, unlinked: Positions, linked: Positions) -> pl.DataFrame:
    """Choose twins at random, as the paper's control does."""
    random, rows = np.random.default_rng(0), unlinked if len(linked) else unlinked[:0]
    return twin_table(side, rows, random.choice(linked, len(rows)), random.random(len(rows)))


TWIN_FINDERS: dict[str, TwinFinder] = {"vsm": vsm_twins, "lstm": LstmTwins(), "random": random_twins}
