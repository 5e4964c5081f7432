"""What a rule of `check` reports."""

from dataclasses import dataclass
from hashlib import sha256

from tracegraph.graph.refs import Ref

BEFORE_LACK = " | "


@dataclass(frozen=True)
class Finding:
    """One breach of a rule, which a reader can see at `artifact`, or at `place` if it has a file and line of its own.

    `state` is the hash of what changed, so that a baseline does not excuse a further change. `lacks` names
    each thing that is wrong, such as each failed test, so that it does not excuse a further one. A note fails nothing.
    Findings with the same rule and `cause` are a group, which a person can dismiss. Others cannot be dismissed.
    """

    rule: str
    subject: str
    message: str
    artifact: Ref | None
    state: str | None = None
    place: tuple[str, int | None] | None = None
    is_note: bool = False
    cause: str | None = None
    lacks: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return " ".join(filter(None, (self.rule, self.subject, self.state)))

    @property
    def entries(self) -> list[str]:
        """A baseline that has all of these accepts the finding."""
        return [f"{self.key}{BEFORE_LACK}{each}" for each in self.lacks] or [self.key]

    @property
    def group(self) -> str | None:
        """The short name of its group, which `dismiss` takes."""
        return self.cause and sha256(f"{self.rule} {self.cause}".encode(errors="replace")).hexdigest()[:10]
