"""The elements and edges of each family of languages. No edge leaves its family, so each is kept in the cache apart."""

import hashlib
import io
import json
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from tracegraph.cache import open_cache
from tracegraph.graph import edges
from tracegraph.graph.tables import columns_of
from tracegraph.loaders.code import java
from tracegraph.loaders.code.contracts.prototypes import complete_from_prototypes
from tracegraph.loaders.code.elements import TOO_DEEP, Contract, Edge, Element
from tracegraph.loaders.code.languages import language_of
from tracegraph.loaders.code.parsing import PARSER, unpacked
from tracegraph.loaders.code.setting_tables import read_table
from tracegraph.loaders.code.settings import resolved
from tracegraph.progress import stage

_PROPERTIES = ("id", "kind", "name", "qualified_name", "path", "start_line", "end_line", "doc", "terms")
_TABLES = ("elements", "edges", "reads")
_EDGE_COLUMNS = ("relationship", "source", "target")


@dataclass(frozen=True)
class Family:
    """`digests` are those of its files. Each edge has its `relationship`, which may be TOO_DEEP or UNRESOLVED."""

    digests: dict[str, str]
    elements: pl.DataFrame
    edges: pl.DataFrame
    reads: pl.DataFrame
    meanings: java.Meanings | None

    def packed(self) -> bytes:
        """Parquet makes the ids, which repeat, many times smaller."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr("names", json.dumps([self.digests, self.meanings]))
            for name in _TABLES:
                getattr(self, name).write_parquet(file := io.BytesIO(), compression="lz4", statistics=False)
                archive.writestr(name, file.getvalue())
        return packed.getvalue()

    @classmethod
    def of(cls, packed: bytes) -> Self:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            digests, meanings = json.loads(archive.read("names"))
            elements, edges, reads = (pl.read_parquet(archive.read(name)) for name in _TABLES)
        return cls(digests, elements, edges, reads, meanings and java.Meanings(*meanings))


def load_families(checkout: Path, texts: Mapping[str, str]) -> list[Family]:
    members: dict[str, dict[str, str]] = defaultdict(dict)
    for name, text in texts.items():
        language = language_of(name)
        members[language.family or language.name][name] = hashlib.sha256(text.encode()).hexdigest()
    entries = {family: PARSER.entry(checkout, f"/{family}", "") for family in members}
    with open_cache("parsed") as cache:
        held = {family: Family.of(kept) for family, entry in entries.items() if (kept := cache.get(*entry))}
        changed = [family for family in members if family not in held or held[family].digests != members[family]]
        parsed = PARSER(checkout, {name: texts[name] for family in changed for name in members[family]})
        with stage("Resolving names", len(parsed)) as advance:
            for family in changed:
                files = [unpacked(name, parsed.pop(name)) for name in members[family]]
                held[family] = _linked(members[family], files, texts, checkout.name, held.get(family))
                del files
                cache.put([(*entries[family], held[family].packed())])
                advance(len(members[family]))
    return [held[family] for family in members]


def edge_table(rows: Collection[tuple[str, str, str]]) -> pl.DataFrame:
    columns = {name: [row[at] for row in rows] for at, name in enumerate(_EDGE_COLUMNS)}
    return edges("CodeElement", "CodeElement", pl.DataFrame(columns, dict.fromkeys(columns, pl.String)))


def _linked(
    digests: dict[str, str],
    files: Sequence[tuple[list[Element], bool]],
    texts: Mapping[str, str],
    top_name: str,
    earlier: Family | None,
) -> Family:
    elements = [element for some, _ in files for element in some]
    complete_from_prototypes(elements)
    language, stale, meanings = language_of(elements[0].path), set(digests), None
    found: Iterable[Edge] = ()
    if language.name == "Java":
        linker = java.Linker(elements)
        meanings = linker.meanings
        if earlier and earlier.meanings and (names := meanings.changed_names(earlier.meanings)) is not None:
            edited = (name for name, _ in digests.items() - earlier.digests.items())
            stale = {*edited, *_having_words({name: texts[name] for name in digests}, names)}
        found = linker.edges(stale)
    elif language.link:
        found = language.link(elements, top_name)
    rows = {
        (name, one.id, other if isinstance(other, str) else other.id)
        for name, one, other in found
        if one is not other or name in ("CALLS", TOO_DEEP)
    }
    rows |= {("CONTAINS", each.container.id, each.id) for each in elements if each.container and each.path in stale}
    rows |= {(TOO_DEEP, some[0].id, some[0].id) for some, whole in files if not whole}
    table = _element_table(elements)
    current = table.filter(~pl.col("path").is_in(list(stale)))["id"].implode()
    kept = [earlier.edges.filter(pl.col("source").is_in(current))] if earlier else []
    reads = resolved((read for some, _ in files for read in some[0].reads), elements)
    return Family(digests, table, pl.concat([edge_table(rows), *kept]), read_table(reads), meanings)


def _element_table(elements: Sequence[Element]) -> pl.DataFrame:
    """Polars takes twenty times as long to read lists from Python as to split texts, so each list goes in as a text."""
    table = pl.DataFrame({name: [getattr(element, name) for element in elements] for name in _PROPERTIES})
    for name, values in zip(Contract._fields, zip(*(each.contract for each in elements), strict=True), strict=True):
        column = pl.Series(name, ["\0".join(each) if isinstance(each, tuple) else each for each in values], pl.String)
        is_list = columns_of("CodeElement")[name] == pl.List
        table = table.with_columns(column.str.extract_all(r"[^\x00]+") if is_list else column)
    return table


def _having_words(texts: Mapping[str, str], words: Collection[str]) -> list[str]:
    """Return the paths of the Java files that have one of the words."""
    files, wanted = (
        pl.DataFrame({"path": list(texts), "text": list(texts.values())}),
        pl.lit(list(words), pl.List(pl.String)),
    )
    has_word = pl.col("text").str.extract_all(r"[\w\p{Sc}]+").list.eval(pl.element().is_in(wanted)).list.any()
    return files.filter(pl.col("text").str.contains_any(wanted)).filter(has_word)["path"].to_list()
