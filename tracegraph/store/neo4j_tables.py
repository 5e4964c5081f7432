"""A project's tables in Neo4j, from which the server selects. Ours are the nodes and edges that have a `layer`."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import neo4j
import polars as pl
import pyarrow as pa

from tracegraph.graph.stored import RowFilter, StoredTables
from tracegraph.graph.tables import columns_of, key_of
from tracegraph.graph_schema import LABELS, RELATIONSHIPS

# A record costs far more than a value, but all rows in one would fill the server's heap.
_ROWS_PER_RECORD = 1000
_ENDS = {
    "source": "startNode(x).id",
    "target": "endNode(x).id",
    "source_label": f"head([l IN labels(startNode(x)) WHERE l IN {list(LABELS)}])",
    "target_label": f"head([l IN labels(endNode(x)) WHERE l IN {list(LABELS)}])",
}


class Neo4jTables(StoredTables):
    """Neo4j has no snapshots, so each read sees the graph as it is then."""

    def __init__(self, run: Callable[[str, dict[str, Any]], list[neo4j.Record]], project: str, revision: str) -> None:
        super().__init__(revision=revision)
        self._run, self._project = run, project

    def was_rebuilt(self) -> bool:
        columns = ["id", "source", "digest"]
        first, now = (
            read("Layer", columns, RowFilter()).filter(pl.col("id") != "decisions")
            for read in (self.select, self._read)
        )
        return not first.equals(now)

    def _read(self, name: str, columns: Sequence[str], rows: RowFilter) -> pl.DataFrame:
        # Once Neo4j has read a long text, it copies that much for every array in the same query.
        if "embedding" in columns and len(columns) > 2:
            plain = self._read(name, [each for each in columns if each != "embedding"], rows)
            vectors = self._read(name, ["id", "embedding"], rows)
            return plain.join(vectors, on="id", how="left", maintain_order="left").select(columns)
        kinds = {column: columns_of(name)[column] for column in columns}
        known = _only_labels(name)
        read = pl.Schema({c: pl.Int64() if kind.is_temporal() else kind for c, kind in kinds.items() if c not in known})
        lists = ", ".join(f"[x IN part | {_value(name, column)}]" for column in read)
        cypher = (
            f"{_matching(name, rows)} WITH collect(x) AS found UNWIND range(0, size(found) - 1, $step) AS start "
            f"WITH found[start..start + $step] AS part RETURN {lists}"
        )
        parameters = {"project": self._project, "step": _ROWS_PER_RECORD, "values": dict(rows.values)}
        records = self._run(cypher, parameters | {"words": list(rows.holding.words if rows.holding else ())})
        arrow = read.to_arrow(compat_level=pl.CompatLevel.oldest())
        table = pl.DataFrame(pa.Table.from_batches([pa.record_batch(list(r), schema=arrow) for r in records], arrow))
        table = table.with_columns(**{column: pl.lit(label) for column, label in known.items()})
        return table.select(pl.col(column).cast(kind) for column, kind in kinds.items()).sort(key_of(name))

    def _count(self, name: str) -> int:
        [[count]] = self._run(f"{_matching(name, RowFilter())} RETURN count(*)", {"project": self._project})
        return int(count)


def _matching(name: str, rows: RowFilter) -> str:
    """Write the Cypher that binds `x` to each node or edge that passes the filter."""
    if name in LABELS:
        return f"{_nodes('x', name, rows, 'id')} AND x.layer IS NOT NULL AND x.removed IS NULL{_tests(name, rows)}"
    # An edge is found from the end whose ids are given, and otherwise from its source.
    side, end = (1, "target") if "target" in rows.values and "source" not in rows.values else (0, "source")
    labels = dict.fromkeys(pair[side] for pair in RELATIONSHIPS[name].ends)
    wanted = [label for label in labels if label in (rows.values.get(f"{end}_label") or labels)] or list(labels)[:1]
    pattern = f"(n)<-[x:{name}]-()" if side else f"(n)-[x:{name}]->()"
    if end in rows.values:
        starts = " UNION ALL ".join(f"{_nodes('n', label, rows, end)} RETURN n" for label in wanted)
        return f"CALL () {{ {starts} }} MATCH {pattern} WHERE x.layer IS NOT NULL{_tests(name, rows)}"
    # The server chooses whether to go through the project's nodes, or through all edges of a rare type.
    is_ours = f"n:{'|'.join(wanted)} AND n.project = $project AND x.layer IS NOT NULL"
    return f"MATCH {pattern} WHERE {is_ours}{_tests(name, rows)}"


def _nodes(variable: str, label: str, rows: RowFilter, column: str) -> str:
    """Right after a large write the statistics are stale, so a lookup by id needs the hint."""
    node = f"{variable}:{label}"
    if column not in rows.values:
        return f"MATCH ({node}) WHERE {variable}.project = $project"
    seek = f"USING INDEX SEEK {node}(project, id)"
    return f"MATCH ({node}) {seek} WHERE {variable}.project = $project AND {variable}.id IN $values.{column}"


def _tests(name: str, rows: RowFilter) -> str:
    def tests() -> Iterator[str]:
        for column, values in rows.values.items():
            yield f"{_value(name, column)} {'IS NULL' if values is None else f'IN $values.{column}'}"
        if rows.holding:
            text = " + ' ' + ".join(f"coalesce(x.{column}, '')" for column in rows.holding.columns)
            yield f"all(text IN [toLower({text})] WHERE all(word IN $words WHERE text CONTAINS word))"

    return "".join(f" AND {test}" for test in tests())


def _only_labels(name: str) -> dict[str, str]:
    """Return the label of each end of a relationship that can have only one, which need not be read."""
    ends = RELATIONSHIPS[name].ends if name in RELATIONSHIPS else ()
    sides = zip(("source_label", "target_label"), zip(*ends, strict=True), strict=False)
    return {column: labels[0] for column, labels in sides if len(set(labels)) == 1}


def _value(name: str, column: str) -> str:
    if name in RELATIONSHIPS and column in _ENDS:
        return _ENDS[column]
    return f"x.{column}.epochMillis" if columns_of(name)[column].is_temporal() else f"x.{column}"
