"""The item that the reader of every requirements format returns."""

import re
from dataclasses import dataclass, field

from tracegraph.identifiers import spaced
from tracegraph.loaders.formats.tables import Fields
from tracegraph.loaders.formats.text import Skipped

_ROLES = {
    "related": r"relat(e|ion.?to)|conflict|duplicat|depend|block|see|referenc",
    "child": r"child| by\b|downstream|decomposes|includes",
    "parent": r"parent|deriv|refin|satisf|reali[sz]|implement|verif|validat|fulfil|cover|tests?$|upstream|mitigat",
}


@dataclass
class Item:
    """An item is one requirement, use case, design item or test case.

    `place` says where it was read. Each of its `links` is a role and a name, such as `parent SYS-1`. `whole_file` marks
    an item that is an entire file, and whose id is only that file's name.
    """

    place: str = field(compare=False)
    id: str
    title: str = ""
    text: str = ""
    type: str | None = None
    status: str | None = None
    links: list[str] = field(default_factory=list, compare=False)
    whole_file: bool = False
    reqif_id: str | None = field(default=None, compare=False)

    def link(self, role: str, names: str) -> None:
        """Add a link for each of `names`, which is one name or a list separated by commas, semicolons or lines."""
        self.links += [f"{role} {name}" for part in re.split(r"[\n;,]", names) if (name := part.strip())]


@dataclass(frozen=True)
class ReadContext:
    """The context gives each reader the user's own column names, and collects what the readers skip."""

    columns: Fields = field(default_factory=dict)
    skipped: Skipped = field(default_factory=Skipped)
    is_one_file: bool = True


def role_of(relation: str) -> str:
    """Return the role that a relation's name gives to its target, such as `parent` for `derivedFrom`."""
    name = spaced(relation).lower()
    return next((role for role, words in _ROLES.items() if re.search(words, name)), "linked")
