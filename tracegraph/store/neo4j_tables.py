"""A project's tables out of Neo4j. Ours are the nodes and edges that have a `layer`."""

from collections.abc import Mapping

import neo4j
import polars as pl
import pyarrow as pa

from tracegraph.graph import Graph, conformed
from tracegraph.graph.tables import columns_of
from tracegraph.graph_schema import LABELS, RELATIONSHIPS, TABLES, Type

# A record costs far more than a value, but all rows in one would fill the server's heap.
_ROWS_PER_RECORD = 1000


def read_graph(transaction: neo4j.ManagedTransaction, project: str) -> Graph:
    def rows(name: str, pattern: str, values: Mapping[str, str]) -> pl.DataFrame:
        lists = ", ".join(f"[x IN part | {value}]" for value in values.values())
        current = "AND x.removed IS NULL" if name in LABELS else ""
        cypher = (
            f"MATCH {pattern} WHERE x.layer IS NOT NULL {current} WITH collect(x) AS found "
            f"UNWIND range(0, size(found) - 1, $step) AS start WITH found[start..start + $step] AS part RETURN {lists}"
        )
        kinds = {column: columns_of(name)[column] for column in values}
        schema = pl.Schema({column: pl.Int64() if kind.is_temporal() else kind for column, kind in kinds.items()})
        arrow = schema.to_arrow(compat_level=pl.CompatLevel.oldest())
        records = transaction.run(cypher, project=project, step=_ROWS_PER_RECORD)
        return pl.DataFrame(
            pa.Table.from_batches([pa.record_batch(list(each), schema=arrow) for each in records], arrow)
        )

    tables = {}
    for name in LABELS:
        pattern, values = f"(x:{name} {{project: $project}})", _values(name)
        # Once Neo4j has read a long text, it copies that much for every array in the same query.
        vector = {"id": "x.id", "embedding": values.pop("embedding")} if "embedding" in values else None
        table = rows(name, pattern, values)
        tables[name] = table.join(rows(name, pattern, vector), on="id", how="left") if vector else table
    for name, relationship in RELATIONSHIPS.items():
        ends = {
            "source": "startNode(x).id",
            "target_label": f"head([l IN labels(endNode(x)) WHERE l IN {list(LABELS)}])",
            "target": "endNode(x).id",
        }
        tables[name] = pl.concat(
            rows(name, f"(:{label} {{project: $project}})-[x:{name}]->()", ends | _values(name)).with_columns(
                source_label=pl.lit(label)
            )
            for label in dict.fromkeys(source for source, _ in relationship.ends)
        )
    return Graph({name: conformed(name, table) for name, table in tables.items()})


def _values(name: str) -> dict[str, str]:
    properties = TABLES[name].properties
    return {each.name: f"x.{each.name}{'.epochMillis' * (each.type is Type.TIME)}" for each in properties}
