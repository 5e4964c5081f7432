"""Reads one file: its definitions with the language's query, and then the rest with the language's walker."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node, QueryCursor

from tracegraph.loaders.code.elements import TYPE_KINDS, Definitions, Element, text_of
from tracegraph.loaders.code.tagged.conditionals import Match, past_conditions
from tracegraph.loaders.code.tagged.defining import LONGEST_NAME, Chain, chain_of, define
from tracegraph.loaders.code.tagged.facts import Tagged
from tracegraph.loaders.code.tagged.grammar import Grammar
from tracegraph.loaders.code.tagged.walkers.outline import Outline

_DEFINITIONS = ("class", "interface", "function", "field")
_ROLES = ("namespace", "block", *_DEFINITIONS, "base", "implements")


def parse(grammar: Grammar, definitions: Definitions, source: bytes) -> None:
    file = definitions.file(Tagged)
    file.grammar_name = grammar.name
    root = grammar.parser.parse(source).root_node
    if root.has_error and grammar.mended:
        root = min(root, grammar.parser.parse(grammar.mended(source)).root_node, key=_unparsed_bytes)
    definitions.root = root
    if grammar.walker is None:
        file.unparsed_line = next((each.start_point[0] + 1 for each in _errors(root)), 0)
    walker = (grammar.walker or Outline)(grammar.rules, grammar.parser, definitions)
    outline = walker if isinstance(walker, Outline) else None
    # Each open scope: where it ends, its element, its namespace, and the owner of its methods.
    scopes: list[tuple[int, Element, str, Chain]] = [(root.end_byte + 1, file, "", ())]
    seen: set[int] = set()
    repaired: set[Element] = set()
    if grammar.rules.includes:
        matches, file.unparsed_line = past_conditions(grammar.parser, source, root, partial(_matches, grammar))
    else:
        matches = _matches(grammar, root)
    for role, captured in sorted(matches, key=_order):
        node = captured[role]
        # One declaration may define several names, none of which is inside another.
        while scopes[-1][0] <= node.start_byte or definitions.nodes.get(scopes[-1][1]) == node:
            scopes.pop()
        _, scope, namespace, owner = scopes[-1]
        if role == "namespace":
            inner = ".".join(filter(None, (namespace, *grammar.chain(captured["name"]))))
            scopes.append((node.end_byte if node.child_by_field_name("body") else root.end_byte + 1, scope, inner, ()))
        elif role == "block":
            scopes.append((node.end_byte, scope, namespace, grammar.chain(captured["owner"])))
            if outline:
                outline.extension(
                    scope, namespace, grammar.chain(captured["owner"]), grammar.chain(captured.get("implements"))
                )
        elif role not in _DEFINITIONS:
            if outline:
                outline.base(scope, grammar.chain(node), implemented=role == "implements")
        elif (name := captured["name"]).id not in seen:
            # Several patterns may fit one name. The first in _ROLES wins, and then the one with the most captures.
            seen.add(name.id)
            if role == "field" and scope.kind in ("function", "method"):
                continue
            element, owner = _define(grammar, definitions, role, captured, scope, namespace, owner)
            scopes.append((node.end_byte, element, namespace, ()))
            walker.named[name.end_byte] = element
            if grammar.rules.includes and name.child_count and grammar.chain(name) != chain_of(name):
                repaired.add(element)
            if role == "function":
                walker.ending[node.end_byte] = element
            if outline:
                outline.definition(element, namespace, owner)
    if repaired:
        _numbered_last(repaired, definitions.elements)
    try:
        walker.read(root, source)
    except RecursionError:
        raise
    except Exception:
        # Broken code can have any shape of tree. The file keeps what was read, and is reported with the place.
        file.unparsed_line = walker.user.start_line
    finally:
        file.facts = walker.packed()


def _errors(root: Node) -> Iterator[Node]:
    """Yield the outermost parts that the grammar could not parse, in order."""
    waiting = [root]
    while waiting:
        if (node := waiting.pop()).is_error:
            yield node
        else:
            waiting += reversed([each for each in node.children if each.has_error])


def _unparsed_bytes(root: Node) -> int:
    return sum(each.end_byte - each.start_byte for each in _errors(root))


def _matches(grammar: Grammar, root: Node) -> list[Match]:
    return [
        (next(role for role in _ROLES if role in captures), {name: nodes[0] for name, nodes in captures.items()})
        for _, captures in QueryCursor(grammar.query).matches(root)
    ]


def _order(match: Match) -> tuple[int, ...]:
    role, captured = match
    return captured[role].start_byte, -captured[role].end_byte, _ROLES.index(role), -len(captured)


def _numbered_last(repaired: set[Element], elements: list[Element]) -> None:
    """Number a function whose misread name was repaired after its namesakes, whose ids decisions may hold."""
    namesakes = defaultdict(list)
    for each in elements:
        namesakes[re.sub(r"#\d+$", "", each.id)].append(each)
    ids: dict[Element | None, str] = {}
    for some in namesakes.values():
        ids |= zip(sorted(some, key=repaired.__contains__), [each.id for each in some], strict=True)
    earlier = {each: each.id for each in elements}
    for each in elements:
        outer = each.container
        each.id = outer.id + ids[each].removeprefix(earlier[outer]) if outer else each.id


def _define(
    grammar: Grammar,
    definitions: Definitions,
    role: str,
    captured: dict[str, Node],
    scope: Element,
    namespace: str,
    owner: Chain,
) -> tuple[Element, Chain]:
    """Add the definition that a match captured. Return it with the type that it belongs to, if that is elsewhere."""
    parts = [part for part in grammar.chain(captured["name"]) if part not in ("module", "exports", "prototype")]
    parts = parts or [text_of(captured["name"])[:LONGEST_NAME]]
    owner = grammar.chain(captured.get("owner")) or tuple(parts[:-1]) or owner
    kind = "method" if role == "function" and (owner or scope.kind in TYPE_KINDS) else role
    name, signature = ".".join([*owner[-1:], parts[-1]]), grammar.signature(captured.get("parameters"))
    element = define(definitions, kind, name, captured[role], scope, namespace, signature)
    element.name = parts[-1]
    return element, owner
