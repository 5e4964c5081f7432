"""Finds the code elements that texts name."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl

from tracegraph.linking.mentions.index import CodeIndex, Entry
from tracegraph.linking.mentions.resolving import MentionResolver
from tracegraph.linking.mentions.scanning import Place

__all__ = ["CodeIndex", "Place", "find_mentions", "whole_texts"]

_COLUMNS = dict.fromkeys(("text", "element", "start", "end", "place"), pl.Int64)


def whole_texts(artifacts: pl.DataFrame) -> list[str]:
    """Return each artifact's title, a blank line and its text. A mention's offsets refer to this string."""
    return [f"{title or ''}\n\n{text or ''}" for title, text in artifacts.select("title", "text").iter_rows()]


def find_mentions(index: CodeIndex, texts: Sequence[str], documents: Sequence[str] | None = None) -> pl.DataFrame:
    """Return a row per mention, with the positions of its `text` and `element`, and its `start`, `end` and `place`.

    Texts with the same value in `documents` are sections of one document, and give each other context.
    """
    resolvers = (MentionResolver(index, text) for text in texts)
    topics: dict[str | None, Counter[Entry]] = defaultdict(Counter)
    sections = list(resolvers) if documents else []
    for resolver, document in zip(sections, documents or (), strict=True):
        topics[document].update({entry for _, entry in resolver.mentions(Counter()) if entry.is_type})
    rows = [
        (number, entry.position, name.start, name.end, int(name.place))
        for number, resolver in enumerate(sections or resolvers)
        for name, entry in resolver.mentions(topics[documents[number] if documents else None])
    ]
    return pl.DataFrame(rows, schema=_COLUMNS, orient="row")
