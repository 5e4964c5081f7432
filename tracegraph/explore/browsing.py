"""Answers the browser's questions from one revision of a graph, held in memory."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from tracegraph.errors import TracegraphError
from tracegraph.explore import passages
from tracegraph.explore.code_map import CodeMap, code_map
from tracegraph.explore.network import Edge, Filter, Network
from tracegraph.explore.nodes import Node, Nodes
from tracegraph.explore.overview import Overview, overview_of
from tracegraph.explore.passages import Listing, Passage
from tracegraph.explore.pictures import Picture, PictureBuilder
from tracegraph.explore.search import Index
from tracegraph.graph import Graph
from tracegraph.graph.names import find_artifact
from tracegraph.graph.refs import Ref
from tracegraph.graph_schema import ARTIFACT_LABELS, BOOKKEEPING, CODE_RELATIONSHIPS
from tracegraph.linking.mentions import CodeIndex
from tracegraph.loaders.sources import other_repositories, repository_in
from tracegraph.store import Rows

Part = TypeVar("Part")
_EVERYTHING = Filter()


@dataclass(frozen=True)
class PageLink:
    node: Node
    edge: Edge
    evidence: list[str]
    decided_by: str | None
    reason: str | None


@dataclass(frozen=True)
class PageLinkGroup:
    """The best of a node's `count` edges that share a relationship, a direction and the label at the far end."""

    title: str
    count: int
    best: list[PageLink]


@dataclass(frozen=True)
class Page:
    """An artifact's text, source or diff, and its links. `notes` says what is left out, and why."""

    node: Node
    properties: dict[str, Any]
    text: list[Passage]
    listings: list[Listing]
    links: list[PageLinkGroup]
    notes: list[str]


class GraphView:
    """One revision of a graph in memory. It never changes, so any number of threads may use it.

    The indexes of `previous` are reused if the artifacts are the same, as they are after a decision.
    """

    def __init__(self, graph: Graph, previous: "GraphView | None" = None) -> None:
        self._graph = graph
        tables = (*ARTIFACT_LABELS, *CODE_RELATIONSHIPS)
        if previous and all(graph[name].equals(previous._graph[name]) for name in tables):
            self._nodes: Nodes = previous._nodes
            self._parts: dict[str, Any] = previous._parts
        else:
            self._nodes, self._parts = Nodes({label: graph[label] for label in ARTIFACT_LABELS}), {}
        self._network = Network(graph, self._nodes)

    @cached_property
    def overview(self) -> Overview:
        return overview_of(self._graph, self._nodes)

    def prepare(self) -> None:
        """Compute now what the first overview, search and page would otherwise wait for."""
        _ = self.overview, self.search(""), self.key_of(""), self._code_index()

    def search(self, text: str, labels: Sequence[str] = (), limit: int = 20) -> Rows:
        """Return the artifacts that hold every word of `text`, the best match first."""
        return self._once("index", lambda: Index(self._nodes)).search(text, labels, limit)

    def neighbourhood(
        self, artifact: str, opened: Sequence[str] = (), more: Sequence[str] = (), shown: Filter = _EVERYTHING
    ) -> Picture:
        """Draw an artifact's best few neighbours, and those of each key in `opened`.

        `more` holds keys from an earlier picture's `rests`, and draws more of those neighbours.
        """
        numbers = [self._nodes.numbers[key] for key in opened if key in self._nodes.numbers]
        return PictureBuilder(self._network, shown).neighbourhood(self._number(artifact), numbers, more)

    def path(self, start: str, end: str, shown: Filter = _EVERYTHING) -> Picture:
        """Draw the most direct path between two artifacts. The picture is empty if there is none."""
        return PictureBuilder(self._network, shown).path(self._number(start), self._number(end))

    def among(self, keys: Iterable[str]) -> Picture:
        """Draw the artifacts with those keys, and the edges between them."""
        numbers = dict.fromkeys(self._nodes.numbers[key] for key in keys if key in self._nodes.numbers)
        return PictureBuilder(self._network, _EVERYTHING).among(numbers)

    def key_of(self, identity: str) -> str | None:
        """Return the `Label:ID` for a text that already is one, or that is the id of exactly one artifact."""
        if identity in self._nodes.numbers:
            return identity
        keys = [key for label in ARTIFACT_LABELS if (key := Ref.of(label, identity)) in self._nodes.numbers]
        return keys[0] if len(keys) == 1 else None

    def code_map(self) -> CodeMap:
        return self._once("map", lambda: code_map(self._network))

    def page(self, artifact: str, most_lines: int = 300, most_links: int = 8) -> Page:
        number = self._number(artifact)
        node, row = self._nodes[number], self._nodes.row(number).row(0, named=True)
        groups = self._network.groups(self._network.arcs(number, _EVERYTHING))
        links = [PageLinkGroup(each.title, len(each.arcs), self._links(each.arcs[:most_links])) for each in groups]
        hidden = ("id", "text", "paths", *BOOKKEEPING)
        properties = {name: value for name, value in row.items() if name not in hidden and value not in (None, "", [])}
        if node.label == "CodeElement":
            return Page(node, properties, [], self._source(row, most_lines), links, [])
        mentions = [
            (edge.target, edge.relationship == "TRACES")
            for group in groups
            if group.outward and group.label == "CodeElement" and group.relationship in ("MENTIONS", "TRACES")
            for edge in map(self._network.edge, group.arcs)
        ]
        text = self._prose(node, row, mentions) if row.get("text") else []
        listings, notes = self._diffs(row, most_lines) if node.label == "Commit" else ([], [])
        return Page(node, properties, text, listings, links, notes)

    def _links(self, arcs: Iterable[int]) -> list[PageLink]:
        return [
            PageLink(
                self._nodes[self._network.other[arc]],
                self._network.edge(arc),
                row.get("evidence") or [],
                row.get("decided_by"),
                row.get("reason"),
            )
            for arc in arcs
            for row in [self._network.properties(arc)]
        ]

    def _prose(self, node: Node, row: dict[str, Any], mentions: Sequence[tuple[str, bool]]) -> list[Passage]:
        graph = self._graph
        styles = {key: "salient" if linked else "contextual" for key, linked in reversed(mentions)}
        document = graph[node.label].filter(**({"path": row["path"]} if node.label == "Doc" else {"id": node.id}))
        index = self._code_index() if styles else None
        return passages.prose(index, document, document["id"].to_list().index(node.id), styles)

    def _code_index(self) -> CodeIndex:
        relationships = self._graph.code_relationships
        return self._once("names", lambda: CodeIndex(self._graph["CodeElement"], relationships))

    def _source(self, row: dict[str, Any], most: int) -> list[Listing]:
        file = self._nodes.numbers.get(Ref.of("CodeElement", row["path"]))
        text = None if file is None else self._nodes.row(file)["text"].item()
        return [passages.source(row["path"], text, row["start_line"] or 1, row["end_line"], most)] if text else []

    def _diffs(self, row: dict[str, Any], most: int) -> tuple[list[Listing], list[str]]:
        repository, under, paths = repository_in(self._graph), "", row["paths"] or []
        if repository and (other := other_repositories(self._graph).get(row["layer"])):
            prefix, folder = other
            repository, under = repository / folder, f"{prefix}/"
        ingested = self._once("paths", lambda: passages.ingested_paths(self._graph))
        try:
            shown = dict.fromkeys(path for path in paths if path in ingested)
            listings = passages.diffs(repository, under, row["id"], shown, most) if repository else []
        except TracegraphError:
            return [], ["The diff is read from the repository, which is not on the server or lacks this commit."]
        rest = sorted(set(paths) - {each.path for each in listings})
        named = ", ".join(rest[:10]) + (f" and {len(rest) - 10:,} more" if len(rest) > 10 else "")
        note = f"Not shown: {named}. A diff holds only files that were ingested, and at most {passages.MOST_FILES}."
        return listings, [note] if rest else []

    def _number(self, name: str) -> int:
        numbers = self._nodes.numbers
        key = self.key_of(name) or find_artifact(self._graph, name)
        return numbers[key]

    def _once(self, name: str, make: Callable[[], Part]) -> Part:
        with self._parts.setdefault(f"{name} lock", threading.Lock()):
            if name not in self._parts:
                self._parts[name] = make()
        part: Part = self._parts[name]
        return part
