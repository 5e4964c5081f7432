"""The command that lists what a change touches."""

from __future__ import annotations

import shlex
import sys
from itertools import groupby

import click

from tracegraph.cells import shortened
from tracegraph.cli.options import Target
from tracegraph.cli.output import print_rows, printable, short_id
from tracegraph.graph_schema import TRUSTED

_SHOWN_PER_ROLE = 15
_RUNNERS = ("pytest", "maven", "go", "jest", "gtest")
_NO_TESTS = 3


@click.command()
@click.argument("artifact", metavar="[ID]", required=False)
@click.option("--diff", metavar="RANGE", help="Commits, as git diff takes them: main...HEAD, or HEAD for your edits.")
@click.option(
    "--depth",
    type=click.IntRange(0),
    default=2,
    show_default=True,
    help="Calls and uses to follow back. Tests are found at any depth.",
)
@click.option(
    "--format",
    "output",
    type=click.Choice(["table", "json", "csv", *_RUNNERS]),
    default="table",
    show_default=True,
    help=f"A runner's name prints the tests as its arguments, or exits {_NO_TESTS} if there are none.",
)
@click.pass_obj
def impact(target: Target, artifact: str | None, diff: str | None, depth: int, output: str) -> None:
    """List the requirements, docs, tests and issues that a change touches."""
    with target.open() as project:
        if output in _RUNNERS:
            _print_arguments(project.impact_arguments(output, artifact, diff=diff), output)
            return
        rows = project.impact(artifact, diff=diff, depth=depth)
    if output != "table" or not rows:
        print_rows(rows, output)
        return
    for role, group in groupby(rows, lambda row: row["role"]):
        found = list(group)
        click.secho(f"{role.capitalize()}{'s' * (role != 'code')} ({len(found):,})", bold=True)
        for row in found[:_SHOWN_PER_ROLE]:
            guess = "" if row["origin"] in (None, *TRUSTED) else f"  ({row['origin']})"
            click.echo(printable(f"  {row['id']}  {shortened(row['title'], 70)}".rstrip() + guess))
            if row["distance"]:
                click.secho(printable(f"    {' '.join(map(_brief_step, row['path']))}"), dim=True)
        if len(found) > _SHOWN_PER_ROLE:
            click.echo(f"  and {len(found) - _SHOWN_PER_ROLE:,} more; --format csv lists all")


def _print_arguments(arguments: list[str], runner: str) -> None:
    if not arguments:
        click.echo(f"Found no affected test for {runner}, which without arguments would run every test.", err=True)
        sys.exit(_NO_TESTS)
    line = shlex.join(arguments)
    click.echo(printable(line) if sys.stdout.isatty() else line, color=True)


def _brief_step(step: str) -> str:
    from tracegraph.graph.refs import Ref

    ref = Ref(step)
    return ref.id.rpartition("/")[2] if "::" in ref.id else short_id(ref.label, ref.id) or step


COMMANDS = (impact,)
