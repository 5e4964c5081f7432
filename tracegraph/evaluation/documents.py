"""Loads the code that a data set of documents refers to."""

import polars as pl

from tracegraph.evaluation.datasets import Dataset
from tracegraph.graph import Graph, Layer
from tracegraph.loaders.code import load_code
from tracegraph.loaders.files import Folder


def code_graph(dataset: Dataset) -> Graph:
    """Load the data set's code. With several repositories, each id starts with its repository's folder name."""
    folders = dataset.code_folders()
    layers = [load_code(Folder(folder)) for folder in folders]
    if len(folders) > 1:
        layers = [_under(folder.name, layer) for folder, layer in zip(folders, layers, strict=True)]
    return Graph().replacing(layers)


def _under(name: str, layer: Layer) -> Layer:
    ids = pl.selectors.by_name("id", "path", "source", "target", require_all=False)
    return Layer(
        name, {kind: table.with_columns((name + "/" + ids).name.keep()) for kind, table in layer.tables.items()}
    )
