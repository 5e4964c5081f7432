"""Vectors onto nodes."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tracegraph.embeddings.code import DIMENSIONS, code_vectors, triples_of
from tracegraph.embeddings.text import DEFAULT_ENCODER, text_vectors
from tracegraph.graph import Graph, Layer
from tracegraph.graph_schema import CODE_RELATIONSHIPS
from tracegraph.linking.commits.texts import commit_headline, issue_headline

_TEXT_LAYER, _CODE_LAYER = "text vectors", "code vectors"


def embed_layers(graph: Graph, encoder: str | None = None) -> list[Layer]:
    """Only what is missing or out of date. The encoder stays the graph's own unless one is named."""
    if encoder and Path(encoder).is_dir():
        encoder = str(Path(encoder).resolve())
    return [*_text_layer(graph, encoder), *_code_layer(graph)]


def with_text_vectors(issues: pl.DataFrame, commits: pl.DataFrame, encoder: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    headlines = pl.concat([issues.select(text=issue_headline()), commits.select(text=commit_headline())])
    vectors = text_vectors(headlines["text"].to_list(), encoder)
    return _with(issues, vectors[: issues.height]), _with(commits, vectors[issues.height :])


def code_relationships(graph: Graph) -> Mapping[str, pl.DataFrame]:
    return {name: graph[name] for name in CODE_RELATIONSHIPS}


def encoder_of(graph: Graph) -> str:
    return graph.sources.get(_TEXT_LAYER, DEFAULT_ENCODER)


def _text_layer(graph: Graph, encoder: str | None) -> list[Layer]:
    """Commits' vectors serve only to compare them with issues, so a project without issues needs no encoder."""
    issues, commits = graph["Issue"], graph["Commit"]
    if issues.is_empty():
        return [Layer(_TEXT_LAYER, source=encoder)] if encoder else []
    if encoder is None and not any(table["embedding"].has_nulls() for table in (issues, commits)):
        return []
    encoder = encoder or encoder_of(graph)
    issues, commits = with_text_vectors(issues, commits, encoder)
    return [Layer(_TEXT_LAYER, vectors={"Issue": issues, "Commit": commits}, source=encoder)]


def _code_layer(graph: Graph) -> list[Layer]:
    elements = graph["CodeElement"]
    if elements.is_empty():
        return []
    triples = triples_of(elements["id"], code_relationships(graph))
    digest = hashlib.sha256("\0".join(elements["id"]).encode() + triples.tobytes()).hexdigest()
    source = f"TransR, {DIMENSIONS} dimensions, of the code graph {digest[:16]}"
    if graph.sources.get(_CODE_LAYER) == source and not elements["embedding"].has_nulls():
        return []
    return [
        Layer(
            _CODE_LAYER,
            vectors={"CodeElement": _with(elements, code_vectors(elements.height, triples))},
            source=source,
        )
    ]


def _with(table: pl.DataFrame, vectors: NDArray[np.float32]) -> pl.DataFrame:
    return table.with_columns(embedding=pl.Series(vectors).arr.to_list()) if table.height else table
