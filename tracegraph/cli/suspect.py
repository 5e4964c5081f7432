"""The command that lists the suspect links."""

from __future__ import annotations

import click

from tracegraph.cells import shortened
from tracegraph.cli.bars import progress_shown
from tracegraph.cli.options import Target, format_option
from tracegraph.cli.output import print_rows, printable


@click.command()
@format_option
@click.pass_obj
def suspect(target: Target, output: str) -> None:
    """List the links that a change has put in doubt.

    These are confirmed links with an end that changed, docs whose code changed after them, and docs that name
    removed code. Reformatting raises nothing.
    """
    with target.open() as project, progress_shown():
        rows = project.suspect()
    if output != "table":
        print_rows(rows, output)
        return
    for row in rows:
        click.secho(printable(f"{row['source']} -> {row['target']}"), bold=True)
        click.echo(printable(f"  {row['message']}"))
        if row["subject"]:
            click.secho(printable(f"  {row['author']}: {shortened(row['subject'], 100)}"), dim=True)
    advice = "Update each one's text or code; or `confirm` it if it still holds, or `undo` it if an end is gone."
    click.echo(f"\n{len(rows):,} suspect. {advice}" if rows else "No link is suspect.", err=True)


COMMANDS = (suspect,)
