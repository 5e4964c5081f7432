"""Follows the files and definitions that commits changed through later renames, to their names at HEAD."""

from collections.abc import Mapping, Sequence

import polars as pl

Change = tuple[int, str, str | None]
"""From that row of the commits on, a name stands for this name at HEAD, or for none."""


def with_current_names(commits: pl.DataFrame, at_head: Sequence[str]) -> pl.DataFrame:
    """Add `current_paths` and `current_definitions` to commits that run from the newest to the oldest."""
    numbered = commits.select("paths", "definitions", "old_names", "new_names").with_row_index("row")
    renaming = numbered.filter(pl.col("old_names").list.len() > 0)
    files, definitions = _changes(renaming.drop("definitions").rows(), at_head)
    deleted = renaming.select("row", "old_names", "new_names").explode("old_names", "new_names").filter(new_names="")
    paths = numbered.select("row", name="paths").explode("name").drop_nulls()
    paths = paths.join(
        deleted, left_on=["row", "name"], right_on=["row", "old_names"], how="anti", maintain_order="left"
    )
    parts = pl.col("definitions").str.extract_groups(r"(?s)^(?<name>.*)::(?<own>.*)$")
    changed = (
        numbered.select("row", "definitions")
        .explode("definitions")
        .drop_nulls()
        .select("row", parts)
        .unnest("definitions")
    )
    moved = _looked_up(changed, files).select("row", name=pl.concat_str("today", "own", separator="::")).drop_nulls()
    found = {
        "current_paths": _looked_up(paths, files).drop_nulls("today"),
        "current_definitions": _looked_up(moved, definitions).with_columns(pl.col("today").fill_null(pl.col("name"))),
    }
    for column, table in found.items():
        lists = table.select("row", "today").unique().sort("row", "today").group_by("row").agg("today")
        today = numbered.select("row").join(lists, on="row", how="left", maintain_order="left")["today"]
        commits = commits.with_columns(today.fill_null([]).alias(column))
    return commits


def _looked_up(names: pl.DataFrame, changes: Sequence[Change]) -> pl.DataFrame:
    """Add what each `name` stands for `today`, as of its `row`."""
    table = pl.DataFrame(changes, {"row": pl.UInt32, "name": pl.String, "today": pl.String}, orient="row")
    return names.join_asof(table, on="row", by="name", check_sortedness=False)


def _changes(
    renaming: Sequence[tuple[int, list[str], list[str], list[str]]], at_head: Sequence[str]
) -> tuple[list[Change], list[Change]]:
    """Walk back through the commits that rename or delete, and list the changes for files and for definitions."""
    renames = [(row, set(paths), dict(zip(old, new, strict=True))) for row, paths, old, new in renaming]
    today: dict[str, str | None] = dict(_first_guess([each for _, _, each in renames], at_head))
    files: list[Change] = [(0, old, new) for old, new in today.items()]
    definitions: list[Change] = []
    renamed: dict[str, str] = {}

    def moved(definition: str) -> str | None:
        path, _, name = definition.rpartition("::")
        return f"{today[path]}::{name}" if today.get(path) else None

    for row, changed, pairs in renames:
        # Before this commit, the name belonged to a file that is gone, or that lives on under another name.
        gone = {old: today.get(new) for old, new in pairs.items() if not new or new in changed}
        others = [(moved(old), moved(new)) for old, new in pairs.items() if old not in gone]
        latest = {old: renamed.get(new, new) for old, new in others if old and new}
        renamed |= latest
        today |= gone
        files += [(row + 1, *each) for each in gone.items()]
        definitions += [(row + 1, *each) for each in latest.items()]
    return files, definitions


def _first_guess(renames: Sequence[Mapping[str, str]], at_head: Sequence[str]) -> dict[str, str]:
    """A branch that was begun before a rename may change the old name after it."""
    today = {path: path for path in at_head}
    renamed = {old: new for each in reversed(renames) for old, new in each.items() if new}
    for old_path in renamed:
        latest, seen = old_path, set()
        while latest not in today and latest in renamed and latest not in seen:
            seen.add(latest)
            latest = renamed[latest]
        if latest in today:
            today.setdefault(old_path, today[latest])
    return today
