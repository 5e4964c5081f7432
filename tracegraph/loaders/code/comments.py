"""Reads doc comments in the languages that write them above the definition."""

import re

from tree_sitter import Node

from tracegraph.loaders.code.elements import text_of

_MARKERS = re.compile(r"^\s*(/\*+!?|//[/!]*|\*(?!/)) ?|\s*\*+/\s*$", re.MULTILINE)


def comment_above(node: Node) -> str:
    """Return the run of comments that ends on the line before `node`, without comment markers."""
    comments: list[str] = []
    line = node.start_point[0]
    while (above := node.prev_named_sibling) is not None and "comment" in above.type and above.end_point[0] >= line - 1:
        before = above.prev_named_sibling
        if before is not None and before.end_point[0] == above.start_point[0] and "comment" not in before.type:
            break
        comments.insert(0, text_of(above))
        node, line = above, above.start_point[0]
    return _MARKERS.sub("", "\n".join(comments)).strip()
