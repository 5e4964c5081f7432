"""The graph that a command is about to write."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tracegraph.decisions import layer as decisions
from tracegraph.decisions.decided_graph import decision_layers
from tracegraph.graph import Graph, Layer
from tracegraph.graph.state import BuildState
from tracegraph.graph_schema import ARTIFACT_LABELS, RELATIONSHIPS, UNFINISHED
from tracegraph.settings import Settings


class Draft:
    """A graph that jobs replace layers in. The store then gets all of those layers at once, or none.

    `name` is the project's if the user chose it. `allowed` are the places outside the repository that the settings may
    name. `earlier` is the same project under another name, whose sources a new one takes over.
    """

    def __init__(
        self,
        graph: Graph,
        settings: Settings,
        *,
        name: str = "",
        allowed: Sequence[Path] = (),
        earlier: Graph | None = None,
    ) -> None:
        self.settings, self.name, self.allowed = settings, name, allowed
        self.graph = self.stored = graph
        self.before = graph
        """The graph whose work the jobs may keep. It is the stored one, or an empty one after `forget`."""
        self.remembering = earlier or graph
        self.state = BuildState.of(graph)
        self.skipped: dict[str, Sequence[str]] = {}
        """The notes of each layer on what was skipped, and why."""
        self.is_unfinished = UNFINISHED in graph.sources

    @property
    def has_changed(self) -> bool:
        return self.graph.differs(self.before, *ARTIFACT_LABELS, *RELATIONSHIPS)

    def put(self, layers: Iterable[Layer]) -> None:
        if latest := {layer.name: layer for layer in layers}:
            self.graph = self.graph.replacing(list(latest.values()))
            self.skipped |= {name: layer.notes for name, layer in latest.items()}

    def record(self, **changes: Any) -> None:
        """Change the build's state. The first release kept `linked` as a layer, which goes."""
        self.state = replace(self.state, **changes)
        if self.state != BuildState.of(self.graph):
            self.put([self.state.layer(), Layer("linked")])

    def forget(self) -> None:
        """Begin again from nothing but the memory of the sources."""
        self.put(map(Layer, sorted(self.graph.layer_names)))
        self.record(reader=None, linked=None, placed=0)
        self.before = self.graph

    def decide(self) -> bool:
        """Bring in the decisions that were made since the draft last had them, and say whether there were any."""
        held = self.graph.digests.get(decisions.LAYER)
        layers = [each for each in decision_layers(self.graph, self.settings.folder) if each.digest != held]
        self.put(layers)
        return bool(layers)
