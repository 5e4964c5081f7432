"""Making decisions. Each is on disk before its call returns; the graph gets them together."""

import getpass
import os
import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from io import FileIO

import polars as pl

from tracegraph.audit.snapshot import Snapshot
from tracegraph.decisions.file import FILE_NAME, Decision, append, locked
from tracegraph.decisions.layer import Ruling, layer_of, rulings_of
from tracegraph.errors import TracegraphError
from tracegraph.git import GitError, git
from tracegraph.graph.direction import KINDS, directed
from tracegraph.graph_schema import LINK_TYPES
from tracegraph.versions.artifacts import end_columns, ends_of, id_of, label_of


class Review:
    """Any number of decisions on one reading of the graph. `by` is by default git's `user.name`."""

    def __init__(self, snapshot: Snapshot) -> None:
        if snapshot.location is None or snapshot.ownership is None:
            raise TracegraphError(
                f"The repository of {snapshot.name}, which keeps {FILE_NAME}, is not here. Run this in a checkout."
            )
        self.snapshot = snapshot
        self._home, self._ownership = snapshot.location.home, snapshot.ownership
        self._unsaved = False
        # The file is read again only when somebody else has written to it.
        self._last_seen: tuple[int, int] | None = None
        self._in_force: dict[frozenset[str], tuple[Decision, ...]] = {}

    def confirm(
        self, one: str, other: str, *, by: str | None = None, reason: str | None = None, kind: str | None = None
    ) -> Decision:
        if kind not in (None, *KINDS):
            raise TracegraphError(f"{kind} is no kind of link. Use one of {', '.join(KINDS)}.")
        return self._decide("confirm", one, other, by, reason, kind)

    def reject(self, one: str, other: str, *, by: str | None = None, reason: str | None = None) -> Decision:
        return self._decide("reject", one, other, by, reason, None)

    def undo(
        self, one: str | None = None, other: str | None = None, *, by: str | None = None, reason: str | None = None
    ) -> Decision:
        """Take back the decision that stands on a pair, or else that person's latest. What it replaced stands again."""
        if (one is None) != (other is None):
            raise TracegraphError("Name both ends of the link, or neither for your latest decision.")
        by = by or self._user
        self._ruling_to_undo(self.snapshot.read_decisions(), one, other, by)
        with locked(self._home) as file:
            decisions = self.snapshot.read_decisions()
            ruling = self._ruling_to_undo(decisions, one, other, by)
            undone = [each for each in ruling.decisions if one or each.by == by][-1:]
            if ruling.gone:
                # Its earlier decisions would be as stale as this one.
                undone = [
                    each for each in decisions if frozenset(self.snapshot.renames.ends_today(each)) == ruling.pair
                ]
            decision = self._new("undo", ruling.source, ruling.target, by, reason, undone)
            append(file, decision)
        self._unsaved = True
        return decision

    def save(self) -> None:
        """Write the graph. The lock keeps a slower writer from putting older decisions over newer ones."""
        if not self._unsaved:
            return
        try:
            with locked(self._home):
                decisions = self.snapshot.read_decisions()
                if self.snapshot.store.shared:
                    layer = self.snapshot.layer_beside_others(decisions)
                else:
                    layer = layer_of(decisions, self._rulings(decisions))
                self.snapshot.store.replace(self.snapshot.name, [layer])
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
                self._in_force = {each.pair: each.decisions for each in self._rulings(self.snapshot.read_decisions())}
            before = self._in_force.get(frozenset((source, target)), ())
            kind = kind or next((each.kind for each in before if each.kind), usual_kind)
            decision = replace(
                self._new(verdict, source, target, by or self._user, reason, before),
                kind=kind if verdict == "confirm" else None,
                source_hash=hashes[0],
                target_hash=hashes[1],
            )
            if len(before) == 1 and _says_the_same(before[0], decision):
                decision = before[0]
            else:
                append(file, decision)
            self._in_force[frozenset((source, target))], self._last_seen = (decision,), _state_of(file)
        self._unsaved = True
        return decision

    def _new(
        self, verdict: str, source: str, target: str, by: str, reason: str | None, replaced: Sequence[Decision]
    ) -> Decision:
        at = datetime.now(UTC).isoformat(timespec="milliseconds")
        decision = Decision(uuid.uuid4().hex[:12], at, verdict, source, target, commit=self.snapshot.past.head)
        replaces, project = tuple(each.id for each in replaced), self._ownership.scope((source, target))
        return replace(decision, by=by, reason=reason or None, replaces=replaces, project=project)

    def _link_between(self, one: str, other: str) -> tuple[str, str, str]:
        """Its source, target and kind. A link that the graph has keeps its direction."""
        if one == other:
            raise TracegraphError(f"Both ends are {one}. Name two artifacts.")
        graph, ways = self.snapshot.stored, [end_columns(one, other), end_columns(other, one)]
        held = [row for name in LINK_TYPES for way in ways for row in graph[name].filter(**way).iter_rows(named=True)]
        ends = ends_of(held[0]) if held else (one, other)
        usual = directed(pl.DataFrame([end_columns(*ends)]), graph, turn_requirements=not held).row(0, named=True)
        # To confirm a passing reference is to say that it is more than one.
        kind = next((row["kind"] for row in held if row.get("kind") not in (None, "references")), usual["kind"])
        return *ends_of(usual), kind

    def _ruling_to_undo(self, decisions: Sequence[Decision], one: str | None, other: str | None, by: str) -> Ruling:
        rulings = self._rulings(decisions)
        if one is None or other is None:
            own = [(each.time, n) for n, ruling in enumerate(rulings) for each in ruling.decisions if each.by == by]
            if not own:
                raise TracegraphError(f"No decision by {by} stands. To undo somebody else's, name its two ends.")
            return rulings[max(own)[1]]
        gone = {name: end for ruling in rulings for end in ruling.gone for name in (end, id_of(end))}
        pair = {gone.get(name) or self._find(name) for name in (one, other)}
        for ruling in rulings:
            if ruling.pair == pair:
                return ruling
        raise TracegraphError(f"No decision stands on {one} and {other}. `tracegraph decisions` lists those that do.")

    def _rulings(self, decisions: Sequence[Decision]) -> list[Ruling]:
        return rulings_of(decisions, self.snapshot.artifacts, self.snapshot.renames)

    def _find(self, name: str) -> str:
        found = self.snapshot.find(name)
        if label_of(found) == "TestResult":
            raise TracegraphError(f"{name} is a test's result. Name the test itself.")
        return found

    @cached_property
    def _user(self) -> str:
        try:
            return git(self._home, "config", "user.name").decode(errors="replace").strip()
        except GitError:
            return getpass.getuser()


def _state_of(file: FileIO) -> tuple[int, int]:
    status = os.fstat(file.fileno())
    return status.st_size, status.st_mtime_ns


def _says_the_same(old: Decision, new: Decision) -> bool:
    """A script that runs twice adds no line."""
    return replace(new, id=old.id, at=old.at, commit=old.commit, replaces=old.replaces, project=old.project) == old
