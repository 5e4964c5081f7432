"""Records what a loader did not read. Each record becomes an `Unread` node."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tracegraph.cells import shortened
from tracegraph.loaders.formats.places import Place

if TYPE_CHECKING:
    import polars as pl

_LONGEST_TEXT = 300
_LONGEST_EXAMPLE = 60


class Record(NamedTuple):
    """`about` is the `Label:ID` of the artifact that the record concerns, if the graph has it."""

    kind: str
    cause: str
    text: str
    place: Place
    about: str | None


class Skipped:
    """A `cause` is a fixed phrase in the plural, such as "Rows without an id". `text` is what stands at the place."""

    def __init__(self) -> None:
        self._records: dict[Record, None] = {}

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records)

    def __len__(self) -> int:
        return len(self._records)

    def lost(self, cause: str, text: str, place: Place, about: str | None = None) -> None:
        """Record something that the source certainly states, and the graph lacks."""
        self._records[Record("lost", cause, text, place, about)] = None

    def guess(self, cause: str, text: str, place: Place, about: str | None = None) -> None:
        """Record something that only looks like an item or a link."""
        self._records[Record("guess", cause, text, place, about)] = None

    def excluded(self, cause: str, text: str, place: Place, about: str | None = None) -> None:
        """Record something that the source or the settings take out on purpose."""
        self._records[Record("excluded", cause, text, place, about)] = None

    def include(self, records: Iterable[Record], opening: str = "") -> None:
        self._records |= {each._replace(cause=opening + each.cause): None for each in records}

    def table(self, layer: str, repository: Path | None = None) -> pl.DataFrame:
        """Return the `Unread` rows. An id does not depend on the line, so it outlasts edits elsewhere in the file."""
        from tracegraph.loaders.secrets import masked

        rows, seen = [], Counter[tuple[str, ...]]()
        for each in self._records:
            place, text = each.place.properties(repository), shortened(masked(each.text), _LONGEST_TEXT)
            seen[key := (layer, place["path"] or each.place.part, each.cause, text, each.about or "")] += 1
            identity = sha256("\0".join((*key, str(seen[key]))).encode(errors="replace")).hexdigest()[:16]
            rows.append(each._asdict() | place | {"id": identity, "text": text})
        from tracegraph.graph import table_of

        return table_of("Unread", rows)

    def notes(self, opening: str = "") -> list[str]:
        return notes_by_cause((opening + each.cause, each.text) for each in self._records)


def notes_by_cause(records: Iterable[tuple[str, str]]) -> list[str]:
    """Return a line for each cause, from pairs of a cause and a text."""
    texts = defaultdict(list)
    for cause, text in records:
        texts[cause].append(shortened(text, _LONGEST_EXAMPLE))
    return [note for cause, some in texts.items() for note in skip_note(cause, some)]


def skip_note(what: str, examples: Sequence[str]) -> list[str]:
    """Return one line for the build's summary, or no line if there are no examples."""
    if not examples:
        return []
    distinct = list(dict.fromkeys(examples))
    return [f"{what}: {len(examples):,} ({', '.join(distinct[:3])}{', ...' if len(distinct) > 3 else ''})"]
