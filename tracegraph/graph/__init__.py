"""A project's graph as tables, and the one way that it changes: layers are replaced.

The names are imported on first use, so that `graph.refs` can be had without Polars, which is slow to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["ENDS", "Graph", "Layer", "Words", "between", "conformed", "edges", "table_of"]

if TYPE_CHECKING:
    from tracegraph.graph.graph import Graph
    from tracegraph.graph.layers import Layer
    from tracegraph.graph.stored import Words
    from tracegraph.graph.tables import ENDS, between, conformed, edges, table_of
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(name)
        module = {"Graph": "graph", "Layer": "layers", "Words": "stored"}.get(name, "tables")
        return getattr(import_module(f"{__name__}.{module}"), name)
