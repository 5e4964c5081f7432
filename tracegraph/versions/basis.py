"""The record of what some code rests on, which a decision stores and which later versions are compared with."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from tracegraph.versions.dependencies import Dependencies, Reach
from tracegraph.versions.fingerprints import hash_of
from tracegraph.versions.parts import HASH_LENGTH, name_in_file

ITSELF = ""
"""This stands for the name of a link's own end, so that the end can be renamed."""
_MOST_NAMED = 100

Entry = tuple[str, str]
"""An entry is a definition's name without its file, and the hash of its part."""


@dataclass(frozen=True)
class Basis:
    """What some code rested on at one time.

    `code` has the hash of each of the nearest definitions by name, with those of namesakes joined by spaces. `more` is
    one hash of all the others, so that a record's size is bounded. `stops` names the code that had links of its own,
    each with one hash of what it rested on, which is compared only when it has lost those links.
    """

    code: Mapping[str, str] = field(default_factory=dict)
    stops: Mapping[str, str] = field(default_factory=dict)
    more: str | None = None

    @property
    def entries(self) -> set[Entry]:
        return {(name, each) for name, hashes in self.code.items() for each in hashes.split()}


class Bases:
    """Makes the records for one version of the code. `linked` has the ids of the code with links of its own."""

    def __init__(self, dependencies: Dependencies, linked: Collection[str]) -> None:
        self.dependencies, self.linked = dependencies, linked
        self.seal = cache(self._seal)

    def of(self, roots: Sequence[str], is_end: bool = False, most: int | None = _MOST_NAMED) -> Basis:
        """Return what some elements rest on. With `is_end` there is one, which is the end of a link."""
        reach = self.dependencies.reach_of_all(roots, self.linked)
        entries, hashes = self.entries(reach, is_end), defaultdict[str, list[str]](list)
        for name, value in entries:
            if name in hashes or most is None or len(hashes) < most:
                hashes[name].append(value)
        code = {name: " ".join(sorted(hashes[name])) for name in sorted(hashes)}
        return Basis(code, self.seals(reach.stops), digest(each for each in entries if each[0] not in code))

    def still_holds(self, end: str, basis: Basis, tagged: Container[str]) -> bool:
        """Return whether a link's end rests on just what was recorded, although more links may be confirmed by now.

        Only a new record can stop at code that has been `tagged` with a declared link since.
        """
        reach = self.dependencies.reach(end, RecordedStops(basis, self.linked))
        entries = self.entries(reach, is_end=True)
        named = {each for each in entries if each[0] in basis.code}
        has_same_stops = set(map(name_in_file, reach.stops)) == basis.stops.keys()
        is_same = named == basis.entries and digest(entries.keys() - named) == basis.more
        is_same = is_same and not any(each in tagged for each in reach.dependencies)
        return is_same and has_same_stops and all(each in self.linked for each in reach.stops)

    def entries(self, reach: Reach, is_end: bool = False) -> dict[Entry, str]:
        """Return the id of the element that each entry comes from, the nearest first."""
        own = reach.own
        if is_end and "::" not in own[0]:
            # The hash of a file or a package already covers all that is in it.
            own = own[:1]
        hashes, end = self.dependencies.hashes([*own, *reach.dependencies]), own[0] if is_end else None
        return {(ITSELF if each == end else name_in_file(each), value): each for each, value in hashes.items()}

    def seals(self, stops: Iterable[str]) -> dict[str, str]:
        found = defaultdict(set)
        for each in stops:
            found[name_in_file(each)].add(self.seal(each))
        return {name: " ".join(sorted(found[name])) for name in sorted(found)}

    def _seal(self, element: str) -> str:
        reach = self.dependencies.reach_of_all([element], self.linked, with_members=False)
        return digest([*self.entries(reach, is_end=True), *((name_in_file(each), "") for each in reach.stops)]) or "-"


def digest(entries: Iterable[Entry]) -> str | None:
    tokens = [token for entry in sorted(set(entries)) for token in entry]
    return hash_of(tokens)[:HASH_LENGTH] if tokens else None


def last_name(name: str) -> str:
    """Return a definition's own name, without its class or its parameters."""
    return name.partition("(")[0].rpartition(".")[2]


@dataclass(frozen=True)
class RecordedStops(Container[str]):
    """The ids at which a search has to stop to cover the same ground as a record did, whatever is linked now."""

    basis: Basis
    linked: Container[str]

    def __contains__(self, element: object) -> bool:
        stops, code = self.basis.stops, self.basis.code
        if not stops or not isinstance(element, str):
            return False
        if (name := name_in_file(element)) in stops:
            # Of two namesakes, one may have been watched and the other not.
            return name not in code or element in self.linked
        # Its class may have been renamed.
        return element in self.linked and name not in code and last_name(name) in map(last_name, stops)
