"""What a change touches, and by which path."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from itertools import count
from typing import NamedTuple

from tracegraph.audit.records import is_record
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.traces import Traces
from tracegraph.graph_schema import TRUSTED
from tracegraph.store import Rows
from tracegraph.versions.artifacts import id_of, in_natural_order, label_of

COLUMNS = ("role", "label", "id", "title", "distance", "origin", "path")
ROLES = ("requirement", "doc", "test", "issue", "code")
_DEPENDENCIES = ("CALLS", "USES", "INHERITS", "IMPLEMENTS", "RETURNS")
_STRONGEST_FIRST = (None, "confirmed", "declared", "augmented", "predicted", "salient", "mention")


class Way(Enum):
    """How the walk reached a node, which says where it may go on. A walk that turned freely would reach everything."""

    CHANGED = auto()
    """It changes as a whole: on to its parts, and to what is more concrete."""
    EDITED = auto()
    """Its own lines changed, and maybe none of its parts."""
    DEPENDENT = auto()
    """Code that relies on changed code."""
    ABOVE = auto()
    """It contains, or is the reason for, something that is touched."""
    END = auto()


class Step(NamedTuple):
    edge: str
    to: str
    way: Way
    origin: str | None = None


class Impact:
    def __init__(self, snapshot: Snapshot, depth: int) -> None:
        """`depth` is how many calls or other uses to follow back from changed code."""
        self._snapshot, self._depth, self._traces = snapshot, depth, Traces(snapshot)
        self._edges: dict[tuple[str, bool], dict[str, list[str]]] = {}

    def rows(self, starts: Mapping[str, Way], lost: Mapping[str, list[Step]] | None = None) -> Rows:
        """`lost` holds the steps from each start that is gone from the graph."""
        found, seen, order = dict[str, tuple[str | None, list[str]]](), dict[tuple[str, Way], int](), count()
        # Paths of trusted links come first, however long, so that a guess never hides a fact.
        waiting = [(False, 0, next(order), node, way, 0, 0, [node]) for node, way in sorted(starts.items())]
        while waiting:
            _, length, _, node, way, uses, weakest, path = heapq.heappop(waiting)
            if seen.get((node, way), self._depth + 1) <= uses:
                continue
            seen[node, way] = uses
            if self._role(node, way):
                found.setdefault(node, (_STRONGEST_FIRST[weakest], path))
            for step in (*self._steps(node, way, uses), *(lost or {}).get(node, ())):
                weaker = max(weakest, _STRONGEST_FIRST.index(step.origin))
                is_guess = _STRONGEST_FIRST[weaker] not in (None, *TRUSTED)
                rest = (step.to, step.way, uses + (step.way is Way.DEPENDENT), weaker, [*path, step.edge, step.to])
                heapq.heappush(waiting, (is_guess, length + 1, next(order), *rest))
        artifacts = self._snapshot.artifacts
        rows = [
            (self._role(node), label_of(node), id_of(node), title, len(path) // 2, origin, path)
            for node, (origin, path) in found.items()
            for title in [artifacts.title(node) if node in artifacts and label_of(node) != "CodeElement" else ""]
        ]
        return Rows(COLUMNS, sorted(rows, key=lambda row: (ROLES.index(row[0]), row[4], in_natural_order(row[2]))))

    def _role(self, node: str, way: Way = Way.CHANGED) -> str:
        """Empty for what is only a step on the way."""
        label = label_of(node)
        if node in self._traces.tests:
            is_part = label == "CodeElement" and (way is Way.ABOVE or self._snapshot.artifacts[node]["kind"] == "field")
            return "" if is_part else "test"
        if label == "CodeElement":
            return "code" if way is not Way.ABOVE else ""
        return {"Requirement": "requirement", "Doc": "doc", "Issue": "issue", "TestResult": "test"}.get(label, "")

    def _steps(self, node: str, way: Way, uses: int) -> Iterator[Step]:
        if way is Way.END:
            return
        label, is_changed = label_of(node), way in (Way.CHANGED, Way.EDITED)
        for link in self._traces.up[node]:
            is_passing = link["kind"] == "references" or link["source_label"] == "Doc"
            is_aside = link["source_label"] == "Issue" and label == "CodeElement" and not is_changed
            if not is_aside and not is_record(link["from"]):
                yield Step("<-TRACES-", link["from"], Way.END if is_passing else Way.ABOVE, link["origin"])
        for link in self._traces.down[node]:
            if is_changed and link["kind"] != "references":
                onward = Way.END if label == "Doc" or link["kind"] == "documents" else Way.CHANGED
                yield Step("-TRACES->", link["to"], onward, link["origin"])
            elif link["kind"] in ("verifies", "documents") and label == "Requirement":
                yield Step("-TRACES->", link["to"], Way.END, link["origin"])
        if label == "Requirement":
            for result in self._along("RESULT_OF", node, backwards=True):
                yield Step("<-RESULT_OF-", result, Way.END)
        elif label == "Commit" and is_changed:
            yield from (Step("-CHANGES->", code, Way.EDITED) for code in self._along("CHANGES", node))
        elif label == "CodeElement":
            yield from self._code_steps(node, way, uses)

    def _code_steps(self, node: str, way: Way, uses: int) -> Iterator[Step]:
        yield from (Step("<-CONTAINS-", each, Way.ABOVE) for each in self._along("CONTAINS", node, backwards=True))
        if way is Way.ABOVE:
            return
        if way is Way.CHANGED:
            yield from (Step("-CONTAINS->", each, Way.CHANGED) for each in self._along("CONTAINS", node))
        if uses < self._depth:
            for name in _DEPENDENCIES:
                yield from (Step(f"<-{name}-", each, Way.DEPENDENT) for each in self._along(name, node, backwards=True))
        if way is Way.DEPENDENT:
            return
        for text in self._along("MENTIONS", node, backwards=True):
            if label_of(text) in ("Doc", "Requirement") and not is_record(text):
                yield Step("<-MENTIONS-", text, Way.END, "mention")
        # The past fixes of a file say little about an edit to one of its functions.
        if way is Way.CHANGED or self._snapshot.artifacts.of("CodeElement").get(id_of(node), {}).get("kind") != "file":
            yield from (Step("<-CHANGES-", each, Way.ABOVE) for each in self._along("CHANGES", node, backwards=True))

    def _along(self, relationship: str, node: str, backwards: bool = False) -> list[str]:
        if (relationship, backwards) not in self._edges:
            edges = self._edges[relationship, backwards] = defaultdict(list)
            table = self._snapshot.graph[relationship]
            ends = [(table[f"{end}_label"] + ":" + table[end]).to_list() for end in ("source", "target")]
            for near, far in zip(*ends[:: -1 if backwards else 1], strict=True):
                edges[near].append(far)
        return self._edges[relationship, backwards].get(node, [])
