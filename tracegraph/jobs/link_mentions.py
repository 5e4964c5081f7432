"""Mentions of code, and the salient links among them."""

import polars as pl

from tracegraph.graph import Graph, Layer, edges
from tracegraph.jobs.embed import code_relationships
from tracegraph.linking.mentions import CodeIndex, find_mentions, whole_texts
from tracegraph.linking.salience import THRESHOLD, SalienceModel, Setting, feature_table
from tracegraph.progress import track

_LAYER = "mentions"
_KINDS = {"Doc": "documents", "Issue": "references", "Commit": None, "Requirement": None}
"""The kind of link that a salient mention becomes, by the text's label."""


def salience_table(graph: Graph, index: CodeIndex, artifacts: pl.DataFrame) -> pl.DataFrame:
    """`source` and `target` ids with the salience features, for each element that each artifact names."""
    texts = whole_texts(artifacts)
    mentions = find_mentions(index, texts, artifacts["path"].to_list() if "path" in artifacts.columns else None)
    if mentions.is_empty():
        return pl.DataFrame()
    table = feature_table(Setting(texts, mentions, graph["CodeElement"], code_relationships(graph)))
    return table.with_columns(
        source=artifacts["id"].gather(table["text"]),
        target=graph["CodeElement"]["id"].gather(table["element"]),
    )


def mention_layer(graph: Graph) -> Layer:
    index, model = CodeIndex(graph["CodeElement"], code_relationships(graph)), SalienceModel.load()
    mentions, links = [], []
    for label in track([label for label in _KINDS if graph[label].height and index.named], "Finding mentions"):
        table = salience_table(graph, index, graph[label])
        if table.is_empty():
            continue
        table = edges(label, "CodeElement", table).with_columns(salience=model.scores(table).round(4))
        mentions.append(table)
        if kind := _KINDS[label]:
            salient = table.filter(pl.col("salience") >= THRESHOLD)
            links.append(
                salient.with_columns(
                    origin=pl.lit("salient"),
                    kind=pl.lit(kind),
                    score="salience",
                    evidence=model.reasons(salient),
                )
            )
    tables = {name: pl.concat(parts) for name, parts in (("MENTIONS", mentions), ("TRACES", links)) if parts}
    return Layer(_LAYER, tables, source=f"the shipped salience model (trained on {', '.join(model.trained_on)})")
