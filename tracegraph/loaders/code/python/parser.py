"""Parses a Python file into its classes, functions and fields, and records what each name is bound to."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable

from tree_sitter import Node

from tracegraph.loaders.code.elements import TYPE_KINDS, Definitions, field_text, text_of
from tracegraph.loaders.code.python.expressions import Expressions, names_in, parameter_name, python_parser
from tracegraph.loaders.code.python.facts import Expression, PythonElement
from tracegraph.loaders.code.python.testing import note_fixtures, plugins_in

_COMPOUND = {
    *("block", "expression_statement", "ERROR", "if_statement", "elif_clause", "else_clause"),
    *("try_statement", "finally_clause", "except_clause", "with_statement", "with_clause", "with_item"),
    *("match_statement", "case_clause"),
}


def parse(definitions: Definitions, source: bytes) -> None:
    root = definitions.root = python_parser().parse(source).root_node
    file = definitions.file(PythonElement)
    file.doc = _docstring(root)
    _Statements(definitions, file, file).block(root)


class _Statements(Expressions):
    def __init__(self, definitions: Definitions, scope: PythonElement, file: PythonElement) -> None:
        super().__init__(scope)
        self._definitions = definitions
        self._file = file
        self._self_name = ""
        self._globals: set[str] = set()

    def statement(self, node: Node) -> None:
        if node.type in _COMPOUND:
            self.block(node)
        else:
            _READERS.get(node.type, _Statements.read)(self, node)

    def block(self, node: Node) -> None:
        """Read a block. After a branch or a loop, the value of a name that it assigns is no longer known."""
        outside = dict(self.known_values) if node.type == "block" else None
        for child in node.named_children:
            self.statement(child)
        if outside is not None:
            self.known_values = {name: value for name, value in outside.items() if self.known_values.get(name) is value}

    def _bind(self, name: str, value: Expression) -> None:
        if name in self._globals:
            self.refer("name", name, self._file)
        else:
            self.scope.bindings.setdefault(name, []).append(value)
        self.known_values.pop(name, None)

    def _global(self, node: Node) -> None:
        self._globals.update(names_in(node) if self.scope is not self._file else ())

    def _definition(self, node: Node) -> None:
        decorators = [child for child in node.named_children if child.type == "decorator"]
        definition = node.child_by_field_name("definition") or node
        names = [text_of(each).lstrip("@").partition("(")[0].rpartition(".")[2].strip() for each in decorators]
        is_class = definition.type == "class_definition"
        kind = "class" if is_class else "method" if self.scope.kind in TYPE_KINDS else "function"
        element = self._add(kind, field_text(definition, "name"), node, self.scope)
        element.decorators = names
        # These describe a function that is defined again under the same name.
        if not {"overload", "setter", "deleter"} & set(names):
            self._bind(element.name, ("element", element))
        self.referrer = element
        for name, decorator in zip(names, decorators, strict=True):
            applied = decorator.named_children[0]
            value = self.read(applied)
            if applied.type != "call":
                self.refer("call", value)
            elif name == "implementer" and (listed := applied.child_by_field_name("arguments")):
                element.implemented += map(self.read, listed.named_children)
        inner = _Statements(self._definitions, element, self._file)
        (self._bases if is_class else self._signature)(definition, inner)
        self.referrer = self.scope
        note_fixtures(element, decorators, definition)
        if self.scope.kind not in ("method", "function"):
            # Decorators and default values run when the file is imported, so the file needs what they call.
            self._file.references += [("early", each) for each in element.references if each and each[0] == "call"]
        if body := definition.child_by_field_name("body"):
            element.doc = _docstring(body)
            inner.block(body)

    def _bases(self, node: Node, inner: _Statements) -> None:
        listed = node.child_by_field_name("superclasses")
        references = list(inner.scope.references)
        for base in listed.named_children if listed else []:
            if base.type in ("identifier", "attribute", "subscript"):
                named = base.child_by_field_name("value") or base
                inner.scope.bases.append(self.read(named))
                if text_of(named).rpartition(".")[2] in ("Protocol", "Interface"):
                    inner.scope.kind = "interface"
        # Inheriting from a class is an edge of its own, not a use.
        inner.scope.references = references
        for other in listed.named_children if listed else []:
            if other.type in ("keyword_argument", "call"):
                self.read(other)

    def _signature(self, node: Node, inner: _Statements) -> None:
        function, listed = inner.scope, node.child_by_field_name("parameters")
        parameters = [each for each in listed.named_children if not each.is_extra] if listed else []
        for index, parameter in enumerate(parameters):
            name, value = parameter_name(parameter), self.annotation(parameter.child_by_field_name("type"))
            self.part(parameter, "value")
            if text_of(parameter).startswith("*"):
                value = ("items", value)
            elif index == 0 and function.kind == "method" and "staticmethod" not in function.decorators:
                on_class = "classmethod" in function.decorators or function.name in ("__new__", "__init_subclass__")
                value = ("element", self.scope) if on_class else ("self", self.scope)
                inner._self_name = "" if on_class else name
            inner._bind(name, value and ("declared", value))
        references = list(function.references)
        function.annotation = self.annotation(node.child_by_field_name("return_type"))
        function.references = references

    def _assignment(self, node: Node) -> Expression:
        target, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if target is None:
            return None
        field = self._field(target, node)
        self.referrer = field if field and self.scope.kind not in ("method", "function") else self.scope
        value = self._assignment(right) if right and right.type == "assignment" else self.read(right)
        declared = self.annotation(node.child_by_field_name("type"))
        self.referrer = self.scope
        if field is not None:
            field.annotation = field.annotation or declared
            field.assigned += [value] if right else []
            self._file.imports += [("module", each, self._file) for each in plugins_in(field, node)]
        elif target.type == "identifier":
            self._bind(text_of(target), ("declared", declared) if declared else value)
            if value and value != ("none",) and not declared and text_of(target) not in self._globals:
                self.known_values[text_of(target)] = ("local", value, text_of(target), self.scope)
        else:
            self._target(target, None)
        return value

    def _field(self, target: Node, node: Node) -> PythonElement | None:
        """Return the field that an assignment sets, at the top of a file or a class, or on `self`."""
        if target.type == "identifier" and self.scope.kind not in ("method", "function"):
            owner, name = self.scope, text_of(target)
        elif target.type == "attribute" and self.scope.outer and field_text(target, "object") == self._self_name:
            owner, name = self.scope.outer, field_text(target, "attribute")
            self.read(target)
        else:
            return None
        for bound in owner.bindings.get(name, []):
            if bound and bound[0] == "element" and (bound[1].kind == "field" or owner is not self.scope):
                return bound[1] if bound[1].kind == "field" else None
        field = self._add("field", name, node, owner)
        owner.bindings.setdefault(name, []).append(("element", field))
        return field

    def _target(self, target: Node, value: Expression) -> None:
        if target.type in ("attribute", "subscript"):
            self.read(target)
        names = names_in(target)
        for name in names:
            self._bind(name, value if text_of(target) == name else None)
        if value and names == [text_of(target)] and names[0] not in self._globals:
            self.known_values[names[0]] = ("local", value, names[0], self.scope)

    def _repeated(self, node: Node) -> None:
        """Read a loop, first forgetting the names that it assigns, since they may differ on its second pass."""
        for name in re.findall(r"\w+(?=[\w, ]*=[^=])", text_of(node)) if self.known_values else ():
            self.known_values.pop(name, None)
        (self._for if node.type == "for_statement" else self.block)(node)

    def _for(self, node: Node) -> None:
        item = ("item", self.part(node, "right"), False)
        if target := node.child_by_field_name("left"):
            self._target(target, item)
        for child in node.named_children:
            if child.type in ("block", "else_clause"):
                self.block(child)

    def _alias(self, node: Node) -> None:
        value, target = self.read(node.named_children[0]), node.child_by_field_name("alias")
        caught = node.parent is not None and node.parent.type == "except_clause"
        if target is not None:
            self._target(target, ("instance", value, "", self.scope) if caught else ("entered", value))

    def _return(self, node: Node) -> None:
        self.scope.assigned += [self.read(child) for child in node.named_children if not child.is_extra]

    def _import(self, node: Node) -> None:
        source = node.child_by_field_name("module_name")
        origin = ("module", text_of(source).replace(" ", ""), self._file)
        if any(child.type == "wildcard_import" for child in node.named_children):
            self._file.star_imports.append(origin)
            self._file.imports.append(origin)
        for each in node.children_by_field_name("name"):
            name, alias = field_text(each, "name") or text_of(each), field_text(each, "alias")
            imported = ("attribute", origin, name) if source else ("module", name, self._file)
            self._file.imports += [origin, imported] if source else [imported]
            if source or alias:
                self._bind(alias or name, imported)
            else:
                top = name.partition(".")[0]
                self._bind(top, ("module", top, self._file))

    def _add(self, kind: str, name: str, node: Node, owner: PythonElement) -> PythonElement:
        element = self._definitions.add(PythonElement, kind, name, node, owner)
        element.outer = owner
        return element


def _docstring(body: Node) -> str:
    first = next((child for child in body.named_children if not child.is_extra), None)
    if first is None or first.type != "expression_statement" or first.children[0].type != "string":
        return ""
    return inspect.cleandoc("".join(map(text_of, first.children[0].named_children[1:-1])))


_READERS: dict[str, Callable[[_Statements, Node], object]] = {
    "assignment": _Statements._assignment,
    "for_statement": _Statements._repeated,
    "while_statement": _Statements._repeated,
    "as_pattern": _Statements._alias,
    "global_statement": _Statements._global,
    "return_statement": _Statements._return,
    **dict.fromkeys(("function_definition", "class_definition", "decorated_definition"), _Statements._definition),
    **dict.fromkeys(("import_statement", "import_from_statement"), _Statements._import),
}
