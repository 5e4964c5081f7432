"""Progress reporting. A stage announces its steps here, and whoever runs it decides whether to show them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def shown_on(display: Display) -> Iterator[None]:
    """Send the progress of every stage that runs inside the block to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def stage(title: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Open a stage of `total` steps. The context gives a function to call with the number of steps just done."""
    display = _display.get()
    return display(title, total) if display and total != 0 else nullcontext(lambda steps: None)


def track(items: Sequence[T], title: str) -> Iterator[T]:
    """Yield the items, and report each as one step of a stage."""
    with stage(title, len(items)) as advance:
        for item in items:
            yield item
            advance(1)
