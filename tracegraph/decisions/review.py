"""Makes decisions. Each is on disk before its call returns, and the graph gets them all in one write."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from io import FileIO
from typing import Generic, TypeVar

import polars as pl

from tracegraph.decisions.attestations import METHODS, Implementations, attested_links, attested_record
from tracegraph.decisions.decided_graph import DecidedGraph
from tracegraph.decisions.file import FILE_NAME, Decision, append, deciding_user, locked, new_decision
from tracegraph.decisions.layer import LAYER, DecidedLink, layer_of
from tracegraph.decisions.signing import rests_on
from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph, Layer
from tracegraph.graph.direction import KINDS, directed
from tracegraph.graph.refs import Ref, end_columns, ends_of
from tracegraph.graph.state import READER
from tracegraph.graph_schema import LINK_TYPES
from tracegraph.store import Store
from tracegraph.versions.basis import Bases

Decided = TypeVar("Decided", bound=DecidedGraph)


class Review(Generic[Decided]):
    """Any number of decisions on one reading of the graph. `by` is by default git's `user.name`.

    `save` writes them to `project` in `store`, and `find` resolves the names that users give.
    """

    def __init__(self, snapshot: Decided, store: Store, project: str) -> None:
        if snapshot.location is None or snapshot.ownership is None:
            raise TracegraphError(
                f"The repository of {project}, which keeps {FILE_NAME}, is not here. Run this in a checkout."
            )
        self.snapshot = snapshot
        self._store, self._project = store, project
        self._home, self._ownership = snapshot.location.home, snapshot.ownership
        self._unsaved = False
        # The file is read again only when somebody else has written to it.
        self._last_seen: tuple[int, int] | None = None
        self._in_force: dict[frozenset[Ref], tuple[Decision, ...]] = {}

    def confirm(
        self, one: str, other: str, *, by: str | None = None, reason: str | None = None, kind: str | None = None
    ) -> Decision:
        if kind not in (None, *KINDS):
            raise TracegraphError(f"{kind} is no kind of link. Use one of {', '.join(KINDS)}.")
        return self._decide("confirm", one, other, by, reason, kind)

    def reject(self, one: str, other: str, *, by: str | None = None, reason: str | None = None) -> Decision:
        return self._decide("reject", one, other, by, reason, None)

    def attest(
        self, requirement: str, *, method: str, reference: str, by: str | None = None, reason: str | None = None
    ) -> Decision:
        """Record that a method has verified a requirement. This replaces its earlier record of the same method."""
        if (method := method.lower()) not in METHODS:
            raise TracegraphError(f"{method} is no method that can be attested. Use one of {', '.join(METHODS)}.")
        if not reference.strip():
            raise TracegraphError("The reference is empty. Name the report or the review that has the evidence.")
        snapshot, source, target = self.snapshot, self._find(requirement), Ref.of("Evidence", method)
        if source.label != "Requirement":
            raise TracegraphError(f"{requirement} is no requirement. Name the requirement that was verified.")
        record = attested_record(snapshot, self._bases, source, Implementations(snapshot.graph).of(source))
        hashed, reader = snapshot.artifacts.version(source).hash, READER if snapshot.is_read_by_this_release else 0
        with locked(self._home) as file:
            held = attested_links(snapshot, snapshot.read_decisions())
            before = next((each.decisions for each in held if each.pair == {source, target}), ())
            decision = self._new("attest", source, target, by or self._user, reason, before)
            decision = replace(decision, reference=reference, source_hash=hashed, rests_on=record, reader=reader)
            if len(before) == 1 and _says_the_same(before[0], decision):
                return before[0]
            append(file, decision)
        self._unsaved = True
        return decision

    def undo(
        self, one: str | None = None, other: str | None = None, *, by: str | None = None, reason: str | None = None
    ) -> Decision:
        """Take back the decision in force on a pair, or else the latest of `by`. What it replaced applies again."""
        if (one is None) != (other is None):
            raise TracegraphError("Name both ends of the link, or neither for your latest decision.")
        by = by or self._user
        self._link_to_undo(self.snapshot.read_decisions(), one, other, by)
        with locked(self._home) as file:
            decisions = self.snapshot.read_decisions()
            link = self._link_to_undo(decisions, one, other, by)
            undone = [each for each in link.decisions if one or each.by == by][-1:]
            if link.gone:
                # An end is gone, so the earlier decisions on the pair are taken back too.
                undone = [each for each in decisions if frozenset(self.snapshot.renames.ends_today(each)) == link.pair]
            decision = self._new("undo", link.source, link.target, by, reason, undone)
            append(file, decision)
        self._unsaved = True
        return decision

    def save(self) -> None:
        """Write the decisions to the graph. The lock keeps a slower writer from putting older ones over newer ones."""
        if not self._unsaved:
            return
        try:
            with locked(self._home):
                decisions = self.snapshot.read_decisions()
                layer, latest = layer_of(decisions, self.snapshot.links_of(decisions)), self._store.read(self._project)
                layer = self._beside_others(layer, decisions, latest) if self._store.shared else layer
                self._store.write(self._project, latest.replacing([layer]))
        except (TracegraphError, OSError) as error:
            raise TracegraphError(
                f"The decisions are safe in {FILE_NAME}, and the next build adds them to the graph. {error}"
            ) from error
        self._unsaved = False

    def _decide(
        self, verdict: str, one: str, other: str, by: str | None, reason: str | None, kind: str | None
    ) -> Decision:
        source, target, usual_kind = self._link_between(self._find(one), self._find(other))
        hashes = [self.snapshot.artifacts.version(end).hash for end in (source, target)]
        with locked(self._home) as file:
            if _state_of(file) != self._last_seen:
                self._in_force = {
                    each.pair: each.decisions for each in self.snapshot.links_of(self.snapshot.read_decisions())
                }
            before = self._in_force.get(frozenset((source, target)), ())
            kind = kind or next((each.kind for each in before if each.kind), usual_kind)
            earlier = before[-1] if before else None
            record = rests_on(self.snapshot, self._bases, source, target, earlier) if verdict == "confirm" else None
            decision = replace(
                self._new(verdict, source, target, by or self._user, reason, before),
                kind=kind if verdict == "confirm" else None,
                source_hash=hashes[0],
                target_hash=hashes[1],
                rests_on=record,
                reader=READER if self.snapshot.is_read_by_this_release else 0,
            )
            if len(before) == 1 and _says_the_same(before[0], decision):
                decision = before[0]
            else:
                append(file, decision)
            self._in_force[frozenset((source, target))], self._last_seen = (decision,), _state_of(file)
        if (
            source.label == "Requirement"
            and target.label == "CodeElement"
            and decision.kind not in (None, "references")
        ):
            self._linked.add(target.id)
        self._unsaved = True
        return decision

    def _new(
        self, verdict: str, source: Ref, target: Ref, by: str, reason: str | None, replaced: Sequence[Decision]
    ) -> Decision:
        decision = new_decision(verdict, source, target, commit=self.snapshot.shown_commit)
        replaces, project = tuple(each.id for each in replaced), self._ownership.scope((source, target))
        return replace(decision, by=by, reason=reason or None, replaces=replaces, project=project)

    def _link_between(self, one: Ref, other: Ref) -> tuple[Ref, Ref, str]:
        """Return the source, the target and the kind of a link. A link that the graph has keeps its direction."""
        if one == other:
            raise TracegraphError(f"Both ends are {one}. Name two artifacts.")
        graph, directions = self.snapshot.stored, [end_columns(one, other), end_columns(other, one)]
        held = [
            row
            for name in LINK_TYPES
            for each in directions
            for row in graph.select(name, **each).iter_rows(named=True)
        ]
        ends = ends_of(held[0]) if held else (one, other)
        usual = directed(pl.DataFrame([end_columns(*ends)]), graph, turn_requirements=not held).row(0, named=True)
        # Whoever confirms a mere reference means a real link, so it gets the usual kind for its ends.
        kind = next((row["kind"] for row in held if row.get("kind") not in (None, "references")), usual["kind"])
        return *ends_of(usual), kind

    def _link_to_undo(self, decisions: Sequence[Decision], one: str | None, other: str | None, by: str) -> DecidedLink:
        attested = attested_links(self.snapshot, decisions)
        links = self.snapshot.links_of(decisions) + attested
        if one is None or other is None:
            own = [(each.time, n) for n, link in enumerate(links) for each in link.decisions if each.by == by]
            if not own:
                raise TracegraphError(f"No decision by {by} stands. To undo somebody else's, name its two ends.")
            return links[max(own)[1]]
        gone = {name: end for link in links for end in link.gone for name in (end, end.id)}
        if other.lower() in METHODS:
            named = {gone.get(one) or self._find(one), Ref.of("Evidence", other.lower())}
            if held := [each for each in attested if each.pair == named]:
                return held[0]
        pair = {gone.get(name) or self._find(name) for name in (one, other)}
        for link in links:
            if link.pair == pair:
                return link
        raise TracegraphError(f"No decision stands on {one} and {other}. `tracegraph decisions` lists those that do.")

    def _beside_others(self, layer: Layer, decisions: Sequence[Decision], latest: Graph) -> Layer:
        """Add to the layer what other checkouts that write to the same graph have decided on other pairs."""
        ours = {frozenset(self.snapshot.renames.ends_today(each)) for each in decisions}
        tables, digest = dict(layer.tables), layer.digest
        for name, table in layer.tables.items():
            held = latest.select(name).filter(layer=LAYER)
            is_theirs = [frozenset(ends_of(edge)) not in ours for edge in held.iter_rows(named=True)]
            tables[name] = pl.concat([table, held.filter(pl.Series(is_theirs, dtype=pl.Boolean))])
            digest = None if any(is_theirs) else digest
        return replace(layer, tables=tables, digest=digest)

    def _find(self, name: str) -> Ref:
        found = self.snapshot.find(name)
        if found.label == "TestResult":
            raise TracegraphError(f"{name} is a test's result. Name the test itself.")
        if found.label == "Setting":
            raise TracegraphError(f"{name} is a setting, which cannot be linked. Name the code that reads it.")
        return found

    @cached_property
    def _bases(self) -> Bases:
        return Bases(self.snapshot.dependencies, self._linked)

    @cached_property
    def _linked(self) -> set[str]:
        """The code with links of its own, including those that this review has confirmed."""
        return set(self.snapshot.linked_code)

    @cached_property
    def _user(self) -> str:
        return deciding_user(self._home)


def _state_of(file: FileIO) -> tuple[int, int]:
    status = os.fstat(file.fileno())
    return status.st_size, status.st_mtime_ns


def _says_the_same(old: Decision, new: Decision) -> bool:
    """Return whether a decision only repeats another, so that a script that runs twice adds no line."""
    circumstances = ("id", "at", "commit", "replaces", "project")
    return replace(new, **{name: getattr(old, name) for name in circumstances}) == old
