"""Parses StrictDoc's Markdown form into nodes. Each heading is a node, and each `**Name**: value` one of its fields."""

import re
from collections.abc import Iterator
from pathlib import Path

from tracegraph.loaders.formats.fences import with_fences
from tracegraph.loaders.formats.inline import inline_text
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.requirements.strictdoc.nodes import Node

_SIGN = re.compile(r"^\*\*(UID|MID|Grammar)\*\*:|^Grammar: |^\*\*Type\*\*: [A-Z_]+( \\)?$", re.MULTILINE)
_GRAMMAR = re.compile(r"^(\*\*Grammar\*\*|Grammar): ", re.MULTILINE)
_HEADING = re.compile(r" {0,3}(#+)(?:[ \t]+(.*))?")
_UNDERLINE = re.compile(r"=+|-{2,}")
_FIELD = re.compile(r"\*\*([A-Za-z0-9][\w -]*)\*\*:(.*)")
_RELATION_ENTRY = re.compile(r"\s*(-\s+)?\*\*(\w+)\*\*:(.*)")
_ONE_LINE = ("UID", "MID", "TYPE")
_BUILT_IN = {*_ONE_LINE, "LEVEL", "STATUS", "TAGS", "TITLE", "STATEMENT", "RATIONALE", "COMMENT", "PREFIX", "RELATIONS"}
Line = tuple[int, str, bool]
"""A line's number and text, and whether it is in a code block or a comment."""


def markdown_form(text: str, path: Path, skipped: Skipped) -> list[Node]:
    """Return a file's nodes, the document first, or none if the file is some other kind of Markdown."""
    sections = list(_sections(text)) if _SIGN.search(text) else []
    # StrictDoc requires a title at the first level.
    if not any(depth == 1 for _, depth, _, _ in sections):
        return []
    nodes: list[Node] = []
    around: list[tuple[int, Node]] = []
    faults = Skipped()
    for number, depth, title, body in sections:
        around = [each for each in around if each[0] < depth]
        heading = Node("", Place(path, number), around[-1][1] if around else None, {"TITLE": title} if title else {})
        heading.tag = "DOCUMENT" if depth == 1 and not nodes else ""
        around.append((depth, heading))
        nodes += _filled(heading, body, faults)
    has_grammar = bool(_GRAMMAR.search(text))
    for node in nodes:
        node.tag = node.tag or _tag(node, has_grammar)
    # Without a grammar of its own, StrictDoc refuses other fields. Some of them are links to the reader of documents.
    names = {name for node in nodes if node.tag == "REQUIREMENT" for name in node.fields}
    if not has_grammar and not names <= _BUILT_IN and "**Statement**:" not in text and "**Relations**:" not in text:
        return []
    skipped.include(faults)
    return nodes


def _tag(node: Node, has_grammar: bool) -> str:
    has_id = "UID" in node.fields or "MID" in node.fields
    has_content = (
        bool(node.fields.keys() - {"TITLE", "STATEMENT"}) if has_grammar else has_id and "STATEMENT" in node.fields
    )
    return "REQUIREMENT" if has_content or node.relations else "SECTION"


def _sections(text: str) -> Iterator[tuple[int, int, str, list[Line]]]:
    """Yield each heading's line, depth and title, and the lines under it."""
    heading: tuple[int, int, str] | None = None
    body: list[Line] = []
    in_comment = False
    for number, (line, is_code) in enumerate(with_fences(map(str.rstrip, text.split("\n"))), 1):
        is_opaque = is_code or in_comment or line.startswith("<!--")
        in_comment = is_opaque and not is_code and "-->" not in line
        if is_opaque:
            opened = None
        elif found := _HEADING.fullmatch(line):
            opened = number, len(found[1]), re.sub(r" #+$", "", found[2] or "").strip()
        elif _UNDERLINE.fullmatch(line) and _ends_in_a_lone_line(body):
            opened = number - 1, 1 if line[0] == "=" else 2, body.pop()[1]
        else:
            opened = None
        if opened is None:
            body.append((number, line, is_opaque))
            continue
        if heading:
            yield *heading, body
        heading, body = opened, []
    if heading:
        yield *heading, body


def _ends_in_a_lone_line(body: list[Line]) -> bool:
    return bool(body and body[-1][1] and not body[-1][2]) and not any(line for _, line, _ in body[-2:-1])


def _filled(heading: Node, body: list[Line], skipped: Skipped) -> list[Node]:
    """Fill in a heading's fields. Under a section, each `**Type**` opens one more node, which has no heading."""
    nodes = [node := heading]
    for number, name, value in _fields(body):
        place = Place(heading.place.file, number)
        if name == "TYPE" and heading.tag == "SECTION":
            nodes.append(node := Node(value, place, heading))
        elif name == "TYPE" and not node.tag:
            node.tag = value
        elif name == "RELATIONS":
            node.tag = "" if node.tag == "DOCUMENT" else node.tag
            node.relations += _relations(value, place, skipped)
        elif name == "UID" and name in node.fields:
            skipped.lost("Requirements without a heading of their own", value, place)
            node = Node("TEXT", place)
        elif value:
            node.add(name, value if name in _ONE_LINE else inline_text(value, True, skipped, place))
    return nodes


def _fields(body: list[Line]) -> Iterator[tuple[int, str, str]]:
    """Yield each field's line, name and value. Text outside any field is the statement.

    The fields of the first paragraph end with it, and so do those of one that starts with a type. Others run on.
    """
    fields: list[tuple[int, str, list[str]]] = []
    is_open, is_metadata = False, True
    for number, line, is_opaque in body:
        if not is_opaque and (found := _FIELD.fullmatch(line)):
            name = found[1].upper() if found[1].upper() in _BUILT_IN else found[1]
            is_open, is_metadata = name not in _ONE_LINE, is_metadata or name == "TYPE"
            value = found[2].strip()
            fields.append((number, name, [_bare(value) if is_metadata or not is_open else value]))
        elif is_open:
            _, name, lines = fields[-1]
            if line or any(lines):
                is_open = bool(line) or is_opaque or not (is_metadata or name == "RELATIONS")
                lines.append(line)
        elif line:
            fields.append((number, "STATEMENT", [line]))
            is_open, is_metadata = True, False
        if fields and not line:
            is_metadata = False
    return ((number, name, "\n".join(lines).strip()) for number, name, lines in fields)


def _relations(value: str, place: Place, skipped: Skipped) -> list[dict[str, str]]:
    relations: list[dict[str, str]] = []
    for line in value.split("\n"):
        found = _RELATION_ENTRY.fullmatch(line)
        if found and found[1]:
            relations.append({})
        if found and relations:
            relations[-1][found[2].upper()] = _bare(found[3])
        elif line:
            skipped.lost("Relations that are not a list of **Type** and **ID**", line, place)
    return relations


def _bare(value: str) -> str:
    """Remove the backslash that breaks a line, and the backticks around a whole value."""
    value = value.strip().removesuffix(" \\").rstrip()
    return value[1:-1] if re.fullmatch(r"`[^`]+`", value) else value
