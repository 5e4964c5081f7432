"""Chooses the few nodes that a picture shows: a tree around its subject, with counts of the neighbours left out."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from tracegraph.explore.layout import Branch, arrange
from tracegraph.explore.network import Edge, EdgeGroup, Filter, Network
from tracegraph.explore.nodes import Node

MOST_NODES = 200
_AROUND_SUBJECT, _AROUND_OPENED, _ALONG_CHAINS, _PER_MORE = 15, 6, 9, 8
_TRACE_CHAIN = ("TRACES", "CHANGES", "RESULT_OF")
_MOST_OF_A_GROUP = 6


@dataclass(frozen=True)
class PlacedNode(Node):
    """A node with its position in a picture. `parent` is the node that it was reached from."""

    x: float
    y: float
    parent: str | None


@dataclass(frozen=True)
class MoreNeighbours:
    """A label for `count` neighbours of `parent` that are not drawn. Pass its `key` in `more` to draw some of them."""

    key: str
    parent: str
    relationship: str
    outward: bool
    label: str
    count: int
    caption: str
    x: float
    y: float


@dataclass(frozen=True)
class Picture:
    """Nodes and edges, laid out. `rests` counts the neighbours left out, and `full` says that no more nodes fit."""

    nodes: list[PlacedNode] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    rests: list[MoreNeighbours] = field(default_factory=list)
    full: bool = False


class PictureBuilder:
    """Collects the nodes of one picture, and lays them out."""

    def __init__(self, network: Network, shown: Filter) -> None:
        self._network, self._shown = network, shown
        self._branches: dict[int, Branch] = {}
        self._roots: list[Branch] = []
        self._counted: dict[int, list[EdgeGroup]] = {}

    def neighbourhood(self, subject: int, opened: Sequence[int], more: Sequence[str]) -> Picture:
        """Draw the subject's best neighbours and where its links lead on to, then those of each opened node."""
        self._add(subject)
        reached = self._open(subject, _AROUND_SUBJECT)
        self._follow(reached)
        waiting, wanted = [node for node in dict.fromkeys(opened) if node != subject], Counter(more)
        # An opened node may appear only after another is opened, or after a group is extended, so repeat.
        while True:
            for node, groups in self._counted.items():
                for group in groups:
                    self._take(node, group, _PER_MORE * wanted.pop(self._more_key(node, group), 0))
            ready = [node for node in waiting if node in self._branches]
            if not ready:
                return self._finished()
            waiting.remove(ready[0])
            self._open(ready[0], _AROUND_OPENED)

    def path(self, start: int, end: int) -> Picture:
        arcs = self._network.path(start, end, self._shown)
        if not arcs and start != end:
            return Picture()
        self._add(near := start)
        for arc in arcs:
            self._add(far := int(self._network.other[arc]), near)
            near = far
        return self._finished(upright=True)

    def among(self, nodes: Collection[int]) -> Picture:
        """Draw those nodes, and the edges between them."""
        chosen = np.fromiter(nodes, np.intp)[:MOST_NODES]
        near = {
            node: others[np.isin(others, chosen)].tolist()
            for node in chosen.tolist()
            for others in [self._network.other[self._network.arcs(node, self._shown)]]
        }
        for root in sorted(near, key=lambda node: -len(set(near[node]))):
            reached = [root] if self._add(root) else []
            for node in reached:
                reached += [other for other in near[node] if self._add(other, node)]
        return self._finished()

    def _open(self, node: int, limit: int) -> list[tuple[int, EdgeGroup]]:
        """Add about `limit` neighbours of a node, each once. The groups take turns, and trace chains get two each."""
        arcs = self._network.arcs(node, self._shown)
        _, firsts = np.unique(self._network.other[arcs], return_index=True)
        groups = self._counted[node] = self._network.groups(arcs[np.sort(firsts)])
        left = [min(len(self._unseen(group)), _MOST_OF_A_GROUP) for group in groups]
        turns = sorted(
            (turn / (2 if group.relationship in _TRACE_CHAIN else 1), place)
            for place, group in enumerate(groups)
            for turn in range(left[place])
        )
        shares = Counter(place for _, place in turns[:limit])
        return [(far, group) for place, group in enumerate(groups) for far in self._take(node, group, shares[place])]

    def _follow(self, reached: Sequence[tuple[int, EdgeGroup]]) -> None:
        """Continue the trace chains, as from an issue through its commit to the code, or the other way round."""
        chains = [
            (node, group)
            for node, came_by in reached
            if came_by.relationship in _TRACE_CHAIN
            for group in self._network.groups(self._network.arcs(node, self._shown))
            if group.relationship in _TRACE_CHAIN and group.outward == came_by.outward
        ]
        for node, group in chains[:_ALONG_CHAINS]:
            self._take(node, group, min(_MOST_OF_A_GROUP, max(1, _ALONG_CHAINS // len(chains))))
            self._counted.setdefault(node, []).append(group)

    def _take(self, node: int, group: EdgeGroup, count: int) -> list[int]:
        nodes = self._unseen(group) if count else []
        # A "1 more" label would take almost as much space as the node itself.
        return [each for each in nodes[: count + (len(nodes) == count + 1)] if self._add(each, node, group)]

    def _unseen(self, group: EdgeGroup) -> list[int]:
        return [each for each in self._network.other[group.arcs].tolist() if each not in self._branches]

    def _add(self, node: int, parent: int | None = None, group: EdgeGroup | None = None) -> bool:
        if node in self._branches or len(self._branches) >= MOST_NODES:
            return False
        branch = self._branches[node] = Branch(group.name if group else str(node), group.outward if group else True)
        (self._roots if parent is None else self._branches[parent].children).append(branch)
        return True

    def _more_key(self, node: int, group: EdgeGroup) -> str:
        return f"{group.name}@{self._network.nodes.key(node)}"

    def _finished(self, upright: bool = False) -> Picture:
        nodes, counted = self._network.nodes, []
        for node, groups in self._counted.items():
            for group in groups:
                if count := len(self._unseen(group)):
                    self._branches[node].children.append(branch := Branch(group.name, group.outward, small=True))
                    counted.append((branch, node, group, count))
        arrange(self._roots, upright)
        parents = {child: nodes.key(node) for node, branch in self._branches.items() for child in branch.children}
        return Picture(
            [
                PlacedNode(**vars(nodes[n]), x=each.x, y=each.y, parent=parents.get(each))
                for n, each in self._branches.items()
            ],
            self._edges(),
            [
                MoreNeighbours(
                    self._more_key(n, g),
                    parents[each],
                    g.relationship,
                    g.outward,
                    g.label,
                    count,
                    f"{g.title}: {count:,} more",
                    each.x,
                    each.y,
                )
                for each, n, g, count in counted
            ],
            len(self._branches) >= MOST_NODES,
        )

    def _edges(self) -> list[Edge]:
        """Return the most informative edge between each pair of drawn nodes."""
        drawn = np.zeros(len(self._network.nodes), np.bool_)
        edges = []
        for node in self._branches:
            arcs = self._network.arcs(node, self._shown)
            arcs = arcs[drawn[self._network.other[arcs]]]
            best = dict(zip(self._network.other[arcs[::-1]].tolist(), arcs[::-1].tolist(), strict=True))
            edges += [self._network.edge(arc) for arc in best.values()]
            drawn[node] = True
        return edges
