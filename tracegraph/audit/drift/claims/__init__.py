"""The kinds of claim that a doc makes about code. A claim is a finding if it was true once and is false today."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.docs.blocks import Block
from tracegraph.audit.drift.docs.pages import Page

REMOVED, OUTDATED = "removed", "outdated"


class Clue(NamedTuple):
    """Where in the history a claim may have been true.

    That is before an edit that dropped one of the `traces`, or that changed the header of `name` in one of `headers`.
    With `within`, only traces in those files count.
    """

    traces: tuple[str, ...] = ()
    within: frozenset[str] | None = None
    name: str = ""
    headers: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Fault:
    """The words from `start` to `end` are false. The message is `change`, then the commit, and then `now`."""

    rule: str
    start: int
    end: int
    code: str
    """This is the id of the definition or the file, as it was."""
    change: str
    now: str
    cause: str
    replacement: str | None = None
    """These are the right words, if they are certain."""
    is_guessed: bool = False
    """This is True if only the spelling ties the words to the code. The doc must then have had them at the time."""
    is_firm: bool = False
    """This is True if the doc can hardly have meant other code. Without it, a fault that has stood long is a note."""
    word: str = ""
    """If this is given, the fault is firm only while no test has that word."""


UNPROVEN = Fault("", 0, 0, "", "", "", "")
"""The claim was true then, and may be true today in a way that cannot be seen. No older version can tell more."""


class Claim(Protocol):
    @property
    def page(self) -> Page: ...

    @property
    def block(self) -> Block: ...

    @property
    def subject(self) -> str:
        """The name or the file that the claim is about. Claims on one subject ask much the same of the code."""

    @property
    def identity(self) -> object:
        """Plain data that tells the claim from any other of its kind on the page."""

    def doubt(self, today: Version) -> Clue | None:
        """Return None if nothing in today's code speaks against the claim."""

    def fault(self, then: Version, today: Version) -> Fault | None:
        """Return what has become false between the two versions."""
