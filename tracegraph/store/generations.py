"""One state of the embedded graph: a folder of Parquet tables, and the Ladybug file that is made from them."""

import os
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

from tracegraph.graph import Graph, conformed
from tracegraph.graph_schema import LINK_TYPES, TABLES
from tracegraph.store import ladybug, nearest

# All that linking and deciding change. A file without these can be made while they run, or kept from last time.
_LAST_IN = ("Layer", "MENTIONS", "SIMILAR_TO", *LINK_TYPES)
FIRST_IN = tuple(name for name in TABLES if name not in _LAST_IN)
_WITHOUT_LINKS = "without-links.lbdb"


class HeadStart:
    """Writes the FIRST_IN tables of a project that has the store to itself, on another core."""

    def __init__(self, path: Path, project: str, graph: Graph) -> None:
        self._path, self._project, self._graph = path, project, graph
        self._remove()
        tables = {name: graph[name].with_columns(project=pl.lit(project)) for name in FIRST_IN}
        pool = ThreadPoolExecutor(1)
        self._writing = pool.submit(ladybug.add_tables, path, tables)
        pool.shutdown(wait=False)

    def file_for(self, project: str, graph: Graph) -> Path | None:
        """None if it failed, was used already, or if the graph has come to differ."""
        fits = project == self._project and not set(graph.differing(self._graph)) & set(FIRST_IN)
        return self._path if fits and self._writing.exception() is None and self._path.exists() else None

    def discard(self) -> None:
        self._writing.exception()
        self._remove()

    def _remove(self) -> None:
        for path in self._path.parent.glob(f"{self._path.name}*"):
            path.unlink()


def read_tables(folder: Path) -> dict[str, pl.DataFrame]:
    try:
        tables = pl.collect_all(pl.scan_parquet(_table_in(folder, name), glob=False) for name in TABLES)
        return dict(zip(TABLES, tables, strict=True))
    except pl.exceptions.PolarsError as error:
        raise OSError(error) from error


def write_generation(folder: Path, changed: Mapping[str, pl.DataFrame], last: Path, begun: Path | None) -> None:
    """The tables that are not `changed` come from the folder `last`. `begun` is a file with those FIRST_IN."""
    try:
        for name in TABLES:
            if name in changed:
                changed[name].write_parquet(_table_in(folder, name), compression="lz4", statistics=False)
            else:
                _keep(_table_in(last, name), folder)
        if "CodeElement" in changed:
            nearest.write_vectors(folder, changed["CodeElement"])
        else:
            for path in last.glob(nearest.FILES):
                _keep(path, folder)
        if begun:
            begun.replace(folder / _WITHOUT_LINKS)
        elif changed.keys() <= set(_LAST_IN):
            _keep(last / _WITHOUT_LINKS, folder)
        else:
            _add(folder / _WITHOUT_LINKS, FIRST_IN, changed)
        shutil.copyfile(folder / _WITHOUT_LINKS, folder / ladybug.FILE_NAME)
        _add(folder / ladybug.FILE_NAME, _LAST_IN, changed)
    except (RuntimeError, pl.exceptions.PolarsError) as error:
        raise OSError(error) from error


def flush(folder: Path) -> None:
    """Or else a power cut could leave a manifest that names files which never reached the disk."""
    for path in folder.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def _keep(path: Path, folder: Path) -> None:
    """No file of a generation ever changes, so two can share it, where the file system has hard links."""
    try:
        (folder / path.name).hardlink_to(path)
    except OSError:
        shutil.copyfile(path, folder / path.name)


def _add(database: Path, names: Sequence[str], changed: Mapping[str, pl.DataFrame]) -> None:
    def table(name: str) -> pl.DataFrame:
        rows = changed[name] if name in changed else pl.read_parquet(_table_in(database.parent, name), glob=False)
        return conformed(name, rows).with_columns(rows["project"])

    ladybug.add_tables(database, {name: table(name) for name in names})


def _table_in(folder: Path, name: str) -> Path:
    return folder / f"{name}.parquet"
