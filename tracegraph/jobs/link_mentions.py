"""Mentions of code, and the salient links among them: of all texts, or of those that a change can reach.

The salience model takes a second to import, which an update that finds no mention is spared.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from tracegraph.graph import ENDS, Graph, Layer, edges
from tracegraph.graph.changes import changed_links, changed_rows, lost_rows, rows_of_layer
from tracegraph.jobs.known import known_labels
from tracegraph.linking.mentions import CodeIndex, find_mentions, whole_texts
from tracegraph.linking.mentions.changes import ChangedNames, changed_names
from tracegraph.loaders.collector import without_collector
from tracegraph.progress import track

LAYER = "mentions"
KINDS = {"Doc": "documents", "Issue": "references", "Commit": None, "Requirement": None}
"""The kind of link that a salient mention becomes, by the text's label."""


def salience_table(graph: Graph, index: CodeIndex, artifacts: pl.DataFrame, label: str | None = None) -> pl.DataFrame:
    """`source` and `target` ids with the salience features, for each element that each artifact names.

    With a `label`, the graph's other artifacts of it count too in how rare a mention is.
    """
    texts = whole_texts(artifacts)
    mentions = find_mentions(index, texts, artifacts["path"].to_list() if "path" in artifacts.columns else None)
    if mentions.is_empty():
        return pl.DataFrame()
    from tracegraph.linking.salience import SalienceCorpus, feature_table

    corpus = SalienceCorpus(texts, mentions, graph["CodeElement"], graph.code_relationships)
    if label and artifacts.height < graph[label].height:
        others = graph["MENTIONS"].filter(~pl.col("source").is_in(artifacts["id"].implode()), source_label=label)
        corpus = replace(
            corpus, other_texts=graph[label].height - len(texts), named_elsewhere=Counter(others["target"])
        )
    table = feature_table(corpus)
    return table.with_columns(
        source=artifacts["id"].gather(table["text"]),
        target=graph["CodeElement"]["id"].gather(table["element"]),
    )


@without_collector()
def mention_layer(graph: Graph, texts: Mapping[str, pl.DataFrame] | None = None) -> Layer:
    """For all the graph's texts, or only for those in `texts`, by label."""
    texts = texts or {label: graph[label] for label in KINDS}
    index = CodeIndex(graph["CodeElement"], graph.code_relationships)
    parts = [
        edges(label, "CodeElement", table)
        for label in track([label for label in KINDS if texts[label].height and index.named], "Finding mentions")
        if (table := salience_table(graph, index, texts[label], label)).height
    ]
    if not parts:
        return Layer(LAYER)
    from tracegraph.linking.salience import SalienceModel

    table = pl.concat(parts).with_columns(kind=pl.col("source_label").replace_strict(KINDS))
    labelled = table.drop_nulls("kind").join(known_labels(graph).drop("kind"), on=ENDS, maintain_order="left")
    model = SalienceModel.shipped().refined(labelled)
    table = table.with_columns(salience=model.scores(table).round(4))
    salient = table.drop_nulls("kind").filter(pl.col("salience") >= model.threshold)
    links = salient.with_columns(origin=pl.lit("salient"), score="salience", evidence=model.reasons(salient))
    source = f"the salience model (trained on {', '.join(model.trained_on)})"
    return Layer(LAYER, {"MENTIONS": table, "TRACES": links}, source=source)


def relinked(before: Graph, graph: Graph) -> list[Layer]:
    """`before` is the graph as it was last linked."""
    names = _changed_names(before, graph)
    moved = pl.concat([changed_links(before, graph), lost_rows(before, graph, "MENTIONS")], how="diagonal_relaxed")
    texts = {label: _touched(before, graph, label, names, moved) for label in KINDS}
    if not any(table.height for table in texts.values()):
        return []

    # The model is refined on the texts that have verdicts, so it must see those too.
    judged = known_labels(graph).filter(target_label="CodeElement")
    for label in filter(KINDS.get, KINDS):
        ids = pl.concat([texts[label]["id"], judged.filter(source_label=label)["source"]]).implode()
        texts[label] = _with_their_documents(label, graph[label], pl.col("id").is_in(ids))
    fresh = mention_layer(graph, texts)
    read = pl.concat(table.select(source_label=pl.lit(label), source="id") for label, table in texts.items())
    tables = {}
    for name in ("MENTIONS", "TRACES"):
        held = rows_of_layer(graph, name, LAYER).join(read, on=read.columns, how="anti")
        tables[name] = pl.concat([held, fresh.tables.get(name, held.clear())], how="diagonal_relaxed")
    return [Layer(LAYER, tables, source=fresh.source or graph.sources.get(LAYER))]


@without_collector()
def _changed_names(before: Graph, graph: Graph) -> ChangedNames | None:
    """None if the code's structure is as it was."""

    def structure(each: Graph) -> list[pl.DataFrame]:
        exports = pl.when(pl.col("id").str.ends_with("__init__.py")).then("text")
        return [each["CodeElement"].select("id", "kind", "qualified_name", exports), *each.code_relationships.values()]

    if all(map(pl.DataFrame.equals, structure(before), structure(graph))):
        return None
    return changed_names(*(CodeIndex(each["CodeElement"], each.code_relationships) for each in (before, graph)))


def _touched(before: Graph, graph: Graph, label: str, names: ChangedNames | None, moved: pl.DataFrame) -> pl.DataFrame:
    table = graph[label]
    ignored = [column for column in table.columns if column not in ("title", "text")]
    ids = [
        changed_rows(before, graph, label, ignored)["id"],
        moved.filter(source_label=label, target_label="CodeElement")["source"],
    ]
    if label == "Doc":
        ids.append(table.join(lost_rows(before, graph, label), on="path", how="semi")["id"])
    if names:
        texts = table.select(pl.concat_str("title", "text", separator="\n\n", ignore_nulls=True)).to_series()
        ids.append(table["id"].filter(names.are_in(texts)))
    return table.filter(pl.col("id").is_in(pl.concat(ids).implode()))


def _with_their_documents(label: str, table: pl.DataFrame, chosen: pl.Expr) -> pl.DataFrame:
    """The sections of a document explain each other."""
    return table.filter(chosen.any().over("path") if label == "Doc" else chosen)
