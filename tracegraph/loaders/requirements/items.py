"""One requirement, as every format's reader gives it."""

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
    """`links` are as in the schema. A `whole_file` has no id but its file's name."""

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
        """`names` is one name, or a list as people type it."""
        self.links += [f"{role} {name}" for part in re.split(r"[\n;,]", names) if (name := part.strip())]


@dataclass(frozen=True)
class ReadContext:
    """The user's own column names, and what has been left out so far."""

    columns: Fields = field(default_factory=dict)
    skipped: Skipped = field(default_factory=Skipped)
    is_one_file: bool = True


def role_of(relation: str) -> str:
    """What the target of a relation with this name is to its source."""
    name = spaced(relation).lower()
    return next((role for role, words in _ROLES.items() if re.search(words, name)), "linked")
