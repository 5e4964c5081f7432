"""A project's stored tables, of which a command reads only the columns and rows that it asks for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import polars as pl

from tracegraph.graph.tables import columns_of, key_of, some_columns

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)
# A filter with more values is slower to send than the whole column is to read.
_MOST_VALUES = 20_000


class Words(NamedTuple):
    """Matches the rows that have each of the lower-case `words` somewhere in those `columns`, in any case."""

    columns: Sequence[str]
    words: Collection[str]


@dataclass(frozen=True)
class RowFilter:
    """`values` lists what each of its columns may hold. None in place of a list matches an empty cell."""

    values: Mapping[str, list[Any] | None] = field(default_factory=dict)
    holding: Words | None = None

    @classmethod
    def of(cls, where: Mapping[str, Any]) -> "RowFilter":
        return cls({name: _as_list(value) for name, value in where.items() if name != "holding"}, where.get("holding"))

    @property
    def columns(self) -> list[str]:
        return [*self.values, *(self.holding.columns if self.holding else ())]

    def select(self, table: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
        """Return those columns of the rows that pass, without copying any other column."""
        return some_columns(self.apply(some_columns(table, list(dict.fromkeys([*columns, *self.columns])))), columns)

    def apply(self, table: Frame) -> Frame:
        tests = [
            pl.col(column).is_null() if values is None else pl.col(column).is_in(values)
            for column, values in self.values.items()
        ]
        if self.holding:
            text = pl.concat_str(self.holding.columns, separator=" ", ignore_nulls=True).str.to_lowercase()
            tests += [text.str.contains(word, literal=True) for word in self.holding.words]
        return table.filter(tests) if tests else table


class StoredTables:
    """Tables that are all in memory. A store's subclass reads the columns that are not, and they are then kept.

    `revision` is the store's when it was read. Every table is sorted by its key.
    """

    def __init__(self, loaded: Mapping[str, pl.DataFrame] | None = None, revision: str | None = None) -> None:
        self._loaded = dict(loaded or {})
        self.revision = revision

    def select(self, name: str, columns: Sequence[str], rows: RowFilter) -> pl.DataFrame:
        needed, held = list(dict.fromkeys([*columns, *rows.columns])), self._loaded.get(name)
        if held is None or not set(needed) <= set(held.columns):
            sizes = [len(values) for values in rows.values.values() if values is not None]
            if 0 in sizes:
                return pl.DataFrame(schema={column: columns_of(name)[column] for column in columns})
            if rows.columns and max(sizes, default=0) <= _MOST_VALUES:
                return some_columns(self._read(name, _with_key(name, columns), rows), columns)
            held = self._loaded[name] = self._widened(name, held, needed)
        return rows.select(held, columns)

    def count(self, name: str) -> int:
        return self._loaded[name].height if name in self._loaded else self._count(name)

    def was_rebuilt(self) -> bool:
        """Say whether a build has written since the first read, so that later reads may not fit the earlier ones."""
        return False

    def close(self) -> None:
        """Let go of any open files. Only what has been read can still be selected."""

    def _read(self, name: str, columns: Sequence[str], rows: RowFilter) -> pl.DataFrame:
        return pl.DataFrame(schema={column: columns_of(name)[column] for column in columns})

    def _count(self, name: str) -> int:
        return 0

    def _widened(self, name: str, held: pl.DataFrame | None, needed: Sequence[str]) -> pl.DataFrame:
        key, known = key_of(name), [] if held is None else held.columns
        more = self._read(name, _with_key(name, [each for each in needed if each not in known]), RowFilter())
        if held is None:
            return more
        if more.select(key).equals(held.select(key)):
            return held.hstack(more.drop(key))
        # Somebody has written to the table between the two reads.
        return self._read(name, _with_key(name, needed), RowFilter())


def _with_key(name: str, columns: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*key_of(name), *columns]))


def _as_list(value: Any) -> list[Any] | None:
    if isinstance(value, pl.Series):
        return value.unique().to_list()
    return None if value is None else [value] if isinstance(value, str | int) else list(value)
