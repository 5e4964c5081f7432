"""Holds all edges as adjacency arrays, in which each node's most informative edges come first."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tracegraph.errors import TracegraphError
from tracegraph.explore.lookup import RELATIONSHIP_ORDER
from tracegraph.explore.nodes import Nodes
from tracegraph.graph import Graph
from tracegraph.graph.direction import KINDS
from tracegraph.graph_schema import ARTIFACT_LABELS, RELATIONSHIPS, TRUSTED

Numbers = NDArray[np.intp]
ORIGINS = (*TRUSTED, "predicted", "augmented", "salient")
_WORDS = (*ARTIFACT_LABELS, *RELATIONSHIP_ORDER, *ORIGINS, *KINDS)
_BITS = {word: 1 << place for place, word in enumerate(_WORDS)}
# The cost of an edge in a path, which is 1 for all others. Paths should prefer believed links to doubtful ones.
_EDGE_COSTS = {"TRACES": 0.5, "MENTIONS": 2.0, "CANDIDATE": 4.0, "SIMILAR_TO": 4.0}
_HUB_COST = 0.12
_VERBS = {
    "TRACES": ("Traces to", "Traced from"),
    "CANDIDATE": ("May trace to", "May be traced from"),
    "REJECTED": ("Rejected for", "Rejected for"),
    "RESULT_OF": ("Result of", "Results"),
    "CHANGES": ("Changes", "Changed by"),
    "MENTIONS": ("Mentions", "Mentioned in"),
    "SIMILAR_TO": ("Resembles", "Twin of"),
    "CONTAINS": ("Contains", "Part of"),
    "INHERITS": ("Extends", "Extended by"),
    "IMPLEMENTS": ("Implements", "Implemented by"),
    "CALLS": ("Calls", "Called by"),
    "RETURNS": ("Returns", "Returned by"),
    "USES": ("Uses", "Used by"),
    "READS": ("Reads", "Read by"),
    "IMPORTS": ("Imports", "Imported by"),
}
_NOUNS = {"CodeElement": "code"}


@dataclass(frozen=True)
class Filter:
    """The edges that a picture shows. `hide` holds labels, relationships, origins and kinds of link.

    An edge without a score passes any `min_score`.
    """

    hide: Collection[str] = ()
    min_score: float = 0

    @property
    def bits(self) -> int:
        for word in self.hide:
            if word not in _BITS:
                raise TracegraphError(f"{word} cannot be hidden. Use any of {', '.join(_WORDS)}.")
        return sum(_BITS[word] for word in set(self.hide))


@dataclass(frozen=True)
class Edge:
    """An edge in a picture, which is drawn with its `caption`."""

    source: str
    target: str
    relationship: str
    origin: str | None
    kind: str | None
    score: float | None
    caption: str


@dataclass(frozen=True)
class EdgeGroup:
    """The arcs of one node that share a relationship, a direction and the label at the far end."""

    relationship: str
    outward: bool
    label: str
    arcs: Numbers

    @property
    def name(self) -> str:
        return f"{self.relationship}.{'out' if self.outward else 'in'}.{self.label}"

    @property
    def title(self) -> str:
        """Return a heading such as `Called by`, or `Traced from issues` if that end can have several labels."""
        labels = {ends[self.outward] for ends in RELATIONSHIPS[self.relationship].ends}
        verb = _VERBS[self.relationship][not self.outward]
        return f"{verb} {_NOUNS.get(self.label, f'{self.label.lower()}s')}" if len(labels) > 1 else verb


class Network:
    """The edges of a graph. Each is stored as two arcs, one from each end, and `other[arc]` is an arc's far node."""

    def __init__(self, graph: Graph, nodes: Nodes) -> None:
        self._graph, self.nodes = graph, nodes
        edges = _edge_table(graph, nodes)
        self.prominence = _prominence(edges, nodes)
        label = nodes.table["label"].cast(pl.Enum(ARTIFACT_LABELS)).to_physical().cast(pl.Int32)
        arcs = pl.concat(
            edges.drop("a", "b").with_columns(node=edges[near], other=edges[far], outward=pl.lit(near == "a"))
            for near, far in ("ab", "ba")
        )
        arcs = arcs.with_columns(
            label=label.gather(arcs["other"]), prominence=pl.Series(self.prominence).gather(arcs["other"])
        ).with_columns(group=(pl.col("type") * 2 + ~pl.col("outward")) * len(ARTIFACT_LABELS) + pl.col("label"))
        arcs = arcs.sort("node", "group", -pl.col("score").fill_null(1), -pl.col("prominence"), "other")
        self.other = arcs["other"].to_numpy().astype(np.intp)
        self._node, self._group, self._row, self._score = (
            arcs[each].to_numpy() for each in ("node", "group", "row", "score")
        )
        self._bits = arcs["bits"].to_numpy() | (1 << arcs["label"].to_numpy().astype(np.int64))
        self._starts = np.searchsorted(self._node, np.arange(len(nodes) + 1))

    def arcs(self, node: int, shown: Filter) -> Numbers:
        start = self._starts[node]
        return np.flatnonzero(self._passing(slice(start, self._starts[node + 1]), shown)) + int(start)

    def groups(self, arcs: Numbers) -> list[EdgeGroup]:
        parts = np.split(arcs, np.flatnonzero(np.diff(self._group[arcs])) + 1) if len(arcs) else []
        return [EdgeGroup(*self._decoded(part[0]), part) for part in parts]

    def edge(self, arc: int) -> Edge:
        relationship, outward, _ = self._decoded(arc)
        near, far = (self.nodes.key(node) for node in (self._node[arc], self.other[arc]))
        origin, kind = (next((w for w in words if self._bits[arc] & _BITS[w]), None) for words in (ORIGINS, KINDS))
        score = None if np.isnan(self._score[arc]) else float(self._score[arc])
        source, target = (near, far) if outward else (far, near)
        caption = kind or relationship.lower().replace("_", " ")
        if score is not None and origin not in TRUSTED and relationship != "MENTIONS":
            caption += f" {as_chance(score)}"
        return Edge(source, target, relationship, origin, kind, score, caption)

    def properties(self, arc: int) -> dict[str, Any]:
        return self._graph[self._decoded(arc)[0]].row(int(self._row[arc]), named=True)

    def path(self, start: int, end: int, shown: Filter) -> list[int]:
        """Return the arcs of the cheapest path, ignoring directions, or no arcs if there is no path.

        A node with many edges costs more to pass, because it connects almost anything.
        """
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        shown = Filter([*shown.hide, "REJECTED"], shown.min_score)
        usable = self._passing(slice(None), shown)
        edge_costs = np.array([_EDGE_COSTS.get(name, 1.0) for name in RELATIONSHIP_ORDER])
        hub_penalty = np.log(np.diff(self._starts)[self.other]) ** 2
        costs = edge_costs[self._group // (2 * len(ARTIFACT_LABELS))] + _HUB_COST * hub_penalty
        steps = csr_array(
            (np.where(usable, costs, np.inf), self.other, self._starts), (len(self.nodes),) * 2, copy=True
        )
        _, previous = dijkstra(steps, indices=start, return_predecessors=True)
        route = [end]
        while previous[route[-1]] >= 0:
            route.append(previous[route[-1]])
        return [
            int(arcs[self.other[arcs] == far][0])
            for near, far in pairwise(reversed(route))
            for arcs in [self.arcs(near, shown)]
        ]

    def _passing(self, part: slice, shown: Filter) -> NDArray[np.bool_]:
        passing: NDArray[np.bool_] = (self._bits[part] & shown.bits == 0) & ~(self._score[part] < shown.min_score)
        return passing

    def _decoded(self, arc: int) -> tuple[str, bool, str]:
        rest, label = divmod(int(self._group[arc]), len(ARTIFACT_LABELS))
        return RELATIONSHIP_ORDER[rest // 2], rest % 2 == 0, ARTIFACT_LABELS[label]


def as_chance(score: float) -> str:
    return ">99%" if score > 0.99 else "<1%" if score < 0.01 else f"{score:.0%}"


def _edge_table(graph: Graph, nodes: Nodes) -> pl.DataFrame:
    """Return all edges, each from node `a` to node `b`, with its `row` in its relationship's table."""
    numbers = nodes.table.lazy().select("label", "id", number=pl.int_range(pl.len(), dtype=pl.Int32))
    parts = []
    for name in RELATIONSHIPS:
        table = graph[name]
        words = [
            pl.col(c).replace_strict(_BITS, default=0, return_dtype=pl.Int64) for c in ("origin", "kind") if c in table
        ]
        score = next((pl.col(each) for each in ("score", "salience") if each in table), pl.lit(None, pl.Float64))
        edges = table.lazy().with_row_index("row")
        for end, column in (("source", "a"), ("target", "b")):
            edges = edges.join(
                numbers.rename({"number": column}), left_on=[f"{end}_label", end], right_on=["label", "id"]
            )
        kind, bits = pl.lit(RELATIONSHIP_ORDER.index(name), pl.Int32), sum(words, pl.lit(_BITS[name], pl.Int64))
        parts.append(edges.select("a", "b", "row", type=kind, score=score, bits=bits))
    return pl.concat(parts).collect()


def _prominence(edges: pl.DataFrame, nodes: Nodes) -> NDArray[np.float64]:
    """Return a weight for each node that grows with its incoming edges, other than CONTAINS, CHANGES and CANDIDATE.

    Commits are ranked differently: those with such an edge come first, and then the latest.
    """
    ignored = [RELATIONSHIP_ORDER.index(name) for name in ("CONTAINS", "CHANGES", "CANDIDATE")]
    pointed = np.bincount(edges.filter(~pl.col("type").is_in(ignored))["b"].to_numpy(), minlength=len(nodes))
    prominence = np.log1p(pointed)
    times = nodes.tables["Commit"]["committed_at"]
    commits = slice(nodes.first["Commit"], nodes.first["Commit"] + len(times))
    prominence[commits] = (pointed[commits] > 0) + times.rank().fill_null(0).to_numpy() / max(1, len(times))
    return prominence
