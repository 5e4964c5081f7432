"""Data sets of documents, with the code graph that they speak of."""

from collections.abc import Iterator

import polars as pl

from tracegraph.evaluation.datasets import Dataset
from tracegraph.graph import Graph, table_of
from tracegraph.jobs.embed import code_relationships, embed_layers
from tracegraph.jobs.link_mentions import salience_table
from tracegraph.linking.mentions import CodeIndex
from tracegraph.loaders.code import load_code
from tracegraph.loaders.docs.html import read_html
from tracegraph.loaders.files import Folder
from tracegraph.loaders.tables import read_csv, read_json_lines

_DOCUMENT_FIELDS = {
    "id": ("id",),
    "title": ("title",),
    "body": ("body",),
    "format": ("format",),
    "group": ("group",),
}
_SALIENCE_FIELDS = {"source": ("document_id",), "element": ("element",), "salient": ("salient",)}


def code_graph(dataset: Dataset) -> Graph:
    graph = Graph().replacing([load_code(Folder(dataset.code_folders()[0]))])
    return graph.replacing(embed_layers(graph))


def salience_examples(dataset: Dataset, graph: Graph) -> pl.DataFrame:
    """A row per labelled pair, with its `label`, and with features if its mention was found."""
    documents = table_of("Doc", _documents(dataset))
    table = salience_table(graph, CodeIndex(graph["CodeElement"], code_relationships(graph)), documents)
    table = table.join(graph["CodeElement"].select(target="id", name="qualified_name"), on="target")
    rows = [row for _, row in read_csv(dataset.folder / "labels.csv", _SALIENCE_FIELDS, list(_SALIENCE_FIELDS))]
    labels = pl.DataFrame(rows).select(
        "source", name=pl.col("element").str.strip_suffix(".package-summary"), label=pl.col("salient") == "1"
    )
    return labels.join(table.unique(["source", "name"], keep="first"), on=["source", "name"], how="left").sort(
        "source", "name"
    )


def _documents(dataset: Dataset) -> Iterator[dict[str, str]]:
    for _, row in read_json_lines(dataset.folder / "documents.jsonl", _DOCUMENT_FIELDS):
        text = row["body"]
        if row.get("format") == "html":
            sections = read_html(text).sections
            parts = (part for each in sections for part in (each.title, each.text))
            text = "\n\n".join(part for part in parts if part and part != row["title"])
        yield {"id": row["id"], "title": row["title"], "text": text, "path": row.get("group") or row["id"]}
