"""A project's graph as tables, and the one way that it changes: layers are replaced."""

from tracegraph.graph.layers import Graph, Layer
from tracegraph.graph.tables import ENDS, between, conformed, edges, table_of

__all__ = ["ENDS", "Graph", "Layer", "between", "conformed", "edges", "table_of"]
