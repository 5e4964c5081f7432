"""What every store offers, and the parts of a write that they share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from tracegraph.store.cypher import Rows
from tracegraph.store.guard import Limits

if TYPE_CHECKING:
    from tracegraph.graph import Graph, Layer

UNFINISHED = "unfinished"
"""The `Layer` that a project on Neo4j has from the first transaction of a large write to its last."""


class Store(Protocol):
    @property
    def location(self) -> str:
        """The folder or URL, for messages."""

    @property
    def shared(self) -> bool:
        """Whether other people's projects may live here."""

    def key(self, project: str, identity: str) -> dict[str, str]:
        """The properties by which a query finds one node quickest."""

    def projects(self) -> list[str]:
        """The names of the projects that it holds."""

    def revision(self, project: str) -> str:
        """A value that changes when a write to the project ends. Quick to ask for."""

    def unfinished(self, project: str) -> bool:
        """Whether the project holds only a part of some write: one that is under way, or one that was cut off."""

    def repair(self) -> None:
        """Make again whatever is derived from the graph and is damaged. Quick if nothing is."""

    def turn(self, project: str) -> AbstractContextManager[None]:
        """Wait for any other job on the project, and hold off the next. Readers and `replace` do not wait for this."""

    def expect(self, project: str, graph: Graph) -> None:
        """A hint, during a `turn`: the next write will give this graph, but for its mentions and links."""

    def read(self, project: str) -> Graph:
        """A project's tables; empty ones for an unknown project."""

    def replace(self, project: str, layers: Sequence[Layer], drafted: Drafted | None = None) -> Graph:
        """The only write: put those layers in place of their namesakes, and return the result."""

    def query(self, cypher: str, parameters: Mapping[str, Any] | None = None, limits: Limits | None = None) -> Rows:
        """Run one statement over all projects, from any thread. It passes the guard, so it can only read the graph."""

    def nearest(self, project: str, kind: str, vector: Sequence[float], count: int) -> list[tuple[str, float]]:
        """The ids and cosines of the code elements of that kind that are nearest to one of theirs, the best first."""

    def close(self) -> None: ...


class Drafted(NamedTuple):
    """A graph that `read` gave, and what the layers have already been found to make of it."""

    read: Graph
    result: Graph


def result_of(held: Graph, layers: Sequence[Layer], drafted: Drafted | None) -> Graph:
    """Worked out again only if somebody else has written meanwhile."""
    return drafted.result if drafted and drafted.read is held else held.replacing(layers)


class LastRead:
    """A job reads a project and then writes to it, which need not read it again."""

    def __init__(self) -> None:
        self._held: tuple[str, str, Graph] | None = None

    def get(self, project: str, revision: str, read: Callable[[], Graph]) -> Graph:
        held = self._held
        if held is None or held[:2] != (project, revision):
            held = self._held = (project, revision, read())
        return held[2]
