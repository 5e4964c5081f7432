"""Reads the includes and macros of C and C++. A macro's body has no syntax tree, so it is read as tokens."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from tracegraph.loaders.code.elements import field_text, text_of
from tracegraph.loaders.code.tagged.defining import items_of, mark
from tracegraph.loaders.code.tagged.facts import (
    AS_TYPE,
    AS_VALUE,
    FUNCTION,
    MACRO,
    MANY,
    PRIVATE,
    UNKNOWN,
    VARIABLE,
    Expression,
    Symbol,
)
from tracegraph.loaders.code.tagged.walkers.c_macros import blanked, obstacles
from tracegraph.loaders.code.tagged.walkers.walker import Walker

_TOKEN = re.compile(
    r"""//.*|/\*(?:[^*]|\*(?!/))*+(?:\*/)?|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?|\d[\w.]*+"""
    r"|(?P<before>->|\.(?!\.)|##?)?\s?(?P<name>[A-Za-z_]\w*+(?:::\w++)*+)(?P<after>\s*+(?:##|\((?:\s*+\))?))?|[(),]"
)
_PASTE = re.compile(r"\b\w++(?:\s*+##\s*+\w++)++")
_PLAIN_CALL = re.compile(r"\b\w++\s*+\([\w\s,#]++\)")
_DIRECTIVE = re.compile(r"#\s*+\w++")
_KEYWORDS = frozenset(
    "if else do while for switch case default return break continue goto sizeof void int char long short unsigned "
    "signed float double const static struct enum union inline extern volatile typedef __VA_ARGS__".split()
)


class Preprocessor(Walker):
    def read(self, root: Node, source: bytes) -> None:
        spans = obstacles(source, root)
        self.source = blanked(source, spans) if spans else source
        self.search(self.parser.parse(self.source).root_node if spans else root)
        # What was blanked out still names things, for the definition that it is in.
        holders = {
            line: symbol
            for symbol in (self.symbols if spans else ())
            if symbol.element
            for line in range(symbol.element.start_line, symbol.element.end_line + 1)
        }
        line, place = 1, 0
        for start, end in sorted(spans):
            line, place = line + source.count(b"\n", place, start), start
            text = _DIRECTIVE.sub("", source[start:end].decode(errors="replace"))
            holder = holders.get(line, self.symbols[0])
            self._tokens(holder, text, (), holder)

    @property
    def is_header(self) -> bool:
        return self.definitions.path.rpartition(".")[2].lower().startswith("h")

    def on_preproc_include(self, node: Node) -> None:
        self.module(field_text(node, "path").strip('"<>'))

    def on_preproc_def(self, node: Node) -> None:
        name, body, around = field_text(node, "name"), field_text(node, "value"), node.parent
        is_guard = around is not None and around.type == "preproc_ifdef" and field_text(around, "name") == name
        if is_guard and not body.strip():
            return
        user, namespace = self.user, self.namespace
        self.user, self.namespace = self.definitions.elements[0], ""
        symbol = self.symbol(VARIABLE, name, self.add("field", name, node))
        self.user, self.namespace = user, namespace
        if symbol.element and not node.end_point[1]:
            # The node takes in the line break.
            symbol.element.end_line = max(symbol.element.start_line, node.end_point[0])
        first = self._macro(symbol, body, ())
        symbol.inferred = first if body.partition("/")[0].strip().isidentifier() else UNKNOWN

    def on_preproc_function_def(self, node: Node) -> None:
        symbol = self.declare(FUNCTION, node.child_by_field_name("name"))
        parameters = node.child_by_field_name("parameters")
        names = [text_of(each) for each in items_of(parameters)]
        symbol.most = MANY if "..." in text_of(parameters) else len(names)
        self._macro(symbol, field_text(node, "value"), names)

    def _macro(self, symbol: Symbol, body: str, parameters: Sequence[str]) -> Expression:
        """Note what a macro's body names and calls, and return the first of those."""
        symbol.outer, symbol.flags = self.symbols[0], MACRO | (0 if self.is_header else PRIVATE)
        mark(symbol.element, "macro")
        return self._tokens(symbol, body, parameters, self.scope)

    def _tokens(self, symbol: Symbol, body: str, parameters: Sequence[str], scope: Symbol) -> Expression:
        """A macro is mostly used where it is defined, so its names are looked up in that `scope`."""
        self.enter(symbol)
        self.scope, self.locals = scope, {}
        self._pastes(symbol, body, parameters)
        named: list[Expression] = []
        # Each open bracket: what it calls, and its number of arguments.
        brackets: list[list[int]] = []
        for token in _TOKEN.finditer(body):
            before, name, after = token.group("before", "name", "after")
            expression = UNKNOWN
            if name and name not in parameters and name not in _KEYWORDS and "#" not in f"{before}{after}":
                expression = self.member(UNKNOWN, name) if before else self._qualified(name.split("::"))
                named.append(expression)
            last = token[0][-1] if name or len(token[0]) == 1 else ""
            if last == "(" or (after and last == ")"):
                brackets.append([expression, int(last == "(")])
            if last == "," and brackets:
                brackets[-1][1] += 1
            elif last == ")" and brackets and (closed := brackets.pop())[0]:
                self.refer("call", closed[0], "", *[UNKNOWN] * closed[1])
        for callee, count in brackets:
            if callee:
                self.refer("call", callee, "", *[UNKNOWN] * count)
        self.leave()
        return next(iter(named), UNKNOWN)

    def _pastes(self, symbol: Symbol, body: str, parameters: Sequence[str]) -> None:
        fields = {name: f"{{{place}}}" for place, name in enumerate(parameters)}
        for written in (*(_PASTE.findall(body) if "##" in body else ()), *_PLAIN_CALL.findall(body)):
            pattern = re.sub(r"(\w+)|[\s#]", lambda match: fields.get(match[0], match[1] or ""), written)
            if "{" in pattern:
                symbol.pastes = [*symbol.pastes, pattern]
            else:
                self.refer("pasted", pattern, self.scope.index)

    def _qualified(self, names: list[str]) -> Expression:
        path = UNKNOWN
        for place, name in enumerate(names, 1):
            context = AS_VALUE if place == len(names) else AS_TYPE
            path = self.member(path, name, context) if path else self.name(name, context)
        return path
