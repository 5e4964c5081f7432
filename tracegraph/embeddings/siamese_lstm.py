"""Implements TraceFUN's Siamese LSTM for finding twins (equations 5 to 12). This module runs in the worker process."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray

from tracegraph.embeddings.models import Model
from tracegraph.embeddings.word_vectors import WordVectors

_HIDDEN = 50
_MOST_WORDS = 40
_BATCH = 64
_MARGIN = 1.0


def _final_states(lstm: torch.nn.LSTM, table: torch.Tensor, rows: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    states, _ = lstm(table[rows])
    final: torch.Tensor = states[torch.arange(len(rows)), lengths - 1]
    return final


def train(
    model: Model, glove: Path | None, texts: Sequence[str], pairs: NDArray[np.int64], epochs: int
) -> Iterator[bytes]:
    """Yield the weights after each epoch, as safetensors.

    A row of `pairs` is two positions in `texts`, and 1 if alike.
    """
    torch.manual_seed(0)
    vectors = WordVectors(model, glove)
    rows, lengths = vectors.padded(texts, _MOST_WORDS)
    lstm = torch.nn.LSTM(vectors.table.shape[1], _HIDDEN, batch_first=True)
    optimizer = torch.optim.Adam(lstm.parameters(), lr=1e-3)
    with torch.no_grad():
        # Start with an open forget gate and small outputs. Otherwise every distance is large, and exp(-d) has no
        # gradient.
        lstm.get_parameter("bias_ih_l0")[_HIDDEN : 2 * _HIDDEN] = 3
        lstm.get_parameter("bias_ih_l0")[3 * _HIDDEN :] = -3
    for _ in range(epochs):
        for batch in torch.from_numpy(pairs)[torch.randperm(len(pairs))].split(_BATCH):
            both = batch[:, :2].T.flatten()
            one, other = _final_states(lstm, vectors.table, rows[both], lengths[both]).chunk(2)
            similarity, alike = torch.exp(-(one - other).abs().sum(1)), batch[:, 2]
            loss = (1 - alike) * similarity**2 + alike * (_MARGIN - similarity).clamp(min=0) ** 2
            optimizer.zero_grad()
            loss.mean().backward()
            optimizer.step()
        yield safetensors.torch.save({name: value.half() for name, value in lstm.state_dict().items()})


def encode(model: Model, glove: Path | None, weights: bytes, texts: Sequence[str]) -> Iterator[NDArray[np.float32]]:
    """Yield batches of vectors. The similarity of two vectors is exp(-Manhattan distance)."""
    vectors = WordVectors(model, glove)
    lstm = torch.nn.LSTM(vectors.table.shape[1], _HIDDEN, batch_first=True)
    lstm.load_state_dict(safetensors.torch.load(weights))
    for start in range(0, len(texts), 512):
        with torch.inference_mode():
            states = _final_states(lstm, vectors.table, *vectors.padded(texts[start : start + 512], _MOST_WORDS))
        yield states.numpy()
