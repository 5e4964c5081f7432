"""Loads fixed word vectors, from a GloVe file or from the encoder. This module runs in the worker process."""

import re
from collections.abc import Sequence
from pathlib import Path

import torch

from tracegraph.embeddings.encoder import load
from tracegraph.embeddings.models import Model
from tracegraph.errors import TracegraphError


class WordVectors:
    def __init__(self, model: Model, glove: Path | None) -> None:
        self._positions: dict[str, int] = {}
        self._tokenizer = None
        if glove is None:
            self._tokenizer, network = load(model)
            table = network.get_input_embeddings().weight.detach().cpu()
        else:
            table = self._read_glove(glove)
        # Scaling to unit variance makes vectors from either source suit the same networks.
        self.table = table / table.std()

    def padded(self, texts: Sequence[str], most_words: int) -> tuple[torch.Tensor, torch.Tensor]:
        """Return each text's padded rows of `table`, and each text's length. An empty text has length 1."""
        cleaned = [re.findall(r"[^\W\d_]+", text.lower())[:most_words] for text in texts]
        if self._tokenizer is None:
            rows = [[self._positions[word] for word in each if word in self._positions] for each in cleaned]
        else:
            rows = self._tokenizer([" ".join(each) for each in cleaned], add_special_tokens=False)["input_ids"]
        tensors = [torch.tensor(each[:most_words] or [0]) for each in rows]
        return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True), torch.tensor([len(t) for t in tensors])

    def _read_glove(self, path: Path) -> torch.Tensor:
        rows: list[torch.Tensor] = []
        with path.open(encoding="utf-8", errors="replace") as lines:
            for number, line in enumerate(lines, 1):
                if not line.strip():
                    continue
                # A few words of the large GloVe files hold spaces.
                word, *values = line.rstrip().rsplit(" ", len(rows[0]) if rows else -1)
                try:
                    rows.append(torch.tensor([float(value) for value in values]))
                    if not values or len(values) != len(rows[0]):
                        raise ValueError(line)
                except ValueError as error:
                    raise TracegraphError(f"{path}, line {number}: expected a word and its numbers.") from error
                self._positions[word] = len(rows) - 1
        if not rows:
            raise TracegraphError(f"{path} holds no word vectors.")
        return torch.stack(rows)
