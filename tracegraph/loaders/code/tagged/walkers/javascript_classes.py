"""Reads the functions, classes and type declarations of JavaScript and TypeScript."""

from tree_sitter import Node

from tracegraph.loaders.code.elements import field_text, text_of
from tracegraph.loaders.code.tagged.defining import LONGEST_NAME, chain_of, items_of
from tracegraph.loaders.code.tagged.facts import (
    ALIAS,
    CONSTRUCTOR,
    FUNCTION,
    GENERIC,
    IMPLEMENTING,
    LEXICAL,
    PARTIAL,
    PROTOTYPE,
    SECONDARY,
    SELF,
    STATIC,
    TYPE,
    UNKNOWN,
    VARIABLE,
    Expression,
    Symbol,
)
from tracegraph.loaders.code.tagged.walkers.javascript_expressions import FUNCTIONS
from tracegraph.loaders.code.tagged.walkers.javascript_modules import JavaScriptModules


class JavaScriptClasses(JavaScriptModules):
    def declare(self, kind: int, name: Node | None, flags: int = 0) -> Symbol:
        symbol = (
            self.symbol(kind, text_of(name), flags=flags) if self.in_comment else super().declare(kind, name, flags)
        )
        symbol.name = symbol.name.strip("'\"")
        return symbol

    def on_function_declaration(self, node: Node) -> Expression:
        self.locals.pop(field_text(node, "name"), None)
        return self.function(self.declare(FUNCTION, node.child_by_field_name("name")), node, node)

    on_generator_function_declaration = on_function_declaration

    def on_method_definition(self, node: Node) -> None:
        name, words = node.child_by_field_name("name"), {each.type for each in node.children}
        has_body = node.type == "method_definition"
        symbol = self.declare(FUNCTION if not words & {"get", "set"} else VARIABLE, name, 0 if has_body else PROTOTYPE)
        symbol.flags |= SECONDARY if "set" in words else STATIC if "static" in words else 0
        if (
            node.type == "method_signature"
            and not symbol.element
            and self.user.kind == "interface"
            and not self.in_comment
        ):
            symbol.element = self.add("method", symbol.name[:LONGEST_NAME].replace("#", " "), node)
        if symbol.name == "constructor":
            symbol.name = CONSTRUCTOR
            for each in items_of(node.child_by_field_name("parameters")):
                if any(one.type in ("accessibility_modifier", "readonly") for one in each.children):
                    self.declare(VARIABLE, each.child_by_field_name("pattern")).declared = self.field(each, "type")
        self.function(symbol, node, node)

    on_method_signature = on_abstract_method_signature = on_function_signature = on_method_definition

    def on_class_declaration(self, node: Node) -> Expression:
        name = node.child_by_field_name("name")
        symbol = self.declare(TYPE, name, IMPLEMENTING if "class" in node.type else PARTIAL)
        if symbol.element is None and name is not None:
            symbol.element = self.add("class", symbol.name, node)
        self.enter(symbol)
        self.locals.pop("this", None)
        self.generics(node)
        self.symbol(GENERIC, SELF, flags=LEXICAL).bases = [self.of(symbol)]
        for each in items_of(node):
            if each.type in ("class_heritage", "extends_type_clause"):
                self._heritage(symbol, each)
            elif each.type == "enum_body":
                self._enumerators(each)
            elif each.type in ("decorator", "class_body", "interface_body"):
                self.search(each)
        self.leave()
        return self.of(symbol)

    on_class = on_abstract_class_declaration = on_interface_declaration = on_enum_declaration = on_class_declaration

    def on_type_alias_declaration(self, node: Node) -> None:
        symbol = self.enter(self.declare(ALIAS, node.child_by_field_name("name")))
        self.generics(node)
        symbol.declared = self.field(node, "value")
        self.leave()

    def on_internal_module(self, node: Node) -> None:
        self.enter(self.scope)
        self.open_namespace(chain_of(node.child_by_field_name("name")))
        self.field(node, "body")
        self.leave()

    def on_field_definition(self, node: Node) -> None:
        name = node.child_by_field_name("property") or node.child_by_field_name("name")
        symbol = self.declare(VARIABLE, name)
        if node.type == "property_signature" and not symbol.element and not self.in_comment and _is_of_an_alias(node):
            symbol.element = self.add("field", symbol.name[:LONGEST_NAME].replace("#", " "), node)
        self.variable(symbol, node, node.child_by_field_name("value"))

    on_public_field_definition = on_property_signature = on_field_definition

    def variable(self, symbol: Symbol, node: Node, value: Node | None) -> None:
        """Read a field or a variable. One that holds a function is that function."""
        if value is not None and value.type in FUNCTIONS:
            symbol.kind = FUNCTION
            self.function(symbol, value, node)
            return
        self.enter(symbol)
        symbol.declared = self.field(node, "type") or self.documented(node).get("@type", UNKNOWN)
        symbol.inferred = self.value(value)
        self.leave()

    def function(self, symbol: Symbol, node: Node, statement: Node) -> Expression:
        self.enter(symbol)
        if node.type != "arrow_function":
            self.locals.pop("this", None)
            if symbol.name[:1].isupper() and not symbol.owner and node.type != "method_definition":
                self.locals["this"] = [self.of(symbol)]
        if node.type == "function_expression" and (name := field_text(node, "name")):
            self.locals.pop(name, None)
            self.bind(name, self.of(symbol))
        self.generics(node)
        documented = self.documented(statement)
        if "@this" in documented:
            self.locals["this"] = [self.instance(documented["@this"])]
        written = self.field(statement, "type") if statement is not node else UNKNOWN
        symbol.parameters = self.parameters(node, documented, lambda place: self.part(written, place + 1))
        symbol.declared = self.field(node, "return_type") or documented.get("@return", UNKNOWN)
        symbol.inferred = self.field(node, "body") or next(iter(self.returned), UNKNOWN)
        self.leave()
        return self.of(symbol)

    def _heritage(self, symbol: Symbol, node: Node) -> None:
        for each in items_of(node):
            if each.type == "implements_clause":
                symbol.bases = [*symbol.bases, *map(self.value, items_of(each))]
            else:
                base, given = (
                    (self.field(each, "value"), self.given(each))
                    if each.type == "extends_clause"
                    else (self.value(each), [])
                )
                symbol.bases = [*symbol.bases, self.row("generic", base, *given) if given else base]
                symbol.least = len(symbol.bases)

    def _enumerators(self, body: Node) -> None:
        for each in items_of(body):
            symbol = self.declare(VARIABLE, each.child_by_field_name("name") or each)
            symbol.element, symbol.declared = self.add("field", symbol.name, each), self.of(self.scope)
            self.enter(symbol)
            self.field(each, "value")
            self.leave()


def _is_of_an_alias(member: Node) -> bool:
    """Say whether a member is that of a named type, as in `type Options = Base & { tries: number }`."""
    above = member.parent
    while above is not None and above.type in ("object_type", "intersection_type", "union_type", "parenthesized_type"):
        above = above.parent
    return above is not None and above.type == "type_alias_declaration"
