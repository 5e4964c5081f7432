"""Exports a picture as SVG, or as a Mermaid flowchart."""

import re
from collections.abc import Iterator
from itertools import permutations

from tracegraph.cells import shortened
from tracegraph.explore.layout import CARD_HEIGHT, CARD_WIDTH
from tracegraph.explore.network import Edge
from tracegraph.explore.pictures import MoreNeighbours, Picture, PlacedNode
from tracegraph.export.palette import COLOURS, PLAIN_EDGE
from tracegraph.export.tables import xml_text

_DOUBTFUL = ("CANDIDATE", "REJECTED", "SIMILAR_TO")
_TURN = 18


def mermaid(picture: Picture) -> Iterator[str]:
    names = {key: f"n{number}" for number, key in enumerate(_cards(picture))}
    yield "flowchart LR\n"
    for node in picture.nodes:
        text = f"<b>{_entities(node.name)}</b><br>{_entities(shortened(node.about, 50))}"
        yield f'  {names[node.key]}["{text}"]:::{node.label}\n'
    for edge, _, _ in _branches(picture):
        arrow = "-.->" if edge.relationship in _DOUBTFUL else "==>" if edge.relationship == "TRACES" else "-->"
        yield f'  {names[edge.source]} {arrow}|"{_entities(edge.caption)}"| {names[edge.target]}\n'
    for more in picture.rests:
        ends = (more.parent, more.key) if more.outward else (more.key, more.parent)
        yield f'  {names[more.key]}(["{more.caption}"])\n  {names[ends[0]]} -.- {names[ends[1]]}\n'
    for label in dict.fromkeys(node.label for node in picture.nodes):
        yield f"  classDef {label} stroke:{COLOURS[label]},stroke-width:2px,fill:{COLOURS[label]}22\n"


def svg(picture: Picture) -> Iterator[str]:
    places = _cards(picture)
    xs, ys = [each.x for each in places.values()], [each.y for each in places.values()]
    width, height = max(xs) - min(xs) + 2 * CARD_WIDTH, max(ys) - min(ys) + 2 * CARD_HEIGHT
    left, top = min(xs) - CARD_WIDTH, min(ys) - CARD_HEIGHT
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="{left:g} {top:g} {width:g} {height:g}" font-family="Helvetica, Arial, sans-serif" font-size="11">\n'
        '<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" '
        'orient="auto-start-reverse" '
        f'markerUnits="userSpaceOnUse"><path d="M0 0 8 4 0 8z" fill="{PLAIN_EDGE}"/></marker>\n'
        f'<rect x="{left:g}" y="{top:g}" width="100%" height="100%" fill="#fff"/>\n'
    )
    yield from (_edge(*branch) for branch in _branches(picture))
    for more in picture.rests:
        yield (
            f'<path d="{_elbow(places[more.parent], more)}" fill="none" stroke="{PLAIN_EDGE}" stroke-dasharray="1 3"/>'
            f'<text x="{more.x:g}" y="{more.y + 4:g}" text-anchor="middle" fill="#5b6577">{more.caption}</text>\n'
        )
    yield from map(_card, picture.nodes)
    yield "</svg>\n"


def _cards(picture: Picture) -> dict[str, PlacedNode | MoreNeighbours]:
    return {node.key: node for node in picture.nodes} | {more.key: more for more in picture.rests}


def _card(node: PlacedNode) -> str:
    colour, name, about = COLOURS[node.label], shortened(node.name, 26), shortened(node.about, 35)
    return (
        f'<g transform="translate({node.x - CARD_WIDTH / 2:g} {node.y - CARD_HEIGHT / 2:g})">'
        f"<title>{xml_text(node.key)}</title>"
        f'<rect width="{CARD_WIDTH}" height="{CARD_HEIGHT}" rx="8" fill="#fff" stroke="{colour}" '
        f'stroke-width="{1 if node.parent else 3}"/><circle cx="14" cy="21" r="4" fill="{colour}"/>'
        f'<text x="24" y="25" font-size="12" font-weight="bold" fill="#1a2130">{xml_text(name)}</text>'
        f'<text x="10" y="43" fill="#5b6577">{xml_text(about)}</text></g>\n'
    )


def _branches(picture: Picture) -> Iterator[tuple[Edge, PlacedNode | MoreNeighbours, PlacedNode | MoreNeighbours]]:
    """Yield the tree's edges, each with its parent and child. Other edges would clutter a static picture."""
    cards = _cards(picture)
    for edge in picture.edges:
        for parent, child in permutations((cards[edge.source], cards[edge.target])):
            if child.parent == parent.key:
                yield edge, parent, child


def _edge(edge: Edge, parent: PlacedNode | MoreNeighbours, child: PlacedNode | MoreNeighbours) -> str:
    colour = COLOURS.get(edge.origin or edge.relationship, PLAIN_EDGE)
    dashes = ' stroke-dasharray="5 4"' if edge.relationship in _DOUBTFUL else ""
    side = 1 if child.x > parent.x else -1
    caption = f"← {edge.caption}" if edge.source == child.key and side > 0 else edge.caption
    return (
        f'<path d="{_elbow(parent, child)}" fill="none" stroke="{colour}"{dashes} '
        f'marker-{"end" if edge.target == child.key else "start"}="url(#arrow)" '
        f'stroke-width="{2 if edge.relationship == "TRACES" else 1}"/>'
        f'<text x="{child.x - side * (CARD_WIDTH / 2 + 52):g}" y="{child.y - 5:g}" text-anchor="middle" '
        f'font-size="10" fill="#5b6577">{xml_text(caption)}</text>\n'
    )


def _elbow(parent: PlacedNode | MoreNeighbours, child: PlacedNode | MoreNeighbours) -> str:
    side = 1 if child.x > parent.x else -1
    start, end = parent.x + side * CARD_WIDTH / 2, child.x - side * CARD_WIDTH / 2
    return f"M{start:g} {parent.y:g}h{side * _TURN}V{child.y:g}H{end:g}"


def _entities(text: str) -> str:
    """Escape most punctuation as numeric entities, since Mermaid reads HTML, Markdown and directives in a label."""
    return re.sub(r"[^\w ,./…-]|_", lambda sign: f"#{ord(sign[0])};", text)
