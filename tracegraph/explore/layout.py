"""Lays out a picture's cards. Each tree spreads in columns to both sides of its root, and nothing overlaps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

CARD_WIDTH, CARD_HEIGHT, MORE_HEIGHT = 216, 58, 24
_COLUMN = CARD_WIDTH + 124
_GAP, _BETWEEN_GROUPS = 8, 14
_TALL = 9 * CARD_HEIGHT
_UPRIGHT_ROW = 2 * CARD_HEIGHT


@dataclass(eq=False)
class Branch:
    """A card in a tree, with its centre at `x` and `y`. Siblings of one `group` stay together."""

    group: str
    outward: bool
    small: bool = False
    children: list["Branch"] = field(default_factory=list)
    x: float = 0
    y: float = 0
    above: float = 0
    """The space above the card that separates it from the previous group."""

    @property
    def height(self) -> float:
        return (MORE_HEIGHT if self.small else CARD_HEIGHT) + _GAP + self.above

    def family(self) -> list["Branch"]:
        return [self, *(each for child in self.children for each in child.family())]


def arrange(roots: Sequence[Branch], upright: bool = False) -> None:
    """Set every card's `x` and `y`. An `upright` tree is a chain, and goes down the page."""
    for root in roots:
        if upright:
            for place, branch in enumerate(root.family()):
                branch.y = place * _UPRIGHT_ROW
        else:
            for direction, groups in zip((-1, 1), _sides(root), strict=True):
                _spread(root, [branch for group in groups for branch in group], direction)
    if len(roots) > 1:
        _pack([root.family() for root in roots])


def _grouped(branches: Sequence[Branch]) -> list[list[Branch]]:
    groups: dict[str, list[Branch]] = {}
    for branch in branches:
        groups.setdefault(branch.group, []).append(branch)
    return list(groups.values())


def _sides(root: Branch) -> tuple[list[list[Branch]], list[list[Branch]]]:
    """Split a root's groups into left and right.

    Incoming edges go on the left and outgoing ones on the right. If one side is too tall, its least informative groups
    move to the other.
    """
    groups = _grouped(root.children)
    left, right = ([group for group in groups if group[0].outward == outward] for outward in (False, True))

    def height(side: Sequence[Sequence[Branch]]) -> float:
        return sum(branch.height for group in side for branch in group)

    light, heavy = sorted((left, right), key=height)
    for group in heavy[:0:-1]:
        if height(heavy) > max(_TALL, height(light) + height([group]) + CARD_HEIGHT):
            heavy.remove(group)
            light.append(group)
    return sorted(left, key=groups.index), sorted(right, key=groups.index)


def _spread(root: Branch, branches: Sequence[Branch], direction: int) -> None:
    """Stack each column around the height of the parents in the column before."""
    column, depth = [(root, branch) for branch in branches], 1
    while column:
        for (one, before), (other, branch) in pairwise(column):
            branch.above = _BETWEEN_GROUPS * (one is not other or before.group != branch.group)
        stacks: list[list[tuple[Branch, Branch]]] = []
        for pair in column:
            stacks.append([pair])
            while len(stacks) > 1 and _top(stacks[-2]) + _height(stacks[-2]) > _top(stacks[-1]):
                stacks[-2:] = [stacks[-2] + stacks[-1]]
        for stack in stacks:
            y = _top(stack)
            for _, branch in stack:
                branch.x, branch.y = direction * depth * _COLUMN, y + (branch.height + branch.above) / 2
                y += branch.height
        column = [(parent, child) for _, parent in column for group in _grouped(parent.children) for child in group]
        depth += 1


def _height(stack: Sequence[tuple[Branch, Branch]]) -> float:
    return sum(branch.height for _, branch in stack)


def _top(stack: Sequence[tuple[Branch, Branch]]) -> float:
    return sum(parent.y for parent, _ in stack) / len(stack) - _height(stack) / 2


def _pack(trees: Sequence[Sequence[Branch]]) -> None:
    """Stack the trees in columns, so that the whole picture is about twice as wide as it is tall."""
    boxes = [
        (min(xs), min(ys), max(xs) - min(xs) + _COLUMN, max(ys) - min(ys) + CARD_HEIGHT + 2 * _GAP)
        for tree in trees
        for xs, ys in [([each.x for each in tree], [each.y for each in tree])]
    ]
    tallest = math.sqrt(sum(width * height for *_, width, height in boxes) / 2)
    x = y = widest = 0.0
    for tree, (left, top, width, height) in zip(trees, boxes, strict=True):
        if y > tallest:
            x, y, widest = x + widest, 0.0, 0.0
        for branch in tree:
            branch.x, branch.y = branch.x - left + x, branch.y - top + y
        y, widest = y + height, max(widest, width)
