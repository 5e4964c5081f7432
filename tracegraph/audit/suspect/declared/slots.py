"""Follows the declarations of one requirement from commit to commit, so that a moved one keeps its date."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

_ALIKE = 0.7


class Declaration(NamedTuple):
    """One statement that a requirement is linked to `end`, which is a reference or a name that fits nothing today.

    `way` is how it is stated. `name`, `body` and `words` tell the end again after a rename: they are its name without
    the file, a hash of its content, and the words of both. `role` is `test`, `code` or `item`, or empty if unknown.
    `pins` are the revisions or stamps by which the statement names a version of the requirement.
    """

    way: str
    end: str
    role: str = ""
    name: str = ""
    body: str = ""
    words: frozenset[str] = frozenset()
    pins: tuple[str, ...] = ()


class Birth(NamedTuple):
    """A link was declared, or declared anew, in `commit`, for the version of the requirement that has `hash`."""

    hash: str
    commit: str
    end: str


class Slot(NamedTuple):
    """A link through its history. A link that is gone keeps its slot, so that putting it back clears nothing.

    There are several births if it was declared on several branches or named a later revision. There are none as long
    as the requirement does not exist. `pins` are those that have given a birth.
    """

    declaration: Declaration
    births: frozenset[Birth] = frozenset()
    pins: frozenset[str] = frozenset()
    is_gone: bool = False


_SAME: tuple[Callable[[Declaration], tuple[Hashable, ...]], ...] = (
    lambda each: (each.way, each.end, each.body or "-"),
    lambda each: (each.way, each.name, each.body),
    lambda each: (each.way, each.body),
    lambda each: (each.way, each.end),
    lambda each: (each.end,),
    lambda each: (each.name,),
)
"""The signs that two declarations are the same one, the surest first. A sign with an empty part does not count."""


def followed(slots: Sequence[Slot], declarations: Iterable[Declaration]) -> list[Slot]:
    """Give each declaration the slot that it had. One that is really new gets a slot without births."""
    new = list({each[:2]: each for each in declarations}.values())
    old, found = sorted(slots, key=lambda each: each.is_gone), []
    for sign in _SAME:
        if not old or not new:
            break
        waiting = defaultdict(list)
        for slot in reversed(old):
            waiting[sign(slot.declaration)].append(slot)
        unmatched = []
        for each in new:
            if all(key := sign(each)) and waiting[key]:
                found.append(waiting[key].pop()._replace(declaration=each, is_gone=False))
            else:
                unmatched.append(each)
        left = {id(slot) for some in waiting.values() for slot in some}
        old, new = [slot for slot in old if id(slot) in left], unmatched
    # An end that had a link keeps its date, even if its former content has moved on and taken the slot along.
    by_end = {slot.declaration.end: slot for slot in slots}
    # A copy has the date of its original, or copying it first and deleting the original later would clear it.
    by_content = {(slot.declaration.name, slot.declaration.body): slot for slot in slots if slot.declaration.body}
    heirs = {each: was for each in new if (was := by_end.get(each.end) or by_content.get((each.name, each.body)))}
    heirs |= _heirs(old, [each for each in new if each not in heirs])
    found += (heirs.get(each, Slot(each))._replace(declaration=each, is_gone=False) for each in new)
    return found + [slot._replace(is_gone=True) for slot in old]


def _heirs(old: Sequence[Slot], new: Sequence[Declaration]) -> dict[Declaration, Slot]:
    """Pair the declarations that came with those that went, the most alike first.

    One that goes in the same commit in which another comes has moved, however little their ends share. If several fit
    equally well, they all take its date, because a wrong guess would clear a suspect link.
    """
    pairs = []
    for number, slot in enumerate(old):
        for each in new:
            was, likeness = slot.declaration, _likeness(slot.declaration.words, each.words)
            may_move = not slot.is_gone and (not was.role or not each.role or was.role == each.role != "item")
            if may_move or likeness >= _ALIKE:
                is_near = was.end.partition("::")[0] == each.end.partition("::")[0]
                pairs.append(((not slot.is_gone, likeness, is_near), number, each))
    heirs: dict[Declaration, Slot] = {}
    taken: dict[int, object] = {}
    for score, number, each in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if each not in heirs and taken.setdefault(number, score) == score:
            heirs[each] = old[number]
    return heirs


def _likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other) if one and other else 0


def merged(sides: Iterable[Sequence[Slot]]) -> list[Slot]:
    """Join the slots of a merge's parents."""
    joined: dict[tuple[str, ...], Slot] = {}
    for slot in (slot for side in sides for slot in side):
        held = joined.setdefault(key := (slot.declaration.way, slot.declaration.end), slot)
        if held is not slot:
            declaration = (slot if held.is_gone else held).declaration
            joined[key] = Slot(
                declaration, held.births | slot.births, held.pins | slot.pins, held.is_gone and slot.is_gone
            )
    return list(joined.values())
