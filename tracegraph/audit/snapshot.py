"""A project as an audit sees it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import polars as pl

from tracegraph.audit.exemptions import Exemptions
from tracegraph.audit.staleness import changed_since_build
from tracegraph.decisions.file import Decision, digest_of
from tracegraph.decisions.layer import LAYER, Ruling, layer_of, rulings_of
from tracegraph.decisions.ownership import Ownership
from tracegraph.decisions.renames import Renames
from tracegraph.explore.lookup import Lookup
from tracegraph.graph import Graph, Layer
from tracegraph.graph_schema import ARTIFACT_LABELS
from tracegraph.loaders.formats.text import skip_note
from tracegraph.loaders.location import locate
from tracegraph.loaders.sources import head_in
from tracegraph.settings import read_settings
from tracegraph.store import Store
from tracegraph.versions.artifacts import Artifacts, ends_of, label_of
from tracegraph.versions.history import Past
from tracegraph.versions.originals import Originals
from tracegraph.versions.requirements import OldRequirements


class Snapshot:
    """The stored graph under the decisions file as it is now, which a `git pull` may have changed."""

    def __init__(self, store: Store, name: str, working: Path) -> None:
        self.store = store
        self.name = name
        self.stored = stored = store.read(name)
        self.location = location = locate(stored, working)
        self.settings = location.settings() if location else read_settings(working)
        self.exemptions = Exemptions(self.settings)
        self.artifacts = Artifacts(stored, Originals(stored, location).of)
        self.commit = head_in(stored)
        self.past = Past(location.top if location else None, self.commit)
        self.renames = Renames(self.artifacts, self.past)
        self.old_requirements = OldRequirements(self.artifacts, self.past, self.settings.columns)
        self.ownership = Ownership(self.artifacts, location, self.past) if location else None
        self.decisions = self.read_decisions()

    def read_decisions(self) -> list[Decision]:
        """The project's own, as their file has them now."""
        return self.ownership.decisions()[0] if self.ownership else []

    def find(self, name: str) -> str:
        """`Label:ID` for any name that a command takes."""
        if label_of(name) in ARTIFACT_LABELS and name in self.artifacts:
            return name
        return ":".join(Lookup(self.store, self.name).find(name))

    @cached_property
    def stale(self) -> list[str]:
        """The sources that differ from what the graph was built from."""
        return changed_since_build(self.stored, self.location, self.settings) if self.location else []

    @property
    def warning(self) -> str | None:
        """Why the graph cannot be trusted until the next build."""
        if self.store.unfinished(self.name):
            return "The last build did not finish. Run `tracegraph build`."
        notes = skip_note("Sources that changed since the last build", self.stale)
        return f"{notes[0]}. Run `tracegraph build`." if notes else None

    @cached_property
    def rulings(self) -> list[Ruling]:
        return rulings_of(self.decisions, self.artifacts, self.renames)

    @cached_property
    def graph(self) -> Graph:
        held = self.stored["Layer"].filter(id=LAYER)["digest"].to_list()
        if self.location is None or held == [digest_of(self.decisions)] * bool(self.decisions):
            return self.stored
        return self.stored.replacing([layer_of(self.decisions, self.rulings)])

    def layer_beside_others(self, decisions: Sequence[Decision]) -> Layer:
        """For a graph that several checkouts write to: these decisions, and theirs on all other pairs."""
        layer = layer_of(decisions, rulings_of(decisions, self.artifacts, self.renames))
        ours = {frozenset(self.renames.ends_today(each)) for each in decisions}
        tables, digest, latest = dict(layer.tables), layer.digest, self.store.read(self.name)
        for name, table in layer.tables.items():
            held = latest[name].filter(layer=LAYER)
            is_theirs = [frozenset(ends_of(edge)) not in ours for edge in held.iter_rows(named=True)]
            tables[name] = pl.concat([table, held.filter(pl.Series(is_theirs, dtype=pl.Boolean))])
            digest = None if any(is_theirs) else digest
        return replace(layer, tables=tables, digest=digest)
