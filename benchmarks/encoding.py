"""Times text encoding against sentence-transformers, on the same model and texts, with models loaded and no cache.

python benchmarks/encoding.py ISSUES
"""

import sys
import time
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

from tracegraph.embeddings.models import DEFAULT_ENCODER, quantized
from tracegraph.embeddings.quantized import encode
from tracegraph.embeddings.text import MOST_TOKENS
from tracegraph.loaders.issues import load_issues

if __name__ == "__main__":
    issues = load_issues(Path(sys.argv[1])).head(2000)
    peer = SentenceTransformer(DEFAULT_ENCODER, device="cpu")
    peer.max_seq_length = MOST_TOKENS
    print("| texts | ours, a second | times the peer's | mean cosine |")
    for column in ("title", "text"):
        texts, start = issues[column].str.head(1000).to_list(), time.perf_counter()
        theirs, middle = peer.encode(texts, normalize_embeddings=True), time.perf_counter()
        ours = np.concatenate([vectors for _, vectors in encode(quantized(DEFAULT_ENCODER), texts, MOST_TOKENS)])
        seconds = time.perf_counter() - middle
        cosine = (ours * theirs).sum(axis=1).mean()
        print(f"| {column} | {len(texts) / seconds:,.0f} | {(middle - start) / seconds:.1f} | {cosine:.3f} |")
