"""Mentions of code, and the salient links among them: of all texts, or of those that a change can reach.

The salience model takes a second to import, which an update that finds no mention is spared.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from tracegraph.graph import ENDS, Graph, Layer, edges
from tracegraph.graph.changes import changed_links, changed_rows, lost_rows, rows_of_layer
from tracegraph.graph.tables import columns_of
from tracegraph.graph_schema import CODE_RELATIONSHIPS
from tracegraph.jobs.known import known_labels
from tracegraph.linking.mentions import CodeIndex, find_mentions, whole_texts
from tracegraph.linking.mentions.changes import ChangedNames, changed_names
from tracegraph.linking.mentions.partial import index_for
from tracegraph.loaders.collector import without_collector
from tracegraph.progress import track

LAYER = "mentions"
KINDS = {"Doc": "documents", "Issue": "references", "Commit": None, "Requirement": None}
"""The kind of link that a salient mention becomes, by the text's label."""


def salience_table(graph: Graph, index: CodeIndex, artifacts: pl.DataFrame, label: str | None = None) -> pl.DataFrame:
    """Tabulate `source` and `target` ids and the salience features, for each element that each artifact names.

    With a `label`, the graph's other artifacts of it count too in how rare a mention is.
    """
    texts, mentions = whole_texts(artifacts), _mentions(index, artifacts)
    if mentions.is_empty():
        return pl.DataFrame()
    from tracegraph.linking.salience import SalienceCorpus, feature_table

    named = index.ids.gather(mentions["element"].unique().sort())
    elements = graph.select("CodeElement", "id", "kind", "name", "doc", "embedding", id=named)
    relationships = {name: graph.select(name, "source", "target", target=named) for name in CODE_RELATIONSHIPS}
    members = graph.select("CONTAINS", "source", "target", source=named)
    relationships["CONTAINS"] = pl.concat([relationships["CONTAINS"], members]).unique()
    mentions = mentions.with_columns(pl.col("element").rank("dense").cast(pl.Int64) - 1)
    corpus = SalienceCorpus(texts, mentions, elements, relationships, graph.count("CodeElement") - elements.height)
    if label and artifacts.height < graph.count(label):
        others = graph["MENTIONS"].filter(
            ~pl.col("source").is_in(artifacts["id"].implode()), source_label=label, layer=LAYER
        )
        corpus = replace(corpus, other_texts=graph.count(label) - len(texts), named_elsewhere=Counter(others["target"]))
    table = feature_table(corpus)
    return table.with_columns(source=artifacts["id"].gather(table["text"]), target=named.gather(table["element"]))


@without_collector()
def mention_layer(graph: Graph, texts: Mapping[str, pl.DataFrame] | None = None) -> Layer:
    """Find the mentions in all the graph's texts, or only in the `texts`, which are by label."""
    if texts is None:
        texts = {label: _texts(graph, label) for label in KINDS}
        index = CodeIndex(graph.select("CodeElement"), graph.code_relationships)
    else:
        index = index_for(graph, (text for table in texts.values() for text in whole_texts(table)))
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


@without_collector()
def unscored_mention_layer(graph: Graph) -> Layer:
    """Find all mentions without the salience model. Those that it scored earlier keep their scores and links."""
    texts = {label: _texts(graph, label) for label in KINDS}
    index = CodeIndex(graph.select("CodeElement"), graph.code_relationships)
    parts = []
    for label in track([label for label in KINDS if texts[label].height and index.named], "Finding mentions"):
        pairs = _mentions(index, texts[label]).select("text", "element").unique(maintain_order=True)
        ends = {"source": texts[label]["id"].gather(pairs["text"]), "target": index.ids.gather(pairs["element"])}
        parts.append(edges(label, "CodeElement", pl.DataFrame(ends)))
    if not parts:
        return Layer(LAYER)
    found = pl.concat(parts).select(ENDS)
    scored = found.join(graph.select("MENTIONS", *ENDS, "salience"), on=ENDS, how="left")
    links = rows_of_layer(graph, "TRACES", LAYER).join(found, on=ENDS, how="semi")
    return Layer(LAYER, {"MENTIONS": scored, "TRACES": links}, source=graph.sources.get(LAYER))


def _mentions(index: CodeIndex, artifacts: pl.DataFrame) -> pl.DataFrame:
    paths = artifacts["path"].to_list() if "path" in artifacts.columns else None
    return find_mentions(index, whole_texts(artifacts), paths)


def relinked(before: Graph, graph: Graph) -> list[Layer]:
    """Read again the texts that the changes since `before`, the graph as it was last linked, can reach."""
    names = changed_names(before, graph) if _structure_differs(before, graph) else None
    moved = pl.concat([changed_links(before, graph), lost_rows(before, graph, "MENTIONS")], how="diagonal_relaxed")
    ids = {label: _touched(before, graph, label, names, moved) for label in KINDS}
    if not any(map(len, ids.values())):
        return []

    # The model is refined on the texts that people have judged, so it must see those too.
    judged = known_labels(graph).filter(target_label="CodeElement")
    for label in filter(KINDS.get, KINDS):
        ids[label] = pl.concat([ids[label], judged.filter(source_label=label)["source"]])
    texts = {label: _with_their_documents(graph, label, some) for label, some in ids.items()}
    fresh = mention_layer(graph, texts)
    read = pl.concat(table.select(source_label=pl.lit(label), source="id") for label, table in texts.items())
    tables = {}
    for name in ("MENTIONS", "TRACES"):
        held = rows_of_layer(graph, name, LAYER).join(read, on=read.columns, how="anti")
        tables[name] = pl.concat([held, fresh.tables.get(name, held.clear())], how="diagonal_relaxed")
    return [Layer(LAYER, tables, source=fresh.source or graph.sources.get(LAYER))]


def _structure_differs(before: Graph, graph: Graph) -> bool:
    def outline(each: Graph) -> pl.DataFrame:
        exports = pl.when(pl.col("name") == "__init__.py").then("text")
        return each.select("CodeElement").select("id", "kind", "qualified_name", exports)

    if graph.differs(before, *CODE_RELATIONSHIPS):
        return True
    return graph.differs(before, "CodeElement") and not outline(before).equals(outline(graph))


def _texts(graph: Graph, label: str, **where: object) -> pl.DataFrame:
    return graph.select(
        label, *(name for name in ("id", "title", "text", "path") if name in columns_of(label)), **where
    )


def _touched(before: Graph, graph: Graph, label: str, names: ChangedNames | None, moved: pl.DataFrame) -> pl.Series:
    """Return the ids of the texts that were edited, whose links changed, or that have a changed name."""
    ignored = [column for column in columns_of(label) if column not in ("title", "text")]
    ids = [
        changed_rows(before, graph, label, ignored)["id"],
        moved.filter(source_label=label, target_label="CodeElement")["source"],
    ]
    if label == "Doc":
        ids.append(graph.select(label, "id", path=lost_rows(before, graph, label)["path"])["id"])
    if names:
        table = _texts(graph, label)
        texts = table.select(pl.concat_str("title", "text", separator="\n\n", ignore_nulls=True)).to_series()
        ids.append(table["id"].filter(names.are_in(texts)))
    return pl.concat(ids)


def _with_their_documents(graph: Graph, label: str, ids: pl.Series) -> pl.DataFrame:
    """Read those texts. The sections of a document explain each other, so a section brings the others."""
    texts = _texts(graph, label, id=ids)
    return _texts(graph, label, path=texts["path"]) if label == "Doc" else texts
