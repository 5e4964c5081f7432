"""Turns what each commit changed in fields, tables, reports and code into declarations about today's requirements."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from tracegraph.audit.suspect.declared.in_code import MARKER, TEST_NAME, CodeHistory, key_of, words_of
from tracegraph.audit.suspect.declared.in_files import REPORT, FileLinks
from tracegraph.audit.suspect.declared.slots import Declaration
from tracegraph.audit.suspect.declared.sources import File
from tracegraph.graph import Graph
from tracegraph.graph.names import is_one, prefix_of, prefixed
from tracegraph.graph.refs import Ref
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.links.code_targets import CodeTargets
from tracegraph.loaders.links.declared import DeclaredLinks
from tracegraph.loaders.links.fields import named_by
from tracegraph.loaders.links.named import Link
from tracegraph.loaders.results.names import TestNames, unprefixed
from tracegraph.paths import is_test_file
from tracegraph.versions.wordings import Wording

FIELD = "field"
REVIEWED = "reviewed "
"""A pin that starts so stands in the requirement itself, and so names whichever version first has it."""
_NOWHERE = Place("")


class Statement(NamedTuple):
    """What one place, the `origin`, says of a requirement after a commit.

    A file of code may have renamed its functions since it was last parsed, so it also says what it had `before`.
    """

    requirement: str
    origin: tuple[str, ...]
    after: list[Declaration]
    before: list[Declaration] | None = None


class Statements:
    """`known` has today's id for every id that a requirement ever had. Only `watched` requirements get statements."""

    def __init__(self, graph: Graph, top: Path, known: Mapping[str, str], watched: Collection[str]) -> None:
        self._graph, self._known, self._watched = graph, known, watched
        self._declared = DeclaredLinks(graph)
        self._code = CodeTargets(self._declared, graph, top)
        self._named, self._in_field = cache(self._find), cache(self._find_in_field)
        self._by_key = defaultdict(list)
        for each in watched:
            self._by_key[key_of(unprefixed(each))].append(each)

    def of_fields(self, name: str, old: Wording | None, new: Wording | None) -> Iterator[Statement]:
        """Yield what a requirement's own fields say, of itself and of the requirements that they name."""
        owner = self._known[name]
        said: dict[str, list[Declaration]] = {each: [] for each, _ in self._fields(owner, old)}
        for each, declaration in self._fields(owner, new):
            said.setdefault(each, []).append(declaration)
        return (Statement(each, (FIELD, name), some) for each, some in said.items())

    def of_file(
        self, files: FileLinks, path: str, way: str, prefix: str, blobs: tuple[str | None, ...]
    ) -> Iterator[Statement]:
        for is_there, pairs in enumerate(files.changes(way, path, prefix, blobs)):
            for pair in pairs:
                for one, other in [(pair[:2], pair[2:])] + [(pair[2:], pair[:2])] * (way != REPORT):
                    for each in self._watched_in(self._named(*one, prefix) if "Requirement" in one[1] else []):
                        ends = self._test(*other) if way == REPORT else self._named(*other, prefix)
                        yield Statement(each, (way, path, *pair), _to(way, other[0], ends) if is_there else [])

    def of_code(
        self,
        code: CodeHistory,
        mentions: Mapping[File, list[dict[str, object]]],
        path: str,
        blobs: tuple[str | None, ...],
        always: bool,
    ) -> Iterator[Statement]:
        """Yield the statements about each requirement that the file names more or less often than before."""
        (old, old_keys), (new, keys) = (mentions[path, blob] if blob else ({}, {}) for blob in blobs)
        names = (name for name in {*old, *new} if always or old.get(name) != new.get(name))
        touched = {each for name in names for each in self.in_marker(name)}
        for key in self._by_key.keys() & {*old_keys, *keys}:
            touched.update(self._by_key[key] if always or old_keys.get(key) != keys.get(key) else ())
        if touched:
            before, after = (self._in_code(code, (path, blob), touched) if blob else {} for blob in blobs)
            for each in touched:
                yield Statement(each, (MARKER, path), after.get(each, []), before.get(each, []))

    def _in_code(self, code: CodeHistory, file: File, wanted: set[str]) -> dict[str, list[Declaration]]:
        found, declarations = defaultdict[str, list[Declaration]](list), code.declarations(file)
        for name, some in declarations[MARKER].items():
            for each in wanted.intersection(self.in_marker(name)):
                found[each] += some
        for each in wanted if declarations[TEST_NAME] else ():
            sought = f" {' '.join(words_of(unprefixed(each)))} "
            for line, some in declarations[TEST_NAME].items():
                _, is_in, rest = f" {line} ".partition(sought)
                found[each] += some if is_in and not rest[:1].isdigit() else ()
        return found

    def _fields(self, owner: str, wording: Wording | None) -> Iterator[tuple[str, Declaration]]:
        for link in map(Link.parse, wording.row["links"] if wording else ()):
            assert wording
            ends, stamp = self._in_field(owner, link.role, link.name), wording.stamps.links.get(link.name)
            if owner in self._watched:
                pins = tuple(REVIEWED + each for each in (stamp, wording.stamps.reviewed) if each)
                for each in _to(FIELD, link.name, ends):
                    yield owner, each._replace(pins=pins, role="item" if link.role == "parent" else each.role)
            for named in self._watched_in(ends):
                # In OpenFastTrace, a new revision of the item that holds the link is the same item.
                stem, words = owner.rpartition("~")[0], frozenset(words_of(wording.row["text"]))
                yield (
                    named,
                    Declaration(FIELD, f"Requirement:{owner}", "item", stem, "", words, (stamp,) if stamp else ()),
                )

    def in_marker(self, name: str) -> list[str]:
        found = self._declared.revisions.ending_in(name) if name[:1] == "~" else self._named(name, "Requirement", "")
        return self._watched_in(found)

    def _watched_in(self, ends: list[Ref]) -> list[str]:
        return [each.id for each in ends if each.label == "Requirement" and each.id in self._watched]

    def _find(self, written: str, labels: str, prefix: str) -> list[Ref]:
        if "Requirement" in labels and (known := self._once_called(written, prefix)):
            return known
        return self._declared.find("", written, _NOWHERE, labels.split(), prefix)

    def _find_in_field(self, owner: str, role: str, written: str) -> list[Ref]:
        if role not in ("parent", "child", "linked", "keyword"):
            return []
        known = self._once_called(written, prefix_of(owner)) if role != "keyword" else []
        if known or (role != "parent" and owner not in self._watched and "/" in written):
            return known
        place = Place(self._paths.get(owner) or "")
        return named_by(self._declared, self._code, Ref.of("Requirement", owner), place, role, written)

    def _once_called(self, written: str, prefix: str) -> list[Ref]:
        today = self._known.get(prefixed(prefix, written)) or self._known.get(written)
        return [Ref.of("Requirement", today)] if today else []

    def _test(self, name: str, path: str) -> list[Ref]:
        found = [each for each in self._tests.code_of(name, path) if each.id in self._tests.functions]
        return found if is_one(found) else []

    @cached_property
    def _tests(self) -> TestNames:
        return TestNames(self._graph)

    @cached_property
    def _paths(self) -> dict[str, str | None]:
        return dict(self._graph.select("Requirement", "id", "path").iter_rows())


def _to(way: str, written: str, ends: list[Ref]) -> list[Declaration]:
    """Declare links to what a name means today, or to the bare name if what it meant is gone or renamed."""
    words = frozenset(words_of(written))
    return [
        Declaration(way, end, "item")
        if end.label == "Requirement"
        else Declaration(way, end, "test" if is_test_file(end.path) else "code", words=words)
        for end in ends
    ] or [Declaration(way, written, words=words)]
