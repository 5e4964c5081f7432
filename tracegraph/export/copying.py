"""Copies one project from one store into another."""

from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph, Layer
from tracegraph.graph_schema import ARTIFACT_LABELS, TABLES
from tracegraph.store import Store


def copy_project(graph: Graph, name: str, destination: Store, overwrite: bool) -> None:
    held = name in destination.projects()
    if held and not overwrite:
        raise TracegraphError(f"The graph in {destination.location} already has a project {name}. Add --overwrite.")
    remembered = {row["id"]: row for row in graph["Layer"].iter_rows(named=True)}
    vectors = {label: graph[label] for label in ARTIFACT_LABELS if "embedding" in graph[label]}
    names = graph.layer_names | (destination.read(name).layer_names if held else set())
    layers = [
        Layer(
            layer,
            {table: graph[table].filter(layer=layer) for table in TABLES if table != "Layer"},
            vectors=vectors,
            source=remembered.get(layer, {}).get("source"),
            digest=remembered.get(layer, {}).get("digest"),
        )
        for layer in sorted(names)
    ]
    destination.replace(name, layers)
