"""The Python API. Table libraries and models are imported by the methods that need them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tracegraph.project.building import Building
from tracegraph.project.checking import Checking
from tracegraph.project.exploring import Exploring

if TYPE_CHECKING:
    from tracegraph.evaluation import Report


class Project(Building, Exploring, Checking):
    """One project in one graph. Every method raises TracegraphError on bad input, and then changes nothing.

    `graph` is a folder or a neo4j:// URL: by default TRACEGRAPH_GRAPH, else `.tracegraph` at the top of
    the working folder's checkout. `name` is by default the `project` setting, else the repository's name.
    `allow_outside` lists the files and folders outside the repository that its checked-in settings may name.
    """

    def evaluate(self, **options: Any) -> Report:
        """Hide this project's declared links and recover them. Takes `tracegraph.evaluation.evaluate`'s options."""
        from tracegraph.evaluation import evaluate_graph

        return evaluate_graph(self._existing_name(), self.tables(), **options)
