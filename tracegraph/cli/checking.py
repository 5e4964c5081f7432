"""The commands of the gate."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tracegraph.cli.bars import progress_shown
from tracegraph.cli.options import FILE, Target, with_by_and_reason
from tracegraph.cli.output import print_rows, printable

if TYPE_CHECKING:
    from tracegraph.audit.check import Check


@click.command()
@click.option("--rule", "rules", multiple=True, metavar="NAME", help="Only this rule. Repeats.")
@click.option("--baseline", type=FILE, help="Findings that do not fail.  [default: tracegraph-baseline.json]")
@click.option("--update-baseline", is_flag=True, help="Accept today's findings as the baseline.")
@click.option(
    "--format", "output", type=click.Choice(["text", "junit", "sarif", "table", "json", "csv"]), default="text"
)
@click.option("-o", "--output", "files", type=FILE, multiple=True, help="Also a JUnit .xml or a .sarif file. Repeats.")
@click.pass_obj
def check(
    target: Target,
    rules: tuple[str, ...],
    baseline: Path | None,
    update_baseline: bool,
    output: str,
    files: tuple[Path, ...],
) -> None:
    """Exit 1 on a gap, a suspect link or a broken rule that the baseline lacks."""
    with target.open() as project, progress_shown():
        result = project.check(rules, baseline=baseline, update_baseline=update_baseline)
    for file in files:
        result.write(file, None if output == "text" else output)
    if output == "text" or files:
        _print_check(result)
    elif output in ("junit", "sarif"):
        click.echo(result.content(output), nl=False)
    else:
        print_rows(result.rows, output)
    for note in result.unseen:
        click.echo(note, err=True)
    raise SystemExit(0 if result.passed else 1)


def _print_check(result: Check) -> None:
    new = [row for row in result.rows if row["new"]]
    notes = [row for row in result.rows if row["level"] == "note"]
    for row in (*notes, *new):
        place = "".join(f"{part}:" for part in (row["path"], row["line"]) if part)
        rule = row["rule"] if row["new"] else f"note: {row['rule']}"
        key = f" [{row['group']}]" if row["group"] else ""
        click.echo(printable(f"{place} {rule}: {row['subject']}: {row['message']}{key}".lstrip()))
    counts = ", ".join(f"{count:,} {rule}" for rule, count in Counter(row["rule"] for row in new).items())
    click.secho(f"Failed: {counts}." if new else "Passed.", bold=True, fg="red" if new else "green")
    if old := len(result.rows) - len(new) - len(notes):
        click.echo(f"In the baseline: {old:,}.")
    if result.settled:
        click.echo(f"Settled since the baseline: {len(result.settled):,}. Drop those with --update-baseline.")


@click.command()
@click.argument("group", metavar="KEY")
@click.option("--undo", is_flag=True, help="Take the dismissal back.")
@with_by_and_reason
def dismiss(target: Target, group: str, undo: bool, by: str | None, reason: str | None) -> None:
    """Record that a note or a group of findings needs no action.

    `check` prints the KEY of each that can be dismissed.
    """
    with target.open() as project:
        decision = project.dismiss(group, by=by, reason=reason, undo=undo)
    click.echo(
        printable(f"{'Took back the dismissal of' if undo else 'Dismissed'} {decision.target.partition(':')[2]}")
    )


COMMANDS = (check, dismiss)
