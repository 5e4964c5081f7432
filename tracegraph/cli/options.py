"""What several commands share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click

from tracegraph.project import Project


@dataclass(frozen=True)
class Target:
    graph: str | None
    project: str | None
    allow_outside: tuple[str, ...] = ()

    def open(self) -> Project:
        return Project(self.graph, self.project, allow_outside=self.allow_outside)


format_option = click.option(
    "--format", "output", type=click.Choice(["table", "json", "csv"]), default="table", show_default=True
)
encoder_option = click.option("--encoder", metavar="NAME|DIR", help="A transformers model for the text vectors.")
share_option = click.option(
    "--share",
    type=click.FloatRange(0, 10),
    help="TraceFUN's p: pseudo-links per known link to train on.  [default: chosen on validation]",
)

FILE = click.Path(dir_okay=False, path_type=Path)
by_option = click.option("--by", metavar="NAME", help="Who decides.  [default: git's user.name]")


def with_by_and_reason(command: Callable[..., None]) -> Callable[..., None]:
    return by_option(click.option("--reason", metavar="TEXT", help="Why, for the record.")(click.pass_obj(command)))
