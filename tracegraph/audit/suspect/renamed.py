"""Recognises the definitions that were only renamed since a record was made.

A rename changes the text of all that use the name. It counts as no change only if putting the old names back gives
exactly the recorded hashes, so a wrong guess at which name became which leaves the link suspect.
"""

from collections.abc import Callable, Container, Mapping
from dataclasses import replace
from difflib import SequenceMatcher

from tracegraph.versions.basis import ITSELF, Bases, Basis, Entry, last_name
from tracegraph.versions.dependencies import Reach
from tracegraph.versions.parts import name_in_file

Renames = dict[str, str]
"""This gives the old name of each definition by its new one."""
NamesIn = Callable[[str], Container[str]]
"""This returns the names that a file defined when the record was made, or none if git cannot tell."""
_MOST_ROUNDS = 10
_MOST_COMPARED = 500


def with_renamed_stops(bases: Bases, basis: Basis, reach: Reach) -> tuple[Basis, Renames]:
    """Give the record today's names for the linked code at which it stopped. `reach` ends at today's linked code."""
    renames, stops = {}, dict(basis.stops)
    for each in reach.stops if stops else ():
        if (name := name_in_file(each)) not in basis.stops and name not in basis.code:
            same = [old for old, seal in stops.items() if seal == bases.seal(each) and not _is_defined(bases, old)]
            if same:
                old = _most_alike(name, same)
                renames[last_name(name)], stops[name] = last_name(old), stops.pop(old)
    return replace(basis, stops=stops), renames


def under_old_names(
    bases: Bases, then: set[Entry], now: dict[Entry, str], known: Renames, names_in: NamesIn
) -> dict[Entry, str]:
    """Return today's entries, with the recorded entry in place of each that differs from it only by renames.

    Two variables or types that look alike are not the same, so one counts as renamed only if its file shows that.
    """
    lost, renames, dependencies = then - now.keys(), dict(known), bases.dependencies
    gone = {(name, value) for name, value in lost if name != ITSELF and not _is_defined(bases, name)}
    others = {entry: element for entry, element in now.items() if entry not in then}
    if not (gone or renames) or len(others) > _MOST_COMPARED:
        return now
    names, matched = {name for name, _ in then}, dict[Entry, Entry]()
    for _ in range(_MOST_ROUNDS):
        count = len(matched)
        for entry in sorted(others.keys() - matched.keys()):
            name, part = entry[0], dependencies.part(others[entry])
            value = part.hash_under(renames) if part else entry[1]
            if (old_name := _respelled(name, renames), value) in lost:
                matched[entry] = (old_name, value)
            elif same := [old for old, held in gone - set(matched.values()) if held == value and name not in names]:
                old_name, element = _most_alike(name, same), others[entry]
                if not (part and part.is_interchangeable):
                    held = names_in(dependencies.path(element))
                    if name in held or old_name not in held:
                        continue
                matched[entry], renames[last_name(name)] = (old_name, value), last_name(old_name)
        if len(matched) == count:
            break
    return {matched.get(entry, entry): element for entry, element in now.items()}


def _is_defined(bases: Bases, name: str) -> bool:
    return name.partition("(")[0] in bases.dependencies.names


def _respelled(name: str, renames: Mapping[str, str]) -> str:
    return ".".join(renames.get(each, each) for each in name.split("."))


def _most_alike(name: str, others: list[str]) -> str:
    return max(sorted(others), key=lambda each: SequenceMatcher(None, name, each).ratio())
