"""The embedded store's tables: a Parquet file for each label and relationship, with the rows of all projects."""

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO
from weakref import finalize

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph
from tracegraph.graph.stored import RowFilter, StoredTables
from tracegraph.graph.tables import columns_of
from tracegraph.graph_schema import ADDED_TABLES, TABLES
from tracegraph.store.seals import share

# Rows are sorted by their keys, so a lookup by id reads one group.
_ROWS_PER_GROUP = 8000


class ParquetTables(StoredTables):
    """Keeps a generation's files open, so that it can still be read after a writer has retired it."""

    def __init__(self, folder: Path, project: str, damaged: Callable[[Exception], TracegraphError]) -> None:
        super().__init__(revision=folder.name)
        self._project, self._damaged = project, damaged
        with ExitStack() as opened:
            self._files = {name: opened.enter_context(path.open("rb")) for name, path in _paths(folder).items()}
            self._close = finalize(self, opened.pop_all().close)

    def close(self) -> None:
        self._close()

    def _read(self, name: str, columns: Sequence[str], rows: RowFilter) -> pl.DataFrame:
        return self._collect(name, lambda table: rows.apply(table).select(columns))

    def _count(self, name: str) -> int:
        return int(self._collect(name, lambda table: table.select(pl.len())).item())

    def _collect(self, name: str, query: Callable[[pl.LazyFrame], pl.LazyFrame]) -> pl.DataFrame:
        try:
            return query(_scan(name, self._files.get(name)).filter(project=self._project)).collect()
        except (OSError, pl.exceptions.PolarsError) as error:
            raise self._damaged(error) from error


def read_table(folder: Path, name: str) -> pl.DataFrame:
    """Read one table with the rows of all projects."""
    return _scan(name, _paths(folder).get(name)).collect()


def write_tables(
    folder: Path, last: Path, project: str, graph: Graph, changed: Collection[str], *, has_others: bool
) -> None:
    """Write a project's `changed` tables. All others, and the rows of other projects, come from the folder `last`."""
    try:
        held = _paths(last)
        for name in TABLES:
            # A folder from before a table was added lacks that table, which is then written empty.
            if name not in changed and name in held:
                share(_path(last, name), folder)
                continue
            rows = graph[name].with_columns(project=pl.lit(project))
            if has_others:
                rows = pl.concat([read_table(last, name).filter(pl.col("project") != project), rows])
            rows.write_parquet(_path(folder, name), compression="lz4", row_group_size=_ROWS_PER_GROUP)
    except pl.exceptions.PolarsError as error:
        raise OSError(error) from error


def _scan(name: str, file: Path | BinaryIO | None) -> pl.LazyFrame:
    """Scan a table as today's schema has it, whichever format it was written in."""
    schema = columns_of(name) | {"project": pl.String()}
    if file is None:
        return pl.LazyFrame(schema=schema)
    return pl.scan_parquet(file, glob=False, schema=schema, missing_columns="insert")


def _paths(folder: Path) -> dict[str, Path]:
    return {name: _path(folder, name) for name in TABLES if name not in ADDED_TABLES or _path(folder, name).exists()}


def _path(folder: Path, name: str) -> Path:
    return folder / f"{name}.parquet"
