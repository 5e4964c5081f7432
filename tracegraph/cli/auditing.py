"""The commands that report on requirements."""

from __future__ import annotations

import sys
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from tracegraph.cli.options import FILE, Target, format_option
from tracegraph.cli.output import print_rows, printable, short_id
from tracegraph.store import Rows


@click.command()
@click.option(
    "--of", type=click.Choice(["requirements", "functions", "issues"]), help="[default: requirements, if there are any]"
)
@click.option("--gaps", is_flag=True, help="Only the rows with a gap.")
@format_option
@click.pass_obj
def coverage(target: Target, of: str | None, gaps: bool, output: str) -> None:
    """Show what is implemented and verified, and the gaps in both directions.

    Only declared and confirmed links count.
    """
    with target.open() as project:
        rows = project.coverage(of)
    shown = Rows(rows.columns, (list(row.values()) for row in rows if row["gaps"] or not gaps))
    if output != "table":
        print_rows(shown, output)
        return
    for _, group in groupby(shown, lambda row: row["label"]):
        counted: list[dict[str, Any]] = [
            row | {name: len(row[name]) or None for name in ("links", "predicted")} for row in group
        ]
        _print_brief(counted, [name for name in rows.columns[1:] if name not in ("needs", "reasons")])
        click.echo()
        # The table says all there is to say of an artifact that has no link.
        explained = [row for row in counted if row["reasons"] and (row["links"] or row["label"] == "Requirement")]
        for row in explained:
            click.echo(printable(f"{row['id']}: {' '.join(row['reasons'])}"))
        click.echo(nl=bool(explained))
    for label, group in groupby(rows, lambda row: row["label"]):
        statuses = Counter(row["status"] for row in group)
        noun = label if label != "CodeElement" else "Function" if of == "functions" else "File"
        click.echo(
            f"{noun}s: {statuses['covered']:,} of {statuses.total():,} covered, "
            f"{statuses['gap']:,} with gaps, {statuses['exempt']:,} exempt."
        )
    if with_predictions := sum(bool(row["gaps"] and row["predicted"]) for row in rows):
        click.echo(
            f"{with_predictions:,} with gaps have predicted links, which count once you confirm them: tracegraph review"
        )


@click.command()
@click.option("-o", "--output", "files", type=FILE, multiple=True, help="A .html, .xlsx, .csv or .json file. Repeats.")
@click.option("--since", type=FILE, help="An earlier matrix, to show what changed.")
@click.option("--predictions", is_flag=True, help="Also list the links that a model suggests.")
@click.option(
    "--format", "output", type=click.Choice(["table", "json", "csv", "html", "xlsx"]), help="[default: table]"
)
@click.pass_obj
def matrix(target: Target, files: tuple[Path, ...], since: Path | None, predictions: bool, output: str | None) -> None:
    """Write the trace matrix, stamped with the commit, the inputs and the versions."""
    with target.open() as project:
        made = project.matrix(since, predictions=predictions)
    form = None if output == "table" else output
    for file in files:
        made.write(file, form)
        click.echo(f"Wrote {file}.", err=True)
    if made.changes is not None and form not in ("html", "xlsx"):
        print_rows(made.changes, "table" if files else form or "table")
    elif form and not files:
        if form == "xlsx" and sys.stdout.isatty():
            raise click.UsageError("Excel needs a file: --output matrix.xlsx")
        content = made.content(form)
        click.echo(content.removeprefix(b"\xef\xbb\xbf"), nl=False)
    elif not files:
        _print_brief(
            made.rows, ("requirement", "status", "target", "kind", "origin", "result", "decided_by", "suspect")
        )


def _print_brief(rows: list[dict[str, Any]], columns: list[str] | tuple[str, ...]) -> None:
    """Print a table without its empty columns."""
    filled = [name for name in columns if any(row[name] for row in rows)]
    short = (row | {"id": short_id(row["label"], row["id"])} if "id" in row else row for row in rows)
    print_rows(Rows(filled, ([row[name] for name in filled] for row in short)), "table")


COMMANDS = (coverage, matrix)
