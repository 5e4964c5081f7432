"""The rows of one label by id, read when they are first asked for."""

from collections.abc import Iterable, KeysView, Sequence
from typing import Any

from tracegraph.graph.graph import Graph

# A caller that has asked this often is going through the table, which is then quicker to read whole.
_MOST_READS = 30


class RowCache:
    def __init__(self, graph: Graph, label: str, columns: Sequence[str], **where: Any) -> None:
        self._graph, self._label, self._columns, self._where = graph, label, columns, where
        self._rows: dict[str, dict[str, Any]] = {}
        self._asked: set[str] = set()
        self._reads = 0
        self._has_all = False

    def __getitem__(self, identity: str) -> dict[str, Any]:
        return self.get(identity) or self._rows[identity]

    def get(self, identity: str) -> dict[str, Any] | None:
        if not self._has_all and identity not in self._asked:
            self.load([identity])
        return self._rows.get(identity)

    def load(self, ids: Iterable[str]) -> None:
        if self._has_all or not (ids := set(ids) - self._asked):
            return
        self._reads += 1
        if self._reads > _MOST_READS:
            self.all()
        else:
            self._rows |= self._read(id=ids)
            self._asked |= ids

    def all(self) -> dict[str, dict[str, Any]]:
        """Return every row, in the order of the ids."""
        if not self._has_all:
            self._rows, self._has_all = self._read(), True
        return self._rows

    @property
    def loaded(self) -> KeysView[str]:
        return self._rows.keys()

    def _read(self, **where: Any) -> dict[str, dict[str, Any]]:
        rows = self._graph.select(self._label, *self._columns, **self._where, **where)
        return {row["id"]: row for row in rows.iter_rows(named=True)}
