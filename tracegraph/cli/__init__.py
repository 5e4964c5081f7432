"""The command line: a thin skin on `tracegraph.Project`."""

import atexit
import gc
import io
import os
import sys
from typing import Any

import click

from tracegraph.cli import auditing, evaluating, reading, reviewing, serving, writing
from tracegraph.cli.options import Target
from tracegraph.embeddings.models import DEVICES
from tracegraph.errors import TracegraphError


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (TracegraphError, OSError) as error:
            raise _BadInput(" ".join(str(error).split())) from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--graph", metavar="DIR|neo4j://HOST", help="The graph.  [default: $TRACEGRAPH_GRAPH, or .tracegraph]")
@click.option("--project", metavar="NAME", help="The project in it.  [default: the repository's name]")
@click.option("--device", type=click.Choice(DEVICES), help="Where to encode and train.  [default: auto]")
@click.version_option(package_name="tracegraph")
@click.pass_context
def main(context: click.Context, graph: str | None, project: str | None, device: str | None) -> None:
    """Find the trace links that a project never wrote down, and ask about them.

    Neo4j's login comes from NEO4J_USERNAME and NEO4J_PASSWORD.
    """
    # The cycle collector need not look at every 700th new object, nor at any on the way out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if device:
        # The processes that run torch inherit it.
        os.environ["TRACEGRAPH_DEVICE"] = device
    context.obj = Target(graph, project)


for _module in (writing, reading, reviewing, auditing, serving, evaluating):
    for _command in _module.COMMANDS:
        main.add_command(_command)
