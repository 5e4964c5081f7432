"""The files that users name, and a repository's code and documents, as inputs of a build.

A loader is imported when its source has to be read, since most builds leave most sources alone.
"""

import hashlib
import posixpath
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph, Layer, conformed, edges
from tracegraph.jobs.inputs import Input
from tracegraph.jobs.masking import without_secrets
from tracegraph.loaders.code.layer import SourceFiles
from tracegraph.loaders.docs import is_document, load_docs, named_docs
from tracegraph.loaders.files import Folder, file_digest
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.formats.text import SOURCE_MEGABYTES, encoding_of, read_bytes
from tracegraph.loaders.sources import Source
from tracegraph.settings import Patterns, Settings

Columns = Mapping[str, Sequence[str]]
"""The `[columns]` of the settings."""
Tables = dict[str, pl.DataFrame]
_READ_WHOLE = ("requirements", "issues", "links", "tests")
"""The kinds of source whose files are decoded in memory. A dump of posts is streamed, and may be of any size."""


def source_files(folder: Folder, others: Mapping[str, Folder], graph: Graph, patterns: Patterns) -> SourceFiles:
    """List the code, and the other files whose markers concern the requirements of `graph`."""
    if not graph.count("Requirement"):
        return SourceFiles(folder, others)
    from tracegraph.loaders.links.markers import files_to_watch

    return SourceFiles(folder, others, lambda each: files_to_watch(each, graph, patterns))


def code_input(files: SourceFiles, known: Graph) -> Input:
    """A file that has the same text as in the graph `known` is not decoded and searched for secrets again."""
    return Input("code", str(files.folder.path), files.digest(), lambda: files.load(known), files.notes())


def issue_input(source: Source, repository: Path | None, graph: Graph, columns: Columns, anew: bool = True) -> Input:
    """A live tracker is asked only for what has changed since `graph` got its issues."""

    def load(skipped: Skipped) -> Tables:
        from tracegraph.loaders.issues import load_issues

        if source.tracker:
            layer = source.layer_name(repository)
            earlier, unread = (conformed(each, graph.select(each).filter(layer=layer)) for each in ("Issue", "Unread"))
            return {"Issue": source.tracker.issues(earlier, unread, source.prefix, anew, skipped)}
        issues = load_issues(source.path, source.prefix, _checked(columns), skipped)
        if issues.is_empty():
            raise TracegraphError(f"{source.path} holds no issue. If its export failed, run that again.")
        return {"Issue": issues}

    return _input(source, repository, load)


def requirement_input(source: Source, repository: Path | None, level: int, settings: Settings) -> Input:
    def load(skipped: Skipped) -> Tables:
        from tracegraph.loaders.requirements import load_requirements
        from tracegraph.loaders.requirements.items import ReadContext

        context = ReadContext(_checked(settings.columns), settings.patterns.id, skipped)
        requirements = load_requirements(source.path, source.prefix, level, context, repository)
        parts = requirements.select(source="id", target="part_of").drop_nulls()
        return {"Requirement": requirements, "PART_OF": edges("Requirement", "Requirement", parts)}

    return _input(source, repository, load)


def result_input(source: Source, repository: Path | None) -> Input:
    from tracegraph.loaders.results import load_results

    return _input(
        source,
        repository,
        lambda skipped: {"TestResult": load_results(source.path, source.prefix, skipped, repository)},
    )


def coverage_input(source: Source, repository: Path | None, graph: Graph) -> Input:
    def load(skipped: Skipped) -> Tables:
        from tracegraph.loaders.coverage import load_coverage

        return {"RUNS": load_coverage(source.path, graph, skipped)}

    return _input(source, repository, load)


def link_input(source: Source, repository: Path | None, graph: Graph, columns: Columns) -> Input:
    def load(skipped: Skipped) -> Tables:
        from tracegraph.loaders.links.table import load_links

        traces, unread = load_links(source.path, graph, source.prefix, _checked(columns))
        skipped.include(unread)
        return {"TRACES": traces}

    return _input(source, repository, load)


def doc_inputs(
    sources: Sequence[Source], repository: Path | None, search: Path | None, exclude: Sequence[str]
) -> list[Input]:
    """List the named sources, and the other documents under `search`. A file in two of them goes to the first."""
    taken: set[Path] = set()

    def documents(layer: str, source: Source, folder: Folder, names: Sequence[str]) -> Input:
        names = [each for each in names if folder.base / each not in taken]
        taken.update(files := [folder.base / each for each in names])

        def load() -> Layer:
            docs = load_docs(folder, names, source.prefix)
            tables = {"Doc": docs, "Unread": folder.unread_files("Documents").table(layer, repository)}
            return without_secrets(Layer(layer, tables, notes=folder.notes("Documents")))

        digest = _digest(source.path, files)
        return Input(layer, source.remembered_as(repository), digest, load, folder.notes("Documents"))

    inputs = []
    for source in sources:
        if posts := _posts(source, repository):
            inputs.append(posts)
        else:
            folder = Folder(source.path, exclude, repository, named=True)
            inputs.append(documents(source.layer_name(repository), source, folder, named_docs(folder)))
    if search:
        folder = Folder(search, exclude, repository)
        names = folder.names(lambda path: is_document(path) and folder.base / path not in taken)
        inputs.append(documents("docs", Source("docs", search), folder, names))
    return inputs


def digest_of(source: Source) -> str | None:
    """Hash the files of a source other than a folder of docs. A live tracker has no digest."""
    return _source_digest(source, files_of(source))


def _source_digest(source: Source, files: Sequence[Path]) -> str | None:
    if source.kind == "requirements" and source.path.exists():
        from tracegraph.loaders.requirements.companions import companion_files

        files = [*files, *companion_files(source.path, files)]
    return None if source.tracker else _digest(source.path, files)


def files_of(source: Source) -> list[Path]:
    if source.tracker or source.path.is_file():
        return [] if source.tracker else [source.path]
    from tracegraph.loaders.requirements import requirement_files
    from tracegraph.loaders.requirements.items import ReadContext
    from tracegraph.loaders.results import report_files

    if source.kind == "coverage":
        from tracegraph.loaders.coverage import coverage_files

        return coverage_files(source.path)
    if source.kind == "requirements":
        return requirement_files(source.path, ReadContext())
    return report_files(source.path) if source.kind == "tests" else [source.path]


def _record_legacy_encodings(files: Sequence[Path], skipped: Skipped) -> None:
    """Only Unicode can be recognised for certain, so show the user a line of each other file as it was read."""
    for file in files:
        content = read_bytes(file, SOURCE_MEGABYTES)
        if not content.isascii() and (encoding := encoding_of(content)) and "utf" not in encoding.lower():
            lines = enumerate(content.decode(encoding, errors="replace").splitlines(), 1)
            number, line = next((each for each in lines if not each[1].isascii()), (None, ""))
            cause = f"Files that are not valid UTF-8 and were read as {encoding}, which may garble them"
            skipped.guess(cause, line, Place(file, number))


def _posts(source: Source, repository: Path | None) -> Input | None:
    from tracegraph.loaders.docs.posts import POST_FORMATS, load_posts

    if not source.path.is_file() or source.path.suffix.lower() not in POST_FORMATS:
        return None
    return _input(source, repository, lambda _: {"Doc": load_posts(source.path, source.prefix)})


def _digest(source: Path, files: Sequence[Path]) -> str:
    """Return a file's SHA-256, or for a folder, that of what `sha256sum` prints for its files."""
    if source.is_file() and len(files) <= 1:
        return file_digest(source)
    top = f"{source.as_posix()}/"
    names = (file.as_posix() for file in files)
    listing = "".join(
        f"{file_digest(name)}  {name.removeprefix(top) if name.startswith(top) else posixpath.relpath(name, top)}\n"
        for name in names
    )
    return hashlib.sha256(listing.encode(errors="replace")).hexdigest()


def _input(source: Source, repository: Path | None, read: Callable[[Skipped], Tables]) -> Input:
    name, files = source.layer_name(repository), files_of(source)

    def load() -> Layer:
        tables = read(skipped := Skipped())
        _record_legacy_encodings(files if source.kind in _READ_WHOLE else (), skipped)
        return without_secrets(Layer(name, tables | {"Unread": skipped.table(name, repository)}))

    return Input(name, source.remembered_as(repository), _source_digest(source, files), load)


def _checked(columns: Columns) -> Columns:
    from tracegraph.loaders.issues import table as issues
    from tracegraph.loaders.links import table as links
    from tracegraph.loaders.requirements import table as requirements

    known = {**requirements.LAYOUT.fields, **links.LAYOUT.fields, **issues.LAYOUT.fields}
    if unknown := sorted(set(columns) - set(known)):
        raise TracegraphError(f"[columns] in the settings has no field '{unknown[0]}'. Use {', '.join(known)}.")
    return columns
