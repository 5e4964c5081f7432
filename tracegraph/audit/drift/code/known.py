"""Today's definitions as the graph has them, which saves parsing the code."""

from functools import cached_property

import polars as pl

from tracegraph.audit.snapshot import Snapshot
from tracegraph.loaders.code.elements import Contract, Element

_OF_ELEMENT = ("kind", "name", "qualified_name", "path", "id", "start_line", "end_line", "doc")
_OF_CONTRACT = ("signature", "parameters", "visibility", "value", "traits")


class GraphCode:
    def __init__(self, snapshot: Snapshot) -> None:
        self._table = snapshot.graph.select("CodeElement", *_OF_ELEMENT, *_OF_CONTRACT).filter(
            pl.col("kind") != "package"
        )
        self._is_current = snapshot.is_read_by_this_release and not snapshot.stale
        rows = self._table.with_columns(pl.col(pl.List(pl.String)).list.join("\0")).hash_rows()
        hashes = self._table.select("path", digest=rows // (1 << 20)).group_by("path").sum()
        self.digests: dict[str, int] = {path: each + self._is_current for path, each in hashes.iter_rows()}
        """For each file, this changes whenever what the graph says of it does."""

    @cached_property
    def paths(self) -> dict[str, list[str]]:
        """The files that define each name."""
        named = self._table.group_by(pl.col("name").str.strip_chars_end("?!")).agg(pl.col("path").unique().sort())
        return dict(named.iter_rows())

    @cached_property
    def private(self) -> set[str]:
        return set(self._table.filter(visibility="private")["name"])

    def has(self, path: str) -> bool:
        return self._is_current and path in self._ranges

    def elements(self, path: str) -> list[Element] | None:
        if not self.has(path):
            return None
        elements = []
        for *plain, signature, parameters, visibility, value, traits in self._sorted.slice(
            *self._ranges[path]
        ).iter_rows():
            listed = None if parameters is None else tuple(parameters)
            contract = Contract(signature, listed, visibility, value, traits=tuple(traits or ()))
            elements.append(element := Element(*plain))
            element.doc, element.contract = element.doc or "", contract
        return elements

    @cached_property
    def _sorted(self) -> pl.DataFrame:
        return self._table.sort("path", pl.col("kind") != "file", "start_line", maintain_order=True)

    @cached_property
    def _ranges(self) -> dict[str, tuple[int, int]]:
        ranges = self._sorted.with_row_index().group_by("path").agg(pl.col("index").min(), pl.len())
        return {path: (start, length) for path, start, length in ranges.iter_rows()}
