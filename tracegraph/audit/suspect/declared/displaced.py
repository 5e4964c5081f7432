"""Finds the markers that stayed where they were while the definition below them was removed or pushed away.

Such a marker then marks the next definition, its class or its whole file, which nobody declared. One version of a file
cannot show that, so the versions of each marked file are compared. They are parsed only if the lines below a marker
changed.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from tracegraph.audit.suspect.declared.in_code import CodeHistory, definitions_of, elements_of, live_markers
from tracegraph.audit.suspect.declared.sources import File
from tracegraph.git.lineage import Step
from tracegraph.loaders.files import suffix_of
from tracegraph.loaders.links.marked import MarkedFile
from tracegraph.versions.files import Version, code_versions, successor
from tracegraph.versions.fingerprints import hash_of

_LINES_BELOW = 6
_Link = tuple[str, str]
"""The name in a marker, and the fragment of what it marks."""


class Displacement(NamedTuple):
    """A marker stood on the definition with the fragment `was`, until `commit` removed that or parted the two."""

    was: str
    commit: str
    is_removed: bool


class _Place(NamedTuple):
    """`above` has the definitions that start above a marker. A marker inside a body is no heading."""

    above: list[str]
    is_heading: bool


class _Reading:
    """One version of a file."""

    def __init__(self, marked: MarkedFile, text: str) -> None:
        self._marked, self._text = marked, text
        self._definitions = definitions_of(elements_of(marked.path, text))

    @cached_property
    def versions(self) -> dict[str, Version]:
        return code_versions(self._marked.path, self._text)

    @cached_property
    def places(self) -> dict[_Link, _Place]:
        marked, found = self._marked, dict[_Link, _Place]()
        starts = {each.id.removeprefix(marked.path): each.start for each in self._definitions}
        for marker in (each for each in live_markers(marked) if each.scope in ("", "function", "class")):
            [end] = (each.removeprefix(marked.path) for each in marked.marked(marker, self._definitions))
            # A decorator is part of its definition, and yet another one can come between the two.
            is_heading = bool(end) and all(map(marked.leads_in, range(starts[end], marker.line + 1)))
            above = [each for each, start in starts.items() if start <= marker.line and (each != end or not is_heading)]
            found |= {(name, end): _Place(above, is_heading) for name in marker.names}
        return found

    def keys_in(self, later: "_Reading") -> dict[str, str]:
        """Return the later fragment of each definition that kept its name or its content."""
        new = defaultdict(list)
        for key in sorted(later.versions.keys() - self.versions.keys()):
            new[later.versions[key].hash].append(key)
        found = {}
        for key, version in self.versions.items():
            if key in later.versions:
                found[key] = key
            elif version.is_distinctive and len(same := new[version.hash]) == 1:
                found[key] = same[0]
        # Comparing similar bodies is slow, so only the marked definitions are followed through an edit as well.
        free = {key: each for key, each in later.versions.items() if key not in found.values()}
        edited = {end: successor(end, self.versions, free) for _, end in self.places if end not in found}
        return found | {key: now for key, now in edited.items() if now is not None}


class Displacements:
    """`require` is given the files that are about to be read, and refuses a clone that lacks them."""

    def __init__(self, steps: Sequence[Step], code: CodeHistory, require: Callable[[Sequence[File]], None]) -> None:
        self._code, self._require = code, require
        self._today = {path: blob for path, (_, blob) in steps[-1].edits.items() if blob}
        self._reading = lru_cache(4)(lambda file: _Reading(*code.marked(file)))
        self._below: dict[File, dict[str, list[str]]] = {}
        self._made_in: dict[File, Step] = {}
        for step in steps:
            for path, (old, new) in step.edits.items():
                if new and new != old:
                    self._made_in.setdefault((path, new), step)

    def among(self, paths: Collection[str]) -> Iterator[tuple[str, _Link, Displacement]]:
        """Yield each displaced marker in today's version of these files."""
        # Reading many files at once starts git less often.
        edited = Counter(path for path, _ in self._made_in)
        self._search([file for file in self._made_in if file[0] in paths and edited[file[0]] > 1])
        lineages = [self._lineage((path, self._today[path])) for path in sorted(paths) if path in self._today]
        lineages = [each for each in lineages if len(each) > 1]
        self._search([file for each in lineages for file in each])
        for files in lineages:
            held: dict[_Link, Displacement] = {}
            for old, new in pairwise(files):
                if held or self._may_displace(old, new):
                    held = _after(held, self._reading(old), self._reading(new), self._made_in[new].commit)
            yield from ((files[-1][0], link, each) for link, each in held.items())

    def _lineage(self, file: File) -> list[File]:
        """Return a file's versions, the oldest first. Each comes from the commit that first made it, on any branch."""
        files = [file]
        while step := self._made_in.get(file):
            old = step.edits[file[0]][0]
            earlier = (file[0], old) if old else self._renamed_from(file, step)
            if earlier is None:
                break
            files.append(file := earlier)
        return files[::-1]

    def _renamed_from(self, file: File, step: Step) -> File | None:
        """Return the deleted file that shares the most markers with a new one, if any does."""
        gone = [(path, old) for path, (old, new) in step.edits.items() if old and not new]
        gone = [each for each in gone if suffix_of(each[0]) == suffix_of(file[0])]
        if (same := [each for each in gone if each[1] == file[1]]) or not gone:
            return next(iter(same), None)
        self._search([file, *gone])
        shared = {each: len(self._below[each].keys() & self._below[file].keys()) for each in gone}
        return max(gone, key=shared.__getitem__) if any(shared.values()) else None

    def _search(self, files: Sequence[File]) -> None:
        if missing := [each for each in files if each not in self._below]:
            self._require(missing)
            self._below |= self._code.derived("below markers", missing, _lines_below)

    def _may_displace(self, old: File, new: File) -> bool:
        before, after = self._below[old], self._below[new]
        return any(not set(before[name]).issubset(after[name]) for name in before.keys() & after.keys())


def _lines_below(marked: MarkedFile) -> dict[str, list[str]]:
    """Return, by the name in each marker, a hash of the first lines of code below it."""
    found = defaultdict(list)
    for marker in live_markers(marked):
        first = marked.first_code(marker.line) - 1
        for name in marker.names:
            found[name].append(hash_of(marked.lines[first : first + _LINES_BELOW])[:12])
    return found


def _after(held: Mapping[_Link, Displacement], old: _Reading, new: _Reading, commit: str) -> dict[_Link, Displacement]:
    """Return the displaced markers after an edit, given those before it.

    A marker that follows the same definition as before has stayed. Any other was moved on purpose.
    """
    if old.places.keys() <= new.places.keys():
        return dict(held)
    keys, found = old.keys_in(new), dict[_Link, Displacement]()
    kept = set(keys.values())
    for (name, was), place in old.places.items():
        earlier = held.get((name, was))
        if (name, keys.get(was)) in new.places:
            found |= {(name, keys[was]): earlier} if earlier else {}
            continue
        before = [keys[each] for each in place.above if each in keys][-1:]
        had = {keys.get(end) for other, end in old.places if other == name}
        for (other, end), now in new.places.items() if earlier or place.is_heading else ():
            if other != name or end in had or [each for each in now.above if each in kept][-1:] != before:
                continue
            # A new definition that takes the old one's place or its content is that one, renamed or rewritten.
            content = old.versions[was].hash
            is_heir = end not in kept and (
                was not in keys or new.versions[end].hash == content != new.versions[keys[was]].hash
            )
            if earlier or not is_heir:
                found[name, end] = earlier or Displacement(was, commit, was not in keys)
    return {link: each for link, each in found.items() if link[1] != each.was}
