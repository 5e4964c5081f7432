"""Encodes texts with an 8-bit transformer and mean pooling, on ONNX Runtime."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from joblib import cpu_count
from numpy.typing import NDArray
from tokenizers import Tokenizer

from tracegraph.embeddings.models import QUANTIZED_FILE, Model, not_loadable
from tracegraph.errors import TracegraphError, first_line

_TEXTS_PER_STEP = 128


def encode(model: Model, texts: Sequence[str], most_tokens: int) -> Iterator[tuple[list[int], NDArray[np.float32]]]:
    """Yield batches of text positions and vectors.

    Each text is encoded alone. The 8-bit scale is chosen per run, so other texts in a batch would change its vector.
    """
    tokenizer, session = _load(model)
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    wanted = [each.name for each in session.get_inputs()]

    def vector(text: str) -> NDArray[np.float32]:
        ids = np.array([tokenizer.encode(text).ids or [0]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, {name: inputs[name] for name in wanted})[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))

    def step(start: int) -> tuple[list[int], NDArray[np.float32]]:
        positions = list(range(start, min(start + _TEXTS_PER_STEP, len(texts))))
        return positions, np.stack([vector(texts[position]) for position in positions])

    with ThreadPoolExecutor(cpu_count()) as pool:
        yield from pool.map(step, range(0, len(texts), _TEXTS_PER_STEP))


def _load(model: Model) -> tuple[Tokenizer, onnxruntime.InferenceSession]:
    words, network = _file(model, "tokenizer.json"), _file(model, QUANTIZED_FILE)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        return Tokenizer.from_file(words), onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
    # Neither library has a narrower base for its errors.
    except Exception as error:
        raise TracegraphError(
            f"Cannot read the encoder in {Path(words).parent} ({first_line(error)}). Download it again."
        ) from error


def _file(model: Model, name: str) -> str:
    """Return the path of one of the model's files. A file already on this machine is used without asking the hub."""
    if (local := Path(model.name) / name).is_file():
        return str(local)
    with suppress(OSError, ValueError):
        return hf_hub_download(model.name, name, revision=model.revision, local_files_only=True)
    try:
        return hf_hub_download(model.name, name, revision=model.revision)
    except (OSError, ValueError) as error:
        raise not_loadable(model, error) from error
