"""Resolves Java's type names, inheritance and generics among the project's own classes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from posixpath import dirname
from typing import NamedTuple

from tracegraph.loaders.code.elements import TYPE_KINDS, nearest
from tracegraph.loaders.code.java.facts import JavaElement, TypeName
from tracegraph.paths import is_test_file


class Type(NamedTuple):
    """A resolved type has as its `base` a class of the project, or the simple name of a primitive or library class."""

    base: JavaElement | str
    arguments: tuple[Type | None, ...] = ()
    dimensions: int = 0


Bindings = Mapping[str, Type | None]


def scopes(element: JavaElement | None) -> Iterator[JavaElement]:
    """Yield an element and each one around it, out to its file."""
    while element is not None:
        yield element
        element = element.outer


class Types:
    def __init__(self, elements: Sequence[JavaElement]) -> None:
        self._top_level: dict[str, list[JavaElement]] = defaultdict(list)
        for element in elements:
            if element.kind in TYPE_KINDS and element.outer and element.outer.kind == "file":
                self._top_level[element.qualified_name].append(element)
        self._in_tests = {each.path for each in elements if each.kind == "file" and _is_test_source(each)}
        self._found: dict[tuple[JavaElement, str], JavaElement | None] = {}
        self._ancestors: dict[Type, list[Type]] = {}
        self._signatures: dict[JavaElement, list[Type | None]] = {}

    def qualified(self, name: str, path: str) -> JavaElement | None:
        if name in self._top_level:
            # A test's stand-in for a class, even for a library's, is not on the product's class path.
            in_tests = self._in_tests
            return nearest(
                [each for each in self._top_level[name] if path in in_tests or each.path not in in_tests], path
            )
        outer_name, _, last = name.rpartition(".")
        outer = self.qualified(outer_name, path) if outer_name else None
        return outer.types.get(last) if outer else None

    def find(self, name: str, scope: JavaElement) -> JavaElement | None:
        # Only a local class makes a name mean something else in a method than around it.
        while not scope.types and scope.outer and scope.kind not in TYPE_KINDS:
            scope = scope.outer
        key = (scope, name)
        if key not in self._found:
            self._found[key] = None
            self._found[key] = self._find(name, scope)
        return self._found[key]

    def member_type(self, owner: JavaElement, name: str) -> JavaElement | None:
        return next((each.types[name] for each, _ in self.own_ancestors(Type(owner)) if name in each.types), None)

    def resolve(self, written: TypeName | None, scope: JavaElement, bound: Bindings | None = None) -> Type | None:
        """Resolve a type as it is written in a scope.

        A type variable becomes its value in `bound`, or its upper bound.
        """
        if written is None:
            return None
        each: JavaElement | None = scope
        while each is not None:
            if written.name in each.type_parameters:
                limit = each.type_parameters[written.name]
                erased = TypeName(limit.name) if limit and limit.name != written.name else None
                found = (bound or {}).get(written.name) or self.resolve(erased, scope)
                return found and found._replace(dimensions=found.dimensions + written.dimensions)
            each = each.outer
        base = self.find(written.name, scope) or written.name.rpartition(".")[2]
        arguments = [self.resolve(one, scope, bound) for one in written.arguments] if written.arguments else ()
        return Type(base, tuple(arguments), written.dimensions)

    def signature(self, method: JavaElement) -> list[Type | None]:
        if method not in self._signatures:
            self._signatures[method] = [self.resolve(each, method) for each in method.parameters]
        return self._signatures[method]

    def supertypes(self, owner: JavaElement, bound: Bindings | None = None) -> list[Type]:
        """Return a class's direct supertypes. In `extends`, its type variables are in scope but its members are not."""
        assert owner.outer is not None
        return [
            Type(
                self.find(each.name, owner.outer) or each.name.rpartition(".")[2],
                tuple(self.resolve(argument, owner, bound) for argument in each.arguments) if bound is not None else (),
            )
            for each in owner.supertypes
        ]

    def ancestors(self, start: Type) -> list[Type]:
        """Return a type, its superclasses and then its interfaces, in the order in which members are looked up."""
        if start not in self._ancestors:
            # Resolving a type argument can ask for the same list; the raw ancestors answer that.
            self._ancestors[start] = [start]
            self._ancestors[start] = self._climb(start, generic=False)
            self._ancestors[start] = self._climb(start, generic=True)
        return self._ancestors[start]

    def own_ancestors(self, start: Type) -> Iterator[tuple[JavaElement, Type]]:
        return ((each.base, each) for each in self.ancestors(start) if isinstance(each.base, JavaElement))

    def _climb(self, start: Type, generic: bool) -> list[Type]:
        found, seen = [start], {start.base}
        for each in found:
            if isinstance(each.base, JavaElement):
                for parent in self.supertypes(each.base, bindings(each) if generic else None):
                    if parent.base not in seen:
                        seen.add(parent.base)
                        found.append(parent)
        return [start, *sorted(found[1:], key=lambda each: getattr(each.base, "kind", "") != "class")]

    def _find(self, name: str, scope: JavaElement) -> JavaElement | None:
        outer_name, _, last = name.rpartition(".")
        if outer_name:
            outer = self.find(outer_name, scope)
            return self.member_type(outer, last) if outer else self.qualified(name, scope.path)
        if name in scope.types:
            return scope.types[name]
        if scope.outer is not None:
            return (scope.kind in TYPE_KINDS and self.member_type(scope, name)) or self.find(name, scope.outer)
        if name in scope.imports:
            return self.qualified(scope.imports[name][0], scope.path)
        packages = (scope.package, *scope.imports.get("*", ()))
        return next(filter(None, (self.qualified(f"{p}.{name}".lstrip("."), scope.path) for p in packages)), None)


def bindings(owner: Type) -> dict[str, Type | None]:
    names = owner.base.type_parameters if isinstance(owner.base, JavaElement) else {}
    return dict(zip(names, owner.arguments, strict=False))


def classes_in(found: Type | None) -> Iterator[JavaElement]:
    if found is not None:
        if isinstance(found.base, JavaElement):
            yield found.base
        for argument in found.arguments:
            yield from classes_in(argument)


def _is_test_source(file: JavaElement) -> bool:
    """Return whether a file is compiled with the tests. Only the folders above its package tell that."""
    root = f"/{dirname(file.path)}".removesuffix(f"/{file.package.replace('.', '/')}") + "/"
    return "/src/main/" not in root[root.rfind("/src/") :] and is_test_file(root)
