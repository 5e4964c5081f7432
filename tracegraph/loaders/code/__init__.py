"""Source files as code elements and the seven relationships among them."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath

import polars as pl

from tracegraph.graph import Layer, conformed, table_of
from tracegraph.graph_schema import CODE_RELATIONSHIPS
from tracegraph.loaders.code.elements import TOO_DEEP
from tracegraph.loaders.code.families import edge_table, load_families
from tracegraph.loaders.code.languages import BY_SUFFIX, language_of
from tracegraph.loaders.collector import without_collector
from tracegraph.loaders.files import Folder
from tracegraph.loaders.formats.text import skip_note


def load_code(folder: Folder, others: Mapping[str, Folder] | None = None) -> Layer:
    """The files of the `others` go by `PREFIX/path`, and names are resolved across all."""
    others = others or {}
    files = source_files(folder, others)
    texts = {path: text for path, each, name in files if (text := each.read_source(name)) is not None}
    with without_collector():
        families = load_families(folder.base, texts)
    packages, holdings = _packages(texts)
    elements = pl.concat([packages, *(_completed(family.elements, texts) for family in families)])
    edges = pl.concat([holdings, *(family.edges for family in families)])
    tables = {name: edges.filter(relationship=name).drop("relationship") for name in CODE_RELATIONSHIPS}
    too_deep = elements.filter(pl.col("id").is_in(edges.filter(relationship=TOO_DEEP)["source"].implode()))
    notes = [note for each in (folder, *others.values()) for note in each.notes("Source files")]
    notes += skip_note("Source files that nest too deeply to read whole", sorted(set(too_deep["path"])))
    return Layer("code", {"CodeElement": elements, **tables}, source=str(folder.path), notes=notes)


def source_files(folder: Folder, others: Mapping[str, Folder]) -> Iterator[tuple[str, Folder, str]]:
    """Each file's path in the graph, its folder, and its name there."""
    for under, each in (("", folder), *((f"{prefix}/", each) for prefix, each in others.items())):
        yield from ((under + name, each, name) for name in each.names(lambda path: path.suffix.lower() in BY_SUFFIX))


def _completed(elements: pl.DataFrame, texts: Mapping[str, str]) -> pl.DataFrame:
    paths = elements.filter(kind="file")["id"].to_list()
    files = pl.DataFrame({"path": paths, "language": [language_of(path).name for path in paths]})
    sources = pl.DataFrame({"id": paths, "text": [texts[path] for path in paths]})
    elements = elements.join(files, on="path", maintain_order="left")
    elements = elements.join(sources, on="id", how="left", maintain_order="left")
    return conformed("CodeElement", elements.with_columns(pl.col("terms").str.extract_all(r"\S+")))


def _packages(files: Collection[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The folders, and the edges to what each holds."""
    folders = sorted({folder for path in files for folder in PurePosixPath(path).parents[:-1]})
    rows = [
        {"id": str(f), "kind": "package", "name": f.name, "qualified_name": ".".join(f.parts), "path": str(f)}
        for f in folders
    ]
    held = [("CONTAINS", above, path) for path in (*files, *map(str, folders)) if (above := path.rpartition("/")[0])]
    return table_of("CodeElement", rows), edge_table(held)
