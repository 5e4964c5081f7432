"""Vectors onto nodes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from tracegraph.embeddings.code import DIMENSIONS, training, triples_of
from tracegraph.embeddings.models import DEFAULT_ENCODER
from tracegraph.embeddings.neighbours import Vectors, placed
from tracegraph.embeddings.text import text_vectors
from tracegraph.graph import Graph, Layer
from tracegraph.linking.commits.texts import commit_headline, issue_headline

_TEXT_LAYER, _CODE_LAYER = "text vectors", "code vectors"
_MOST_PLACED = 0.2


def with_code_vectors(graph: Graph) -> Graph:
    with code_layers(graph, train=True) as layers:
        return graph.replacing(layers())


def with_text_vectors(issues: pl.DataFrame, commits: pl.DataFrame, encoder: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    headlines = pl.concat([issues.select(text=issue_headline()), commits.select(text=commit_headline())])
    vectors = text_vectors(headlines["text"].to_list(), encoder)
    return _with(issues, vectors[: issues.height]), _with(commits, vectors[issues.height :])


def encoder_of(graph: Graph) -> str:
    return graph.sources.get(_TEXT_LAYER, DEFAULT_ENCODER)


def text_layers(graph: Graph, encoder: str | None) -> list[Layer]:
    """Only what is missing or out of date. The encoder stays the graph's own unless one is named.

    Commits' vectors serve only to compare them with issues, so a project without issues needs no encoder.
    """
    if encoder and Path(encoder).is_dir():
        encoder = str(Path(encoder).resolve())
    issues, commits = graph["Issue"], graph["Commit"]
    if issues.is_empty():
        return [Layer(_TEXT_LAYER, source=encoder)] if encoder else []
    if encoder is None and not any(table["embedding"].has_nulls() for table in (issues, commits)):
        return []
    encoder = encoder or encoder_of(graph)
    issues, commits = with_text_vectors(issues, commits, encoder)
    return [Layer(_TEXT_LAYER, vectors={"Issue": issues, "Commit": commits}, source=encoder)]


def placed_after(graph: Graph, before: int) -> int:
    """Count the elements that will have been placed since training. It is 0 once they are a fifth of all."""
    elements = graph["CodeElement"]
    new = elements["embedding"].null_count()
    return 0 if new and before + new > _MOST_PLACED * elements.height else before + new


@contextmanager
def code_layers(graph: Graph, train: bool) -> Iterator[Callable[[], list[Layer]]]:
    """Give new elements vectors: by training all again during the block, or by placing them among their neighbours."""
    elements = graph["CodeElement"]
    new = elements["embedding"].is_null().to_numpy()
    if not new.any():
        yield list
        return

    def layers(vectors: Vectors) -> list[Layer]:
        source = f"TransR in {DIMENSIONS} dimensions"
        return [Layer(_CODE_LAYER, vectors={"CodeElement": _with(elements, vectors)}, source=source)]

    triples = triples_of(elements["id"], graph.code_relationships)
    if train:
        with training(elements.height, triples) as trained:
            yield lambda: layers(trained())
    else:
        known = elements["embedding"].fill_null([0.0] * DIMENSIONS).list.to_array(DIMENSIONS).to_numpy()
        yield lambda: layers(placed(known, new, triples))


def _with(table: pl.DataFrame, vectors: Vectors) -> pl.DataFrame:
    return table.with_columns(embedding=pl.Series(vectors).arr.to_list()) if table.height else table
