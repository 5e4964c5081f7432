"""The commands that change the graph."""

import shlex
from collections.abc import Callable, Mapping
from typing import Any, get_args

import click

from tracegraph.cli.bars import progress_shown
from tracegraph.cli.options import Target, encoder_option, share_option
from tracegraph.cli.output import printable
from tracegraph.project import Project
from tracegraph.project.building import SourceKind, Twins
from tracegraph.project.summary import Summary

_BEST_LINKS = (
    "MATCH (a)-[r:TRACES]->(b) WHERE r.origin <> 'declared' "
    "RETURN a.id, b.id, r.origin, r.score ORDER BY r.score DESC LIMIT 10"
)
_cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="A Dask scheduler, for parsing, encoding and scoring."
)


@click.command()
@click.argument("repo", required=False)
@click.option(
    "--issues",
    multiple=True,
    metavar="[PREFIX=]SRC",
    help="A tracker's export, or github:, gitlab: or jira: and a name.",
)
@click.option(
    "--requirements", multiple=True, metavar="[PREFIX=]PATH", help="One level of requirements; the more abstract first."
)
@click.option("--docs", multiple=True, metavar="[PREFIX=]PATH", help="Documents, beside those found in REPO.")
@click.option("--links", multiple=True, metavar="[PREFIX=]FILE", help="Known links, as CSV or Excel.")
@click.option("--tests", multiple=True, metavar="[PREFIX=]PATH", help="Test reports, as JUnit XML.")
@click.option("--coverage", multiple=True, metavar="PATH", help="What each test ran, from coverage.py, LCOV or JaCoCo.")
@click.option("--repos", multiple=True, metavar="[PREFIX=]PATH", help="Another repository of the same project.")
@encoder_option
@click.option("--full", is_flag=True, help="Do everything again, and not only what has changed.")
@click.option("--facts-only", is_flag=True, help="Run no model and suggest no links. `check` needs no more.")
@_cluster_option
@click.pass_obj
def build(target: Target, /, repo: str | None, **options: Any) -> None:
    """Ingest a repository, embed it and link it.

    REPO is a git checkout or a plain folder; by default, the one you are in. Options repeat. The graph
    remembers its sources, so the next build needs none of them.
    """
    summary = _run(target, lambda project: project.build(repo, **options))
    if summary.changed:
        _suggest(target, summary)


@click.command()
@click.argument("kind", type=click.Choice(get_args(SourceKind)))
@click.argument("source", metavar="SRC")
@_cluster_option
@click.pass_obj
def ingest(target: Target, kind: SourceKind, source: str, cluster: str | None) -> None:
    """Load one source, in place of what it gave before."""
    _run(target, lambda project: project.ingest(kind, source, cluster))
    click.echo(f"\nWhen all sources are in, run: {_command(target)} link")


@click.command()
@encoder_option
@_cluster_option
@click.pass_obj
def embed(target: Target, encoder: str | None, cluster: str | None) -> None:
    """Compute the text vectors and the code vectors."""
    _run(target, lambda project: project.embed(encoder, cluster))


@click.command()
@click.option(
    "--twins",
    type=click.Choice(get_args(Twins)),
    default="vsm",
    show_default=True,
    help="How twins are found.",
)
@share_option
@_cluster_option
@click.pass_obj
def link(target: Target, twins: Twins, share: float | None, cluster: str | None) -> None:
    """Find mentions, salient links and issue-to-commit links."""
    _suggest(target, _run(target, lambda project: project.link(twins, share, cluster)))


def _run(target: Target, job: Callable[[Project], Summary]) -> Summary:
    with target.open() as project, progress_shown():
        summary = job(project)
    click.secho(f"\nProject {printable(summary.project)}{'' if summary.changed else ' is up to date'}", bold=True)
    for heading, counts in (("Nodes", summary.nodes), ("Edges", summary.edges), ("Links", summary.links)):
        click.echo(click.wrap_text(_counted(counts), 100, f"  {heading}  ", " " * 9).replace("\0", " "))
    if summary.notes:
        click.secho("\nSkipped", bold=True)
        click.echo("\n".join(f"  {printable(note)}" for note in summary.notes))
    if any(summary.unread.values()):
        kinds = _counted(summary.unread).replace("\0", " ")
        click.echo(f"  To list each with its place ({kinds}), run: {_command(target)} unread")
    if summary.unseen:
        click.secho("\nNot seen", bold=True)
        click.echo("\n".join(f"  {note}" for note in summary.unseen))
    return summary


def _counted(counts: Mapping[str, int]) -> str:
    """NUL stands for the space that a line must not break at."""
    return ", ".join(f"{count:,}\0{name}" for name, count in counts.items() if count) or "none"


def _suggest(target: Target, summary: Summary) -> None:
    command = _command(target)
    click.secho("\nTry next", bold=True)
    if summary.nodes["Commit"] and not summary.nodes["Issue"]:
        click.echo(f"  {command} build --issues issues.jsonl    to link issues to commits")
    click.echo(f'  {command} query "{_BEST_LINKS}"\n  {command} show ID\n  {command} why ID ID')


def _command(target: Target) -> str:
    given = [
        ("graph", target.graph),
        ("project", target.project),
        *(("allow-outside", p) for p in target.allow_outside),
    ]
    options = [word for name, value in given if value for word in (f"--{name}", value)]
    return shlex.join(["tracegraph", *options])


COMMANDS = (build, ingest, embed, link)
