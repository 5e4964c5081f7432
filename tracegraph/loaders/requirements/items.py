"""The item that the reader of every requirements format returns."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from tracegraph.identifiers import spaced
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.formats.tables import Fields
from tracegraph.loaders.links.named import Link
from tracegraph.loaders.requirements.surroundings import Surroundings
from tracegraph.settings import Settings

_ROLES = {
    "related": r"relat(e|ion.?to)|conflict|duplicat|depend|block|see|referenc",
    "child": r"child| by\b|downstream|decomposes|includes",
    "parent": r"parent|deriv|refin|satisf|reali[sz]|implement|verif|validat|fulfil|cover|tests?$|upstream|mitigat",
}
_NEXT_NAME = re.compile(r"\n|[;,](?![^()\n]{0,200}\))(?: (?:and|&) )?|(?<=[\d)]) (?:and|&) (?=\S{0,200}\d)")
_WITH_REMARK = re.compile(r"(\S*\d) \(([^()]+)\)")


@dataclass
class Item:
    """An item is one requirement, use case, design item or test case. `graph_schema` describes most of its fields.

    `whole_file` marks an item that is an entire file, and whose id is only that file's name.
    """

    place: Place = field(compare=False)
    id: str
    title: str = ""
    text: str = ""
    type: str | None = None
    status: str | None = None
    links: list[Link] = field(default_factory=list, compare=False)
    whole_file: bool = False
    reqif_id: str | None = field(default=None, compare=False)
    attributes: dict[str, str] = field(default_factory=dict, compare=False)
    needs: list[str] = field(default_factory=list)
    derived: bool | None = None
    revision: str | None = None
    section: Sequence[str] = field(default=(), compare=False)
    part_of: str | None = field(default=None, compare=False)

    def link(self, role: str, names: str, relation: str = "") -> None:
        """Add a link for each of `names`: one name, or a list such as `R-1, R-2 (partly) and R-3`."""
        for name in filter(None, map(str.strip, _NEXT_NAME.split(names))):
            found = _WITH_REMARK.fullmatch(name)
            self.links.append(
                Link(role, found[1], f"{relation} {found[2]}".strip()) if found else Link(role, name, relation)
            )

    def attribute(self, name: str, value: str) -> None:
        """Keep an attribute, unless it is empty. Another value under the same name goes on a line of its own."""
        held = self.attributes.get(name)
        if (value := value.strip()) and f"\n{value}\n" not in f"\n{held or ''}\n":
            self.attributes[name] = f"{held}\n{value}" if held else value


@dataclass(frozen=True)
class ReadContext:
    """The context gives each reader the user's own column names and pattern for ids, and collects what is skipped.

    `source` is the file or folder that the user named, and `surroundings` finds every other file that a reader needs.
    The steps in `later` run once all of the source's files are read. Each gets the items by id, and may change, add or
    remove some.
    """

    columns: Fields = field(default_factory=dict)
    ids: re.Pattern[str] | None = None
    skipped: Skipped = field(default_factory=Skipped)
    source: Path = Path()
    is_one_file: bool = True
    surroundings: Surroundings = field(default_factory=lambda: Surroundings(Path(), Skipped()))
    later: list[Callable[[dict[str, Item]], None]] = field(default_factory=list)
    wants_only_items: bool = False
    """Nobody will read `skipped`, so a reader need not search for what it has missed."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.columns, settings.patterns.id)

    def for_source(self, path: Path) -> Self:
        around = Surroundings(path, self.skipped)
        return replace(self, source=path, is_one_file=not path.is_dir(), surroundings=around, later=[])


def numbered_under(items: Iterable[Item]) -> None:
    """Make each item part of the nearest one whose id starts its own, as HS2000.2 does HS2000.2.1."""
    by_id = {item.id: item for item in items}
    for name, item in by_id.items():
        while item.part_of is None and (found := re.fullmatch(r"(.*\d)[._-](?:\d+|[a-z])", name)):
            name = found[1]
            item.part_of = name if name in by_id else None


def role_of(relation: str) -> str:
    """Return the role that a relation's name gives to its target, such as `parent` for `derivedFrom`."""
    name = spaced(relation).lower()
    return next((role for role, words in _ROLES.items() if re.search(words, name)), "linked")
