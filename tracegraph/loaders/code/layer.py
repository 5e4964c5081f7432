"""The layer of the graph that a folder's source files give."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from pathlib import PurePosixPath

import polars as pl

from tracegraph.graph import Graph, Layer, conformed, table_of
from tracegraph.graph_schema import CODE_RELATIONSHIPS
from tracegraph.loaders.code.elements import TOO_DEEP, UNPARSED, UNRESOLVED
from tracegraph.loaders.code.families import Family, edge_table, load_families
from tracegraph.loaders.code.languages import is_code, language_of
from tracegraph.loaders.code.setting_tables import setting_tables
from tracegraph.loaders.collector import without_collector
from tracegraph.loaders.files import Folder, file_digest
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.skipped import Skipped


class SourceFiles:
    """The source files of a folder. Those of the `others` go by `PREFIX/path`, and names are resolved across all.

    `search` gives a folder's other files that the digest must cover, and says of each whether to load it.
    """

    def __init__(
        self,
        folder: Folder,
        others: Mapping[str, Folder] | None = None,
        search: Callable[[Folder], Mapping[str, bool]] = lambda folder: {},
    ) -> None:
        self.folder = folder
        self._folders = {"": folder} | {f"{prefix}/": each for prefix, each in (others or {}).items()}
        self._files: dict[str, tuple[Folder, str]] = {}
        self._watched: dict[str, tuple[Folder, str]] = {}
        for under, each in self._folders.items():
            for name, is_loaded in (dict.fromkeys(each.names(is_code), True) | dict(search(each))).items():
                (self._files if is_loaded else self._watched)[under + name] = each, name

    def differs_in_marked_files(self, graph: Graph) -> bool:
        """Say whether the graph has other files that are not code than these."""
        held = graph.select("CodeElement", "id", kind="file")["id"]
        return not all(map(is_code, self._files.keys() ^ set(held)))

    def digest(self) -> str:
        """Hash the files' paths and bytes."""
        listed = (*self._files.items(), *((f"\0{path}", file) for path, file in self._watched.items()))
        files = (f"{path}\0{file_digest(f'{each.base}/{name}')}" for path, (each, name) in listed)
        return hashlib.sha256("\0".join(files).encode()).hexdigest()

    def notes(self) -> list[str]:
        return [note for each in self._folders.values() for note in each.notes("Source files")]

    def texts(self, known: Graph) -> dict[str, str]:
        """Read each file's text, by its path in the graph. A file that has the text that `known` has is not decoded."""
        held, texts = file_texts(known), {}
        for path, (folder, name) in self._files.items():
            text = held[path] if path in held and folder.holds(name, held[path]) else folder.read_source(name)
            if text is not None:
                texts[path] = text
        return texts

    def load(self, known: Graph) -> Layer:
        texts = self.texts(known)
        with without_collector():
            families = load_families(self.folder.base, texts)
        packages, holdings = _packages(texts)
        elements = pl.concat([packages, *(_completed(family, texts) for family in families)])
        edges = pl.concat([holdings, *(family.edges for family in families)])
        tables = {name: edges.filter(relationship=name).drop("relationship") for name in CODE_RELATIONSHIPS}
        too_deep = elements.filter(pl.col("id").is_in(edges.filter(relationship=TOO_DEEP)["source"].implode()))
        unread = Skipped()
        for folder in self._folders.values():
            unread.include(folder.unread_files("Source files"))
        for path in sorted(set(too_deep["path"])):
            unread.lost("Source files that nest too deeply to read whole", path, Place(path))
        for path, line in sorted(edges.filter(relationship=UNPARSED).select("source", "target").iter_rows()):
            unread.guess(
                "Source files with syntax that was not understood, which may hide definitions",
                path,
                Place(path, int(line)),
            )
        tables |= {"CodeElement": elements, "Unread": unread.table("code", self.folder.base)}
        tables |= setting_tables([family.reads for family in families])
        return Layer("code", tables, source=str(self.folder.path), notes=self.notes())


def file_texts(graph: Graph) -> dict[str, str]:
    """Return the text of each source file that a graph has, by its path."""
    return dict(graph.select("CodeElement", "id", "text", kind="file").drop_nulls().iter_rows())


def _completed(family: Family, texts: Mapping[str, str]) -> pl.DataFrame:
    elements = family.elements.join(_unresolved(family), on="id", how="left", maintain_order="left")
    paths = elements.filter(kind="file")["id"].to_list()
    files = pl.DataFrame({"path": paths, "language": [language_of(path).name for path in paths]})
    sources = pl.DataFrame({"id": paths, "text": [texts[path] for path in paths]})
    elements = elements.join(files, on="path", maintain_order="left")
    elements = elements.join(sources, on="id", how="left", maintain_order="left")
    return conformed("CodeElement", elements.with_columns(pl.col("terms").str.extract_all(r"\S+")))


def _unresolved(family: Family) -> pl.DataFrame:
    """List each element's calls that may lead into the project. Any other name belongs to a library."""
    defined = family.elements.filter(pl.col("kind").is_in(["method", "function"]))["name"].implode()
    calls = family.edges.filter(
        pl.col("target").is_in(defined) | pl.col("target").str.starts_with("*"), relationship=UNRESOLVED
    )
    return calls.group_by(id="source").agg(unresolved=pl.col("target").str.strip_prefix("*").unique().sort())


def _packages(files: Collection[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return a package for each folder, and the edges to what each holds."""
    folders = sorted({folder for path in files for folder in PurePosixPath(path).parents[:-1]})
    rows = [
        {"id": str(f), "kind": "package", "name": f.name, "qualified_name": ".".join(f.parts), "path": str(f)}
        for f in folders
    ]
    held = [("CONTAINS", above, path) for path in (*files, *map(str, folders)) if (above := path.rpartition("/")[0])]
    return table_of("CodeElement", rows), edge_table(held)
