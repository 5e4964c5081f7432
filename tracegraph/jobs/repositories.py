"""A project's repositories: its own, and any others, whose files go by `PREFIX/path`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph, Layer
from tracegraph.loaders.docs import is_document, load_docs
from tracegraph.loaders.files import Folder
from tracegraph.loaders.history import load_history
from tracegraph.loaders.links.commits import load_declared
from tracegraph.loaders.sources import REPOSITORIES, Source, other_repositories

_NAMES = ("paths", "current_paths", "definitions", "current_definitions", "old_names", "new_names")


def other_folders(sources: Sequence[Source], base: Path, exclude: Sequence[str]) -> dict[str, Folder]:
    """By their prefixes, which by default are their folders' names."""
    folders: dict[str, Folder] = {}
    for source in sources:
        folder = Folder(source.path, exclude)
        prefix = source.prefix or folder.base.name.removesuffix(".git")
        if not folder.path.is_dir():
            raise TracegraphError(f"{source.path} is a file. Give the folder of a repository.")
        if folder.base == base and not any(folder.path.iterdir()):
            raise TracegraphError(f"{source.path} is empty. If it is a submodule, run `git submodule update --init`.")
        if folder.base in (base, *(each.base for each in folders.values())):
            raise TracegraphError(f"{source.path} is in a repository that the project has already. Name each once.")
        if prefix in folders or ((base / prefix).exists() and (base / prefix).resolve() != folder.base):
            raise TracegraphError(f"The name {prefix} is taken. Give {source.path} another, as in other={source.path}.")
        folders[prefix] = folder
    return folders


def other_layers(base: Path, others: Mapping[str, Folder], graph: Graph, own: Layer) -> list[Layer]:
    """The commits and documents of the other repositories. A commit that several share goes to the first."""
    layers, taken = [], own.tables.get("Commit", graph["Commit"].clear())["id"]
    for prefix, folder in others.items():
        source = Source(REPOSITORIES, folder.path, prefix)
        name, tables = source.layer_name(base), {"Doc": docs_of(folder, prefix)}
        known = graph["Commit"].filter(layer=name) if graph.sources.get(name) == source.remembered_as(base) else None
        history = Layer(name, notes=[f"{folder.path} is not a git checkout, so it has no commits."])
        if folder.repository:
            bare = None if known is None else _renamed(known, pl.element().str.strip_prefix(f"{prefix}/"))
            history = load_history(folder.base, known=bare)
        if "Commit" in history.tables:
            commits = history.tables["Commit"].filter(~pl.col("id").is_in(taken.implode()))
            merged_by = pl.when(pl.col("merged_by").is_in(pl.col("id").implode())).then("merged_by")
            tables["Commit"] = _renamed(commits, prefix + "/" + pl.element()).with_columns(merged_by)
            taken = pl.concat([taken, commits["id"]])
        notes = [f"{prefix}: {note}" for note in (*history.notes, *folder.notes("Documents"))]
        layers.append(Layer(name, tables, source=source.remembered_as(base), notes=notes))
    return layers


def docs_of(folder: Folder, prefix: str) -> pl.DataFrame:
    return load_docs(folder, folder.names(is_document), under=f"{prefix}/")


def declared_layer(graph: Graph, base: Path | None) -> Layer:
    """A bare number means an issue of the commit's own repository: of the source that has the same prefix."""
    issues, commits = graph["Issue"], graph["Commit"]
    others = other_repositories(graph)
    prefix, is_number = (
        pl.col("id").str.strip_suffix(pl.col("tracker_key")),
        pl.col("tracker_key").str.contains(r"^\d+$"),
    )
    elsewhere = prefix.is_in([f"{each}:" for each, _ in others.values()])
    parts = [load_declared(issues.filter(~(is_number & elsewhere)), commits.filter(layer="history"), base)]
    for name, (own, path) in others.items():
        meant = issues.filter(~is_number | (prefix == f"{own}:"))
        parts.append(load_declared(meant, commits.filter(layer=name), (base or Path()) / path))
    links = [part.tables["TRACES"] for part in parts if part.tables]
    notes = [note for part in parts for note in part.notes]
    return Layer("declared", {"TRACES": pl.concat(links)} if links else {}, notes=notes)


def _renamed(commits: pl.DataFrame, name: pl.Expr) -> pl.DataFrame:
    """An empty name stands for a deletion, and stays."""
    return commits.with_columns(
        pl.col(_NAMES).list.eval(pl.when(pl.element() != "").then(name).otherwise(pl.element()))
    )
