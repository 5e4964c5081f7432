"""Computes text vectors, and caches them by content."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tracegraph.cache import open_cache
from tracegraph.embeddings.models import DEFAULT_ENCODER, pinned, quantized
from tracegraph.embeddings.worker import in_worker
from tracegraph.progress import stage
from tracegraph.shards import clustered, map_shards, shards_of

MOST_TOKENS = 64
_TEXTS_PER_SHARD = 2000


def text_vectors(texts: Sequence[str], encoder: str = DEFAULT_ENCODER) -> NDArray[np.float32]:
    """Return one unit vector per text, computed from its first MOST_TOKENS tokens."""
    if not texts:
        return np.zeros((0, 0), np.float32)
    identity = _identity(encoder)
    keys = {text: hashlib.sha256(f"{identity}\0{text}".encode()).digest() for text in texts}
    with open_cache("text-vectors") as cache:
        found = {text: vector for text, key in keys.items() if (vector := cache.get(key))}
        missing = sorted(keys.keys() - found.keys())
        # A cluster's other machines cannot read an encoder from a local folder.
        spread = clustered() and not Path(encoder).is_dir()
        with stage("Encoding texts", len(missing)) as advance:
            for fresh in (_in_shards if spread else _encoded)(encoder, missing) if missing else ():
                cache.put((keys[text], b"", vector) for text, vector in fresh.items())
                found |= fresh
                advance(len(fresh))
    return np.frombuffer(b"".join(found[text] for text in texts), "<f2").reshape(len(texts), -1).astype(np.float32)


def _encoded(encoder: str, texts: Sequence[str]) -> Iterator[dict[str, bytes]]:
    if model := quantized(encoder):
        from tracegraph.embeddings.quantized import encode

        batches = encode(model, texts, MOST_TOKENS)
    else:
        batches = in_worker("tracegraph.embeddings.encoder:encode", pinned(encoder), texts, MOST_TOKENS)
    for positions, vectors in batches:
        yield {texts[i]: vector.astype("<f2").tobytes() for i, vector in zip(positions, vectors, strict=True)}


def _in_shards(encoder: str, texts: Sequence[str]) -> Iterator[dict[str, bytes]]:
    return map_shards(partial(_encoded_shard, encoder), shards_of(texts, _TEXTS_PER_SHARD))


def _encoded_shard(encoder: str, texts: Sequence[str]) -> dict[str, bytes]:
    return {text: vector for batch in _encoded(encoder, texts) for text, vector in batch.items()}


def encoder_digest(encoder: str) -> str:
    """Return a value that changes when the encoder would give other vectors."""
    return hashlib.sha256(_identity(encoder).encode()).hexdigest()


def _identity(encoder: str) -> str:
    """Return the encoder's cache key. A folder's includes file sizes and times, so retraining invalidates it."""
    files = sorted(Path(encoder).rglob("*")) if Path(encoder).is_dir() else []
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
    return repr((quantized(encoder) or pinned(encoder), MOST_TOKENS, stamps))
