"""Reads contracts in the way that most languages share, by the names that tree-sitter's grammars commonly use."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from tree_sitter import Node, Parser

from tracegraph.loaders.code.contracts.conditions import Conditions, Span
from tracegraph.loaders.code.contracts.lines import limited, one_line
from tracegraph.loaders.code.elements import Contract, Definitions, Element, text_of

Value = tuple[str | None, str | None]
"""This is a field's trait, which is `constant`, `enum member` or `macro` if it has one, and its value."""
NO_VALUE: Value = (None, None)
_CALLABLE = ("function", "method", "prototype")
_DEPRECATED_IN_DOC = re.compile(
    r"(?<![\w`{])[@\\]deprecated\b|^(?:Deprecated|DEPRECATED):|^\.\. deprecated::", re.MULTILINE
)
_MENTIONS_DEPRECATION = re.compile(rb"eprecat|EPRECAT|Obsolete")
_COMMENT_BESIDE = re.compile(rb"[ \t;,]*+/[/*][/*!<]*+[ \t]*+((?:(?!\*/).)*+)(?:\*/)?[ \t\r]*+(?:\n|\Z)")
_LEADING_WORDS = re.compile(rb"[\w \t]*")
_INTEGER = re.compile(r"(-?(?:0[xX][\da-fA-F_']{1,40}|0[bo][0-7_']{1,80}|\d[\d_']{0,40}))[uUlL]*")


class Reader:
    """A reader fills the contracts of one file. Each method below `fill` is a rule that a language may override."""

    decorations: tuple[str, ...] = ("annotation", "marker_annotation", "attribute_list", "decorator")
    """Nodes of these types stand before a header, or among its `modifiers`, and are no part of the signature."""
    bodies: tuple[str, ...] = ("function_body", ";")
    """A header ends at a node of these types, if there is no field `body`."""
    deprecation = re.compile(rb"\b[dD]eprecated\b")
    """A decoration that this matches marks a definition as deprecated."""

    def __init__(self, definitions: Definitions, parser: Callable[[], Parser]) -> None:
        self.source, self.nodes, self.file = definitions.source, definitions.nodes, definitions.elements[0]
        self._definitions, self._parser, self._dead = definitions, parser, False
        self._declaration: tuple[Node | None, dict[str, Node]] = (None, {})
        self._last_members: dict[int, tuple[str, int]] = {}

    def fill(self) -> None:
        conditions = Conditions(self.spans())
        self._definitions.is_dead = lambda byte: conditions.at(byte)[1]
        may_be_deprecated = _MENTIONS_DEPRECATION.search(self.source)
        self.file.contract = self.file.contract._replace(conditions=conditions.at(0)[0])
        if may_be_deprecated and self.is_file_deprecated():
            self.file.add_trait("deprecated")
        for element, node in self.nodes.items():
            # Where the parser is confused by a conditional, the name is still in the right branch.
            listed, dead = conditions.at(self.name_of(node).start_byte) if conditions else ((), False)
            self._dead = dead
            signature, parameters = self.header(element, node) if element.kind in _CALLABLE else (None, None)
            trait, value = self.value(element, node)
            is_local = element.container and element.container.kind in _CALLABLE and element.kind != "method"
            visibility = "private" if is_local and trait != "macro" else self.visibility(element, node)
            _, _, _, _, _, traits, test_name = element.contract
            element.contract = Contract(signature, parameters, visibility, value, listed, traits, test_name)
            if trait:
                element.add_trait(trait)
            if may_be_deprecated and (
                _DEPRECATED_IN_DOC.search(f"{self.doc(element, node)}\n{self._comment_beside(element, node)}")
                or self.is_deprecated(element, node)
            ):
                element.add_trait("deprecated")
            if dead:
                element.add_trait("dead")

    def spans(self) -> Iterable[Span]:
        """Return the parts of the file that are compiled only under a condition."""
        return ()

    def name_of(self, node: Node) -> Node:
        return node.child_by_field_name("name") or node

    def function(self, element: Element, node: Node) -> Node | None:
        """Return the node that has a definition's parameters and body, or None if it has no signature."""
        return node

    def header(self, element: Element, node: Node) -> tuple[str | None, tuple[str, ...] | None]:
        """Return a function's signature and parameters."""
        if (function := self.function(element, node)) is None:
            return None, None
        signature = self.between(node, self.header_start(node), self.header_end(function)).removesuffix(",")
        return signature, tuple(self.parameters(element, function))

    def header_start(self, node: Node) -> int:
        return next((each for each in self.opening(node) if not self._decorates(each)), node).start_byte

    def header_end(self, function: Node) -> int:
        body = function.child_by_field_name("body") or child_of(function, *self.bodies)
        return body.start_byte if body else function.end_byte

    def parameters(self, element: Element, function: Node) -> Iterable[str]:
        """Spell what a caller passes, as in Python: `a`, `b=1`, `*rest`. A receiver such as `self` is left out."""
        return filter(None, map(self.parameter, items_of(function.child_by_field_name("parameters"))))

    def parameter(self, node: Node) -> str | None:
        default = node.child_by_field_name("default_value") or after(node, "=")
        return self.spelled(self.text(self.name_of(node)), default, "variadic" in node.type)

    def visibility(self, element: Element, node: Node) -> str | None:
        return self.stated_visibility(node) or "public"

    def value(self, element: Element, node: Node) -> Value:
        return NO_VALUE

    def is_deprecated(self, element: Element, node: Node) -> bool:
        marks = (each for each in self.opening(node) if each.type in self.decorations)
        return any(self.deprecation.search(each.text or b"") for each in marks)

    def is_file_deprecated(self) -> bool:
        return bool(_DEPRECATED_IN_DOC.search(self.file.doc))

    @cached_property
    def root(self) -> Node:
        return self._definitions.root or self._parser().parse(self.source).root_node

    def found(self, pattern: bytes, *types: str) -> Iterator[Node]:
        """Yield the node of these types around each match. This is much quicker than a walk through the tree."""
        for match in re.finditer(pattern, self.source):
            node = self.root.descendant_for_byte_range(*match.span())
            for _ in range(4):
                if node is None or node.type in types or node.is_extra or "string" in node.type:
                    break
                node = node.parent
            if node is not None and node.type in types:
                yield node

    def declarator(self, element: Element, node: Node) -> Node | None:
        """Return an element's own part of a declaration that may have several, as `int a = 1, b = 2` has."""
        if self._declaration[0] != node:
            parts = node.children_by_field_name("declarator")
            if len(parts) < 2:
                return parts[0] if parts else None
            self._declaration = node, {text_of(self.name_of(each)): each for each in reversed(parts)}
        return self._declaration[1].get(element.name)

    def doc(self, element: Element, node: Node) -> str:
        """Return a doc comment. Javadoc, JSDoc and Doxygen take a `/**` comment from beyond a blank line too."""
        line = node.start_byte - node.start_point[1]
        above = self.source[max(line - 20, 0) : line].rstrip()
        if element.doc or not above.endswith(b"*/") or not _LEADING_WORDS.fullmatch(self.source, line, node.start_byte):
            return element.doc
        comment = self.source[self.source.rfind(b"/*", 0, line) : line]
        return comment.decode(errors="replace") if comment.startswith(b"/**") else ""

    def between(self, node: Node, start: int, end: int) -> str:
        return one_line(self.source[start:end], node, start)

    def text(self, node: Node) -> str:
        """Return an expression on one line. A last comma stays, since it can make a tuple."""
        start = node.start_byte
        return one_line(self.source[start : node.end_byte], node, start, b",")

    def optional_text(self, node: Node | None) -> str | None:
        return self.text(node) if node else None

    def spelled(self, name: str, default: Node | None = None, variadic: bool = False) -> str:
        name = f"{'*' * variadic}{name or '_'}"
        return limited(f"{name}={self.text(default)}") if default else name

    def opening(self, node: Node) -> Iterator[Node]:
        """Yield the parts of a definition, with its modifiers one by one."""
        for each in node.children:
            yield from each.children if each.type == "modifiers" else (each,)

    def modifiers(self, node: Node) -> set[bytes | None]:
        return {each.text for each in self.opening(node) if "modifier" in each.type or not each.is_named}

    def stated_visibility(self, node: Node) -> str | None:
        words = self.modifiers(node)
        return next((each for each in ("public", "protected", "internal", "private") if each.encode() in words), None)

    def counted(self, member: Node, written: str | None, first: int = 0) -> Value:
        """Return an enum member's value. One that is not written is one more than the last: `4`, or `BASE + 2`."""
        enum = member.parent
        while enum and enum.type.startswith("preproc"):
            enum = enum.parent
        key = enum.id if enum else 0
        base, offset = self._last_members.get(key, ("", first - 1))
        if written is None:
            offset += 1
        else:
            base, offset = (written, 0) if (number := integer(written)) is None else ("", number)
        if not self._dead:
            self._last_members[key] = base, offset
        operand = base if re.fullmatch(r"[\w.:']*", base) else f"({base})"
        return "enum member", written or limited(f"{operand} + {offset}" if base else str(offset))

    def _comment_beside(self, element: Element, node: Node) -> str:
        """Return the comment that ends the line of a field or a prototype, as `///<` does in Doxygen."""
        # In Go, the node of a field is only its name.
        whole = node.parent if node.parent and node.parent.type == "field_declaration" else node
        found = _COMMENT_BESIDE.match(self.source, whole.end_byte)
        is_short = element.kind in ("field", "prototype") or node.type == "method_elem"
        return found[1].decode(errors="replace") if found and is_short else ""

    def _decorates(self, node: Node) -> bool:
        return node.type in self.decorations or node.is_extra


def integer(text: str) -> int | None:
    if not (found := _INTEGER.fullmatch(text)):
        return None
    digits = re.sub("['_]", "", found[1])
    try:
        return int(digits, 8 if re.match(r"-?0\d", digits) else 0)
    except ValueError:
        return None


def items_of(listed: Node | None) -> list[Node]:
    return [each for each in listed.named_children if not each.is_extra] if listed else []


def child_of(node: Node, *types: str) -> Node | None:
    return next((each for each in node.children if each.type in types), None)


def after(node: Node, token: str) -> Node | None:
    """Return the part of a node that follows a token, such as the value after `=`."""
    parts = (each for each in node.children if not each.is_extra)
    return next(parts, None) if any(each.type == token for each in parts) else None
