"""The code vectors of a generation as plain arrays, which are searched in a tenth of the time that Ladybug takes."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import polars as pl

FILES = "nearest-*"


def write_vectors(folder: Path, elements: pl.DataFrame) -> None:
    """An array and its ids for each project and kind."""
    embedded = elements.select("project", "kind", "id", "embedding").drop_nulls()
    for (project, kind), rows in embedded.group_by("project", "kind"):
        path, vectors = _path(folder, project, kind), rows["embedding"]
        np.save(path.with_suffix(".npy"), vectors.list.to_array(len(vectors[0])).to_numpy())
        path.with_suffix(".json").write_text(json.dumps(rows["id"].to_list()))


def nearest(folder: Path, project: str, kind: str, vector: Sequence[float], count: int) -> list[tuple[str, float]]:
    path = _path(folder, project, kind)
    try:
        cosines = np.load(path.with_suffix(".npy"), mmap_mode="r") @ np.array(vector, np.float32)
        ids = json.loads(path.with_suffix(".json").read_bytes())
    except (ValueError, EOFError) as error:
        raise OSError(error) from error
    return [(ids[row], float(cosines[row])) for row in np.argsort(-cosines, kind="stable")[:count]]


def _path(folder: Path, project: str, kind: str) -> Path:
    return folder / FILES.replace("*", hashlib.sha256(json.dumps([project, kind]).encode()).hexdigest()[:16])
