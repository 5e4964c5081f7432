"""Defines and checks the options of an evaluation."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tracegraph.embeddings.models import DEFAULT_ENCODER
from tracegraph.errors import TracegraphError


@dataclass(frozen=True)
class Options:
    """The options of `tracegraph evaluate`, which `docs/evaluation.md` describes under their command-line names."""

    protocol: str | None = None
    methods: Sequence[str] = ()
    code: str | Path | None = None
    encoder: str = DEFAULT_ENCODER
    twins: Sequence[str] = ("vsm",)
    shares: Sequence[float] = ()
    glove: str | Path | None = None
    twin_data: str | Path | None = None
    epochs: int | None = None
    folds: int | None = None
    seed: int = 0
    validation: bool = False

    def refuse(self, names: Iterable[str], task: str) -> None:
        """Raise an error if any of the named options is set, since the task would ignore it."""
        for name in names:
            if (value := getattr(self, name)) and value != getattr(Options, name):
                option = {"methods": "method", "shares": "share"}.get(name, name).replace("_", "-")
                raise TracegraphError(f"--{option} does not apply to a data set for {task}. Leave it out.")


def check_among(given: Iterable[str], choices: Collection[str], what: str) -> None:
    if unknown := set(given) - set(choices):
        raise TracegraphError(f"{min(unknown)} is no {what}. Use {', '.join(choices)}.")
