"""Sources into layers."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph, Layer, edges
from tracegraph.loaders.docs import is_document, load_docs, named_docs
from tracegraph.loaders.docs.posts import POST_FORMATS, load_posts
from tracegraph.loaders.files import Folder
from tracegraph.loaders.formats.tables import Fields
from tracegraph.loaders.formats.text import Skipped
from tracegraph.loaders.history.changes import changed_elements
from tracegraph.loaders.issues import load_issues
from tracegraph.loaders.issues.table import LAYOUT as ISSUE_LAYOUT
from tracegraph.loaders.links import table as link_table
from tracegraph.loaders.links.declared import DeclaredLinks
from tracegraph.loaders.links.fields import add_field_links
from tracegraph.loaders.links.markers import add_markers
from tracegraph.loaders.requirements import load_requirements, requirement_files, table
from tracegraph.loaders.requirements.items import ReadContext
from tracegraph.loaders.results import load_results, report_files
from tracegraph.loaders.results.owners import result_edges
from tracegraph.loaders.sources import Source, layers_of


def issue_layer(source: Source, repository: Path | None, graph: Graph, columns: Fields) -> Layer:
    """A live tracker is asked only for what has changed since `graph` got its issues."""
    skipped = Skipped()
    if source.tracker:
        earlier = graph["Issue"].filter(layer=source.layer_name(repository))
        issues = source.tracker.issues(earlier, source.prefix, skipped)
        return _layer(source, repository, {"Issue": issues}, skipped.notes())
    issues = load_issues(source.path, source.prefix, _checked(columns), skipped)
    if issues.is_empty():
        raise TracegraphError(f"{source.path} holds no issue. If its export failed, run that again.")
    return _layer(source, repository, {"Issue": issues}, skipped.notes())


def requirement_layer(source: Source, repository: Path | None, level: int, columns: Fields) -> Layer:
    reading = ReadContext(_checked(columns))
    requirements = load_requirements(source.path, source.prefix, level, reading, repository)
    return _layer(source, repository, {"Requirement": requirements}, reading.skipped.notes())


def result_layer(source: Source, repository: Path | None) -> Layer:
    skipped = Skipped()
    results = load_results(source.path, source.prefix, skipped)
    return _layer(source, repository, {"TestResult": results}, skipped.notes())


def link_layer(source: Source, repository: Path | None, graph: Graph, columns: Fields) -> Layer:
    traces, notes = link_table.load_links(source.path, graph, source.prefix, _checked(columns))
    return _layer(source, repository, {"TRACES": traces}, notes)


def doc_layers(
    sources: Sequence[Source], repository: Path | None, search: Path | None, exclude: Sequence[str]
) -> list[Layer]:
    """The named sources, and what else lies under `search`. A file that two of them hold goes to the first."""
    taken: set[Path] = set()

    def documents(name: str, source: Source, folder: Folder, names: Sequence[str]) -> Layer:
        names = [each for each in names if folder.base / each not in taken]
        files = [folder.base / each for each in names]
        taken.update(files)
        return Layer(
            name,
            {"Doc": load_docs(folder, names, source.prefix)},
            source=source.remembered_as(repository),
            notes=folder.notes("Documents"),
            digest=_digest(source.path, files),
        )

    layers = []
    for source in sources:
        if source.path.is_file() and source.path.suffix.lower() in POST_FORMATS:
            layers.append(_layer(source, repository, {"Doc": load_posts(source.path, source.prefix)}))
        else:
            folder = Folder(source.path, exclude, repository, named=True)
            layers.append(documents(source.layer_name(repository), source, folder, named_docs(folder)))
    if search:
        folder = Folder(search, exclude, repository)
        names = folder.names(lambda path: is_document(path) and folder.base / path not in taken)
        layers.append(documents("docs", Source("docs", search), folder, names))
    return layers


def derived_layers(graph: Graph) -> list[Layer]:
    """The edges that follow from the nodes of several sources, in whichever order those arrived."""
    changes = edges("Commit", "CodeElement", changed_elements(graph["Commit"], graph["CodeElement"]))
    return [
        Layer("changes", {"CHANGES": changes}),
        stated_layer(graph),
    ]


def stated_layer(graph: Graph) -> Layer:
    """The links that requirements, issues, test reports and markers in the code state."""
    declared = DeclaredLinks(graph)
    add_field_links(declared, graph)
    add_markers(declared, graph)
    results = result_edges(declared, graph)
    return Layer("stated", {"TRACES": declared.traces(), "RESULT_OF": results}, notes=declared.skipped.notes())


def dropped_layers(graph: Graph, kind: str, kept: Sequence[Layer]) -> list[Layer]:
    names = {layer.name for layer in kept}
    return [
        Layer(name, notes=[f"No longer a source of {kind}, and removed from the graph: {graph.sources[name]}"])
        for name in layers_of(graph, kind)
        if name not in names
    ]


def digest_of(source: Source) -> str | None:
    """The `digest` that a source's layer would have now, found without parsing it. Not for a folder of docs."""
    if source.tracker:
        return None
    if source.kind == "requirements":
        return _digest(source.path, requirement_files(source.path, ReadContext()))
    return _digest(source.path, report_files(source.path) if source.kind == "tests" else [source.path])


def _digest(source: Path, files: Sequence[Path]) -> str:
    """A file's SHA-256; for a folder, that of what `sha256sum` prints for its files."""
    if source.is_file():
        return _sha256(source)
    listing = "".join(f"{_sha256(file)}  {file.relative_to(source).as_posix()}\n" for file in files)
    return hashlib.sha256(listing.encode(errors="replace")).hexdigest()


def _sha256(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        # The loader reports it.
        return "unreadable"


def _layer(
    source: Source, repository: Path | None, tables: Mapping[str, pl.DataFrame], notes: Sequence[str] = ()
) -> Layer:
    name, remembered = source.layer_name(repository), source.remembered_as(repository)
    return Layer(name, tables, source=remembered, notes=notes, digest=digest_of(source))


def _checked(columns: Fields) -> Fields:
    known = {**table.LAYOUT.fields, **link_table.LAYOUT.fields, **ISSUE_LAYOUT.fields}
    if unknown := sorted(set(columns) - set(known)):
        raise TracegraphError(f"[columns] in the settings has no field '{unknown[0]}'. Use {', '.join(known)}.")
    return columns
