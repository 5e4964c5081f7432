"""The command that ties a test report to the code that it ran on."""

import os

import click

from tracegraph.cli.bars import progress_shown
from tracegraph.cli.options import Target
from tracegraph.cli.output import printable


@click.command()
@click.argument("reports", nargs=-1)
@click.option("--force", is_flag=True, help="Even if the code seems to have changed since the tests ran.")
@click.pass_obj
def stamp(target: Target, reports: tuple[str, ...], force: bool) -> None:
    """Record which code a test report ran on.

    Run this right after the tests. REPORTS are files or folders, by default the `tests` of the settings. The stamp is
    written beside them, and needs no build.
    """
    with target.open() as project, progress_shown():
        written = project.stamp(*reports, force=force)
    for path in written:
        click.echo(printable(f"Wrote {os.path.relpath(path)}"))


COMMANDS = (stamp,)
