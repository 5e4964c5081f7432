"""Records Python expressions and annotations as tuples, which are resolved once every file has been read."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from tracegraph.loaders.code.elements import field_text, text_of
from tracegraph.loaders.code.python.facts import Expression, PythonElement

_COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")

# The name that `getattr` is given, or its fixed start, as in `f"visit_{kind}"`.
_NAME_OR_PREFIX = re.compile(r"""f?["'](\w++)(["']$)?""")


@cache
def python_parser() -> Parser:
    return Parser(Language(tree_sitter_python.language()))


class Expressions:
    """This reads the expressions in `scope`, and adds those that may name a definition to `referrer`'s references."""

    def __init__(self, scope: PythonElement) -> None:
        self.scope = scope
        self.referrer = scope
        # Names whose value at this point is known: in a lambda or a comprehension, or just assigned.
        self.known_values: dict[str, Expression] = {}

    def read(self, node: Node | None) -> Expression:
        return None if node is None else _READERS.get(node.type, Expressions.parts)(self, node)

    def part(self, node: Node, name: str) -> Expression:
        return self.read(node.child_by_field_name(name))

    def parts(self, node: Node) -> Expression:
        for child in node.named_children:
            self.read(child)
        return None

    def annotation(self, node: Node | None) -> Expression:
        """Return the value that an annotation describes."""
        if node is None:
            return None
        children = [child for child in node.named_children if not child.is_extra]
        match node.type:
            case "type" | "expression_statement" | "module" | "parenthesized_expression":
                return self.annotation(children[0]) if children else None
            case "string" if len(children) == 3:
                return self.annotation(python_parser().parse(children[1].text or b"").root_node)
            case "binary_operator" | "union_type":
                return ("either", tuple(map(self.annotation, children)))
            case "generic_type" | "subscript":
                arguments = children[1].named_children if node.type == "generic_type" else children[1:]
                name = text_of(children[0]).rpartition(".")[2]
                return ("generic", name, self.read(children[0]), tuple(map(self.annotation, arguments)))
            case "none":
                return ("none",)
        return ("instance", self.read(node), text_of(node).rpartition(".")[2], self.scope)

    def refer(self, *expression: object) -> Expression:
        self.referrer.references.append(expression)
        return expression

    def _name(self, node: Node) -> Expression:
        name = text_of(node)
        return self.known_values[name] if name in self.known_values else self.refer("name", name, self.scope)

    def _attribute(self, node: Node) -> Expression:
        return self.refer("attribute", self.part(node, "object"), field_text(node, "attribute"))

    def _call(self, node: Node) -> Expression:
        name, listed = field_text(node, "function"), node.child_by_field_name("arguments")
        if name == "super":
            return ("super", self.scope)
        callee = self.part(node, "function")
        given = listed.named_children if listed and listed.type == "argument_list" else []
        if name in ("cast", "typing.cast", "t.cast") and len(given) == 2:
            self.read(given[1])
            return self.annotation(given[0])
        if name == "getattr" and len(given) > 1 and (named := _NAME_OR_PREFIX.match(text_of(given[1]))):
            self.refer("dynamic", named[1] + ("" if named[2] else "*"))
        self.read(listed)
        return self.refer("call", callee)

    def _dotted(self, node: Node) -> Expression:
        """Read a name in a pattern of `match`, such as `Color.RED`."""
        value = self._name(node.named_children[0])
        for part in node.named_children[1:]:
            value = self.refer("attribute", value, text_of(part))
        return value

    def _keyword(self, node: Node) -> Expression:
        return self.part(node, "value")

    def _subscript(self, node: Node) -> Expression:
        keys = node.children_by_field_name("subscript")
        for key in keys:
            self.read(key)
        container = self.part(node, "value")
        return container if keys and keys[0].type == "slice" else ("item", container, True)

    def _wrapped(self, node: Node) -> Expression:
        inner = [self.read(child) for child in node.named_children if not child.is_extra]
        return inner[0] if inner else None

    def _either(self, node: Node) -> Expression:
        options = [self.read(child) for child in node.named_children if not child.is_extra]
        return ("either", (options[0], options[-1])) if options else None

    def _operation(self, node: Node) -> Expression:
        """Read a chain of binary operators in a loop, since one concatenation can have thousands of terms."""
        left: Node | None = node
        while left is not None and left.type == "binary_operator":
            self.part(left, "right")
            left = left.child_by_field_name("left")
        self.read(left)
        return None

    def _named(self, node: Node) -> Expression:
        value, name = self.part(node, "value"), field_text(node, "name")
        self.scope.bindings.setdefault(name, []).append(value)
        self.known_values.pop(name, None)
        return value

    def _lambda(self, node: Node) -> Expression:
        outside, listed = self.known_values, node.child_by_field_name("parameters")
        self.known_values = outside | dict.fromkeys(map(parameter_name, listed.named_children if listed else []))
        self.part(node, "body")
        self.known_values = outside
        return None

    def _comprehension(self, node: Node) -> Expression:
        outside, self.known_values = self.known_values, dict(self.known_values)
        for clause in node.named_children[1:]:
            if clause.type == "for_in_clause" and (target := clause.child_by_field_name("left")):
                item = ("item", self.part(clause, "right"), False)
                self.known_values |= dict.fromkeys(names_in(target), item if target.type == "identifier" else None)
            else:
                self.read(clause)
        item_made = self.part(node, "body")
        self.known_values = outside
        return ("items", item_made)


def parameter_name(node: Node) -> str:
    while node.type != "identifier" and node.named_children:
        node = node.named_children[0]
    return text_of(node)


def names_in(pattern: Node) -> list[str]:
    """Return the plain names that assigning to `pattern` binds."""
    if pattern.type == "identifier":
        return [text_of(pattern)]
    if pattern.type in ("attribute", "subscript"):
        return []
    return [name for child in pattern.named_children for name in names_in(child)]


_READERS: dict[str, Callable[[Expressions, Node], Expression]] = {
    "identifier": Expressions._name,
    "attribute": Expressions._attribute,
    "call": Expressions._call,
    "dotted_name": Expressions._dotted,
    "keyword_argument": Expressions._keyword,
    "subscript": Expressions._subscript,
    "binary_operator": Expressions._operation,
    "named_expression": Expressions._named,
    "lambda": Expressions._lambda,
    "none": lambda reader, node: ("none",),
    **dict.fromkeys(("parenthesized_expression", "await"), Expressions._wrapped),
    **dict.fromkeys(("boolean_operator", "conditional_expression"), Expressions._either),
    **dict.fromkeys(_COMPREHENSIONS, Expressions._comprehension),
}
