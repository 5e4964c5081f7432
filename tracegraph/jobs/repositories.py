"""A project's repositories: its own, and any others, whose files go by `PREFIX/path`."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.git.revisions import history_digest
from tracegraph.graph import Graph, Layer
from tracegraph.jobs.inputs import Input
from tracegraph.jobs.masking import without_secrets
from tracegraph.loaders.docs import is_document, load_docs
from tracegraph.loaders.files import Folder, file_digest
from tracegraph.loaders.sources import REPOSITORIES, Source

_NAMES = ("paths", "current_paths", "definitions", "current_definitions", "old_names", "new_names", "dropped")


def other_folders(sources: Sequence[Source], base: Path, exclude: Sequence[str]) -> dict[str, Folder]:
    """Open the other repositories, by their prefixes. A prefix is by default the folder's name."""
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


def history_inputs(own: Folder, others: Mapping[str, Folder], known: Graph) -> list[Input]:
    """List the project's own history, then the commits and documents of each other repository.

    The inputs must be read in this order, because a commit that several repositories share goes to the first. The
    diffs of the commits in `known` are not read again.
    """
    taken = [pl.Series("id", [], pl.String)]

    def commits(layer: str, repository: Path, prefix: str = "") -> Layer:
        from tracegraph.loaders.history import load_history

        held = known.select("Commit").filter(layer=layer)
        held = _renamed(held, pl.element().str.strip_prefix(prefix)) if prefix else held
        history = load_history(repository, known=held)
        table = history.tables.get("Commit", held.clear())
        if prefix:
            merged_by = pl.when(pl.col("merged_by").is_in(pl.col("id").implode())).then("merged_by")
            table = table.filter(~pl.col("id").is_in(pl.concat(taken).implode()))
            table = _renamed(table, prefix + pl.element()).with_columns(merged_by)
        taken.append(table["id"])
        return without_secrets(replace(history, tables={"Commit": table}))

    def other(prefix: str, folder: Folder) -> Input:
        source, folder = Source(REPOSITORIES, folder.path, prefix), folder.afresh()
        names = folder.names(is_document)
        name, remembered = source.layer_name(own.base), source.remembered_as(own.base)

        def load() -> Layer:
            history = Layer(name, notes=[f"{folder.path} is not a git checkout, so it has no commits."])
            if folder.repository:
                history = commits(name if known.sources.get(name) == remembered else "", folder.base, f"{prefix}/")
            docs = without_secrets(Layer(name, {"Doc": load_docs(folder, names, under=f"{prefix}/")}))
            notes = [f"{prefix}: {note}" for note in (*history.notes, *docs.notes, *folder.notes("Documents"))]
            unread = folder.unread_files("Documents").table(name, own.base)
            return replace(history, tables={**history.tables, **docs.tables, "Unread": unread}, notes=notes)

        parts = [history_digest(each.base) for each in (own, folder) if each.repository]
        parts += [f"{each} {file_digest(folder.base / each)}" for each in names]
        return Input(name, remembered, hashlib.sha256("\0".join(parts).encode()).hexdigest(), load)

    top = own.repository
    first = [Input("history", str(top), history_digest(top), lambda: commits("history", top))] if top else []
    return [*first, *(other(prefix, folder) for prefix, folder in others.items())]


def docs_of(folder: Folder, prefix: str) -> pl.DataFrame:
    return load_docs(folder, folder.names(is_document), under=f"{prefix}/")


def _renamed(commits: pl.DataFrame, name: pl.Expr) -> pl.DataFrame:
    """Change every path in some commits. An empty name stands for a deletion, and stays empty."""
    return commits.with_columns(
        pl.col(_NAMES).list.eval(pl.when(pl.element() != "").then(name).otherwise(pl.element()))
    )
