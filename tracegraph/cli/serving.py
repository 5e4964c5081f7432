"""The commands that serve the graph or export it."""

import sys
from pathlib import Path

import click

from tracegraph.cli.bars import progress_shown
from tracegraph.cli.options import Target
from tracegraph.export import FORMATS
from tracegraph.store import Limits

_timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0.1, 3600),
    default=Limits.seconds,
    show_default=True,
    help="The seconds that a Cypher query may take.",
)
_rows_option = click.option(
    "--max-rows", type=click.IntRange(1), default=Limits.rows, show_default=True, help="The rows that it may return."
)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 is any free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs TRACEGRAPH_TOKEN.")
@_timeout_option
@_rows_option
@click.pass_obj
def serve(target: Target, port: int, host: str, timeout: float, max_rows: int) -> None:
    """Serve the graph browser and the JSON API, at an address with a token that it prints."""
    from tracegraph.service import app
    from tracegraph.service.served import ServedProject

    with target.open() as project:
        app.serve(
            ServedProject(project), host, port, Limits(timeout, max_rows), lambda line: click.echo(line, err=True)
        )


@click.command()
@_timeout_option
@_rows_option
@click.pass_obj
def mcp(target: Target, timeout: float, max_rows: int) -> None:
    """Answer a coding agent over MCP, on standard input and output."""
    from tracegraph.service.agents import create_server

    with target.open() as project:
        create_server(project, Limits(timeout, max_rows)).run()


@click.command()
@click.option("--format", "form", type=click.Choice(FORMATS), help="[default: by --output's suffix, else graphml]")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A file; for csv and neo4j-browser, a folder.")
@click.option("--around", metavar="ID", help="The artifact whose neighbourhood an svg or mermaid picture shows.")
@click.option("--vectors", is_flag=True, help="Include the embeddings in graphml or csv.")
@click.option("--to", "destination", metavar="neo4j://HOST|DIR", help="Copy the project into that graph instead.")
@click.option("--overwrite", is_flag=True, help="Let --to replace a project of the same name.")
@click.pass_obj
def export(
    target: Target,
    form: str | None,
    output: Path | None,
    around: str | None,
    vectors: bool,
    destination: str | None,
    overwrite: bool,
) -> None:
    """Write the graph or a picture in another format, or copy it into Neo4j."""
    if destination and (form or output or around):
        raise click.UsageError("--to copies the whole project, and takes no --format, --output or --around.")
    with target.open() as project:
        if destination:
            with progress_shown():
                project.copy_to(destination, overwrite=overwrite)
            click.echo(f"Copied project {project.name} to {destination}.", err=True)
        else:
            project.export(output or sys.stdout.buffer, form, around=around, vectors=vectors)


COMMANDS = (serve, mcp, export)
