"""Compares what some code rests on today with what a decision recorded.

The search covers the same ground as the record did, so a link that is added or removed elsewhere raises no alarm by
itself. A change is left to another link only if that link was confirmed on the same version and so turns suspect.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tracegraph.audit.suspect.renamed import NamesIn, Renames, under_old_names, with_renamed_stops
from tracegraph.versions.basis import ITSELF, Bases, Basis, Entry, RecordedStops, digest, last_name
from tracegraph.versions.dependencies import Reach
from tracegraph.versions.parts import name_in_file

Recall = Callable[[Container[str]], set[Entry] | None]
"""This returns the entries at a decision's commit, searched up to some stops, or None if the commit is gone."""


class Difference(NamedTuple):
    """A definition that is `changed`, `new` or `gone`. It is `unknown` if only the hash of a whole group differs.

    `before` has its recorded hashes. `element` is its id today, and `state` changes with any further change to it.
    """

    kind: str
    name: str
    before: frozenset[str] = frozenset()
    element: str | None = None
    state: str | None = None


@dataclass(frozen=True)
class Comparison:
    """`watched_by` returns the entries that people have confirmed for an element's own links."""

    bases: Bases
    watched_by: Callable[[str], set[Entry]]

    def __call__(
        self,
        roots: Sequence[str],
        basis: Basis,
        recall: Recall,
        is_end: bool = False,
        names_in: NamesIn = lambda path: (),
    ) -> list[Difference]:
        bases, then, doubts, renames = self.bases, basis.entries, [], Renames()
        reach = bases.dependencies.reach_of_all(roots, RecordedStops(basis, bases.linked))
        if len(reach.stops) < len(basis.stops):
            basis, renames = with_renamed_stops(bases, basis, bases.dependencies.reach_of_all(roots, bases.linked))
            reach = bases.dependencies.reach_of_all(roots, RecordedStops(basis, bases.linked))
        now = bases.entries(reach, is_end)
        if basis.more and basis.more == digest(each for each in now if each[0] not in basis.code):
            then |= {each for each in now if each[0] not in basis.code}
        elif basis.more:
            doubts.append(Difference("unknown", ITSELF, state=digest(now)))
        doubts += [
            Difference("unknown", name, element=each, state=bases.seal(each))
            for each in reach.stops
            if each not in bases.linked and bases.seal(each) not in basis.stops.get(name := name_in_file(each), "")
        ]
        if doubts:
            unlinked = {each.name for each in doubts}
            wider = replace(basis, stops={name: seal for name, seal in basis.stops.items() if name not in unlinked})
            if (recalled := recall(RecordedStops(wider, bases.linked))) is None:
                now = {each: element for each, element in now.items() if each[0] in basis.code or not basis.more}
                return [*self._differences(roots, basis.entries, now, reach, renames, names_in), *doubts]
            then = basis.entries | {each for each in recalled if each[0] not in basis.code}
            reach = bases.dependencies.reach_of_all(roots, RecordedStops(wider, bases.linked))
            if then == (now := bases.entries(reach, is_end)).keys():
                # The commit may lack what was confirmed. It then cannot show that nothing changed.
                return [each for each in doubts if each.name == ITSELF]
        found = self._differences(roots, then, now, reach, renames, names_in)
        if found or len(reach.stops) >= len(basis.stops) or then != now.keys():
            return found
        reached = {last_name(name_in_file(each)) for each in (*reach.stops, *reach.dependencies, *reach.own)}
        return [Difference("gone", name) for name in basis.stops if last_name(name) not in reached]

    def _differences(
        self,
        roots: Sequence[str],
        then: set[Entry],
        now: dict[Entry, str],
        reach: Reach,
        renames: Renames,
        names_in: NamesIn,
    ) -> list[Difference]:
        if then == now.keys():
            return []
        found = _paired(then, under_old_names(self.bases, then, now, renames, names_in))
        near = self.bases.dependencies.reach_of_all(roots, self.bases.linked)
        own = {*near.own, *near.dependencies}
        linked = [each for each in reach.dependencies if each in self.bases.linked]

        def is_left_to_others(each: Difference) -> bool:
            if each.element in own:
                return False
            if each.kind == "new":
                return any(other.kind == "changed" for other in found)
            entries = {(each.name, value) for value in each.before}
            is_watched = any(entries <= self.watched_by(other) for other in linked)
            return is_watched and not (each.kind == "gone" and self._is_named(each.name, own))

        kept = [each for each in found if not is_left_to_others(each)]
        if not (changed := [each for each in kept if each.kind == "changed"]):
            return kept
        # What changed code has begun or ceased to use follows from that change, so it only counts towards its state.
        rest = [(each.name, each.state or "") for each in kept if each.kind != "changed"]
        return [each._replace(state=digest([(each.name, each.state or ""), *rest])) for each in changed]

    def _is_named(self, name: str, elements: Iterable[str]) -> bool:
        parts = map(self.bases.dependencies.part, elements)
        return any(last_name(name) in re.findall(r"\w+", each.text) for each in parts if each)


def _paired(then: set[Entry], now: dict[Entry, str]) -> list[Difference]:
    """Match the entries that differ by name. One that only has another class than before is no difference."""
    lost, gained = then - now.keys(), now.keys() - then
    moved = {(last_name(name), value) for name, value in lost} & {(last_name(name), value) for name, value in gained}
    before = defaultdict(set)
    for name, value in lost:
        if (last_name(name), value) not in moved:
            before[name].add(value)
    found = [
        Difference("changed" if name in before else "new", name, frozenset(before.get(name, ())), element, value)
        for (name, value), element in now.items()
        if (name, value) in gained and (last_name(name), value) not in moved
    ]
    left = sorted(before.keys() - {each.name for each in found})
    return found + [Difference("gone", name, frozenset(before[name])) for name in left]
