"""Finds the definitions of C and C++ where an `#if` in the middle of a statement derails the parser.

One among a constructor's initialisers can make the rest of the file a part of that class. So the file is parsed again
without such directives. A definition that both trees agree on keeps its first node, since its hash is made from that.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node, Parser, Range

from tracegraph.loaders.code.tagged.walkers.c_macros import Span, inner_conditions

Match = tuple[str, dict[str, Node]]
"""This is a role, such as `function`, and the nodes that the query captured for it."""


class Reading(NamedTuple):
    """`unsure_line` is where the parser lost track of the braces, or 0 if it did not."""

    matches: list[Match]
    unsure_line: int


def past_conditions(parser: Parser, source: bytes, root: Node, find: Callable[[Node], list[Match]]) -> Reading:
    first = find(root)
    if not root.has_error or not (spans := sorted(inner_conditions(source, root))):
        return Reading(first, _unpaired_brace(root))
    root = Parser(parser.language, included_ranges=list(_around(spans, source))).parse(source).root_node
    second = find(root)
    places, names = set(map(_place, first)) & set(map(_place, second)), set(map(_name, second))
    bodies = [captured[role] for role, captured in second if role == "function"]

    def is_real(match: Match) -> bool:
        """What only the first tree has is in a branch that was left out, or else a misread part of a function."""
        node, name = match[1][match[0]], _name(match)
        if name in names:
            return False
        if any(start <= name <= end for start, end in spans):
            return not any(each.start_byte <= node.start_byte and name <= _body_start(each) for each in bodies)
        return not node.has_error and not any(each.start_byte <= name <= each.end_byte for each in bodies)

    kept = [each for each in first if _place(each) in places or is_real(each)]
    return Reading([*kept, *(each for each in second if _place(each) not in places)], _unpaired_brace(root))


def _unpaired_brace(root: Node) -> int:
    """Most errors stay within a statement. One that takes a block's brace moves definitions to the wrong container."""
    waiting = [root] if root.has_error else []
    while waiting:
        parts = (node := waiting.pop()).children
        signs = [each.type for each in parts if not each.is_missing]
        # The braces of `extern "C"` stand under conditions of their own, and hold nothing in C.
        is_linkage = node.parent is not None and node.parent.type == "linkage_specification"
        if signs.count("{") > signs.count("}") and not is_linkage:
            return parts[[each.type for each in parts].index("{")].start_point[0] + 1
        waiting += reversed([each for each in parts if each.has_error])
    return 0


def _place(match: Match) -> tuple[str, int, int, int]:
    role, captured = match
    return role, _name(match), captured[role].start_byte, captured[role].end_byte


def _name(match: Match) -> int:
    """Return the byte at which a definition's name ends."""
    role, captured = match
    return captured.get("name", captured[role]).end_byte


def _body_start(function: Node) -> int:
    return (function.child_by_field_name("body") or function).start_byte


def _around(spans: Sequence[Span], source: bytes) -> Iterator[Range]:
    """Yield the parts of the source outside the spans, which may overlap."""
    line, place = 0, 0

    def point(byte: int) -> tuple[int, int]:
        nonlocal line, place
        line, place = line + source.count(b"\n", place, byte), byte
        return line, byte - source.rfind(b"\n", 0, byte) - 1

    start = 0
    for end, resume in (*spans, (len(source), len(source))):
        if start < end:
            yield Range(point(start), point(end), start, end)
        start = max(start, resume)
