"""A project's graph as tables, and the one way that it changes: layers are replaced."""

from tracegraph.graph.graph import Graph
from tracegraph.graph.layers import Layer
from tracegraph.graph.stored import Words
from tracegraph.graph.tables import ENDS, between, conformed, edges, table_of

__all__ = ["ENDS", "Graph", "Layer", "Words", "between", "conformed", "edges", "table_of"]
