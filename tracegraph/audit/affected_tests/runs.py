"""What the writers of a runner's arguments are given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import polars as pl

Test = dict[str, Any]
# Linux allows one argument 128 kB, and a line from `eval` or `sh -c` is one argument.
LONGEST = 100_000


@dataclass
class Workplace:
    """`read` gives the text of a file of the checkout, which is empty if there is none. A writer adds to `notes`."""

    elements: pl.DataFrame
    read: Callable[[str], str]
    notes: list[str] = field(default_factory=list)
