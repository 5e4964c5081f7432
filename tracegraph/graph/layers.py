"""Layers, and the graph that they add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.graph.settling import settle, unsettled
from tracegraph.graph.tables import conformed, key_of, table_of
from tracegraph.graph_schema import CODE_RELATIONSHIPS, FORMAT_VERSION, LABELS, RELATIONSHIPS, TABLES


@dataclass(frozen=True)
class Layer:
    """All that one source or job owns. A layer with only a name removes its predecessor.

    `tables` holds rows by label or relationship. `vectors` holds `id` and `embedding` by label, for
    nodes that other layers own. `notes` says what was skipped and why; it is not stored.
    """

    name: str
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    vectors: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    source: str | None = None
    notes: Sequence[str] = ()
    digest: str | None = None


class Graph:
    """One project's tables, each sorted by its key. Both stores hold exactly this."""

    def __init__(self, tables: Mapping[str, pl.DataFrame] | None = None) -> None:
        tables = tables or {}
        self._tables = {name: _in_order(name, tables[name]) if name in tables else table_of(name) for name in TABLES}

    def __getitem__(self, name: str) -> pl.DataFrame:
        return self._tables[name]

    @property
    def sources(self) -> dict[str, str]:
        """What each layer was made from, by the layer's name."""
        return dict(self["Layer"].select("id", "source").iter_rows())

    @property
    def code_relationships(self) -> dict[str, pl.DataFrame]:
        return {name: self[name] for name in CODE_RELATIONSHIPS}

    @property
    def digests(self) -> dict[str, str | None]:
        return dict(self["Layer"].select("id", "digest").iter_rows())

    @property
    def layer_names(self) -> set[str]:
        return {name for table in self._tables.values() for name in table["layer"].unique()}

    def differing(self, other: "Graph") -> list[str]:
        """The labels and relationships whose tables are not the same in both."""
        return [name for name in TABLES if not self[name].equals(other[name])]

    def replacing(self, layers: Sequence[Layer]) -> Self:
        """This graph with those layers in place of their namesakes. Edges go when an end goes."""
        held = self._tables | unsettled(self._tables)
        tables = {name: rows for name in TABLES if (rows := _rows_after(name, held[name], layers)) is not None}
        for label in LABELS:
            if label in tables:
                _refuse_clashes(label, tables[label])
            if "embedding" in held[label].columns and (
                label in tables or any(label in each.vectors for each in layers)
            ):
                tables[label] = self._with_vectors(label, tables.get(label, held[label]), layers)
        nodes = pl.concat([tables.get(label, held[label]).select("id", label=pl.lit(label)) for label in LABELS])
        lost = any(not held[label]["id"].is_in(tables[label]["id"].implode()).all() for label in tables.keys() & LABELS)
        for name in RELATIONSHIPS:
            for end in ("source", "target") if lost or name in tables else ():
                rows = tables.get(name, held[name])
                tables[name] = rows.join(nodes, left_on=[f"{end}_label", end], right_on=["label", "id"], how="semi")
        tables |= settle(held | tables)
        graph = type(self)(tables)
        graph._tables |= {name: self[name] for name in TABLES.keys() - tables.keys()}
        return graph

    def _with_vectors(self, label: str, nodes: pl.DataFrame, layers: Sequence[Layer]) -> pl.DataFrame:
        """New vectors where a layer brings them; else the old ones of the nodes whose text is unchanged."""
        vectors = self[label]
        key = [column for column in ("id", "title", "text") if column in nodes.columns]
        for layer in layers:
            if label in layer.vectors:
                vectors, key = conformed(label, layer.vectors[label]), ["id"]
        joined = nodes.drop("embedding").join(
            vectors.select(*key, "embedding"), on=key, how="left", nulls_equal=True, maintain_order="left"
        )
        return conformed(label, joined)


def _in_order(name: str, table: pl.DataFrame) -> pl.DataFrame:
    """Sorting copies every column, also of a table that is in order."""
    table = conformed(name, table)
    return table if table.is_sorted(key_of(name)) else table.sort(key_of(name))


def _rows_after(name: str, held: pl.DataFrame, layers: Sequence[Layer]) -> pl.DataFrame | None:
    """None if the layers leave the table alone."""
    replaced, parts = held["layer"].is_in([layer.name for layer in layers]), []
    for layer in layers:
        rows = layer.tables.get(name)
        if name == "Layer" and layer.source is not None:
            row = {"id": layer.name, "source": layer.source, "digest": layer.digest, "format": FORMAT_VERSION}
            rows = table_of(name, [row])
        if rows is not None:
            parts.append(conformed(name, rows).with_columns(layer=pl.lit(layer.name)))
    return pl.concat([held.filter(~replaced), *parts]) if parts or replaced.any() else None


def _refuse_clashes(label: str, nodes: pl.DataFrame) -> None:
    repeated = nodes.filter(pl.col("id").is_duplicated())
    if repeated.height:
        first = repeated["id"].sort()[0]
        owners = " and ".join(repeated.filter(id=first)["layer"].sort())
        raise TracegraphError(f"{label} {first} is in both {owners}. Give one of the sources a prefix, as in old=PATH.")
