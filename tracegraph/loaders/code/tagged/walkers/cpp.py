"""Reads what C++ adds to C."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from tracegraph.loaders.code.elements import field_text, text_of
from tracegraph.loaders.code.tagged.defining import chain_of, items_of, last_of
from tracegraph.loaders.code.tagged.facts import (
    ALIAS,
    AS_EITHER,
    AS_PATH,
    AS_TYPE,
    AS_VALUE,
    CALLABLE,
    CONSTRUCTOR,
    EVERYTHING,
    FUNCTION,
    ITEM,
    LEXICAL,
    SECONDARY,
    TYPE,
    UNKNOWN,
    Expression,
    Symbol,
)
from tracegraph.loaders.code.tagged.walkers.c import CWalker, Declared
from tracegraph.loaders.code.tagged.walkers.walker import Supplied, Walker

_TEMPLATES = ("template_type", "template_function", "template_method")
_GLOBAL = -1


class CppWalker(CWalker):
    LAMBDAS = ("lambda_expression",)
    IGNORED = f"{CWalker.IGNORED} placeholder_type_specifier access_specifier"
    _template: Node | None = None
    """These are the parameters of the template whose definition comes next."""

    on_this = Walker.this
    on_class_specifier = CWalker.on_struct_specifier
    on_decltype = on_dependent_type = on_parameter_pack_expansion = Walker.first

    def on_namespace_definition(self, node: Node) -> None:
        self.enter(self.scope)
        outer, names = self.scope, chain_of(node.child_by_field_name("name"))
        self.open_namespace(names)
        if names and node.children[0].type == "inline":
            inner, self.scope = self.scope, outer
            self.bind(EVERYTHING, self.of(inner), 0)
            self.scope = inner
        self.field(node, "body")
        self.leave()

    def on_template_declaration(self, node: Node) -> None:
        self._template = node.child_by_field_name("parameters")
        for each in node.named_children[1:]:
            self.value(each)
        self._template = None

    def on_friend_declaration(self, node: Node) -> None:
        """A friend that is only declared here is defined, and declared, elsewhere."""
        for each in node.named_children:
            if each.type == "function_definition":
                self.value(each)

    def on_alias_declaration(self, node: Node) -> None:
        symbol = self.enter(self.declare(ALIAS, node.child_by_field_name("name"), self.privacy))
        self.head(symbol, node, None)
        symbol.declared = self.field(node, "type")
        self.leave()

    def on_using_declaration(self, node: Node) -> None:
        path = last_of(node)
        flags = 0 if self.is_header and not self.is_local else LEXICAL
        if node.children[1].type in ("namespace", "enum"):
            self.bind(EVERYTHING, self._path(path, AS_PATH), flags)
        elif self.scope.kind != TYPE and (chain := chain_of(path)):
            self.bind(chain[-1], self._path(path, AS_EITHER), flags)

    def on_namespace_alias_definition(self, node: Node) -> None:
        path = UNKNOWN
        for name in chain_of(last_of(node)):
            path = self.member(path, name, AS_TYPE) if path else self.name(name, AS_TYPE)
        self.bind(field_text(node, "name"), path, 0 if self.is_header else LEXICAL)

    def on_qualified_identifier(self, node: Node) -> Expression:
        return self._path(node, AS_VALUE)

    on_template_type = on_template_function = on_qualified_identifier

    def on_type_descriptor(self, node: Node) -> Expression:
        _, declared, function, _ = self.declarator(node.child_by_field_name("declarator"), self.field(node, "type"))
        if function is None:
            return declared
        return self.library(CALLABLE, declared, *self.parameters(items_of(function.child_by_field_name("parameters"))))

    def on_field_expression(self, node: Node) -> Expression:
        operand, name = node.child_by_field_name("argument"), node.child_by_field_name("field")
        owner = self.value(operand)
        if field_text(node, "operator") == "->" and operand is not None and operand.type != "this":
            owner = self.unwrap(owner, "operator->")
        if name is not None and name.type == "qualified_identifier":
            return self.value(name)
        return self._step(owner, name, AS_VALUE) if name is not None else UNKNOWN

    def on_call_expression(self, node: Node) -> Expression:
        result = super().on_call_expression(node)
        return (
            self.row("constant", result) if self.source.startswith(b"static_cast<const ", node.start_byte) else result
        )

    def on_new_expression(self, node: Node) -> Expression:
        self.field(node, "placement")
        if node.child_by_field_name("declarator") is not None:
            self.field(node, "declarator")
            return self.instance(self.field(node, "type"))
        return self.new(self.field(node, "type"), items_of(node.child_by_field_name("arguments")))

    def on_compound_literal_expression(self, node: Node) -> Expression:
        return self.new(self.field(node, "type"), items_of(node.child_by_field_name("value")))

    def on_field_initializer(self, node: Node) -> None:
        name, *_, arguments = node.named_children if node.named_child_count > 1 else (node, node)
        if name is not node:
            variables, self.locals = self.locals, {}
            initialised = self._path(name, AS_VALUE)
            self.locals = variables
            self.new(initialised, items_of(arguments))

    def on_for_range_loop(self, node: Node) -> None:
        outside, self.locals = self.locals, self.locals.copy()
        self.field(node, "initializer")
        name, declared, _, _ = self.declarator(node.child_by_field_name("declarator"), self.field(node, "type"))
        item = self.unwrap(self.field(node, "right"), ITEM)
        self._assign(name, self.instance(declared) or item)
        self.field(node, "body")
        self.locals = outside

    def on_catch_clause(self, node: Node) -> None:
        self.parameters(items_of(node.child_by_field_name("parameters")))
        self.field(node, "body")

    def lambda_parts(self, node: Node, supplied: Supplied) -> tuple[Sequence[Expression], Expression]:
        for each in items_of(node.child_by_field_name("captures")):
            if each.type == "lambda_capture_initializer":
                self.locals[field_text(each, "left")] = [self.field(each, "right")]
        declarator = node.child_by_field_name("declarator")
        parameters = self.parameters(items_of(declarator and declarator.child_by_field_name("parameters")))
        self.field(node, "body")
        return parameters, UNKNOWN

    def head(self, symbol: Symbol, node: Node, name: Node | None) -> None:
        template, self._template = self._template, None
        for each in items_of(template):
            named = each.child_by_field_name("name") or each.child_by_field_name("declarator")
            self.generic(text_of(named or next(iter(each.named_children), None)))
        owner, last = UNKNOWN, symbol.outer.name if symbol.outer and symbol.outer.kind == TYPE else ""
        while name is not None and name.type == "qualified_identifier":
            if (scope := name.child_by_field_name("scope")) is not None:
                owner, last = self._step(owner or None, scope, AS_TYPE), text_of(scope).partition("<")[0]
            # After a macro, the parser joins the result's type to the name.
            if any(each.is_missing for each in name.children):
                owner, last = UNKNOWN, ""
            elif misread := next((text_of(each) for each in name.children if each.is_error), None):
                owner, last = self.name(misread, AS_TYPE), misread
            name = name.child_by_field_name("name")
        if name is not None:
            if name.type in _TEMPLATES:
                name, symbol.flags = name.child_by_field_name("name"), symbol.flags | SECONDARY
            symbol.name = "".join(text_of(name).split())
            symbol.owner = owner
            if symbol.kind == FUNCTION and symbol.name == last:
                symbol.name = CONSTRUCTOR
        if symbol.kind == TYPE:
            clauses = [each for each in node.named_children if each.type == "base_class_clause"]
            self.enter_bases(symbol)
            symbol.bases = [base for clause in clauses for each in items_of(clause) if (base := self.value(each))]
            self.leave()

    def local(self, declared: Declared, declarator: Node) -> None:
        name, written, function, value = declared
        if function is not None:
            # `Timer timer(limit);` looks like a prototype.
            parameters = items_of(function.child_by_field_name("parameters"))
            self.refer("new", written, *map(self._misread_argument, parameters))
        elif value is None and declarator is name:
            self.new(written, ())
        initial = (
            self.initial(written, value) if declarator.child_by_field_name("declarator") == name else self.value(value)
        )
        self._assign(name, self.variable(written, declarator.parent) or self.variable(initial, declarator.parent))

    def initial(self, declared: Expression, value: Node | None) -> Expression:
        if declared and value is not None and value.type in ("argument_list", "initializer_list"):
            return self.new(declared, items_of(value))
        return self.value(value)

    def is_overloaded(self, node: Node) -> bool:
        return node.type == "pointer_expression" and last_of(node).type == "this"

    def unwrap(self, value: Expression, name: str) -> Expression:
        return value and self.row("unwrap", value, name)

    def _misread_argument(self, parameter: Node) -> Expression:
        written, declarator = parameter.child_by_field_name("type"), parameter.child_by_field_name("declarator")
        if written is None:
            return UNKNOWN
        value = self._path(written, AS_VALUE, as_written=False)
        if declarator is None or declarator.type != "abstract_function_declarator":
            return value
        inner = items_of(declarator.child_by_field_name("parameters"))
        return self.refer("call", value, "", *map(self._misread_argument, inner))

    def _assign(self, name: Node | None, value: Expression) -> None:
        if name is not None and name.type == "structured_binding_declarator":
            self.locals |= {text_of(each): [self.part(value, place)] for place, each in enumerate(items_of(name))}
        else:
            self.locals[text_of(name)] = [value]

    def _path(self, node: Node | None, context: int, as_written: bool = True) -> Expression:
        owner = None
        if node is not None and node.type == "qualified_identifier" and node.children[0].type == "::":
            # `::close` is never the `close` of the class or namespace around it.
            owner = _GLOBAL
        while node is not None and node.type == "qualified_identifier":
            if (scope := node.child_by_field_name("scope")) is not None:
                owner = self._step(owner, scope, AS_PATH if context == AS_PATH else AS_TYPE)
            node = node.child_by_field_name("name")
        if node is None:
            return UNKNOWN
        is_type = as_written and node.type in ("type_identifier", "template_type")
        return self._step(owner, node, AS_TYPE if is_type else context)

    def _step(self, owner: Expression | None, node: Node, context: int) -> Expression:
        if node.type == "dependent_name" and node.named_child_count:
            node = node.named_children[0]
        if node.type in _TEMPLATES and (name := node.child_by_field_name("name")) is not None:
            arguments = map(self.value, items_of(node.child_by_field_name("arguments")))
            return self.row("generic", self._step(owner, name, context), *arguments)
        if node.type == "decltype":
            return self.value(node)
        text = re.sub(r"\s", "", text_of(node)) if node.child_count else text_of(node)
        if owner == _GLOBAL:
            return self.refer("name", text, 0, context)
        return self.name(text, context) if owner is None else self.member(owner, text, context)
