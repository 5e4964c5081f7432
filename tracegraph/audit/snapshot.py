"""One reading of a project, from which every report is made."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from tracegraph.audit.evidence import Evidence
from tracegraph.audit.exemptions import Exemptions
from tracegraph.audit.staleness import changed_since_build
from tracegraph.decisions.decided_graph import DecidedGraph
from tracegraph.graph import Graph
from tracegraph.graph_schema import UNFINISHED
from tracegraph.loaders.formats.skipped import skip_note
from tracegraph.store import Store
from tracegraph.versions.requirements import OldRequirements

Made = TypeVar("Made")


class Snapshot(DecidedGraph):
    """One reading of a project: its graph and decisions, its settings, and whether its sources have changed."""

    def __init__(self, store: Store, name: str, graph: Graph, working: Path) -> None:
        super().__init__(graph, working)
        self.store = store
        self.name = name
        self.exemptions = Exemptions(self.settings)
        self._made: dict[object, Any] = {}

    def once(self, make: Callable[["Snapshot"], Made]) -> Made:
        """Return what `make` gives for this snapshot, calling it only the first time, since several reports need it."""
        if make not in self._made:
            self._made[make] = make(self)
        return cast(Made, self._made[make])

    @cached_property
    def shown_commit(self) -> str | None:
        is_behind = self.commit not in (None, self.history.head) and bool(self.stale)
        return self.commit if is_behind else self.history.head

    @cached_property
    def old_requirements(self) -> OldRequirements:
        return OldRequirements(self.artifacts, self.history, self.settings)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self)

    @cached_property
    def stale(self) -> list[str]:
        """Return the sources that have changed since the graph was built."""
        return changed_since_build(self.stored, self.location, self.settings) if self.location else []

    @property
    def warning(self) -> str | None:
        """Return why the graph cannot be trusted until the next build, or None if it can."""
        if UNFINISHED in self.stored.sources:
            return "The last build did not finish. Run `tracegraph build`."
        notes = skip_note("Sources that changed since the last build", self.stale)
        return f"{notes[0]}. Run `tracegraph build`." if notes else None
