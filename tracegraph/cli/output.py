"""Prints rows as a table, JSON or CSV. Users' text cannot control a terminal or become a spreadsheet's formula."""

import csv
import json
import re
import sys
from typing import Any

import click

from tracegraph.cells import csv_cell, jsonable, shortened
from tracegraph.store import Rows

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LONGEST_CELL = 300
# rich lays out only about 1,500 rows a second.
_MOST_FOLDED = 500


def print_rows(rows: Rows, output: str) -> None:
    if output == "json":
        print_json(rows)
    elif output == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerows([map(csv_cell, rows.columns), *(map(csv_cell, row.values()) for row in rows)])
    else:
        print_table(rows)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, default=jsonable))


def print_table(rows: Rows) -> None:
    """Print a table with one line for each row. Only a short table in a terminal wraps its cells."""
    if not rows:
        click.echo("No rows.", err=True)
        return
    names = list(map(printable, rows.columns))
    lines = [[shortened(cell(value), _LONGEST_CELL) for value in row.values()] for row in rows]
    (_print_folded if sys.stdout.isatty() and len(rows) <= _MOST_FOLDED else _print_aligned)(names, lines)


def _print_folded(names: list[str], lines: list[list[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(Text(name), overflow="fold") for name in names)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for line in lines:
        table.add_row(*map(Text, line))
    Console().print(table)


def _print_aligned(names: list[str], lines: list[list[str]]) -> None:
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(names, *lines, strict=True)]
    heading, *body = (
        "   ".join(text + " " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)).rstrip()
        for line in (names, *lines)
    )
    rule = "\u2500" if sys.stdout.encoding.lower().startswith("utf") else "-"
    click.echo("\n".join([heading, rule * (sum(widths) + 3 * len(widths) - 3), *body]))


def cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return str(round(value, 4))
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    if isinstance(value, dict) and "_label" in value:
        return printable(f"{value['_label']}:{value.get('id', '')}")
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {cell(item)}" for key, item in value.items()) + "}"
    return printable(str(value))


def printable(text: str) -> str:
    """Replace the control characters that a terminal would obey with spaces."""
    return _CONTROL.sub(" ", text)


def short_id(label: str, identity: str) -> str:
    return identity[:10] if label == "Commit" else identity
