"""The commands that decide links."""

from typing import TYPE_CHECKING

import click

from tracegraph.cli.bars import progress_shown
from tracegraph.cli.options import Target, by_option, format_option, with_by_and_reason
from tracegraph.cli.output import print_rows, printable
from tracegraph.store import Rows

if TYPE_CHECKING:
    from tracegraph.decisions.file import Decision

_DONE = {"confirm": "Confirmed", "reject": "Rejected", "attest": "Recorded", "undo": "Took back the decision on"}
_LISTED = ("source", "target", "origin", "kind", "score", "evidence")


@click.command()
@click.argument("artifact", metavar="[ID]", required=False)
@click.option("--suspect", is_flag=True, help="Go through the suspect links instead.")
@click.option("--limit", type=click.IntRange(1), help="At most this many links.")
@by_option
@click.option(
    "--format", "output", type=click.Choice(["table", "json", "csv"]), help="List the links, and ask nothing."
)
@click.pass_obj
def review(
    target: Target, artifact: str | None, suspect: bool, limit: int | None, by: str | None, output: str | None
) -> None:
    """Decide links with one key each, the most useful first.

    With ID, only that artifact's links. Each decision is saved as you make it.
    """
    with target.open() as project:
        if output:
            rows = project.review(artifact, suspect=suspect, limit=limit)
            columns = _LISTED if output == "table" else rows.columns
            print_rows(Rows(columns, ([row[name] for name in columns] for row in rows)), output)
            return
        from tracegraph.audit.queue import queue
        from tracegraph.cli.reviewer import Reviewer

        reviewer, again = Reviewer(by), True
        while again:
            with project.reviewing() as session:
                links = queue(session.snapshot, artifact, suspect)[:limit]
                again = reviewer.go_through(session, links)
            if again:
                with progress_shown():
                    project.link()
    if reviewer.tally.total():
        click.echo(f"\nConfirmed {reviewer.tally['confirmed']:,} and rejected {reviewer.tally['rejected']:,}.")
        click.echo("Commit tracegraph-decisions.jsonl. The next `link` or `build` learns from it.")
    elif not links:
        click.echo("There is no link to review.")


@click.command()
@click.argument("one", metavar="A")
@click.argument("other", metavar="B")
@click.option("--kind", help="fixes, references, refines, implements, verifies or documents.  [default: by the ends]")
@with_by_and_reason
def confirm(target: Target, one: str, other: str, kind: str | None, by: str | None, reason: str | None) -> None:
    """Record that two artifacts are linked.

    Confirming a suspect link again clears it.
    """
    with target.open() as project:
        _report(project.confirm(one, other, by=by, reason=reason, kind=kind))


@click.command()
@click.argument("one", metavar="A")
@click.argument("other", metavar="B")
@with_by_and_reason
def reject(target: Target, one: str, other: str, by: str | None, reason: str | None) -> None:
    """Record that two artifacts are not linked."""
    with target.open() as project:
        _report(project.reject(one, other, by=by, reason=reason))


@click.command()
@click.argument("requirement", metavar="ID")
@click.option("--method", required=True, help="inspection, analysis or demonstration.")
@click.option("--reference", required=True, help="The report or review that has the evidence.")
@with_by_and_reason
def attest(target: Target, requirement: str, method: str, reference: str, by: str | None, reason: str | None) -> None:
    """Record that an inspection or an analysis has verified a requirement.

    Attesting again clears a suspect record, and `undo ID METHOD` takes one back.
    """
    with target.open() as project:
        _report(project.attest(requirement, method=method, reference=reference, by=by, reason=reason))


@click.command()
@click.argument("one", metavar="[A", required=False)
@click.argument("other", metavar="B]", required=False)
@with_by_and_reason
def undo(target: Target, one: str | None, other: str | None, by: str | None, reason: str | None) -> None:
    """Take back the decision on a pair, or else your latest."""
    with target.open() as project:
        _report(project.undo(one, other, by=by, reason=reason))


@click.command()
@format_option
@click.pass_obj
def decisions(target: Target, output: str) -> None:
    """List who decided what, when and why."""
    with target.open() as project:
        print_rows(project.decisions(), output)


def _report(decision: "Decision") -> None:
    kind = f" ({decision.kind})" if decision.kind else ""
    click.echo(printable(f"{_DONE[decision.verdict]} {decision.source} -> {decision.target}{kind}."))


COMMANDS = (review, confirm, reject, attest, undo, decisions)
