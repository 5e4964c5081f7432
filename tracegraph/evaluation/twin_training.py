"""Trains the Siamese LSTM on requirements, of which two count as alike if they share a target."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np

from tracegraph.embeddings.models import DEFAULT_ENCODER, pinned
from tracegraph.embeddings.worker import in_worker
from tracegraph.errors import TracegraphError
from tracegraph.evaluation.requirement_data import named_links
from tracegraph.loaders.formats.tables import read_csv
from tracegraph.progress import stage

_EPOCHS = 20
_PAIRS_PER_SET = 400


def train_lstm(folder: Path, glove: Path | None = None, epochs: int = _EPOCHS) -> bytes:
    """Return weights trained on every data set in `folder` that has a sources.csv and a links.csv."""
    texts: list[str] = []
    pairs: list[tuple[int, int, int]] = []
    for path in sorted(folder.glob("*/sources.csv")):
        sources = [row for _, row in read_csv(path, {"id": ("id",), "text": ("text",)}, ["id", "text"])]
        targets: dict[str, set[str]] = {row["id"]: set() for row in sources}
        for source, target in named_links(path.parent).iter_rows():
            targets.setdefault(source, set()).add(target)
        pairs += _balanced_pairs([targets[row["id"]] for row in sources], len(texts))
        texts += [row.get("text", "") for row in sources]
    if not pairs:
        raise TracegraphError(f"{folder} holds no data set in which two requirements share a target.")
    arguments = (pinned(DEFAULT_ENCODER), glove, texts, np.array(pairs), epochs)
    with stage("Training the Siamese LSTM", epochs) as advance:
        for after_epoch in in_worker("tracegraph.embeddings.siamese_lstm:train", *arguments):
            weights = after_epoch
            advance(1)
    return bytes(weights)


def _balanced_pairs(targets: list[set[str]], offset: int) -> Iterator[tuple[int, int, int]]:
    """Sample equally many alike and unlike pairs, up to a limit that keeps one data set from outweighing the rest."""
    linked = [(offset + index, each) for index, each in enumerate(targets) if each]
    pairs = [(a, b, int(bool(ours & theirs))) for (a, ours), (b, theirs) in combinations(linked, 2)]
    kinds = [[pair for pair in pairs if pair[2] == alike] for alike in (0, 1)]
    count, random = min(_PAIRS_PER_SET, *map(len, kinds)), np.random.default_rng(0)
    return (kind[index] for kind in kinds for index in random.permutation(len(kind))[:count])
