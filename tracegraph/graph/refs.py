"""The reference to an artifact, which is written `Label:ID`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    import polars as pl

_IN_FILE = {"CodeElement": re.compile(r"(.*?)(::.*)?", re.DOTALL), "Doc": re.compile(r"(.*?\.\w+)(#.*)?", re.DOTALL)}


class Ref(str):
    """A reference to an artifact, such as `Issue:SHOP-1`. It compares, hashes and serialises as that text."""

    __slots__ = ()

    @classmethod
    def of(cls, label: str, id: str) -> Self:
        return cls(f"{label}:{id}")

    @property
    def label(self) -> str:
        return self.partition(":")[0]

    @property
    def id(self) -> str:
        return self.partition(":")[2]

    @property
    def path(self) -> str:
        """Return the file that the id of a code element or a doc section starts with. Return any other id whole."""
        pattern = _IN_FILE.get(self.label)
        found = pattern.fullmatch(self.id) if pattern else None
        return found[1] if found else self.id

    @property
    def fragment(self) -> str:
        """Return what follows `path` in the id, such as `::Cart.total()` or `#install`. It is empty for a file."""
        return self.id.removeprefix(self.path)


def ids_by_label(artifacts: Iterable[Ref]) -> defaultdict[str, set[str]]:
    """Group the ids of artifacts by label, so that each label's table is read once."""
    ids = defaultdict(set)
    for each in artifacts:
        ids[each.label].add(each.id)
    return ids


def ends_of(edge: Mapping[str, Any]) -> tuple[Ref, Ref]:
    """Return the source and the target of a row of a relationship's table."""
    return Ref.of(edge["source_label"], edge["source"]), Ref.of(edge["target_label"], edge["target"])


def end_columns(source: Ref, target: Ref) -> dict[str, str]:
    """Return the four columns in which a relationship's table stores these two ends."""
    return {"source_label": source.label, "source": source.id, "target_label": target.label, "target": target.id}


def ref_column(id_column: str, label: str | None = None) -> "pl.Expr":
    """Return the references for a column of ids. Without `label`, the labels of `source` are in `source_label`."""
    import polars as pl

    return pl.concat_str(pl.lit(label) if label else f"{id_column}_label", id_column, separator=":").alias(id_column)


def in_natural_order(name: str) -> tuple[str, str]:
    """Return a sort key that puts REQ-2 before REQ-10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name), name
