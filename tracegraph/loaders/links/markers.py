"""Declares the links that markers in code and tests state, such as `@relation(REQ-1)`, and records those that fail."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from tracegraph.graph import Graph
from tracegraph.graph.names import is_one
from tracegraph.graph.refs import Ref
from tracegraph.graph.state import BuildState
from tracegraph.loaders.code.languages import is_code
from tracegraph.loaders.files import Folder
from tracegraph.loaders.formats.fences import with_fences
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.links.bodies import Bodies
from tracegraph.loaders.links.declared import DeclaredLinks, kind_of, stem_of
from tracegraph.loaders.links.definitions import definitions_in
from tracegraph.loaders.links.marked import MarkedFile
from tracegraph.loaders.links.other_files import SCRIPTS, is_prose, may_be_loaded, other_files
from tracegraph.loaders.links.styles import Marker, Style, styles
from tracegraph.loaders.links.unmarked import record_bare_ids
from tracegraph.settings import Patterns

_WHERE = "the code's markers"
_LOOK_ALIKES = "Texts that look like markers, but name no one requirement"
DEAD_MARKERS = "Markers in dead or commented-out code, which count for nothing"
_TAG_IN_A_DOCUMENT = re.compile(r"\s*(<!--\s*\[[^]]+\]\s*-->|\.\.\s+\[[^]]+\])\s*")
_TEST_DATA = re.compile(r"(^|/)(tests?/resources|test[-_]?data|(__)?fixtures(__)?)/")


def without_markers(text: str) -> str:
    """Remove the markers from a text. Line numbers do not change."""
    for style in styles(Patterns()):
        text = style.pattern.sub(partial(_blanked, style), text)
    return text


def _blanked(style: Style, found: re.Match[str]) -> str:
    marker = style.parse(found)
    return found[0] if marker.words and marker.words == set(marker.names) else "\n" * found[0].count("\n")


def files_to_watch(folder: Folder, graph: Graph, patterns: Patterns) -> dict[str, bool]:
    """Return the files that are not code and may give a link or a record. Say of each whether to load it.

    A file is loaded if it gives a link or loses one, so that only guesses rest on a file that the graph lacks.
    """
    files, trial = other_files(folder), DeclaredLinks(graph)
    marked = [file for file in _marked_files(files, patterns) if file.markers]
    allowed = may_be_loaded([file.path for file in marked], graph)
    linking = {file.path for file in marked if file.path in allowed for *_, found in _resolved(trial, file) if found}
    loaded = linking | (allowed & set(trial.skipped.table("code").filter(kind="lost")["path"]))
    watched = {*(file.path for file in marked), *files.filter(pl.col("id").str.contains(SCRIPTS))["id"]}
    return {path: path in loaded for path in sorted(watched)}


def add_markers(
    declared: DeclaredLinks, graph: Graph, patterns: Patterns, repository: Path | None, exclude: tuple[str, ...] = ()
) -> None:
    """Declare a link from each requirement that a marker names to the code that it marks."""
    if not graph.count("Requirement"):
        return
    code = graph.select("CodeElement", "id", "text", kind="file").drop_nulls()
    path = repository / BuildState.of(graph).code_folder_of(graph.sources) if repository else None
    is_there = path and path.is_dir() and "code" in graph.sources
    others = other_files(Folder(path, exclude, repository)) if path and is_there else code.clear()
    # A report quotes the markers of the tests that failed.
    known = pl.concat([code["id"], graph.select("TestResult", "report")["report"].drop_nulls().unique()])
    others = others.filter(~pl.col("id").is_in(known.implode()))
    loaded, unloaded = list(_marked_files(code, patterns)), list(_marked_files(others, patterns))
    for file in (*loaded, *unloaded):
        for marker in (each for each in file.markers if each.defines and not each.is_example and not each.is_dead):
            for name in marker.names:
                declared.stands_for.setdefault(marker.own_id(name), []).append(name)
    definitions, bodies = definitions_in(graph, (file.path for file in loaded)), Bodies(graph)
    for file in loaded:
        for marker, name, requirements in _resolved(declared, file):
            marked = bodies.in_place_of(file.marked(marker, definitions.get(file.path, [])))
            marked += bodies.in_ada(file.path, file.code_below(marker))
            targets = [Ref.of("CodeElement", each) for each in marked]
            evidence = f"{file.path} says {marker.written}."
            declared.add(
                requirements,
                targets,
                evidence,
                kind_of(marker.role),
                role=marker.role,
                covers_as=marker.covers_as and declared.type_towards(name, marker.covers_as),
                needs=[f"{each} of {marker.own_id(name)}" for each in marker.needs],
            )
    for file in unloaded:
        for marker, name, requirements in _resolved(declared, file):
            if section := _tagged_section(graph, file, marker):
                evidence, kind = f"{file.path} says {marker.written}.", declared.type_towards(name, marker.covers_as)
                declared.add(requirements, [section], evidence, role=marker.role, covers_as=kind)
            for each in () if section else requirements:
                place = Place(file.path, marker.line)
                declared.skipped.guess("Markers in files that are not loaded as code", marker.written, place, each)
    scripts = others.filter(pl.col("id").str.contains(SCRIPTS))
    record_bare_ids(declared, graph, pl.concat([code, scripts]), [*loaded, *unloaded])


def _tagged_section(graph: Graph, file: MarkedFile, marker: Marker) -> Ref | None:
    """Return the section that holds a tag. OpenFastTrace reads one that is a whole comment in Markdown or reST."""
    if not marker.covers_as or not _TAG_IN_A_DOCUMENT.fullmatch(file.lines[marker.line - 1]):
        return None
    *above, (_, is_example) = with_fences(file.lines[: marker.line])
    sections = dict(graph.select("Doc", "title", "id", path=file.path).iter_rows())
    headings = (line.strip("# ") for line, is_code in reversed(above) if not is_code and line.strip("# "))
    found = next((sections[each] for each in headings if each in sections), min(sections.values(), default=None))
    return Ref.of("Doc", found) if found and not is_example else None


def _marked_files(files: pl.DataFrame, patterns: Patterns) -> Iterator[MarkedFile]:
    known = styles(patterns)
    hints = pl.concat_list(pl.col("text").str.contains(style.hint) for style in known)
    for path, text, has in files.with_columns(has=hints).filter(pl.col("has").list.any()).iter_rows():
        yield MarkedFile(path, text, [style for style, is_there in zip(known, has, strict=True) if is_there])


def _resolved(declared: DeclaredLinks, file: MarkedFile) -> Iterator[tuple[Marker, str, list[Ref]]]:
    """Yield each name of each marker that counts, with its requirements, and record what is wrong with any."""
    skipped, in_code, in_prose = declared.skipped, is_code(file.path), is_prose(file.path)
    is_sample = in_prose or bool(_TEST_DATA.search(file.path))
    for marker in file.markers:
        place = Place(file.path, marker.line)
        # A marker may be a mere example in a document, in a test's data, or outside the comments of a script.
        is_certain = marker.is_certain and not is_sample and (in_code or file.leads_in(marker.line))
        if marker.names == ["skip"] or (marker.is_short and not declared.revisions):
            continue
        if file.is_skipped(marker):
            skipped.excluded("Markers that @relation(skip) turns off", marker.written, place)
        elif marker.is_example and in_prose:
            skipped.excluded("Markers that a document quotes", marker.written, place)
        elif marker.is_example:
            for each in _named_in(declared, marker):
                skipped.guess("Markers in strings or backticks, taken for examples", marker.written, place, each)
        elif marker.is_dead and not in_prose:
            for each in _named_in(declared, marker):
                skipped.guess(DEAD_MARKERS, marker.written, place, each)
        elif not marker.names:
            record = skipped.lost if is_certain and _named_in(declared, marker) else skipped.guess
            record("Markers that are malformed or not closed", marker.written, place)
        else:
            if id(marker) in file.unpaired:
                record = skipped.lost if is_certain else skipped.guess
                record("Ranges of markers that lack their start or their end", marker.written, place)
            for name in marker.names if marker.scope != "range_end" else ():
                yield marker, name, _requirements(declared, name, marker, place, is_certain)


def _requirements(declared: DeclaredLinks, name: str, marker: Marker, place: Place, is_certain: bool) -> list[Ref]:
    if marker.is_short:
        fitting = declared.revisions.ending_in(name)
        if len(fitting) != 1:
            declared.skipped.guess("Short markers that fit no item, or several", marker.written, place)
        return fitting if len(fitting) == 1 else []
    if name in marker.words:
        return _meant_by_word(declared, name, marker, place, is_certain)
    if is_certain or is_one(declared.names.find(name, ["Requirement"])):
        return declared.find(_WHERE, name, place, ["Requirement"])
    declared.skipped.guess(_LOOK_ALIKES, marker.written, place)
    return []


def _meant_by_word(declared: DeclaredLinks, word: str, marker: Marker, place: Place, is_certain: bool) -> list[Ref]:
    """Resolve what may be an id, a type or the start of a sentence. Only the project's own ids can tell."""
    is_id = any(each.id == word or each.id.endswith(f":{word}") for each in declared.names.find(word, ["Requirement"]))
    stem = stem_of(word)
    if is_id or (is_certain and stem and stem in declared.stems):
        return declared.find(_WHERE, word, place, ["Requirement"])
    could_be_id = declared.has_unnumbered_ids or any(map(str.isdigit, word))
    if could_be_id and (stem or (word == marker.names[0] and "" in declared.stems)):
        declared.skipped.guess(_LOOK_ALIKES, marker.written, place)
    return []


def _named_in(declared: DeclaredLinks, marker: Marker) -> list[Ref]:
    """Return the requirements that any word of a marker could mean."""
    words = re.findall(r"[^\W\d][\w.~/-]*\w", marker.written.replace("->", " "))
    return [
        each for word in words for each in declared.names.find(word, ["Requirement"]) or declared.revisions.of(word)
    ]
