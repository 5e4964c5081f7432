"""Progress on standard error: bars in a terminal, and a line per stage in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import click

from tracegraph.progress import Advance, shown_on


@contextmanager
def progress_shown() -> Iterator[None]:
    if not sys.stderr.isatty():
        with shown_on(_line):
            yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bars:

        @contextmanager
        def bar(title: str, total: int | None) -> Iterator[Advance]:
            task = bars.add_task(title, total=total)
            yield lambda steps: bars.advance(task, steps)
            bars.update(task, total=total or 1, completed=total or 1)

        with shown_on(bar):
            yield


def waits_explained() -> AbstractContextManager[None]:
    """Say in a terminal why a command that is usually instant took longer. Logs and pipes get nothing."""
    return shown_on(_line) if sys.stderr.isatty() else nullcontext()


@contextmanager
def _line(title: str, total: int | None) -> Iterator[Advance]:
    start = time.monotonic()
    yield lambda steps: None
    click.echo(f"{title}: {time.monotonic() - start:.1f} s", err=True)
