"""Implements T-BERT and TraceNN, the two neural tracers that TraceFUN augments.

This module runs in the worker process.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tracegraph.embeddings.devices import best_device
from tracegraph.embeddings.encoder import load, mean_pooled
from tracegraph.embeddings.models import Model
from tracegraph.embeddings.word_vectors import WordVectors

_BATCH = 16


class SiameseTransformer(nn.Module):
    """T-BERT's Siamese form: one encoder for both texts, mean pooling, and a classifier on (u, v, |u - v|).

    The cosine is added to the classifier's output, so that training starts from what the encoder knows.
    """

    most_tokens = 64

    def __init__(self, model: Model, glove: Path | None) -> None:
        super().__init__()
        self.tokenizer, self.network = load(model)
        self.network.get_input_embeddings().requires_grad_(False)
        width = self.network.config.hidden_size
        self.classifier = nn.Sequential(nn.Linear(3 * width, 64), nn.Tanh(), nn.Linear(64, 1))
        self.rate = 4e-5

    def vectors(self, texts: Sequence[str]) -> Tensor:
        batch = self.tokenizer(
            list(texts), truncation=True, max_length=self.most_tokens, padding=True, return_tensors="pt"
        )
        return mean_pooled(self.network, batch)

    def forward(self, u: Tensor, v: Tensor) -> Tensor:
        logits: Tensor = self.classifier(torch.cat([u, v, (u - v).abs()], dim=-1)).squeeze(-1)
        return logits + 20 * (u * v).sum(-1) - 10


class TraceNN(nn.Module):
    """Guo et al.'s tracing network: a bidirectional GRU, and a classifier on (u * v, |u - v|)."""

    most_words = 80
    hidden = 60

    def __init__(self, model: Model, glove: Path | None) -> None:
        super().__init__()
        self.words = WordVectors(model, glove)
        self.gru = nn.GRU(self.words.table.shape[1], self.hidden, batch_first=True, bidirectional=True)
        self.classifier = nn.Sequential(
            nn.Linear(4 * self.hidden, self.hidden), nn.Sigmoid(), nn.Linear(self.hidden, 1)
        )
        self.rate = 1e-3

    def vectors(self, texts: Sequence[str]) -> Tensor:
        rows, lengths = self.words.padded(texts, self.most_words)
        words = self.words.table[rows].to(best_device())
        _, last = self.gru(nn.utils.rnn.pack_padded_sequence(words, lengths, batch_first=True, enforce_sorted=False))
        return torch.cat(tuple(last), dim=-1)

    def forward(self, u: Tensor, v: Tensor) -> Tensor:
        logits: Tensor = self.classifier(torch.cat([u * v, (u - v).abs()], dim=-1)).squeeze(-1)
        return logits


TRACERS: dict[str, type[SiameseTransformer | TraceNN]] = {"tbert": SiameseTransformer, "tracenn": TraceNN}


def trace(
    name: str,
    model: Model,
    glove: Path | None,
    texts: tuple[Sequence[str], Sequence[str]],
    links: NDArray[np.int64],
    pairs: NDArray[np.int64],
    epochs: int,
) -> Iterator[NDArray[np.float32] | None]:
    """Train on `links`, yielding None after each epoch; then yield the probability of each of `pairs`."""
    torch.manual_seed(0)
    tracer = TRACERS[name](model, glove).to(best_device()).train()
    optimizer = torch.optim.AdamW([each for each in tracer.parameters() if each.requires_grad], lr=tracer.rate)
    known = {(source, target) for source, target in links.tolist()}
    for _ in range(epochs):
        for batch in torch.from_numpy(links)[torch.randperm(len(links))].split(_BATCH):
            sources, targets = batch.T.tolist()
            u, v = (
                tracer.vectors([texts[0][i] for i in sources]),
                tracer.vectors([texts[1][i] for i in targets]),
            )
            # The batch's other pairs are the negatives, which together weigh as much as the links.
            logits = tracer(*torch.broadcast_tensors(u[:, None], v[None]))
            labels = torch.tensor([[(s, t) in known for t in targets] for s in sources], device=logits.device).float()
            weight = torch.tensor(len(batch) - 1.0 or 1.0, device=logits.device)
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(logits, labels, pos_weight=weight).backward()
            optimizer.step()
        yield None
    tracer.eval()
    with torch.inference_mode():
        sides = []
        for side in (0, 1):
            rows, places = np.unique(pairs[:, side], return_inverse=True)
            parts = (tracer.vectors([texts[side][i] for i in rows[at : at + 64]]) for at in range(0, len(rows), 64))
            sides.append((torch.cat(list(parts)), torch.from_numpy(places).split(4096)))
        (u, sources_at), (v, targets_at) = sides
        scores = torch.cat([tracer(u[i], v[j]) for i, j in zip(sources_at, targets_at, strict=True)])
    yield scores.double().sigmoid().cpu().numpy()
