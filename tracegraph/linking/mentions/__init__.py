"""The code elements that texts name."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl

from tracegraph.linking.mentions.index import CodeIndex, Entry
from tracegraph.linking.mentions.resolving import Reading
from tracegraph.linking.mentions.scanning import Place, names_in

__all__ = ["CodeIndex", "Place", "find_mentions", "whole_texts"]

_COLUMNS = dict.fromkeys(("text", "element", "start", "end", "place"), pl.Int64)


def whole_texts(artifacts: pl.DataFrame) -> list[str]:
    """Each title, a blank line, and its text. Mentions' offsets count in these."""
    return [f"{title or ''}\n\n{text or ''}" for title, text in artifacts.select("title", "text").iter_rows()]


def find_mentions(index: CodeIndex, texts: Sequence[str], documents: Sequence[str] | None = None) -> pl.DataFrame:
    """A row per mention: the positions of its `text` and `element`, its `start`, `end` and `place`.

    Texts with the same value in `documents` are sections of one document, and explain each other.
    """
    names = [list(names_in(text)) for text in texts]
    topics: dict[str, Counter[Entry]] = defaultdict(Counter)
    for text, found, document in zip(texts, names, documents or (), strict=False):
        topics[document].update({entry for _, entry in Reading(index, text, found).mentions() if entry.is_type})
    rows = [
        (number, entry.position, name.start, name.end, int(name.place))
        for number, text in enumerate(texts)
        for name, entry in Reading(
            index, text, names[number], topics[documents[number]] if documents else None
        ).mentions()
    ]
    return pl.DataFrame(rows, schema=_COLUMNS, orient="row")
