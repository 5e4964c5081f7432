"""A Ladybug database file: written once from tables, then only read."""

from __future__ import annotations

import glob
import sys
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import ladybug

from tracegraph.errors import TracegraphError, first_line
from tracegraph.graph_schema import LABELS, RELATIONSHIPS, Label, Relationship, Type
from tracegraph.store.cypher import Rows

if TYPE_CHECKING:
    import polars as pl

# Ladybug maps this much address space; its own default of 8 TB fails under `ulimit -v`.
_LEAST_MAPPED = 1 << 27
_BUFFER_POOL = 1 << 31
_POOLS_PER_LIMIT = 10
# A primary key is one column, and ids are unique only within a project.
_KEY, _SEPARATOR = "uid", "\x1f"
_TYPES = {
    Type.TEXT: "STRING",
    Type.TEXTS: "STRING[]",
    Type.INTEGER: "INT64",
    Type.NUMBER: "DOUBLE",
    Type.BOOLEAN: "BOOLEAN",
    Type.TIME: "TIMESTAMP",
    Type.VECTOR: "FLOAT[]",
}


def storage_version() -> int:
    return ladybug.Database.get_storage_version()


def add_tables(path: Path, tables: Mapping[str, pl.DataFrame]) -> None:
    """Write all projects' tables to a file that lacks them, nodes first, and check that every row arrived."""
    size = sum(int(table.estimated_size()) for table in tables.values()) + (path.stat().st_size if path.exists() else 0)
    try:
        with _open(path, 4 * size, read_only=False) as database, ladybug.Connection(database) as connection:
            for name, table in tables.items():
                (_add_nodes if name in LABELS else _add_edges)(connection, name, table)
            # Closing would do this too, but would say nothing if the disk is full.
            connection.execute("CHECKPOINT")
    except RuntimeError as error:
        raise OSError(error) from error


def _add_nodes(connection: ladybug.Connection, name: str, table: pl.DataFrame) -> None:
    label = LABELS[name]
    connection.execute(f"CREATE NODE TABLE `{name}`({_KEY} STRING PRIMARY KEY, project STRING, {_columns(label)})")
    _copy(connection, name, table.select(_key("id").alias(_KEY), "project", *_names(label)))
    _check_count(connection, f"(x:`{name}`)", table.height)


def _add_edges(connection: ladybug.Connection, name: str, table: pl.DataFrame) -> None:
    relationship = RELATIONSHIPS[name]
    ends = ", ".join(f"FROM `{source}` TO `{target}`" for source, target in relationship.ends)
    connection.execute(f"CREATE REL TABLE `{name}`({ends}, {_columns(relationship)})")
    for (source, target), rows in table.group_by("source_label", "target_label"):
        rows = rows.select(_key("source").alias("a"), _key("target").alias("b"), *_names(relationship))
        _copy(connection, name, rows, f"(from='{source}', to='{target}')")
    _check_count(connection, f"()-[x:`{name}`]->()", table.height)


def _key(column: str) -> pl.Expr:
    import polars as pl

    return pl.concat_str("project", column, separator=_SEPARATOR)


class Reader:
    """An open file. It stays readable after a writer has retired it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._database = _open(path, path.stat().st_size, read_only=True)
        except RuntimeError as error:
            raise OSError(error) from error

    def query(self, cypher: str, parameters: Mapping[str, Any], most: int | None = None) -> Rows:
        with ladybug.Connection(self._database) as connection:
            try:
                result = _run(connection, cypher, {name: _naive(value) for name, value in parameters.items()})
                return Rows(result.get_column_names(), ([_plain(value) for value in row] for row in result), most)
            except (RuntimeError, ValueError, OverflowError, TypeError) as error:
                raise TracegraphError(f"The query was refused: {first_line(error)}.") from error


def _open(path: Path, size: int, read_only: bool) -> ladybug.Database:
    mapped = max(_LEAST_MAPPED, 1 << size.bit_length())
    return ladybug.Database(path, read_only=read_only, max_db_size=mapped, buffer_pool_size=max(_pool_size(), mapped))


def _pool_size() -> int:
    """The whole pool is mapped at once, so it counts against `ulimit -d` and `-v` however little of it is used."""
    if sys.platform == "win32":
        return _BUFFER_POOL
    import resource

    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_DATA, resource.RLIMIT_AS))
    return min([_BUFFER_POOL, *(limit // _POOLS_PER_LIMIT for limit in limits if limit != resource.RLIM_INFINITY)])


def _run(connection: ladybug.Connection, cypher: str, parameters: dict[str, Any]) -> ladybug.QueryResult:
    result = connection.execute(cypher, parameters)
    assert not isinstance(result, list), "one statement gives one result"
    return result


def _names(table: Label | Relationship) -> list[str]:
    return [each.name for each in table.properties]


def _columns(table: Label | Relationship) -> str:
    return ", ".join(f"`{each.name}` {_TYPES[each.type]}" for each in table.properties)


def _copy(connection: ladybug.Connection, name: str, rows: pl.DataFrame, options: str = "") -> None:
    """The rows go through a file, because to take them from memory Ladybug needs pyarrow, which is 180 MB."""
    import polars as pl

    if rows.height:
        # Ladybug reads the times that Polars writes as plain integers, so they go as text.
        rows = rows.with_columns(pl.col(pl.Datetime("ms", "UTC")).dt.to_string("%Y-%m-%d %H:%M:%S%.3f"))
        with TemporaryDirectory(prefix="tracegraph-") as folder:
            rows.write_parquet(file := Path(folder, "rows.parquet"), compression="uncompressed", statistics=False)
            quoted = glob.escape(file.as_posix()).replace("\\", "\\\\").replace("'", "\\'")
            connection.execute(f"COPY `{name}` FROM '{quoted}' {options}")


def _check_count(connection: ladybug.Connection, pattern: str, expected: int) -> None:
    [[found]] = _run(connection, f"MATCH {pattern} RETURN count(*)", {}).get_all()
    if found != expected:
        raise RuntimeError(f"{pattern} has {found} rows instead of {expected}")


def _naive(value: Any) -> Any:
    """Ladybug's timestamps are UTC without a zone."""
    return value.astimezone(UTC).replace(tzinfo=None) if getattr(value, "tzinfo", None) else value


def _plain(value: Any) -> Any:
    """Convert a value to what the Neo4j store would give."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if not isinstance(value, dict):
        return value
    if "_RELS" in value:
        return {"nodes": _plain(value["_NODES"]), "relationships": _plain(value["_RELS"])}
    if "_LABEL" in value:
        properties = {k: v for k, v in value.items() if v is not None and k != _KEY and not k.startswith("_")}
        return {"_type" if "_SRC" in value else "_label": value["_LABEL"], **_plain(properties)}
    return {key: _plain(item) for key, item in value.items()}
