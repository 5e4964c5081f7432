"""Text vectors, cached by content."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import platformdirs
from numpy.typing import NDArray

from tracegraph.embeddings.worker import in_worker
from tracegraph.errors import TracegraphError
from tracegraph.progress import stage

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_REVISIONS = {DEFAULT_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"}
MOST_TOKENS = 64


def cache_folder() -> Path:
    folder = Path(os.environ.get("TRACEGRAPH_CACHE") or platformdirs.user_cache_dir("tracegraph"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def pinned(model: str) -> tuple[str, str | None]:
    """A model's name or folder, and the revision to load."""
    return model, _REVISIONS.get(model)


def text_vectors(texts: Sequence[str], model: str = DEFAULT_ENCODER) -> NDArray[np.float32]:
    """One unit vector per text, from its first MOST_TOKENS tokens."""
    if not texts:
        return np.zeros((0, 0), np.float32)
    identity = _identity(model)
    keys = {text: hashlib.sha256(f"{identity}\0{text}".encode()).digest() for text in texts}
    path = cache_folder() / "vectors.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            rows = (
                (text, cache.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone())
                for text, key in keys.items()
            )
            found = {text: row[0] for text, row in rows if row}
            missing = sorted(keys.keys() - found.keys())
            with stage("Encoding texts", len(missing)) as advance:
                batches = (
                    in_worker("tracegraph.embeddings.encoder:encode", pinned(model), missing, MOST_TOKENS)
                    if missing
                    else []
                )
                for indices, vectors in batches:
                    fresh = {missing[i]: v.astype("<f2").tobytes() for i, v in zip(indices, vectors, strict=True)}
                    with cache:
                        cache.executemany(
                            "REPLACE INTO vectors VALUES (?, ?)", [(keys[t], v) for t, v in fresh.items()]
                        )
                    found |= fresh
                    advance(len(fresh))
    except sqlite3.Error as error:
        raise TracegraphError(f"The vector cache {path} failed: {error}. It is safe to delete.") from error
    return np.frombuffer(b"".join(found[text] for text in texts), "<f2").reshape(len(texts), -1).astype(np.float32)


def _identity(model: str) -> str:
    """A folder is known by its files' sizes and times, so a model that is trained again is encoded again."""
    files = sorted(Path(model).iterdir()) if Path(model).is_dir() else []
    return repr((pinned(model), MOST_TOKENS, [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files]))
