"""Goes through a history from its first commits to its last, by parents alone. No commit's time is used."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tracegraph.git import git
from tracegraph.git.diffs import all_edits

WORKING = ""
"""This stands for the working tree, where a commit's SHA is expected."""


class Step(NamedTuple):
    """A commit, and the old and new blob of each file that differs from its first parent's. None means no file."""

    commit: str
    parents: tuple[str, ...]
    edits: dict[str, tuple[str | None, str | None]]


def steps_to(repository: Path, head: str) -> list[Step]:
    """Return `head` and all its ancestors, each after its parents."""
    return [Step(commit, tuple(parents), edits) for (commit, *parents), edits in all_edits(repository, head)]


def is_cut_off(repository: Path, step: Step) -> bool:
    """Return whether a commit has parents that the clone does not show, as at the edge of a shallow clone."""
    if step.parents or step.commit == WORKING:
        return False
    return b"\nparent " in git(repository, "cat-file", "commit", step.commit).partition(b"\n\n")[0]


def carried(steps: Sequence[Step]) -> Iterator[tuple[dict[Any, Any], list[dict[Any, Any]]]]:
    """Yield for each step a dictionary to update, and those of its other parents, which must not be changed.

    The dictionary starts as its first parent left it. It is copied only where the history forks.
    """
    waiting = Counter(parent for step in steps for parent in step.parents)
    left: dict[str, dict[Any, Any]] = {}

    def take(parent: str) -> dict[Any, Any]:
        waiting[parent] -= 1
        return left[parent] if waiting[parent] else left.pop(parent)

    for step in steps:
        own, *others = [take(parent) for parent in step.parents] or [{}]
        left[step.commit] = own.copy() if step.parents and waiting[step.parents[0]] else own
        yield left[step.commit], others
