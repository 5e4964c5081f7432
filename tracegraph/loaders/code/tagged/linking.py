"""Finds the edges among the elements of one family of languages. An ambiguous name gives no edge."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from posixpath import dirname

from tracegraph.graph.ancestry import lineage
from tracegraph.loaders.code.elements import TOO_DEEP, TYPE_KINDS, Edge, Element, only
from tracegraph.loaders.code.tagged.grammar import EVERYTHING, Chain, Files, Tagged

_SELF = ("this", "self", "Self")
_PARENT = ("super", "base")


def link(parsed: Sequence[Element], top_name: str) -> Iterator[Edge]:
    elements = [element for element in parsed if isinstance(element, Tagged)]
    names = _Names(elements)
    for step in (names.ownership, names.inheritance, names.imports, names.calls):
        for element in elements:
            try:
                yield from step(element)
            except RecursionError:
                yield TOO_DEEP, element, element


class _Names:
    """This resolves names. A lookup returns all that a name may mean, such as overloads or the files of a module."""

    def __init__(self, elements: Sequence[Tagged]) -> None:
        self._files = Files([element for element in elements if element.kind == "file"])
        self._public: dict[str, list[Tagged]] = defaultdict(list)
        for file in self._files.by_path.values():
            for name, members in file.members.items():
                self._public[name] += [each for each in members if not each.private or file.name.endswith(".h")]
        self._owners: dict[Tagged, Tagged] = {}
        self._bases: dict[Tagged, list[Tagged]] = defaultdict(list)
        self._exported: dict[tuple[Tagged, str], list[Tagged]] = {}
        self._located = cache(self._locate)
        self._in_file = cache(self._look_in_file)

    def ownership(self, element: Tagged) -> Iterator[Edge]:
        if element.owner and element.outer and (owner := self._type(element.owner, element.outer)):
            self._owners[element] = owner
            owner.members.setdefault(element.name, []).append(element)
            yield "CONTAINS", owner, element

    def inheritance(self, element: Tagged) -> Iterator[Edge]:
        pairs = [
            (self._type(one, element), self._type(other, element), "implements")
            for one, other in element.implementations
        ]
        if element.kind in TYPE_KINDS and element.outer:
            written = [(role, chain) for role, chain, _ in element.references if role in ("base", "implements")]
            pairs += [(element, self._type(chain, element.outer), role) for role, chain in written]
        for child, base, role in pairs:
            if child and base and child is not base:
                self._bases[child].append(base)
                yield "INHERITS" if role == "base" and base.kind == child.kind else "IMPLEMENTS", child, base

    def imports(self, file: Tagged) -> Iterator[Edge]:
        for each in file.imports:
            sources = self._located(each.source, file)
            if len(sources) == 1:
                yield "IMPORTS", file, sources[0]
            else:
                folders = sorted({dirname(source.path) for source in sources} - {""})
                yield from (("IMPORTS", file, Element("package", "", "", folder, folder)) for folder in folders)
            if each.name and (named := only(self._members(sources, each.name))):
                yield "IMPORTS", file, named

    def calls(self, element: Tagged) -> Iterator[Edge]:
        for role, chain, count in element.references:
            if role == "call":
                found = [each for each in self._resolve(chain, element) if each.kind in ("method", "function")]
                if target := only(each for each in found if count in each.arity):
                    yield "CALLS", element, target
        for chain in {*element.variables.values(), *(chain for role, chain, _ in element.references if role == "new")}:
            if used := self._type(chain, element):
                yield "USES", element, used

    def _type(self, chain: Chain, scope: Tagged) -> Tagged | None:
        return only(each for each in self._resolve(chain, scope, types=True) if each.kind in TYPE_KINDS)

    def _resolve(self, chain: Chain, scope: Tagged, types: bool = False) -> list[Tagged]:
        if not chain:
            return []
        file = self._files.by_path[scope.path]
        found = self._head(chain[0], scope, types, called=len(chain) == 1)
        if found is None:
            # A path may name its module or its namespace in place of an import.
            for length in range(len(chain) - 1, 0, -1):
                if sources := self._located("::".join(chain[:length]), file):
                    found, chain = list(sources), chain[length - 1 :]
                    break
        for part in chain[1:]:
            found = self._members(found or [], part)
        return found or []

    def _head(self, name: str, start: Tagged, types: bool, called: bool) -> list[Tagged] | None:
        """Resolve the first part of a dotted name, or return None if nothing in scope has that name."""
        scope = start
        while scope.outer is not None:
            cls = scope if scope.kind in TYPE_KINDS else self._owners.get(scope)
            if name in scope.variables and not types:
                declared = None if called else self._type(scope.variables[name], scope)
                return [declared] if declared else []
            if name in _SELF + _PARENT and (cls or scope.owner or scope.kind == "function"):
                return ([cls] if name in _SELF else self._bases[cls][:1]) if cls else []
            found = scope.members.get(name, []) if cls is not scope else []
            if cls and start.grammar.bare_members:
                found = found or self._members([cls], name)
            # A constructor has its class's name.
            if found := [
                each for each in found if each.kind in TYPE_KINDS or not (types or (cls and cls.name == name))
            ]:
                return found
            scope = scope.outer
        if name in scope.variables and not types and not any(each.alias == name for each in scope.imports):
            return []
        return self._in_file(name, scope)

    def _look_in_file(self, name: str, file: Tagged) -> list[Tagged] | None:
        found = self._export(file, name)
        if found or any(each.alias == name for each in file.imports):
            return found
        found = [each for other in file.grammar.neighbours(file, self._files) for each in other.members.get(name, [])]
        return found or (self._public.get(name) if file.grammar.one_namespace else None) or None

    def _export(self, file: Tagged, name: str) -> list[Tagged]:
        """Return what a file defines under a name, or else what it imports under that name."""
        key = (file, name)
        if key not in self._exported:
            named = [each for each in file.imports if each.alias == name]
            self._exported[key] = [] if named else file.members.get(name, [])
            self._exported[key] = self._exported[key] or [
                found
                for each in named or [each for each in file.imports if each.alias == EVERYTHING]
                for sources in [self._located(each.source, file)]
                for found in self._bound(sources, each.name if named else name, each.source, file)
            ]
        return self._exported[key]

    def _bound(self, sources: Sequence[Tagged], name: str | None, source: str, file: Tagged) -> Sequence[Tagged]:
        if name is None:
            return sources
        if file.grammar.bare_members and not file.grammar.one_namespace:
            # A namespace does not pass on what its files import.
            return [each for other in sources for each in other.members.get(name, [])]
        return self._members(sources, name) or self._located(f"{source}::{name}", file)

    def _members(self, owners: Sequence[Tagged], name: str) -> list[Tagged]:
        found: list[Tagged] = []
        for owner in owners:
            if owner.kind == "file":
                found += self._export(owner, name)
            elif owner.kind in TYPE_KINDS:
                types = lineage(owner, self._bases.__getitem__)
                found += next((each.members[name] for each in types if name in each.members), [])
        return list(dict.fromkeys(found))

    def _locate(self, source: str, file: Tagged) -> Sequence[Tagged]:
        return file.grammar.locate(source, file, self._files)
