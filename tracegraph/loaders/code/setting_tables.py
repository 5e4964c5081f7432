"""Turns what the code reads into `Setting` nodes and `READS` edges."""

from collections.abc import Sequence

import polars as pl

from tracegraph.graph import edges
from tracegraph.loaders.code.elements import Read

_COLUMNS = {"target": str, "kind": str, "source": str, "line": int, "default_value": str, "is_read": bool}
_SUREST_FIRST = pl.Enum(["flag", "variable", "key", "option"])


def read_table(reads: Sequence[Read]) -> pl.DataFrame:
    return pl.DataFrame([tuple(each) for each in reads], _COLUMNS, orient="row")


def setting_tables(tables: Sequence[pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """One name is one setting, in whichever language and way it is read."""
    reads = pl.concat([read_table([]), *tables]).with_columns(path=pl.col("source").str.split("::").list.first())
    reads = reads.sort(pl.col("kind").cast(_SUREST_FIRST), "path", "line", "source", "default_value")
    defaults = pl.col("default_value").drop_nulls()
    settings = reads.group_by(id="target").agg(
        pl.col("kind", "path", "line").first(), pl.when(defaults.n_unique() == 1).then(defaults.first())
    )
    settings = settings.with_columns(place=pl.format("line {}", "line"))
    pairs = reads.group_by("source", "target").agg(pl.col("line").min(), defaults.first())
    return {"Setting": settings, "READS": edges("CodeElement", "Setting", pairs)}
