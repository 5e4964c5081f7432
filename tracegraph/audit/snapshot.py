"""One reading of a project, from which every report is made."""

from functools import cached_property
from pathlib import Path

from tracegraph.audit.evidence import Evidence
from tracegraph.audit.exemptions import Exemptions
from tracegraph.audit.staleness import changed_since_build
from tracegraph.decisions.decided_graph import DecidedGraph
from tracegraph.graph import Graph
from tracegraph.graph_schema import UNFINISHED
from tracegraph.loaders.formats.skipped import skip_note
from tracegraph.settings import read_settings
from tracegraph.store import Store
from tracegraph.versions.requirements import OldRequirements


class Snapshot(DecidedGraph):
    """One reading of a project: its graph and decisions, its settings, and whether its sources have changed."""

    def __init__(self, store: Store, name: str, graph: Graph, working: Path) -> None:
        super().__init__(graph, working)
        self.store = store
        self.name = name
        self.settings = self.location.settings() if self.location else read_settings(working)
        self.exemptions = Exemptions(self.settings)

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
