"""The commands of the gate."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tracegraph.cli.bars import progress_shown
from tracegraph.cli.options import FILE, Target, with_by_and_reason
from tracegraph.cli.output import print_rows, printable

if TYPE_CHECKING:
    from tracegraph.audit.check import Check

_FOR_LOGS, _FOR_FILES = ("text", "github"), ("junit", "sarif", "gitlab", "markdown")


@click.command()
@click.option("--since", metavar="REV", help="Only what is new since the merge base with REV. Needs no build.")
@click.option("--fix", is_flag=True, help="Edit the docs where a rename is certain.")
@click.option("--rule", "rules", multiple=True, metavar="NAME", help="Only this rule. Repeats.")
@click.option("--baseline", type=FILE, help="Findings that do not fail.  [default: tracegraph-baseline.json]")
@click.option("--update-baseline", is_flag=True, help="Accept today's findings as the baseline.")
@click.option(
    "--format", "output", type=click.Choice([*_FOR_LOGS, *_FOR_FILES, "table", "json", "csv"]), default="text"
)
@click.option(
    "-o", "--output", "files", type=FILE, multiple=True, help="Also a JUnit .xml, a .sarif or a .md file. Repeats."
)
@click.pass_obj
def check(
    target: Target,
    since: str | None,
    fix: bool,
    rules: tuple[str, ...],
    baseline: Path | None,
    update_baseline: bool,
    output: str,
    files: tuple[Path, ...],
) -> None:
    """Exit 1 on a gap, a suspect link, a false doc or a broken rule that the baseline lacks."""
    with target.open() as project, progress_shown():
        result = project.check(rules, since=since, baseline=baseline, update_baseline=update_baseline, fix=fix)
    for file in files:
        result.write(file, None if output in _FOR_LOGS else output)
    if output == "github":
        _print_for_github(result)
    elif output == "text" or files:
        _print_text(result)
    else:
        _print_data(result, output)
    for note in result.unseen:
        click.echo(note, err=True)
    raise SystemExit(0 if result.passed else 1)


def _print_text(result: Check) -> None:
    from tracegraph.audit.check.formats.text import details, findings, verdict

    for line in findings(result):
        click.echo(printable(line))
    click.secho(printable(verdict(result)), bold=True, fg="green" if result.passed else "red")
    for line in details(result):
        click.echo(printable(line))


def _print_for_github(result: Check) -> None:
    click.echo(printable(result.content("github")), nl=False)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write(result.content("markdown"))


def _print_data(result: Check, output: str) -> None:
    """What was and was not checked goes to standard error, since most of these formats have no place for it."""
    from tracegraph.audit.check.formats.text import extent

    if output in _FOR_FILES:
        click.echo(printable(result.content(output)), nl=False)
    else:
        print_rows(result.rows, output)
    for line in extent(result):
        click.echo(printable(line), err=True)


@click.command()
@click.argument("group", metavar="KEY")
@click.option("--since", metavar="REV", help="Find the KEY as `check --since` does, with no build.")
@click.option("--undo", is_flag=True, help="Take the dismissal back.")
@with_by_and_reason
def dismiss(target: Target, group: str, since: str | None, undo: bool, by: str | None, reason: str | None) -> None:
    """Record that a note or a group of findings needs no action.

    `check` prints the KEY of each that can be dismissed.
    """
    with target.open() as project:
        decision = project.dismiss(group, since=since, by=by, reason=reason, undo=undo)
    click.echo(
        printable(f"{'Took back the dismissal of' if undo else 'Dismissed'} {decision.target.partition(':')[2]}")
    )


COMMANDS = (check, dismiss)
