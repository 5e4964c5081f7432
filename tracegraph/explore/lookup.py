"""Shows one artifact, and why two are linked. It runs plain Cypher on either store, and so loads no tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tracegraph.errors import TracegraphError
from tracegraph.graph_schema import ARTIFACT_LABELS, LABELS, LINK_TYPES, RELATIONSHIPS
from tracegraph.store import Rows, Store

LINK_COLUMNS = ("relationship", "direction", "label", "id", "title", "origin", "kind", "score")
REASON_COLUMNS = ("source", "relationship", "target", "origin", "kind", "score", "evidence")
NEAREST_COLUMNS = ("id", "kind", "similarity")
RELATIONSHIP_ORDER = tuple(dict.fromkeys([*LINK_TYPES, "RESULT_OF", "CHANGES", "MENTIONS", *RELATIONSHIPS]))
"""The order in which an artifact's edges are listed, the most informative first."""
BOOKKEEPING = (
    *("project", "layer", "embedding", "terms", "tracker_key", "reqif_id", "links"),
    *("current_paths", "definitions", "current_definitions", "old_names", "new_names"),
)
"""The properties that only jobs read, which are not shown to users."""
_OTHER_NAMES = {
    "Issue": "n.tracker_key = $id OR '#' + n.tracker_key = $id",
    "Commit": "size($id) >= 7 AND n.id STARTS WITH $id",
    "Doc": "n.path = $id",
    "CodeElement": "n.qualified_name = $id OR n.qualified_name ENDS WITH ('.' + $id) OR n.id STARTS WITH ($id + '(')",
}
_MATCHES_NAMED = 8
_SHARED_NAMED = 10
_NEAREST = 5


class NotFound(TracegraphError):
    """No artifact has that name."""


@dataclass(frozen=True)
class ArtifactDetails:
    """A node's properties, and a row of LINK_COLUMNS for each edge. `nearest` lists code with a similar code vector."""

    label: str
    id: str
    properties: dict[str, Any]
    links: Rows
    nearest: Rows


class Lookup:
    def __init__(self, store: Store, project: str) -> None:
        self._store = store
        self._project = project

    def show(self, name: str) -> ArtifactDetails:
        node = self._node(name)
        label, identity = node["_label"], node["id"]
        properties = {key: value for key, value in node.items() if key not in ("_label", "id", "embedding")}
        rows = [
            (
                edge["_type"],
                direction,
                other,
                row["id"],
                row["title"],
                edge.get("origin"),
                edge.get("kind"),
                _score(edge),
            )
            for direction, other, row in self._edges(label, identity)
            for edge in [row["r"]]
        ]
        rows.sort(key=lambda row: (RELATIONSHIP_ORDER.index(row[0]), row[1] == "in", -(row[7] or 0), row[3]))
        return ArtifactDetails(label, identity, properties, Rows(LINK_COLUMNS, rows), self._nearest(node))

    def nearest(self, name: str) -> Rows:
        return self._nearest(self._node(name))

    def why(self, one: str, other: str) -> Rows:
        """Return the edges between two artifacts, or if there is none, those to the neighbours that they share."""
        ends = [self.find(one), self.find(other)]
        first, second = ([(end, *edge) for edge in self._edges(*end)] for end in ends)
        chosen = [edge for edge in first if (edge[2], edge[3]["id"]) == ends[1]]
        if not chosen:
            near, far = ({(label, row["id"]) for _, _, label, row in side} for side in (first, second))
            shared = sorted(near & far)[:_SHARED_NAMED]
            chosen = [edge for node in shared for edge in first + second if (edge[2], edge[3]["id"]) == node]
        else:
            chosen.sort(key=lambda edge: (edge[3]["r"]["_type"] not in LINK_TYPES, edge[3]["r"]["_type"]))
        rows = []
        for (label, identity), direction, other_label, row in chosen:
            edge, names = row["r"], [f"{label}:{identity}", f"{other_label}:{row['id']}"]
            source, target = names if direction == "out" else reversed(names)
            evidence = edge.get("evidence") or [RELATIONSHIPS[edge["_type"]].about]
            rows.append((source, edge["_type"], target, edge.get("origin"), edge.get("kind"), _score(edge), evidence))
        return Rows(REASON_COLUMNS, rows)

    def find(self, name: str) -> tuple[str, str]:
        """Return the label and the id for `ID`, `Label:ID`, the start of a commit's hash, or the name of code."""
        label, _, rest = name.partition(":")
        labels, wanted = ([label], rest) if label in ARTIFACT_LABELS and rest else (list(ARTIFACT_LABELS), name)
        for find in (self._with_id, self._with_other_name):
            matches = [(each, row["id"]) for each in labels for row in find(each, wanted)]
            # A class shares its name with its constructors.
            ids = {identity for _, identity in matches}
            matches = [m for m in matches if m[1].partition("(")[0].rpartition(".")[0] not in ids or "(" not in m[1]]
            if len(matches) == 1:
                return matches[0]
            if matches:
                named = ", ".join(f"{each}:{identity}" for each, identity in matches[:_MATCHES_NAMED])
                more = f" and {len(matches) - _MATCHES_NAMED} more" if len(matches) > _MATCHES_NAMED else ""
                raise TracegraphError(f"{name} could be {named}{more}. Give one of those.")
        raise NotFound(f"Project {self._project} has nothing called {name}. Find its id with `tracegraph search`.")

    def _with_id(self, label: str, identity: str) -> Sequence[dict[str, Any]]:
        return self._from(label, identity, " RETURN n.id AS id")

    def _with_other_name(self, label: str, name: str) -> Sequence[dict[str, Any]]:
        if label not in _OTHER_NAMES:
            return []
        cypher = f"MATCH (n:{label} {{project: $project}}) WHERE {_OTHER_NAMES[label]} RETURN n.id AS id ORDER BY id"
        return self._run(cypher, id=name)

    def _node(self, name: str) -> dict[str, Any]:
        label, identity = self.find(name)
        [row] = self._from(label, identity, " RETURN n")
        return {**row["n"], "_label": label}

    def _nearest(self, node: dict[str, Any]) -> Rows:
        vector = node.get("embedding")
        if node["_label"] != "CodeElement" or not vector or not any(vector):
            return Rows(NEAREST_COLUMNS)
        found = self._store.nearest(self._project, node["kind"], vector, _NEAREST + 1)
        return Rows(NEAREST_COLUMNS, [(name, node["kind"], s) for name, s in found if name != node["id"]][:_NEAREST])

    def _edges(self, label: str, identity: str) -> list[tuple[str, str, dict[str, Any]]]:
        found = []
        for direction, (left, right) in (("out", ("-", "->")), ("in", ("<-", "-"))):
            for other in ARTIFACT_LABELS:
                ends = (label, other) if direction == "out" else (other, label)
                if types := "|".join(name for name, each in RELATIONSHIPS.items() if ends in each.ends):
                    returned = f"r, m.id AS id, m.{_title_of(other)} AS title"
                    rows = self._from(label, identity, f"{left}[r:{types}]{right}(m:{other}) RETURN {returned}")
                    found += [(direction, other, row) for row in rows]
        return found

    def _from(self, label: str, identity: str, rest: str) -> Rows:
        """Run a query that matches the artifact as `n` and goes on with `rest`."""
        key = self._store.key(self._project, identity)
        return self._store.query(f"MATCH (n:{label} {{{', '.join(f'{each}: ${each}' for each in key)}}}){rest}", key)

    def _run(self, cypher: str, **parameters: Any) -> Rows:
        return self._store.query(cypher, {"project": self._project, **parameters})


def is_current(store: Store, node: str) -> str:
    """Return a Cypher condition that leaves out users' own nodes, and removed nodes kept only for users' additions."""
    return f"{node}.layer IS NOT NULL AND {node}.removed IS NULL" if store.shared else "true"


def _title_of(label: str) -> str:
    names = {each.name for each in LABELS[label].properties}
    return next(name for name in ("title", "qualified_name", "id") if name in names)


def _score(edge: dict[str, Any]) -> float | None:
    score: float | None = edge.get("score", edge.get("salience"))
    return score
