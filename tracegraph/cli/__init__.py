"""The command line: a thin skin on `tracegraph.Project`."""

import atexit
import gc
import io
import os
import sys
import traceback
from typing import Any

import click

from tracegraph.cli import (
    auditing,
    checking,
    evaluating,
    impact,
    reading,
    reviewing,
    serving,
    stamping,
    suspect,
    writing,
)
from tracegraph.cli.options import Target
from tracegraph.embeddings.models import DEVICES
from tracegraph.errors import TracegraphError, first_line
from tracegraph.installation import HOW_TO_COMPLETE, VERSION

_DEBUG = "TRACEGRAPH_DEBUG"
_INTERRUPTED = 130


class _Refusal(click.ClickException):
    """Exit 1 means a finding, so nothing else may end with it."""

    exit_code = 2


def _message(error: BaseException) -> str:
    if isinstance(error, TracegraphError | OSError):
        return str(error)
    if isinstance(error, ModuleNotFoundError) and not str(error.name).startswith("tracegraph"):
        return f"This needs the library {str(error.name).partition('.')[0]}, which is not installed. {HOW_TO_COMPLETE}"
    if isinstance(error, MemoryError):
        return "There is not enough memory. Try again with more, or leave files out with the `exclude` setting."
    return (
        f"This is a bug in Tracegraph ({type(error).__name__}: {first_line(error)[:200]}). "
        f"Please report it, with what the command prints when {_DEBUG}=1 is set."
    )


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (BrokenPipeError, SystemExit, click.ClickException, click.exceptions.Exit):
            raise
        except (KeyboardInterrupt, click.Abort):
            click.echo("\nInterrupted.", err=True)
            raise SystemExit(_INTERRUPTED) from None
        # A panic in a Rust library is no Exception.
        except BaseException as error:
            if os.environ.get(_DEBUG):
                traceback.print_exc()
            raise _Refusal(" ".join(_message(error).split())) from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--graph", metavar="DIR|neo4j://HOST", help="The graph.  [default: $TRACEGRAPH_GRAPH, or .tracegraph]")
@click.option("--project", metavar="NAME", help="The project in it.  [default: the repository's name]")
@click.option("--device", type=click.Choice(DEVICES), help="Where to encode and train.  [default: auto]")
@click.option(
    "--allow-outside",
    multiple=True,
    metavar="PATH",
    help="Let checked-in settings name this place outside the repository.  [default: $TRACEGRAPH_ALLOW_OUTSIDE]",
)
@click.version_option(VERSION)
@click.pass_context
def main(
    context: click.Context, graph: str | None, project: str | None, device: str | None, allow_outside: tuple[str, ...]
) -> None:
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
    context.obj = Target(graph, project, allow_outside)


for _module in (writing, reading, reviewing, suspect, auditing, impact, checking, stamping, serving, evaluating):
    for _command in _module.COMMANDS:
        main.add_command(_command)
