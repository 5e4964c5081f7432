"""Contracts in Go."""

import re
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from tracegraph.loaders.code.comments import comment_above
from tracegraph.loaders.code.contracts.conditions import Span
from tracegraph.loaders.code.contracts.lines import one_line
from tracegraph.loaders.code.contracts.reader import NO_VALUE, Reader, Value, child_of, items_of
from tracegraph.loaders.code.elements import Element, text_of

# These are `knownOS` and `knownArch` of Go's internal/syslist.
SYSTEMS = (
    "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 "
    "solaris wasip1 windows zos"
)
ARCHITECTURES = (
    "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 mips64p32le ppc ppc64 "
    "ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm"
)
_SUFFIXES = re.compile(rf"(?:_({SYSTEMS}))?(?:_({ARCHITECTURES}))?(?:_test)?\.go$".replace(" ", "|"))


class Go(Reader):
    def spans(self) -> Iterator[Span]:
        """A file is built under its `//go:build` line, and for the system that its name ends in."""
        package = child_of(self.root, "package_clause")
        top = self.source[: package.start_byte if package else 0]
        conditions = [one_line(each) for each in re.findall(rb"(?m)^//go:build (.+)", top)] or [
            " || ".join(one_line(each).split()).replace(",", " && ")
            for each in re.findall(rb"(?m)^// ?\+build (.+)", top)
        ]
        suffixes = _SUFFIXES.search(self.file.name)
        for condition in filter(None, (*conditions, *(suffixes.groups() if suffixes else ()))):
            yield 0, len(self.source) + 1, condition

    def parameters(self, element: Element, function: Node) -> Iterator[str]:
        for each in items_of(function.child_by_field_name("parameters")):
            for name in _names(each) or ["_"]:
                yield self.spelled(name, variadic="variadic" in each.type)

    def visibility(self, element: Element, node: Node) -> str | None:
        return "public" if element.name[:1].isupper() else "internal"

    def value(self, element: Element, node: Node) -> Value:
        if node.type not in ("const_spec", "var_spec"):
            return NO_VALUE
        iota, listed = self._constants.get(node.id, (0, node.child_by_field_name("value")))
        values = [self.text(each) for each in items_of(listed)]
        value = dict(zip(_names(node), values, strict=False)).get(element.name, values[0] if values else None)
        if node.type == "var_spec" or value is None:
            return None, value
        counted = re.sub(r'("[^"]*")|\biota\b', lambda found: found[1] or str(iota), value)
        return "constant" if counted == value else "enum member", counted

    def doc(self, element: Element, node: Node) -> str:
        """The comment above a field's line or a group of constants speaks for each name in it."""
        return (
            element.doc
            if node.parent is None or element.kind != "field"
            else f"{element.doc}\n{comment_above(node.parent)}"
        )

    @cached_property
    def _constants(self) -> dict[int, tuple[int, Node | None]]:
        """This gives each constant's `iota` and expressions. One that has none repeats those before it."""
        found = {}
        for group in self.found(rb"const(?=[\s(])", "const_declaration"):
            listed = None
            for iota, each in enumerate(items_of(group)):
                listed = each.child_by_field_name("value") or listed
                found[each.id] = iota, listed
        return found


def _names(node: Node) -> list[str]:
    return [text_of(each) for each in node.children_by_field_name("name") if each.is_named]
