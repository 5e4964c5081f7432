"""One project's graph: its stored tables, under the layers that have been replaced since they were read."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import reduce
from typing import Any, Self

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.graph.layers import Layer
from tracegraph.graph.settling import settle, unsettled
from tracegraph.graph.stored import RowFilter, StoredTables
from tracegraph.graph.tables import ENDS, columns_of, conformed, key_of, some_columns, table_of
from tracegraph.graph_schema import CODE_RELATIONSHIPS, LABELS, LINK_TYPES, RELATIONSHIPS, TABLES

_VECTOR = "embedding"


class Graph:
    """A table for each label and relationship, sorted by its key. A graph never changes; `replacing` gives another."""

    def __init__(self, tables: Mapping[str, pl.DataFrame] | StoredTables | None = None) -> None:
        if not isinstance(tables, StoredTables):
            tables = StoredTables({name: _sorted(name, conformed(name, each)) for name, each in (tables or {}).items()})
        self.stored = tables
        self._rows: dict[str, pl.DataFrame] = {}
        """The tables that differ from the stored ones, without their vectors."""
        self._vectors: dict[str, pl.DataFrame] = {}
        """By label, the `id` and `embedding` of each node whose vector was set or cleared."""
        self._replaced: tuple[Sequence[Layer], ...] = ()

    def __getitem__(self, name: str) -> pl.DataFrame:
        """Return a whole table. Texts and vectors are most of a graph's bytes, so use `select` where it will do."""
        return self.select(name, *columns_of(name))

    def select(self, name: str, /, *columns: str, **where: Any) -> pl.DataFrame:
        """Read some columns of a table, by default all but its vectors.

        `kind="file"` or `id=[...]` keeps the rows with that value or one of those. `holding=Words(...)` searches.
        """
        columns, rows = columns or tuple(_plain_columns(name)), RowFilter.of(where)
        if _VECTOR in columns and (name in self._rows or name in self._vectors):
            plain = self.select(name, *{"id", *columns} - {_VECTOR}, **where)
            return plain.with_columns(self._vectors_of(name, plain["id"])).select(columns)
        if name in self._rows:
            return rows.select(self._rows[name], columns)
        return self.stored.select(name, columns, rows)

    def count(self, name: str) -> int:
        return self._rows[name].height if name in self._rows else self.stored.count(name)

    def lacking_vectors(self, label: str) -> pl.Series:
        """Return the ids of the nodes that have no vector, without reading the vectors of the others."""
        lacking = self.stored.select(label, ["id"], RowFilter({_VECTOR: None}))
        if (changed := self._vectors.get(label)) is not None:
            cleared = changed.filter(pl.col(_VECTOR).is_null()).select("id")
            lacking = pl.concat([lacking.join(changed, on="id", how="anti"), cleared])
        return self.select(label, "id", id=lacking["id"])["id"]

    def in_memory(self) -> "Graph":
        """Read everything now, for a graph that is used after its store is closed or written to."""
        return Graph({name: self[name] for name in TABLES})

    @property
    def sources(self) -> dict[str, str]:
        """What each layer was made from, by the layer's name."""
        return dict(some_columns(self["Layer"], ["id", "source"]).iter_rows())

    @property
    def digests(self) -> dict[str, str | None]:
        return dict(some_columns(self["Layer"], ["id", "digest"]).iter_rows())

    @property
    def code_relationships(self) -> dict[str, pl.DataFrame]:
        return {name: self[name] for name in CODE_RELATIONSHIPS}

    @property
    def layer_names(self) -> set[str]:
        return {layer for name in TABLES for layer in self.select(name, "layer")["layer"].unique()}

    @property
    def replaced_layers(self) -> set[str]:
        return {layer.name for layers in self._replaced for layer in layers}

    def differs(self, other: "Graph", *names: str) -> bool:
        """Say whether any of those tables has other rows in `other`. Vectors are not compared."""
        return any(
            not self.select(name).equals(other.select(name))
            for name in names
            if self.stored is not other.stored or self._rows.get(name) is not other._rows.get(name)
        )

    def unsaved_vectors(self, label: str) -> pl.Series:
        """Return the ids of the nodes that are new, or whose vector is not the stored one."""
        if (changed := self._vectors.get(label)) is None:
            return pl.Series("id", [], pl.String)
        ids = self.select(label, "id", id=changed["id"])["id"]
        held = Graph(self.stored).select(label, "id", _VECTOR, id=ids)
        same = held["id"].filter(held[_VECTOR].eq_missing(self._vectors_of(label, held["id"])))
        return ids.filter(~ids.is_in(same.implode()))

    def unsaved_tables(self) -> list[str]:
        before = Graph(self.stored)
        return [name for name in TABLES if self.differs(before, name) or len(self.unsaved_vectors(name))]

    def rebased(self, newer: "Graph") -> "Graph":
        """Replace the same layers in a newer state of the stored graph."""
        return reduce(Graph.replacing, self._replaced, newer)

    def replacing(self, layers: Sequence[Layer]) -> Self:
        """Return this graph with those layers in place of the ones of the same names.

        An edge goes when one of its ends goes, and a vector when its node's text changes. Each pair keeps one link.
        """
        graph, reach = copy(self), {name for layer in layers for name in layer.reach}
        graph._rows, graph._vectors, graph._replaced = dict(self._rows), dict(self._vectors), (*self._replaced, layers)
        lost = {label: graph._replace_nodes(label, layers) for label in LABELS if label in reach}
        for layer in layers:
            for label, vectors in layer.vectors.items():
                graph._set_vectors(label, vectors)
        lost = {label: ids for label, ids in lost.items() if len(ids)}
        names = {name for name in RELATIONSHIPS if name in reach or self._has_edge_at(name, lost)}
        has_links = not names.isdisjoint(LINK_TYPES)
        held = {name: self.select(name) for name in (*names, *LINK_TYPES * has_links)}
        edges = held | (unsettled(held) if has_links else {})
        for name, rows in edges.items():
            kept = _other_layers(rows, layers)
            for label, ids in lost.items():
                kept = kept.filter(~_ends_at("source", label, ids), ~_ends_at("target", label, ids))
            edges[name] = pl.concat([kept, *map(graph._with_both_ends, _rows_of(name, layers))])
        for name, rows in (edges | (settle(edges) if has_links else {})).items():
            graph._set_rows(name, held[name], rows)
        return graph

    def _replace_nodes(self, label: str, layers: Sequence[Layer]) -> pl.Series:
        """Return the ids of the nodes that went."""
        held = self.select(label)
        kept, new = _other_layers(held, layers), _rows_of(label, layers)
        if not new and kept is held:
            return held["id"].clear()
        nodes = pl.concat([kept, *new])
        _refuse_clashes(label, nodes)
        if self._set_rows(label, held, nodes) and _VECTOR in columns_of(label):
            key = [column for column in ("id", "title", "text") if column in nodes.columns]
            self._set_vectors(label, nodes.select(key).join(held, on=key, how="anti", nulls_equal=True).select("id"))
        return held["id"].filter(~held["id"].is_in(nodes["id"].implode()))

    def _set_rows(self, name: str, held: pl.DataFrame, rows: pl.DataFrame) -> bool:
        if is_new := not rows.equals(held) and not (rows := _sorted(name, rows)).equals(held):
            self._rows[name] = rows
        return is_new

    def _set_vectors(self, label: str, vectors: pl.DataFrame) -> None:
        vectors = conformed(label, vectors).select("id", _VECTOR)
        earlier = self._vectors.get(label, vectors.clear()).join(vectors, on="id", how="anti")
        self._vectors[label] = pl.concat([earlier, vectors])

    def _vectors_of(self, label: str, ids: pl.Series) -> pl.Series:
        changed = self._vectors.get(label, table_of(label).select("id", _VECTOR))
        others = ids.filter(~ids.is_in(changed["id"].implode()))
        held = self.stored.select(label, ["id", _VECTOR], RowFilter({"id": others.to_list()}))
        vectors = pl.concat([held, changed])
        if not vectors["id"].equals(ids):
            vectors = ids.to_frame().join(vectors, on="id", how="left", maintain_order="left")
        return vectors[_VECTOR]

    def _has_edge_at(self, name: str, nodes: Mapping[str, pl.Series]) -> bool:
        return any(
            self.select(name, *ENDS, **{f"{end}_label": label, end: ids}).height
            for label, ids in nodes.items()
            for side, end in enumerate(("source", "target"))
            if any(pair[side] == label for pair in RELATIONSHIPS[name].ends)
        )

    def _with_both_ends(self, edges: pl.DataFrame) -> pl.DataFrame:
        for end in ("source", "target"):
            for label in edges[f"{end}_label"].unique():
                ids = edges[end].filter(edges[f"{end}_label"] == label).unique()
                if len(found := self.select(label, "id", id=ids)["id"]) < len(ids):
                    edges = edges.filter(~_ends_at(end, label, ids.filter(~ids.is_in(found.implode()))))
        return edges


def _plain_columns(name: str) -> list[str]:
    return [column for column in columns_of(name) if column != _VECTOR]


def _sorted(name: str, table: pl.DataFrame) -> pl.DataFrame:
    """Sorting copies every column, also those of a table that is in order already."""
    return table if table.is_sorted(key_of(name)) else table.sort(key_of(name))


def _other_layers(rows: pl.DataFrame, layers: Sequence[Layer]) -> pl.DataFrame:
    replaced = rows["layer"].is_in([layer.name for layer in layers]) if rows.height else None
    return rows.filter(~replaced) if replaced is not None and replaced.any() else rows


def _rows_of(name: str, layers: Sequence[Layer]) -> list[pl.DataFrame]:
    return [rows for layer in layers if (rows := layer.rows(name)) is not None]


def _ends_at(end: str, label: str, ids: pl.Series) -> pl.Expr:
    return (pl.col(f"{end}_label") == label) & pl.col(end).is_in(ids.implode())


def _refuse_clashes(label: str, nodes: pl.DataFrame) -> None:
    repeated = nodes.select("id", "layer").filter(pl.col("id").is_duplicated())
    if repeated.height:
        first = repeated["id"].sort()[0]
        owners = " and ".join(repeated.filter(id=first)["layer"].sort())
        raise TracegraphError(f"{label} {first} is in both {owners}. Give one of the sources a prefix, as in old=PATH.")
