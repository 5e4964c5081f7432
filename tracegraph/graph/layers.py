"""Layers: the rows that one source or one job owns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from tracegraph.graph.tables import conformed, table_of
from tracegraph.graph_schema import CODE_RELATIONSHIPS, FORMAT_VERSION, LINK_TYPES, TABLES

_TABLES_BY_KIND = {
    "code": ("CodeElement", "Setting", "READS", "Unread", *CODE_RELATIONSHIPS),
    "history": ("Commit",),
    "repos": ("Commit", "Doc", "Unread"),
    "docs": ("Doc", "Unread"),
    "issues": ("Issue", "Unread"),
    "requirements": ("Requirement", "PART_OF", "Unread"),
    "tests": ("TestResult", "Unread"),
    "coverage": ("RUNS", "Unread"),
    "changes": ("CHANGES",),
    "stated": ("RESULT_OF", "Unread", *LINK_TYPES),
    "mentions": ("MENTIONS", *LINK_TYPES),
    "setting mentions": ("MENTIONS",),
    "commit links": ("SIMILAR_TO", *LINK_TYPES),
    **dict.fromkeys(("links", "declared"), ("Unread", *LINK_TYPES)),
    **dict.fromkeys(("decisions", "requirement links"), LINK_TYPES),
    **dict.fromkeys(("text vectors", "code vectors", "state", "linked", "unfinished"), ()),
}
"""Where each kind of layer can have rows. Replacing a layer reads no other table."""


@dataclass(frozen=True)
class Layer:
    """All that one source or job owns. A layer with only a name removes the stored layer of that name.

    The name is the kind of layer, or `kind:source`. `tables` holds rows by label or relationship. `vectors` holds new
    values of `embedding` by label and `id`, for nodes that other layers own. `notes` says what was skipped and why; it
    is not stored.
    """

    name: str
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    vectors: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    source: str | None = None
    notes: Sequence[str] = ()
    digest: str | None = None
    whole: bool = True
    """False if a part of its source could not be read, and may be readable later."""

    @property
    def reach(self) -> set[str]:
        """The tables in which it, or the layer that it replaces, can have rows."""
        return {"Layer", *self.tables, *_TABLES_BY_KIND.get(self.name.partition(":")[0], TABLES)}

    def rows(self, name: str) -> pl.DataFrame | None:
        """Return its rows of one label or relationship, without vectors, or None if it has none."""
        rows = self.tables.get(name)
        if name == "Layer" and self.source is not None:
            row = {"id": self.name, "source": self.source, "digest": self.digest, "format": FORMAT_VERSION}
            rows = table_of(name, [row])
        if rows is None or rows.is_empty():
            return None
        return conformed(name, rows).drop("embedding", strict=False).with_columns(layer=pl.lit(self.name))
