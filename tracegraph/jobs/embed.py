"""The jobs that give text vectors to issues and commits, and code vectors to code elements."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tracegraph.embeddings.models import DEFAULT_ENCODER
from tracegraph.embeddings.text import encoder_digest, text_vectors
from tracegraph.graph import Graph, Layer
from tracegraph.linking.commits.texts import commit_headline, issue_headline

Vectors = NDArray[np.float32]
TEXT_LAYER, _CODE_LAYER = "text vectors", "code vectors"
_MOST_PLACED = 0.2


def with_code_vectors(graph: Graph) -> Graph:
    with code_layers(graph, train=True) as layers:
        return graph.replacing(layers())


def with_text_vectors(issues: pl.DataFrame, commits: pl.DataFrame, encoder: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    headlines = pl.concat([issues.select(text=issue_headline()), commits.select(text=commit_headline())])
    vectors = text_vectors(headlines["text"].to_list(), encoder)
    return _with(issues, vectors[: issues.height]), _with(commits, vectors[issues.height :])


def encoder_of(graph: Graph) -> str:
    return graph.sources.get(TEXT_LAYER, DEFAULT_ENCODER)


def text_layers(graph: Graph, encoder: str | None) -> list[Layer]:
    """Encode the issues and commits whose vectors are missing or stale. Without an `encoder`, use the graph's own.

    Commits' vectors serve only to compare them with issues, so a project without issues needs no encoder.
    """
    if encoder and Path(encoder).is_dir():
        encoder = str(Path(encoder).resolve())
    if not graph.count("Issue"):
        return [Layer(TEXT_LAYER, source=encoder)] if encoder else []
    lacking = {label: graph.lacking_vectors(label) for label in ("Issue", "Commit")}
    if encoder is None and not any(map(len, lacking.values())):
        return []
    encoder = encoder or encoder_of(graph)
    digest = encoder_digest(encoder)
    is_same = graph.digests.get(TEXT_LAYER) == digest
    texts = (
        graph.select(label, "id", "title", "text", **{"id": ids} if is_same else {}) for label, ids in lacking.items()
    )
    vectors = dict(zip(lacking, with_text_vectors(next(texts), next(texts), encoder), strict=True))
    return [Layer(TEXT_LAYER, vectors=vectors, source=encoder, digest=digest)]


def placed_after(graph: Graph, before: int) -> int:
    """Count the elements that will have been placed since training. It is 0 once they are a fifth of all."""
    new = len(graph.lacking_vectors("CodeElement"))
    return 0 if new and before + new > _MOST_PLACED * graph.count("CodeElement") else before + new


@contextmanager
def code_layers(graph: Graph, train: bool) -> Iterator[Callable[[], list[Layer]]]:
    """Give new elements vectors: by training all again during the block, or by placing them among their neighbours."""
    lacking = graph.lacking_vectors("CodeElement")
    if lacking.is_empty():
        yield list
        return
    from tracegraph.embeddings.code import DIMENSIONS, training, triples_of

    def layers(elements: pl.DataFrame, vectors: Vectors) -> list[Layer]:
        source = f"TransR in {DIMENSIONS} dimensions"
        return [Layer(_CODE_LAYER, vectors={"CodeElement": _with(elements, vectors)}, source=source)]

    elements = graph.select("CodeElement", "id")
    triples = triples_of(elements["id"], graph.code_relationships)
    if train:
        with training(elements.height, triples) as trained:
            yield lambda: layers(elements, trained())
    else:
        new = elements["id"].is_in(lacking.implode()).to_numpy()
        yield lambda: layers(elements.filter(new), _placed(graph, elements["id"], new, triples, DIMENSIONS))


def _placed(graph: Graph, ids: pl.Series, new: NDArray[np.bool_], triples: NDArray[np.int64], size: int) -> Vectors:
    """Return the vectors of the `new` elements. Only those of their neighbours are read."""
    from tracegraph.embeddings.neighbours import placed

    ends = triples[:, [0, 2]]
    near = np.unique(ends[new[ends].any(axis=1)])
    known = graph.select("CodeElement", "embedding", id=ids.gather(near))["embedding"].fill_null([0.0] * size)
    vectors = np.zeros((len(ids), size), np.float32)
    vectors[near] = known.list.to_array(size).to_numpy()
    return placed(vectors, new, triples)[new]


def _with(table: pl.DataFrame, vectors: Vectors) -> pl.DataFrame:
    return table.with_columns(embedding=pl.Series(vectors).arr.to_list()) if table.height else table
