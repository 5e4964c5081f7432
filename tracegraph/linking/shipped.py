"""Reads and writes the files of the shipped models, and of the held-out variants that only evaluations need."""

import json
import lzma
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tracegraph.errors import TracegraphError

MODELS = Path(__file__).parent.parent / "models"
HELD_OUT = MODELS / "held-out"
"""This folder exists only in a clone of the repository. The wheel leaves it out."""


def model_path(kind: str, without: str | None = None) -> Path:
    """Return the path of a default model, or of the variant that was trained `without` a project."""
    return HELD_OUT / f"{kind}-without-{without}.json.xz" if without else MODELS / f"{kind}.json.xz"


def write_model(path: Path, model: Mapping[str, Any]) -> None:
    """Write a model as compressed JSON, which holds the trees in LightGBM's text format."""
    path.write_bytes(lzma.compress(json.dumps(model, sort_keys=True).encode()))


def read_model(path: Path) -> dict[str, Any]:
    return dict(json.loads(lzma.decompress(path.read_bytes())))


def blind_model(kind: str, name: str, is_same: Callable[[Sequence[str]], bool]) -> dict[str, Any]:
    """Read a model that was not trained on the project `name`.

    `is_same` is given the sample that was recorded for each training project, so that a renamed one is recognised.
    """
    default = read_model(model_path(kind))
    seen = [each for each, sample in default["trained_on"].items() if each == name.lower() or is_same(sample)]
    if len(seen) > 1:
        raise TracegraphError(f"Every shipped model was trained on {' or '.join(seen)}. Evaluate them apart.")
    if not seen:
        return default
    needs = f"The shipped model was trained on {seen[0]}, so a fair score needs the model that was trained without it"
    return read_model(from_clone(model_path(kind, seen[0]), needs))


def from_clone(path: Path, needs: str) -> Path:
    """Return the path of a file in HELD_OUT. If it is missing, raise an error that says how to get it."""
    if not path.is_file():
        raise TracegraphError(f"{needs}. Clone Tracegraph's repository, and run `pip install --editable .` there.")
    return path
