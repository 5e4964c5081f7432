"""What a rule of `check` reports."""

from dataclasses import dataclass
from hashlib import sha256

from tracegraph.graph.refs import Ref


@dataclass(frozen=True)
class Finding:
    """One breach of a rule, which a reader can see at `artifact`, or at `place` if it has a file and line of its own.

    `state` is the hash of what changed, so that a baseline does not excuse a further change. A note fails nothing.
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

    @property
    def key(self) -> str:
        """The finding's entry in a baseline."""
        return " ".join(filter(None, (self.rule, self.subject, self.state)))

    @property
    def group(self) -> str | None:
        """The short name of its group, which `dismiss` takes."""
        return self.cause and sha256(f"{self.rule} {self.cause}".encode(errors="replace")).hexdigest()[:10]
