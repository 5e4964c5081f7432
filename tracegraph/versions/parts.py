"""Hashes each definition in a file by what it contributes to the code that reaches it.

Unlike a `Version`, a part includes the conditions under which it is compiled, and leaves out what moving it to another
file would change. Decisions store these hashes, so a change to them needs a higher `state.READER`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from tracegraph.loaders.code.contracts import add_contracts
from tracegraph.loaders.code.elements import TYPE_KINDS, Definitions, Element, text_of
from tracegraph.loaders.code.languages import language_of
from tracegraph.versions.fingerprints import SHAPE, Tokens, code_tokens, hash_of, plain_code_tokens, unparsed_c_tokens
from tracegraph.versions.tidying import tidied

HASH_LENGTH = 10
CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize", "__construct")
"""A constructor has one of these names, or that of its class."""
_LINKAGE = {"static", "inline", "extern", "export", "pub", "public", "protected", "internal", "private"}
_BETWEEN_MEMBERS = {",", ";", ":", "{", "}", "pass", *_LINKAGE}
_NAMESAKE = re.compile(r"#\d+(?=$|\.)")
_LITERAL = re.compile(r"-?\d[\w.]*|\"[^\"]*\"|'[^']*'")
_SETTING = ("expression_statement", "field_initializer")
_FIELD_SET = re.compile(rb"(?:\$?(?:this|self)\s*(?:\.|->)\s*)?(#?\w+)")
_WORD = re.compile(rb"\w+")
_FIRST_WORD = re.compile(rb"\w*")


def name_in_file(element_id: str) -> str:
    """Return a definition's name without its file, so that it stays the same when the definition moves."""
    return _NAMESAKE.sub("", element_id.partition("::")[2]) or element_id


@dataclass(frozen=True)
class Part:
    """A definition at one time. `statements` go on to set it: `LIMITS["a"] = 3` beside it, or a constructor's."""

    element: Element
    node: Node | None
    language: str
    members: Collection[Node]
    statements: Collection[Node]
    source: str
    """This is the text of the whole file."""

    @cached_property
    def hash(self) -> str:
        return self.hash_under({})

    def hash_under(self, names: Mapping[str, str]) -> str:
        """Return the hash that it would have with other names in place of some."""
        return hash_of([names.get(each, each) for each in self._hashed])[:HASH_LENGTH]

    @property
    def is_interchangeable(self) -> bool:
        """Return whether any definition with the same hash would do as well, unlike for a variable or a prototype."""
        contract = self.element.contract
        is_literal = bool(_LITERAL.fullmatch(contract.value or "")) and "constant" in contract.traits
        return self.element.kind == "function" or is_literal or "macro" in contract.traits

    @cached_property
    def _hashed(self) -> Tokens:
        contract = self.element.contract
        conditions = plain_code_tokens(" ; ".join(contract.conditions).replace("'", '"'))
        # An enum's member may have its number only from its place among the others.
        number = re.findall(r"-?\w+", contract.value or "") if "enum member" in contract.traits else []
        number = [each.lower() if each[0].isdigit() else each for each in number]
        later = [token for each in self.statements for token in code_tokens(each, self.language)]
        return [*conditions, "", *number, "", *self._tokens(), *later]

    @property
    def is_dead(self) -> bool:
        return "dead" in self.element.contract.traits

    @property
    def text(self) -> str:
        """Return the lines that the hash stands for, with the conditions above them and without a type's members."""
        element, lines = self.element, self.source.split("\n")
        shown = set(range(element.start_line - 1, element.end_line)) if self.node else set()
        for each in self.members:
            shown -= set(_lines_of(each)) - {element.start_line - 1}
        shown.update(number for each in self.statements for number in _lines_of(each))
        value = [f"(its value is {element.contract.value})"] * ("enum member" in element.contract.traits)
        conditions = [f"(compiled if {each})" for each in element.contract.conditions]
        return "\n".join([*conditions, *(lines[number] for number in sorted(shown) if number < len(lines)), *value])

    def _tokens(self) -> Tokens:
        if self.node is None:
            return []
        if "macro" in self.element.contract.traits and self.language in ("C", "C++"):
            tokens = unparsed_c_tokens(text_of(self.node))
            if (
                self.element.kind == "field"
                and len(tokens) == 6
                and tokens[3::2] == ["(", ")"]
                and tokens[4][0].isdigit()
            ):
                # `#define N (3)` is the same as `#define N 3`.
                tokens = [*tokens[:3], tokens[4]]
        elif self.element.kind in TYPE_KINDS:
            tokens = list(self._outside_members(self.node))
        else:
            is_function = self.element.kind in ("function", "method")
            tokens = code_tokens(self.node, self.language, tidied(self.node, self.language) if is_function else None)
        at = tokens.index(self.element.name) if self.element.name in tokens else 0
        rest = ["" if each == self.element.name else each for each in tokens[at:]]
        return [*_without_linkage(tokens[:at]), *rest]

    def _outside_members(self, root: Node) -> Iterator[str]:
        """Yield the tokens of a type without its members, each of which counts only for the code that uses it."""
        waiting = [root]
        while waiting:
            node = waiting.pop()
            is_docstring = node.type == "expression_statement" and node.children[0].type == "string"
            if node in self.members or "comment" in node.type or is_docstring:
                continue
            if node.type.startswith(("preproc_if", "preproc_el")):
                # The members under a condition have it in their own hashes.
                tested = (node.child_by_field_name("condition"), node.child_by_field_name("name"))
                waiting += reversed([each for each in node.named_children if each not in tested])
            elif node.child_count and "string" not in node.type:
                waiting += reversed(node.children)
            else:
                yield from (each for each in code_tokens(node, self.language) if each not in _BETWEEN_MEMBERS)


def _without_linkage(header: Tokens) -> Iterator[str]:
    """Drop words such as `static` from what stands before a name, except in a decorator."""
    depth, last = 0, ""
    for at, token in enumerate(header):
        if token == "pub" and header[at + 1 : at + 2] == ["("] and ")" in header[at:]:
            yield from _without_linkage(header[header.index(")", at) + 1 :])
            return
        depth += (token == "(") - (token == ")")
        if (depth or last in ("@", ".")) or (token not in _LINKAGE and token not in SHAPE):
            yield token
        last = last if token in SHAPE else token


def _lines_of(node: Node) -> range:
    return range(node.start_point[0], node.end_point[0] + 1)


def parts_of(path: str, text: str) -> dict[str, Part]:
    """Return the parts of a source file by id. The part of the file itself has only its conditions."""
    language, definitions = language_of(path), Definitions(path, text)
    with suppress(RecursionError):
        language.parse(definitions, definitions.source)
    with suppress(RecursionError):
        if language.parser:
            add_contracts(definitions, language.name, language.parser)
    nodes = definitions.nodes
    members = defaultdict(set)
    for element, each_node in nodes.items():
        members[element.container].add(each_node)
    statements = _loose_statements(definitions) if any(each.kind == "field" for each in nodes) else {}
    set_up = _set_by_constructors(definitions)
    return {
        each.id: Part(
            each,
            node := nodes.get(each),
            language.name,
            members[each] - {node} if each.kind in TYPE_KINDS else (),
            [*statements.get(name, ()), *set_up.get((each.container, name), ())] if each.kind == "field" else (),
            text,
        )
        for each in definitions.elements
        for name in [each.name.encode()]
    }


def _set_by_constructors(definitions: Definitions) -> dict[tuple[Element | None, bytes], list[Node]]:
    """Return the statements in which constructors set each field, with the parameters' defaults that those name."""
    found = defaultdict[tuple[Element | None, bytes], list[Node]](list)
    for element, node in definitions.nodes.items():
        owner = element.container
        if element.kind != "method" or owner is None or element.name not in (*CONSTRUCTORS, owner.name):
            continue
        inside = [node]
        for each in inside:
            inside += each.named_children
        defaults = [
            (each, _WORD.findall((each.text or b"").partition(b"=")[0]))
            for each in inside
            if "parameter" in each.type and any(child.type == "=" for child in each.children)
        ]
        for each in inside:
            if each.type in _SETTING and (field := _FIELD_SET.match(each.text or b"")):
                words = set(_WORD.findall(each.text or b""))
                named = [one for one, header in defaults if not words.isdisjoint(header)]
                found[owner, field[1]] += [each, *named]
    return found


def _loose_statements(definitions: Definitions) -> dict[bytes, list[Node]]:
    """Return the statements of a file that belong to no function or variable, by their first word."""
    owned = {node for element, node in definitions.nodes.items() if element.kind not in TYPE_KINDS}
    root, found = next(iter(definitions.nodes.values())), defaultdict(list)
    while root.parent:
        root = root.parent
    waiting = [root]
    while waiting:
        if (node := waiting.pop()) in owned:
            continue
        if node.type != "expression_statement":
            waiting += reversed(node.named_children)
        elif owned.isdisjoint(node.children) and (word := _FIRST_WORD.match(definitions.source, node.start_byte)):
            found[word[0]].append(node)
    return found
