"""The command that lists the suspect links."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import click

from tracegraph.cells import shortened
from tracegraph.cli.bars import progress_shown
from tracegraph.cli.options import Target, format_option
from tracegraph.cli.output import print_rows, printable

Row = Mapping[str, Any]
_RULES = ("suspect", "removed", "outdated")
_ORIGINS = ("confirmed", "declared", "attested", "salient", "mention")
_LINES_SHOWN = 24
_COLOURS = {"+": "green", "-": "red"}


@click.command()
@click.option("--rule", "rules", type=click.Choice(_RULES), multiple=True, help="Only what this rule reports.")
@click.option("--origin", "origins", type=click.Choice(_ORIGINS), multiple=True, help="Only links of this origin.")
@click.option(
    "--group-by",
    type=click.Choice(["link", "cause", "commit"]),
    default="link",
    show_default=True,
    help="With cause, each change is shown once, above the links that it concerns.",
)
@click.option("--no-diff", is_flag=True, help="Leave the diffs out of the table.")
@format_option
@click.pass_obj
def suspect(
    target: Target, rules: tuple[str, ...], origins: tuple[str, ...], group_by: str, no_diff: bool, output: str
) -> None:
    """List the links that a change has put in doubt, with the diffs.

    These are links with an end that changed, or with an attribute, a constant or a helper that changed, and docs whose
    code changed after them. Reformatting raises nothing.
    """
    with target.open() as project, progress_shown():
        rows = project.suspect(rules=rules, origins=origins)
    if output != "table":
        print_rows(rows, output)
        return
    for heading, group in _grouped(rows, group_by).items():
        click.secho(printable(heading), bold=True)
        if group_by == "link":
            for row in group:
                click.echo(printable(f"  {row['message']}"))
                _print_change(row, no_diff)
            continue
        for same in _grouped(group, "cause").values():
            for row in same:
                click.echo(printable(f"  {_heading(row, 'link')}: {row['message']}"))
            for row in {row["diff"]: row for row in same}.values():
                _print_change(row, no_diff)
    advice = "Update each one's text or code; or `confirm` it if it still holds, or `undo` it if an end is gone."
    count = len(_grouped(rows, "link"))
    click.echo(f"\n{count:,} suspect. {advice}" if rows else "No link is suspect.", err=True)


def _grouped(rows: Iterable[Row], key: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[_heading(row, key)].append(row)
    return groups


def _heading(row: Row, key: str) -> str:
    if key == "link":
        return f"{row['source']} -> {row['target']}"
    return str(row["cause"]) if key == "cause" else (row["commit"] or "")[:10] or "No commit"


def _print_change(row: Row, no_diff: bool) -> None:
    if row["subject"]:
        click.secho(printable(f"  {row['author']}: {shortened(row['subject'], 100)}"), dim=True)
    lines = [] if no_diff else (row["diff"] or "").splitlines()
    for line in lines[:_LINES_SHOWN]:
        click.secho(printable(f"    {line.expandtabs(4)}".rstrip()), fg=_COLOURS.get(line[:1]))
    if len(lines) > _LINES_SHOWN:
        click.secho(f"    ... and {len(lines) - _LINES_SHOWN:,} more lines, which --format json has.", dim=True)


COMMANDS = (suspect,)
