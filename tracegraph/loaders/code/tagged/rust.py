"""The grammar of Rust. A macro's arguments are not parsed, so calls inside them are not found."""

from collections.abc import Iterator, Sequence
from posixpath import dirname, join

import tree_sitter_rust
from tree_sitter import Node

from tracegraph.loaders.code.elements import field_text, text_of
from tracegraph.loaders.code.tagged.grammar import EVERYTHING, Files, Grammar, Import, Tagged

_PATTERNS = """
(mod_item name: (_) @name body: (_)) @namespace
(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @class
(union_item name: (_) @name) @class
(trait_item name: (_) @name) @interface
(impl_item trait: (_)? @implements type: (_) @owner) @block
(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(field_declaration name: (_) @name) @field
(enum_variant name: (_) @name) @field
(const_item name: (_) @name) @field
(static_item name: (_) @name) @field
(trait_item bounds: (trait_bounds (_) @base))
(parameter pattern: (identifier) @local type: (_) @type)
(let_declaration pattern: (identifier) @local type: (_)? @type)
(closure_parameters (identifier) @local)
(call_expression function: (_) @call)
(struct_expression name: (_) @new)
(use_declaration argument: (_) @import)
"""
_ROOTS = ("lib.rs", "main.rs")


def _uses(node: Node, prefix: tuple[str, ...] = ()) -> Iterator[Import]:
    if node.type in ("use_list", "scoped_use_list"):
        path = (*prefix, *filter(None, field_text(node, "path").split("::")))
        for each in (node.child_by_field_name("list") or node).named_children:
            yield from _uses(each, path)
    elif not node.is_extra:
        written = field_text(node, "path") if node.type == "use_as_clause" else text_of(node)
        *module, name = (*prefix, *written.split("::")) if written != "self" or not prefix else prefix
        alias = field_text(node, "alias") or name
        yield Import("::".join(module), alias, None if name == EVERYTHING else name)


def _locate(source: str, file: Tagged, files: Files) -> Sequence[Tagged]:
    """Find a module as `name.rs` or `name/mod.rs`, starting from the crate's root or from the file's own module."""
    parts = source.split("::")
    here = dirname(file.path) if file.name in ("mod.rs", *_ROOTS) else file.path.removesuffix(".rs")
    while parts and parts[0] in ("crate", "self", "super"):
        step = parts.pop(0)
        here = dirname(here) if step == "super" else here
        while step == "crate" and here and not files.first(join(here, root) for root in _ROOTS):
            here = dirname(here)
    stem = join(here, *parts)
    return files.first([f"{stem}.rs", *(join(stem, name) for name in ("mod.rs", *_ROOTS))]) if source else []


GRAMMAR = Grammar(tree_sitter_rust.language, _PATTERNS, _uses, _locate)
