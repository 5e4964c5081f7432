"""Reads one file's definitions and references with its language's query."""

import re
from typing import TypeGuard

from tree_sitter import Node, QueryCursor

from tracegraph.loaders.code.comments import comment_above
from tracegraph.loaders.code.elements import TYPE_KINDS, Definitions, text_of
from tracegraph.loaders.code.tagged.grammar import Chain, Grammar, Tagged

_DEFINITIONS = ("class", "interface", "function", "field")
_ROLES = ("namespace", "block", *_DEFINITIONS, "local", "base", "implements", "call", "new", "import")
_DECORATION = re.compile(r"(::)?<[^()]*>|\[[\w, *.]+\]$|^(const |struct |mut |dyn |[*&\s])+|[*&?!\s]+$")
_CHAIN = re.compile(r"[\w$#~]+((\??\.|::|->)[\w$#~]+)*(?<=operator)\W*|[\w$#~]+((\??\.|::|->)[\w$#~]+)*")
_LONGEST_CHAIN = 300


def chain_of(node: Node | None) -> Chain:
    """Split a dotted name, dropping type arguments and pointers. Any other expression gives an empty chain."""
    if node is None or node.end_byte - node.start_byte > _LONGEST_CHAIN:
        return ()
    text = _DECORATION.sub("", text_of(node))
    return tuple(re.split(r"\??\.|::|(?<!operator)->", text)) if _CHAIN.fullmatch(text) else ()


def parse(grammar: Grammar, definitions: Definitions, source: bytes) -> None:
    file = definitions.file(Tagged)
    file.grammar_name = grammar.name
    root = grammar.parser.parse(source).root_node
    matches = [
        (role, {name: nodes[0] for name, nodes in captures.items()})
        for _, captures in QueryCursor(grammar.query).matches(root)
        for role in [next(role for role in _ROLES if role in captures)]
    ]
    matches.sort(key=lambda m: (m[1][m[0]].start_byte, -m[1][m[0]].end_byte, _ROLES.index(m[0]), -len(m[1])))
    # Each open scope: where it ends, its element, its namespace, and the owner of its methods.
    scopes: list[tuple[int, Tagged, str, Chain]] = [(root.end_byte + 1, file, "", ())]
    seen: set[tuple[int, bool]] = set()
    for role, captured in matches:
        node = captured[role]
        while scopes[-1][0] <= node.start_byte:
            scopes.pop()
        _, scope, namespace, owner = scopes[-1]
        if role in (*_DEFINITIONS, "local"):
            # Several patterns may fit one name. The first in _ROLES wins, and then the one with the most captures.
            name = captured.get("name", node)
            if (name.id, role == "local") in seen or (name.id, False) in seen:
                continue
            seen.add((name.id, role == "local"))
        if role == "namespace":
            inner = ".".join(filter(None, (namespace, *chain_of(captured["name"]))))
            file.namespaces.add(inner)
            scopes.append((node.end_byte if node.child_by_field_name("body") else root.end_byte + 1, scope, inner, ()))
        elif role == "block":
            scopes.append((node.end_byte, scope, namespace, chain_of(captured["owner"])))
            file.implementations.append((chain_of(captured["owner"]), chain_of(captured.get("implements"))))
        elif role in _DEFINITIONS:
            if element := _define(definitions, role, captured, scope, namespace, owner):
                scopes.append((node.end_byte, element, namespace, ()))
        elif role == "import":
            file.imports += grammar.imports(node)
        elif role == "local":
            declared = chain_of(captured.get("type"))
            scope.variables[text_of(node)] = (
                declared if scope.variables.get(text_of(node), declared) == declared else ()
            )
        elif chain := chain_of(node):
            scope.references.append((role, chain, _count(node.parent and node.parent.child_by_field_name("arguments"))))


def _define(
    definitions: Definitions, role: str, captured: dict[str, Node], scope: Tagged, namespace: str, owner: Chain
) -> Tagged | None:
    """Add the definition that a match captured. A variable inside a function is not one, and gives None."""
    parts = [part for part in chain_of(captured["name"]) if part not in ("module", "exports", "prototype")]
    parts = parts or [text_of(captured["name"])[:_LONGEST_CHAIN]]
    if role == "field" and scope.kind in ("function", "method"):
        return None
    node, listed = captured[role], captured.get("parameters")
    owner = chain_of(captured.get("owner")) or tuple(parts[:-1]) or owner
    kind = "method" if role == "function" and (owner or scope.kind in TYPE_KINDS) else role
    types = [" ".join(text_of(each.child_by_field_name("type") or each).split()) for each in _items(listed)]
    signature = f"({','.join(types)})" if listed else ""
    element = definitions.add(Tagged, kind, ".".join([*owner[-1:], parts[-1]]), node, scope, signature)
    if scope.kind == "file":
        element.qualified_name = f"{namespace}.{element.name}".lstrip(".")
    element.name, element.outer, element.owner, element.grammar_name = parts[-1], scope, owner, scope.grammar_name
    element.doc = comment_above(node) or (comment_above(node.parent) if _wraps(node.parent, node) else "")
    element.private = text_of(node.children[0]) == "static" if node.children else False
    if listed and not re.search(r"\.\.\.|\bparams\b|\bthis\b|^\(void\)$", text_of(listed)):
        element.arity = range(len(types) - sum("=" in text_of(each) for each in _items(listed)), len(types) + 1)
    if not owner:
        scope.members.setdefault(element.name, []).append(element)
    return element


def _wraps(parent: Node | None, node: Node) -> TypeGuard[Node]:
    """Return whether a parent only wraps a definition, as `export` or `template` does, and so has its doc comment."""
    return (
        parent is not None
        and parent.parent is not None
        and parent.named_children[-1] == node
        and not parent.type.endswith(("list", "body"))
    )


def _items(listed: Node | None) -> list[Node]:
    return [each for each in listed.named_children if not each.is_extra] if listed else []


def _count(listed: Node | None) -> int:
    return len(_items(listed))
