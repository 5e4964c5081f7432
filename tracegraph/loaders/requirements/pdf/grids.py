"""Finds the tables that a page draws with ruled lines, and puts each character in its cell."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from tracegraph.loaders.requirements.pdf.lines import Line, lines_of
from tracegraph.loaders.requirements.pdf.pages import Box, Glyph

# Lines that are this many points apart count as touching.
_NEAR = 3
# Anything with more lines or columns than these is a drawing.
_MOST_RULES = 3000
_MOST_COLUMNS = 60


class Grid(NamedTuple):
    """A grid is a table. `edges` has the left edge of each column, and each cell of its rows holds lines."""

    edges: list[float]
    rows: list[list[list[Line]]]

    @property
    def lines(self) -> list[Line]:
        return [line for row in self.rows for cell in row for line in cell]


class Spanned(list[Line]):
    """This is the empty place of a cell that a taller one above it covers."""


class _Rule(NamedTuple):
    at: float
    start: float
    end: float


class _Frame:
    """A frame is a set of lines that touch each other."""

    def __init__(self, level: list[_Rule], upright: list[_Rule]) -> None:
        self._level, self._upright = sorted(level), sorted(upright)
        xs = [rule.at for rule in upright] + [x for rule in level for x in rule[1:]]
        ys = [rule.at for rule in level] + [y for rule in upright for y in rule[1:]]
        self.box = Box(min(xs), min(ys), max(xs), max(ys))
        inner = {rule.at for rule in upright if self.box.left + 3 * _NEAR < rule.at < self.box.right - 3 * _NEAR}
        self._upright = [rule for rule in self._upright if rule.at in inner]
        self.edges = [self.box.left, *sorted(inner)]

    def cell(self, x: float, y: float) -> tuple[float, float]:
        """Return the top and left edges of the cell around a point, which may span rows or columns."""
        return _last_before(self._level, y, x, self.box.top), _last_before(self._upright, x, y, self.box.left)


def lines_and_grids(glyphs: Sequence[Glyph], rules: Sequence[Box]) -> Iterator[Line | Grid]:
    """Yield a page's tables and the lines outside them. A table comes where its first character is drawn."""
    # The largest frame takes a table that is nested in it.
    frames = sorted((frame for frame in _frames(rules) if frame.edges[1:]), key=lambda f: f.box.top - f.box.bottom)
    cells: dict[_Frame, dict[tuple[float, float], list[Glyph]]] = defaultdict(lambda: defaultdict(list))
    owners = []
    for glyph in glyphs:
        x, y = (glyph.left + glyph.right) / 2, glyph.base - 0.3 * glyph.size
        frame = next((f for f in frames if f.box.top < y < f.box.bottom and f.box.left < x < f.box.right), None)
        owners.append(frame)
        if frame:
            cells[frame][frame.cell(x, y)].append(glyph)
    for frame, group in groupby(zip(owners, glyphs, strict=True), lambda pair: pair[0]):
        if frame is None:
            yield from lines_of(glyph for _, glyph in group)
        elif frame in cells:
            own = cells.pop(frame)
            tops, edges = sorted({top for top, _ in own}), frame.edges
            if len(edges) > _MOST_COLUMNS:
                yield from lines_of(glyph for cell in own.values() for glyph in cell)
            else:
                yield Grid(edges, [[_cell(frame, top, left, own) for left in edges] for top in tops])


def _cell(frame: _Frame, top: float, left: float, glyphs: Mapping[tuple[float, float], list[Glyph]]) -> list[Line]:
    own_top, own_left = frame.cell(left + _NEAR, top + _NEAR)
    return list(lines_of(glyphs.get((top, left), ()))) or (Spanned() if own_top < top and own_left == left else [])


def _frames(boxes: Sequence[Box]) -> Iterator[_Frame]:
    is_level = [box.right - box.left > box.bottom - box.top for box in boxes]
    level = _joined([_Rule(b.top, b.left, b.right) for b, flat in zip(boxes, is_level, strict=True) if flat])
    upright = _joined([_Rule(b.left, b.top, b.bottom) for b, flat in zip(boxes, is_level, strict=True) if not flat])
    if not level or not upright or len(level) + len(upright) > _MOST_RULES:
        return
    # Each group is the upright lines of one frame, as the bits of a number, and its level lines.
    groups: list[tuple[int, list[_Rule]]] = []
    xs = [each.at for each in upright]
    for rule in level:
        across = range(bisect_left(xs, rule.start - _NEAR), bisect_right(xs, rule.end + _NEAR))
        if bits := sum(1 << n for n in across if upright[n].start - _NEAR <= rule.at <= upright[n].end + _NEAR):
            rules = [rule]
            for other_bits, other_rules in (each for each in groups if each[0] & bits):
                bits, rules = bits | other_bits, other_rules + rules
            groups = [*(each for each in groups if not each[0] & bits), (bits, rules)]
    for bits, rules in sorted(groups, key=lambda group: min(group[1])):
        yield _Frame(rules, [each for n, each in enumerate(upright) if bits >> n & 1])


def _joined(rules: list[_Rule]) -> list[_Rule]:
    """Join the pieces of each line, since Word draws the border of every cell apart."""
    at = -1e9
    snapped = sorted(rule._replace(at=(at := at if rule.at - at <= _NEAR else rule.at)) for rule in sorted(rules))
    joined: list[_Rule] = []
    for rule in snapped:
        if joined and joined[-1].at == rule.at and rule.start <= joined[-1].end + _NEAR:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, rule.end))
        else:
            joined.append(rule)
    return joined


def _last_before(rules: Sequence[_Rule], position: float, across: float, edge: float) -> float:
    for index in range(bisect_left(rules, (position,)) - 1, -1, -1):
        if rules[index].start <= across <= rules[index].end:
            return rules[index].at
    return edge
