"""Goes through the history once, and finds the version of its requirement for which each link was declared."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tracegraph.audit.suspect.declared.slots import Birth, Declaration, Slot, followed, merged
from tracegraph.audit.suspect.declared.statements import REVIEWED, Statement
from tracegraph.git.lineage import Step, carried
from tracegraph.versions.wordings import Changes, Wording, update

_OLD_STAMP = 32
"""This is the length of the stamps of Doorstop 1, which we do not compute."""


class Standing(NamedTuple):
    """A requirement at one commit: its version, the commit that brought that, the hash before, and its links."""

    wording: Wording | None = None
    changed_in: str = ""
    changed_from: str = ""
    declared: Mapping[tuple[str, ...], list[Declaration]] = {}
    slots: Sequence[Slot] = ()


class Timelines:
    """The versions of all requirements. `changes` has, for each source, what each step did to it."""

    def __init__(self, steps: Sequence[Step], changes: Sequence[Sequence[Changes]], today: set[str]) -> None:
        self._steps = steps
        self.changes = list(self._joined(changes))
        self.known = self._ids_today(today)
        self.versions: dict[str, dict[str, Wording]] = defaultdict(dict)
        """Each requirement's versions, by their digests."""
        for step in self.changes:
            for name, (_, new) in step.items():
                self.versions[self.known[name]] |= {new.digest: new} if new else {}

    def may_have_changed(self, requirement: str) -> bool:
        versions = self.versions[requirement].values()
        return len({each.hash for each in versions}) > 1 or any(each.first_read_in for each in versions)

    def standings(
        self,
        watched: set[str],
        statements: Callable[[Step, Mapping[str, tuple[Wording | None, ...]]], Iterator[Statement]],
    ) -> dict[str, Standing]:
        """Return how the watched requirements stand after the last step."""
        held: dict[str, Standing] = {}
        for step, changes, (held, others) in zip(self._steps, self.changes, carried(self._steps), strict=True):
            said, wordings = defaultdict(list), dict[str, Wording | None]()
            for each in statements(step, changes):
                said[each.requirement].append(each)
            for name, (_, new) in changes.items():
                if (today := self.known[name]) in watched:
                    wordings[today] = new or wordings.get(today)
            brought = {name for other in others for name, each in other.items() if each is not held.get(name)}
            for name in {*said, *wordings, *brought}:
                before, sides = held.get(name, Standing()), [each[name] for each in others if name in each]
                after = self._after(name, before, sides, wordings.get(name, before.wording), said[name], step.commit)
                # Standings that are the same object need no comparing at the next merge.
                held[name] = next((each for each in (before, *sides) if each == after), after)
        return held

    def _after(
        self,
        name: str,
        before: Standing,
        sides: list[Standing],
        wording: Wording | None,
        said: list[Statement],
        commit: str,
    ) -> Standing:
        slots, declared = before.slots, dict(before.declared)
        if renamed := {each.origin: each.before for each in said if each.before}:
            slots = self._born(name, followed(slots, _all(declared | renamed)), before.wording, commit)
        update(declared, {each.origin: each.after or None for each in said})
        slots = followed(merged([slots, *(each.slots for each in sides)]) if sides else slots, _all(declared))
        same = (each for each in (before, *sides) if each.wording and wording and each.wording.hash == wording.hash)
        was = before.wording.hash if before.wording else ""
        change = next(((each.changed_in, each.changed_from) for each in same), (commit, was))
        return Standing(wording, *change, declared, self._born(name, slots, wording, commit))

    def _born(self, name: str, slots: list[Slot], wording: Wording | None, commit: str) -> list[Slot]:
        """Date the slots that are new, and those whose declaration now names the present version."""
        if wording is None:
            return slots

        def dated(slot: Slot) -> Slot:
            pins, hashes = set(slot.declaration.pins) - slot.pins, {wording.hash}
            if slot.is_gone or (slot.births and not pins):
                return slot
            named = {pin: {e.hash for e in self.versions[name].values() if _names(pin, e)} for pin in pins}
            naming = {pin for pin in pins if _names(pin, wording) or (not named[pin] and _may_name(pin, wording))}
            if not naming:
                # A new link that names another version is for that one, wherever a rebase has put its commit.
                hashes = set() if slot.births else set[str]().union(*named.values()) or hashes
            births = (Birth(each, commit, slot.declaration.end) for each in hashes)
            return slot._replace(births=slot.births.union(births), pins=slot.pins | naming)

        return list(map(dated, slots))

    def _joined(
        self, changes: Sequence[Sequence[Changes]]
    ) -> Iterator[dict[str, tuple[Wording | None, Wording | None]]]:
        """Yield each step's requirements before and after it, whichever source holds them."""
        self.last: dict[str, Wording] = {}
        states = [carried(self._steps) for _ in changes]
        for of_step in zip(*changes, strict=True):
            held = [next(each)[0] for each in states]

            def find(name: str, held: list[dict[str, Wording]] = held) -> Wording | None:
                return next((each[name] for each in held if name in each), None)

            before = {name: find(name) for each in of_step for name in each}
            for each, some in zip(held, of_step, strict=True):
                update(each, some)
            yield {name: (old, find(name)) for name, old in before.items()}
        self.last = {name: wording for each in reversed(held) for name, wording in each.items()} if changes else {}

    def _ids_today(self, today: set[str]) -> dict[str, str]:
        """Return today's id for each id. A requirement is renumbered if its text gets another id in one commit."""
        known = {name: name for step in self.changes for name in step}
        for step in reversed(self.changes):
            gone = {name: old for name, (old, new) in step.items() if old and not new and name not in today}
            come = defaultdict(list)
            for name, (old, new) in step.items() if gone else ():
                if new and not old:
                    come[_text_of(new)].append(name)
            for name, old in gone.items():
                if len(heirs := come[_text_of(old)]) == 1 and known[heirs[0]] in today:
                    known[name] = known[heirs[0]]
        return known


def _text_of(wording: Wording) -> tuple[str | None, ...]:
    """A new revision is no renumbering, since the links that name it are declared anew."""
    return wording.row["title"], wording.row["text"], wording.row["revision"]


def _all(declared: Mapping[tuple[str, ...], list[Declaration] | None]) -> Iterator[Declaration]:
    return (each for origin in sorted(declared) for each in declared[origin] or ())


def _names(pin: str, wording: Wording) -> bool:
    return pin in (wording.row["revision"], wording.stamps.own)


def _may_name(pin: str, wording: Wording) -> bool:
    """Return whether a pin is a stamp that we cannot compute, and so take on trust in the commit that brings it."""
    return pin.startswith(REVIEWED) or len(pin) == _OLD_STAMP or (len(pin) > _OLD_STAMP and not wording.stamps.own)
