"""A stored graph, together with the decisions in its checkout and the history that following them takes."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from tracegraph.decisions.file import FILE_NAME, Decision, digest_of
from tracegraph.decisions.layer import LAYER, DecidedLink, decided_links, layer_of
from tracegraph.decisions.ownership import Ownership
from tracegraph.decisions.renames import Renames
from tracegraph.graph import Graph, Layer
from tracegraph.graph.names import find_artifact
from tracegraph.graph.refs import Ref
from tracegraph.graph.state import BuildState, reader_name
from tracegraph.loaders.formats.skipped import skip_note
from tracegraph.loaders.location import locate
from tracegraph.loaders.sources import head_in
from tracegraph.settings import Settings, read_settings
from tracegraph.versions.artifacts import Artifacts
from tracegraph.versions.dependencies import Dependencies, linked_code
from tracegraph.versions.fingerprints import hash_of
from tracegraph.versions.history import FileHistory
from tracegraph.versions.originals import Originals

_SHOWN_LAYERS = ("code", "docs", "requirements", "issues")


class DecidedGraph:
    """A stored graph and the decisions file as it is now, which a `git pull` may have changed since the build.

    `location` is None if the checkout cannot be found from the `working` folder. Each part is made when first used.
    """

    def __init__(self, stored: Graph, working: Path) -> None:
        self.stored = stored
        self.location, self._working = locate(stored, working), working

    @cached_property
    def settings(self) -> Settings:
        return self.location.settings() if self.location else read_settings(self._working)

    @cached_property
    def shown_commit(self) -> str | None:
        """Return the commit that a decision records: the latest that is known to have what the graph shows."""
        return self.commit or self.history.head

    @cached_property
    def commit(self) -> str | None:
        """Return the commit that the graph was built from."""
        return head_in(self.stored)

    @cached_property
    def sources_digest(self) -> str:
        """Return a hash of the code and texts in the graph, which tells whether a person was shown just these."""
        digests = sorted(self.stored.digests.items())
        return hash_of(f"{name} {digest}" for name, digest in digests if name.partition(":")[0] in _SHOWN_LAYERS)

    @cached_property
    def is_read_by_this_release(self) -> bool:
        return BuildState.of(self.stored).reader == reader_name()

    @cached_property
    def first_format_layers(self) -> set[str]:
        """Return the layers that the first release stored, which lack attributes, conditions and most uses."""
        return set(self.stored["Layer"].filter(format=1)["id"])

    @cached_property
    def artifacts(self) -> Artifacts:
        return Artifacts(self.stored, Originals(self.stored, self.location).of)

    @cached_property
    def dependencies(self) -> Dependencies:
        """Return what code rests on. The first release stored too few edges, so its files are resolved again."""
        if "code" not in self.first_format_layers:
            return Dependencies(self.stored, self.artifacts.source)
        paths = self.stored.select("CodeElement", "id", kind="file")["id"]
        return Dependencies.of_texts({path: self.artifacts.source(path) for path in paths}, self.history.folder)

    @cached_property
    def linked_code(self) -> set[str]:
        """Return the ids of the code that has links of its own, at which a search for dependencies stops."""
        return linked_code(self.graph)

    @cached_property
    def tagged_code(self) -> set[str]:
        """Return the ids of the code that has a declared link."""
        return linked_code(self.graph, ["declared"])

    @cached_property
    def history(self) -> FileHistory:
        return FileHistory(self.location.top if self.location else None, self.commit)

    @cached_property
    def renames(self) -> Renames:
        return Renames(self.artifacts, self.history)

    @cached_property
    def ownership(self) -> Ownership | None:
        return Ownership(self.artifacts, self.location, self.history) if self.location else None

    @cached_property
    def decisions(self) -> list[Decision]:
        """Return the project's own decisions, as the file had them when they were first asked for."""
        return self.read_decisions()

    @cached_property
    def decided_links(self) -> list[DecidedLink]:
        return self.links_of(self.decisions)

    @cached_property
    def graph(self) -> Graph:
        """Return the stored graph with the file's decisions in place of the stored ones."""
        held = self.stored["Layer"].filter(id=LAYER)["digest"].to_list()
        if self.location is None or held == [digest_of(self.decisions)] * bool(self.decisions):
            return self.stored
        return self.stored.replacing([layer_of(self.decisions, self.decided_links)])

    def find(self, name: str) -> Ref:
        """Return the artifact that a name given to a command stands for."""
        return find_artifact(self.stored, name)

    def read_decisions(self) -> list[Decision]:
        """Read the project's own decisions from the file again."""
        return self.ownership.decisions()[0] if self.ownership else []

    def links_of(self, decisions: Sequence[Decision]) -> list[DecidedLink]:
        """Group the decisions that are in force by the link that they are about."""
        return decided_links(decisions, self.artifacts, self.renames)


def decision_layers(graph: Graph, working: Path) -> list[Layer]:
    """Return the decisions file as a layer. Return none if the checkout is not here, so the graph keeps its own."""
    decided = DecidedGraph(graph, working)
    if (location := decided.location) is None:
        return []
    has_file = any(os.path.lexists(folder / FILE_NAME) for folder in (location.home, location.top))
    if not has_file or decided.ownership is None:
        return [Layer(LAYER)] if LAYER in graph.sources else []
    decisions, others = decided.ownership.decisions()
    layer = layer_of(decisions, decided.links_of(decisions)) if decisions else Layer(LAYER)
    pairs = dict.fromkeys(f"{Ref(each.source).id} and {Ref(each.target).id}" for each in others)
    notes = skip_note("Decisions that belong to another project in this repository", list(pairs))
    return [replace(layer, notes=[*layer.notes, *notes])]
