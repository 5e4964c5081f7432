"""The table form of each label and relationship."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import polars as pl

from tracegraph.graph_schema import RELATIONSHIPS, TABLES, Type

ENDS = ["source_label", "source", "target_label", "target"]

_DTYPES: dict[Type, pl.DataType] = {
    Type.TEXT: pl.String(),
    Type.TEXTS: pl.List(pl.String),
    Type.INTEGER: pl.Int64(),
    Type.NUMBER: pl.Float64(),
    Type.BOOLEAN: pl.Boolean(),
    Type.TIME: pl.Datetime("ms", "UTC"),
    Type.VECTOR: pl.List(pl.Float32),
}


@cache
def columns_of(name: str) -> dict[str, pl.DataType]:
    ends = dict.fromkeys(ENDS if name in RELATIONSHIPS else [], _DTYPES[Type.TEXT])
    return ends | {each.name: _DTYPES[each.type] for each in TABLES[name].properties}


def key_of(name: str) -> list[str]:
    """Return the columns that tell one row from another."""
    return ENDS if name in RELATIONSHIPS else ["id"]


def table_of(name: str, rows: Iterable[Mapping[str, Any]] = ()) -> pl.DataFrame:
    """Make rows into a table of that label or relationship. What a row lacks is null."""
    return pl.DataFrame(list(rows), schema=columns_of(name))


def conformed(name: str, table: pl.DataFrame) -> pl.DataFrame:
    """Return the schema's columns of `table`, in order and of the right types."""
    columns = columns_of(name)
    if table.columns == list(columns) and table.dtypes == list(columns.values()):
        return table
    absent = [pl.lit(None).alias(column) for column in columns if column not in table.columns]
    return table.with_columns(absent).select(pl.col(column).cast(kind) for column, kind in columns.items())


def some_columns(table: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    """Pick columns by name. `select` plans a query for it, which adds up over the thousands of calls of a command."""
    return table if table.columns == list(columns) else pl.DataFrame([table.get_column(name) for name in columns])


def edges(source_label: str, target_label: str, pairs: pl.DataFrame) -> pl.DataFrame:
    """Make a table of `source` and `target` ids into edges between those labels."""
    return pairs.with_columns(source_label=pl.lit(source_label), target_label=pl.lit(target_label))


def between(source_label: str, target_label: str, table: pl.DataFrame) -> pl.DataFrame:
    return table.filter(source_label=source_label, target_label=target_label)
