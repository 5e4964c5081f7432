"""Numbers all artifacts, and gives each the name and the summary that a list or a picture shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from tracegraph.graph.refs import ref_column

_LONGEST_ABOUT = 200
_ID, _TITLE, _PATH = pl.col("id"), pl.col("title"), pl.col("path")
_FILE = _PATH.str.extract(r"([^/]*)$")
_NAMES = {
    "Issue": (_ID.str.replace(r"^(\d+)$", "#$1"), _TITLE, pl.col("type")),
    "Commit": (_ID.str.head(8), _TITLE, pl.lit(None)),
    "Requirement": (_ID, pl.coalesce(_TITLE.replace("", None), "text"), pl.col("type")),
    "Doc": (pl.coalesce(_TITLE.replace("", None), _FILE, _ID), _PATH, pl.lit(None)),
    "CodeElement": (
        pl.coalesce(_ID.str.extract(r"::([^(]+)"), _FILE, _ID),
        pl.when(_ID.str.contains("::", literal=True)).then(pl.format("{} in {}", "kind", _FILE)).otherwise(_PATH),
        pl.col("kind"),
    ),
    "Setting": (_ID, pl.format("{} in {}", "kind", _FILE), pl.col("kind")),
    "TestResult": (_ID.str.extract(r"([^.:/]*(?:\[.*)?)$"), pl.col("status"), pl.col("status")),
}


@dataclass(frozen=True)
class Node:
    """An artifact as a list shows it. `key` is its `Label:ID`.

    `kind` is a code element's kind, an issue's or a requirement's type, or a test's status.
    """

    key: str
    label: str
    id: str
    name: str
    about: str
    kind: str | None


class Nodes:
    """The rows of all `tables`, one table for each label, numbered consecutively from 0."""

    def __init__(self, tables: Mapping[str, pl.DataFrame]) -> None:
        self.tables = tables
        self.table = pl.concat(_named(label, table) for label, table in tables.items())
        self._columns = self.table.get_columns()
        self.first, count = dict[str, int](), 0
        for label, table in tables.items():
            self.first[label], count = count, count + table.height

    def __len__(self) -> int:
        return self.table.height

    def __getitem__(self, number: int) -> Node:
        return Node(*(column[int(number)] for column in self._columns))

    def key(self, number: int) -> str:
        key: str = self._columns[0][int(number)]
        return key

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.table["key"].to_list())}

    def row(self, number: int) -> pl.DataFrame:
        label = self[number].label
        return self.tables[label].slice(int(number) - self.first[label], 1)


def _named(label: str, table: pl.DataFrame) -> pl.DataFrame:
    name, about, kind = _NAMES[label]
    return table.select(
        key=ref_column("id", label),
        label=pl.lit(label),
        id=_ID,
        name=name,
        about=about.fill_null("").str.head(_LONGEST_ABOUT),
        kind=kind.cast(pl.String),
    ).rechunk()
