"""What every store offers, and the one path by which a graph is written."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from tracegraph.store.cypher import Rows
from tracegraph.store.guard import Limits

if TYPE_CHECKING:
    from tracegraph.graph import Graph, Layer


class Store(ABC):
    location: str
    """The folder or URL, for messages."""
    shared: bool
    """Whether other people's projects may live here."""

    @abstractmethod
    def projects(self) -> list[str]:
        """Return the names of the projects that it holds."""

    @abstractmethod
    def revision(self, project: str) -> str:
        """Return a value that changes when a write to the project ends. This is quick."""

    def unfinished(self, project: str) -> bool:
        """Say whether the project holds only a part of a write, which is under way or was cut off."""
        return False

    @abstractmethod
    def read(self, project: str) -> Graph:
        """Open a project's graph, which reads its tables as they are asked for. An unknown project has empty ones."""

    def write(self, project: str, graph: Graph) -> Graph:
        """Save a graph that came from `read` and `replacing`, and return what was saved.

        If somebody else has written meanwhile, the same layers are replaced in their result.
        """
        with self._locked(project, "write"):
            if graph.stored.revision != self.revision(project) or self.unfinished(project):
                graph = graph.rebased(self.read(project))
            return self._save(project, graph)

    def replace(self, project: str, layers: Sequence[Layer]) -> Graph:
        return self.write(project, self.read(project).replacing(layers))

    def turn(self, project: str) -> AbstractContextManager[None]:
        """Wait for any other job on the project, and hold off the next. Readers and `write` do not wait for this."""
        return self._locked(project, "job")

    @abstractmethod
    def query(self, cypher: str, parameters: Mapping[str, Any] | None = None, limits: Limits | None = None) -> Rows:
        """Run one statement over all projects, from any thread. It passes the guard, so it can only read the graph."""

    def query_facts(self, cypher: str, parameters: Mapping[str, Any], limits: Limits) -> Rows:
        """Run one statement that should not see suggested links. Only the embedded store can hide them."""
        return self.query(cypher, parameters, limits)

    @abstractmethod
    def nearest(self, project: str, kind: str, vector: Sequence[float], count: int) -> list[tuple[str, float]]:
        """Return the ids and cosines of the code elements of that kind that are nearest to a vector, the best first."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _locked(self, project: str, purpose: str) -> AbstractContextManager[None]:
        """Hold a lock that is freed when its holder dies."""

    @abstractmethod
    def _save(self, project: str, graph: Graph) -> Graph:
        """Write what differs from the graph's stored tables, which are the current ones."""
