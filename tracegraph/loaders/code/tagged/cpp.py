"""The grammar of C++, which also reads the headers that it shares with C."""

import re
from dataclasses import replace

import tree_sitter_cpp
from tree_sitter import Node

from tracegraph.loaders.code.contracts.lines import one_line
from tracegraph.loaders.code.tagged import c
from tracegraph.loaders.code.tagged.defining import LONGEST_NAME, Chain, chain_of
from tracegraph.loaders.code.tagged.grammar import Grammar, anywhere
from tracegraph.loaders.code.tagged.walkers.cpp import CppWalker

_PATTERNS = """
(namespace_definition name: (_) @name) @namespace
(class_specifier name: (_) @name body: (_)) @class
(field_declaration declarator: (function_declarator declarator: (_) @name parameters: (_) @parameters)
  default_value: (_)) @function
"""
_POINTERS = ("unique_ptr", "shared_ptr", "optional", "iterator", "reference_wrapper", "atomic", "expected")
_LIBRARY = {
    " ".join(f"{each}.operator{sign}" for each in _POINTERS for sign in ("->", "*")): "K",
    "get value value_or release load first": "K",
    "second": "E",
    "front back top emplace_back": "T",
    "at data": "V",
    "begin end cbegin cend rbegin rend find lower_bound upper_bound erase iterator const_iterator": "iterator<T>",
    "lock": "shared_ptr<K>",
    ".move .forward .ref .cref .as_const .addressof .min .max .next .prev .find .find_if .exchange": "A",
    ".static_cast .dynamic_cast .const_cast .reinterpret_cast .declval .get .any_cast": "G",
    ".make_unique .make_shared .static_pointer_cast .dynamic_pointer_cast": "shared_ptr<G>",
    "*.c_str": "char*",
    "*.size *.length": "size_t",
    "*.str *.substr .to_string .string": "string",
    "*.empty": "bool",
}


def _chain(node: Node | None) -> Chain:
    """A name may be broken after `::`. After a macro, the parser also takes the result's type for a part of it."""
    chain = chain_of(node)
    if node is None or node.type != "qualified_identifier" or (chain and not node.has_error):
        return chain
    text = one_line(node.text or b"")
    for _ in range(text.count("<") if len(text) <= LONGEST_NAME else 0):
        text = re.sub(r"<[^<>]*>", "", text)
    words = re.sub(r" ?:: ?", "::", text).split()
    is_plain = words and not re.search(r"\boperator\b", text) and re.fullmatch(r"(\w+::)*~?\w+", words[-1])
    return tuple(words[-1].split("::")) if is_plain else chain


GRAMMAR = Grammar(
    tree_sitter_cpp.language,
    c.PATTERNS + _PATTERNS + c.functions("(function_declarator declarator: (_) @name parameters: (_) @parameters)"),
    CppWalker,
    replace(
        c.RULES,
        fallback=anywhere,
        library=_LIBRARY,
        library_namespace="std",
        transparent=("function",),
        bare_members=True,
        overloads=True,
    ),
    _chain,
)
