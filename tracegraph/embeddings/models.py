"""Resolves an encoder's name to a pinned model, and reads which device the user chose."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from tracegraph.errors import TracegraphError, first_line

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
QUANTIZED_FILE = "onnx/model_quantized.onnx"
DEVICES = ("auto", "cpu", "cuda")


class Model(NamedTuple):
    """An encoder, given by its name on the Hugging Face hub or by its folder."""

    name: str
    revision: str | None = None


_PINNED = {DEFAULT_ENCODER: Model(DEFAULT_ENCODER, "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")}
_QUANTIZED = {DEFAULT_ENCODER: Model("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")}


def pinned(name: str) -> Model:
    return _PINNED.get(name, Model(name))


def quantized(name: str) -> Model | None:
    """Return the encoder's 8-bit form, which runs without torch, or None if it has none or a GPU would be faster."""
    if (Path(name) / QUANTIZED_FILE).is_file():
        return Model(name)
    on_gpu = device() == "cuda" or (device() == "auto" and shutil.which("nvidia-smi"))
    return None if on_gpu else _QUANTIZED.get(name)


def device() -> str:
    chosen = os.environ.get("TRACEGRAPH_DEVICE") or "auto"
    if chosen not in DEVICES:
        raise TracegraphError(f"TRACEGRAPH_DEVICE is {chosen}. Use one of {', '.join(DEVICES)}.")
    return chosen


def not_loadable(model: Model, error: Exception) -> TracegraphError:
    return TracegraphError(
        f"Cannot load the encoder {model.name} ({first_line(error)}). Check its name, or if this machine is "
        f"offline, run `hf download {model.name} --local-dir DIR` on another, copy DIR here, and pass --encoder DIR."
    )
