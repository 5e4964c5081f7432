"""Encodes texts with a transformer and mean pooling. This module runs in the worker process."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from tracegraph.embeddings.devices import best_device
from tracegraph.embeddings.models import Model, not_loadable

_TOKENS_PER_BATCH = 2048


def load(model: Model) -> tuple[Any, Any]:
    """Load the tokenizer and the network. A model that is already on this machine is used without asking the hub."""
    name, revision = model

    def attempt(local: bool) -> tuple[Any, Any]:
        options: dict[str, Any] = {"revision": revision, "local_files_only": local, "trust_remote_code": False}
        network = transformers.AutoModel.from_pretrained(name, **options)
        return transformers.AutoTokenizer.from_pretrained(name, **options), network.to(best_device())

    with suppress(OSError, ValueError):
        return attempt(local=True)
    try:
        return attempt(local=False)
    except (OSError, ValueError) as error:
        raise not_loadable(model, error) from error


def mean_pooled(network: Any, batch: Any) -> torch.Tensor:
    batch = batch.to(best_device())
    mask = batch["attention_mask"].unsqueeze(-1)
    states: torch.Tensor = network(**batch).last_hidden_state.float()
    return torch.nn.functional.normalize((states * mask).sum(1) / mask.sum(1).clamp(min=1), dim=-1)


def encode(model: Model, texts: Sequence[str], most_tokens: int) -> Iterator[tuple[list[int], NDArray[np.float32]]]:
    """Yield batches of text positions and vectors. A batch's texts are equally long, so nothing is padded."""
    tokenizer, network = load(model)
    if best_device().type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        network = network.to(torch.bfloat16)
    tokens = tokenizer(list(texts), truncation=True, max_length=most_tokens)["input_ids"]
    by_length: dict[int, list[int]] = {}
    for index, each in enumerate(tokens):
        by_length.setdefault(len(each), []).append(index)
    for length, indices in sorted(by_length.items()):
        size = _TOKENS_PER_BATCH // max(length, 1)
        for start in range(0, len(indices), size):
            chosen = indices[start : start + size]
            ids = torch.tensor([tokens[index] or [0] for index in chosen])
            batch = transformers.BatchEncoding({"input_ids": ids, "attention_mask": torch.ones_like(ids)})
            with torch.inference_mode():
                vectors = mean_pooled(network, batch)
            yield chosen, vectors.cpu().numpy()
