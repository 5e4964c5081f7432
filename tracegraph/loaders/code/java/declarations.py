"""Parses a Java file into its types, methods and fields."""

from __future__ import annotations

import json
from collections import defaultdict
from functools import cache

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from tracegraph.loaders.code.comments import comment_above
from tracegraph.loaders.code.elements import Definitions, Element, field_text, text_of
from tracegraph.loaders.code.java.bodies import TYPE_DECLARATIONS, Body, Variables
from tracegraph.loaders.code.java.facts import CONSTRUCTOR, JavaElement, Table, TypeName, type_name, with_dimensions
from tracegraph.loaders.code.java.testing import providers

_CONSTRUCTORS = {"constructor_declaration", "compact_constructor_declaration"}
_METHODS = {"method_declaration", "annotation_type_element_declaration", *_CONSTRUCTORS}


@cache
def java_parser() -> Parser:
    return Parser(Language(tree_sitter_java.language()))


def parse(definitions: Definitions, source: bytes) -> None:
    root = definitions.root = java_parser().parse(source).root_node
    file = definitions.file(JavaElement)
    for node in root.named_children:
        names = [text_of(child) for child in node.named_children if child.type.endswith(("identifier", "asterisk"))]
        if node.type == "package_declaration" and names:
            file.package = names[0]
        elif node.type == "import_declaration" and names:
            file.imports.setdefault(names[-1].rpartition(".")[2], []).append(names[0])
    declarations = _Declarations(definitions)
    try:
        declarations.members(root, file, {})
    finally:
        references = [list(declarations.references[each]) for each in definitions.elements]
        file.bodies = json.dumps([list(declarations.table), references], separators=(",", ":"), check_circular=False)


class _Declarations:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self.table = Table()
        self.references: dict[Element, set[int]] = defaultdict(set)

    def members(self, body: Node, owner: JavaElement, variables: Variables) -> None:
        for node in body.named_children:
            if node.type in TYPE_DECLARATIONS:
                self.named_type(node, owner, variables)
            elif node.type in _METHODS:
                self._method(node, owner, variables)
            elif node.type in ("field_declaration", "constant_declaration"):
                self._fields(node, owner, variables)
            elif node.type == "enum_constant":
                self._enum_constant(node, owner, variables)
            elif node.type in ("enum_body_declarations", "ERROR"):
                self.members(node, owner, variables)
            elif node.type in ("static_initializer", "block"):
                Body(owner, variables, self).read(node)

    def named_type(self, node: Node, owner: JavaElement, variables: Variables) -> None:
        kind = "interface" if node.type.startswith(("interface", "annotation")) else "class"
        element = self._add(kind, field_text(node, "name"), node, owner)
        owner.types.setdefault(element.name, element)
        for clause in node.named_children:
            if clause.type in ("superclass", "super_interfaces", "extends_interfaces") and clause.named_children:
                listed = clause.named_children[-1]
                names = listed.named_children if listed.type == "type_list" else [listed]
                element.supertypes += filter(None, map(type_name, names))
        if node.type == "enum_declaration":
            element.supertypes.append(TypeName("java.lang.Enum"))
        for name, declared, component in _parameters(node):
            self._field(name, declared, component, element)
        if body := node.child_by_field_name("body"):
            self.members(body, element, variables)

    def anonymous_type(self, body: Node, base: TypeName, owner: JavaElement, variables: Variables) -> JavaElement:
        element = self._add("class", f"${base.name.rpartition('.')[2]}", body, owner)
        element.supertypes.append(base)
        self.members(body, element, variables)
        return element

    def _method(self, node: Node, owner: JavaElement, variables: Variables) -> None:
        record = node.parent.parent if node.type.startswith("compact") and node.parent else None
        parameters = _parameters(record or node)
        spelled = [f"{d.name.rpartition('.')[2]}{'[]' * d.dimensions}" if d else "?" for _, d, _ in parameters]
        method = self._add("method", field_text(node, "name"), node, owner, f"({','.join(spelled)})")
        owner.methods.setdefault(CONSTRUCTOR if node.type in _CONSTRUCTORS else method.name, []).append(method)
        method.declared = with_dimensions(type_name(node.child_by_field_name("type")), node)
        method.parameters = [declared for _, declared, _ in parameters]
        method.variadic = bool(parameters) and parameters[-1][2].type == "spread_parameter"
        body = Body(method, variables, self)
        for name, declared, _ in parameters:
            body.declare(name, declared)
        for part in node.named_children:
            if part.type in ("throws", "block", "constructor_body"):
                body.read(part)
        body.read(node.child_by_field_name("value"))
        if node.type == "constructor_declaration" and not body.chains_constructor:
            body.refer("construct", "super", ())

    def _fields(self, node: Node, owner: JavaElement, variables: Variables) -> None:
        declared = type_name(node.child_by_field_name("type"))
        for declarator in node.children_by_field_name("declarator"):
            element = self._field(field_text(declarator, "name"), with_dimensions(declared, declarator), node, owner)
            Body(element, variables, self).read(declarator.child_by_field_name("value"))

    def _enum_constant(self, node: Node, owner: JavaElement, variables: Variables) -> None:
        element = self._field(field_text(node, "name"), TypeName(owner.name), node, owner)
        creation = Body(element, variables, self)
        creation.refer("new", TypeName(owner.name), creation.arguments(node), None)
        if body := node.child_by_field_name("body"):
            self.anonymous_type(body, TypeName(owner.name), element, variables)

    def _field(self, name: str, declared: TypeName | None, node: Node, owner: JavaElement) -> JavaElement:
        element = self._add("field", name, node, owner)
        element.declared = declared
        self.references[element].add(self.table["type", declared])
        owner.fields.setdefault(name, element)
        return element

    def _add(self, kind: str, name: str, node: Node, owner: JavaElement, signature: str = "") -> JavaElement:
        element = self._definitions.add(JavaElement, kind, name, node, owner, signature)
        element.outer, element.doc = owner, comment_above(node)
        if owner.kind == "file":
            element.qualified_name = f"{owner.package}.{name}".lstrip(".")
        for part in node.named_children[:3]:
            if part.type == "modifiers":
                element.modifiers = tuple(self._modifier(each, element) for each in part.children if not each.is_extra)
            elif part.type == "type_parameters":
                element.type_parameters = dict(map(_type_parameter, part.named_children))
        return element

    def _modifier(self, node: Node, element: JavaElement) -> str:
        if not node.is_named:
            return node.type
        name = field_text(node, "name")
        body = Body(element, {}, self)
        body.read(node)
        if name.endswith("MethodSource"):
            for owner, method in providers(field_text(node, "arguments"), element.name):
                body.refer("provider", owner.replace("$", "."), method)
        return f"@{name}"


def _type_parameter(node: Node) -> tuple[str, TypeName | None]:
    parts = {part.type: part for part in node.named_children}
    bounds = parts["type_bound"].named_children if "type_bound" in parts else []
    return text_of(parts.get("type_identifier")), type_name(bounds[0]) if bounds else None


def _parameters(node: Node) -> list[tuple[str, TypeName | None, Node]]:
    listed = node.child_by_field_name("parameters")
    found = []
    for each in listed.named_children if listed else []:
        if each.type == "formal_parameter":
            declared = with_dimensions(type_name(each.child_by_field_name("type")), each)
            found.append((field_text(each, "name"), declared, each))
        elif each.type == "spread_parameter":
            declared = next(filter(None, map(type_name, each.named_children)), None)
            found.append((field_text(each.named_children[-1], "name"), with_dimensions(declared, each, 1), each))
    return found
