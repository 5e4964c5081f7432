"""Resolves the ways in which a requirement points into a file: by lines, by a definition's name, or by a keyword."""

import os
import re
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

import polars as pl

from tracegraph.graph import Graph
from tracegraph.graph.names import is_one
from tracegraph.graph.refs import Ref
from tracegraph.loaders.files import Folder
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.links.bodies import Bodies
from tracegraph.loaders.links.declared import DeclaredLinks
from tracegraph.loaders.links.definitions import Definition, around, definitions_in, within
from tracegraph.loaders.links.other_files import other_files

_UNLOADED = "Links to files that are not loaded as code"
_TARGET = re.compile(r"(?P<path>.+?)(?:::(?P<name>.+)|:(?P<first>\d{1,9})-(?P<last>\d{1,9}))?", re.DOTALL)


class CodeTargets:
    def __init__(self, declared: DeclaredLinks, graph: Graph, repository: Path | None) -> None:
        self._declared, self._graph, self._repository = declared, graph, repository
        self._bodies = Bodies(graph)
        self._definitions = cache(lambda path: definitions_in(graph, [path]).get(path, []))

    def named(self, written: str, place: Place, owner: Ref) -> list[Ref] | None:
        """Resolve `PATH`, `PATH:FIRST-LAST`, `PATH::NAME` or `PATH::/PATTERN/`. Return None if it is none of them."""
        if not (target := _TARGET.fullmatch(written)):
            return None
        if not (file := self._file(target["path"], place)):
            return [] if self._is_unloaded(target["path"], written, place, owner) else None
        definitions = self._definitions(file)
        if target["first"]:
            lines = int(target["first"]), int(target["last"])
            if lines[0] > self._text(file).count("\n") + 1:
                return None
            return _refs(self._bodies.in_place_of(within(definitions, *lines) or around(definitions, *lines) or [file]))
        if not target["name"]:
            return _refs([file])
        if found := self._defined(file, target["name"], definitions):
            return _refs(self._bodies.in_place_of(found))
        # A local name, or a function in a language that has no parser.
        words = re.findall(r"\w{2,}", target["name"].lower())
        is_named = bool(words) and words[-1] in re.findall(r"\w+", self._text(file).lower())
        if is_named or (target["name"].startswith("/") and not definitions):
            cause = "Links to a part of a file that is not a known definition, made to the whole file"
            self._declared.skipped.guess(cause, written, place, owner)
            return _refs([file])
        return None

    def holding(self, written: str, place: Place, owner: Ref) -> list[Ref]:
        """Resolve Doorstop's `PATH::KEYWORD` to the definition that holds it, and a bare keyword to its files."""
        path, _, keyword = written.partition("::")
        if keyword and (file := self._file(path, place)):
            found = self._holder(file, keyword)
        elif keyword and self._is_unloaded(path, written, place, owner):
            return []
        else:
            holders = self._files.filter(pl.col("text").str.contains(rf"(^|\W){pl.escape_regex(written)}(\W|$)"))
            found = list(self._files.filter(name=written)["id"]) or list(holders["id"])
        if not found and not keyword and self._is_in_other_file(written):
            self._declared.skipped.guess(_UNLOADED, written, place, owner)
        elif not found:
            self._declared.skipped.lost("Keywords of requirements that no source file holds", written, place, owner)
        return _refs(found)

    def _is_in_other_file(self, keyword: str) -> bool:
        """Doorstop looks for a keyword in every text file, and takes a file's name for one too."""
        holds = pl.col("text").str.contains(rf"(^|\W){pl.escape_regex(keyword)}(\W|$)")
        return not self._others.filter(holds | (pl.col("id").str.split("/").list.last() == keyword)).is_empty()

    @cached_property
    def _others(self) -> pl.DataFrame:
        """These are the files that are neither code nor a source of requirements, which would name the keyword."""
        if not self._repository:
            return self._files.clear()
        sources = self._graph.select("Requirement", "path")["path"].drop_nulls()
        return other_files(Folder(self._repository)).filter(~pl.col("id").is_in(sources.implode()))

    def _holder(self, file: str, keyword: str) -> list[str]:
        text, definitions = self._text(file), self._definitions(file)
        if not (found := re.search(rf"(?<!\w){re.escape(keyword)}(?!\w)", text)):
            return []
        line = text.count("\n", 0, found.start()) + 1
        return self._bodies.in_place_of(self._by_name(file, keyword) or around(definitions, line, line) or [file])

    def _defined(self, file: str, name: str, definitions: list[Definition]) -> list[str]:
        if len(name) > 2 and name[0] == name[-1] == "/":
            ids = pl.Series([each.id for each in definitions], dtype=pl.String)
            # Polars' patterns cannot backtrack, and one that it refuses fits nothing.
            return list(ids.filter(ids.str.strip_prefix(f"{file}::").str.contains(name[1:-1], strict=False)))
        # Rust's paths start at the crate, and ours at the file.
        parts = name.split("::")[-10:]
        return next(filter(None, (self._by_name(file, "::".join(parts[start:])) for start in range(len(parts)))), [])

    def _by_name(self, file: str, name: str) -> list[str]:
        found = self._declared.names.find(f"{file}::{name}", ["CodeElement"])
        return [each.id for each in found if each.path == file and each.fragment] if is_one(found) else []

    def _file(self, path: str, place: Place) -> str | None:
        """Return the one file that a path fits. Of several, the one nearest to the requirement is meant."""
        found = {each.id for each in self._declared.names.find(path, ["CodeElement"])} & self._rows.keys()
        nearest = (each for each in _from_above(path, place) if each in found)
        return found.pop() if len(found) == 1 else next(nearest, None)

    def _is_unloaded(self, path: str, written: str, place: Place, owner: Ref) -> bool:
        """Record a link to a file that exists, so that it is not taken for a broken link."""
        inside = (each for each in _from_above(path, place) if each[0] != "/" and ".." not in each.split("/"))
        if not self._repository or not any(os.path.isfile(self._repository / each) for each in inside):  # noqa: PTH113
            return False
        self._declared.skipped.guess(_UNLOADED, written, place, owner)
        return True

    def _text(self, file: str) -> str:
        return self._files["text"][self._rows[file]] or ""

    @cached_property
    def _files(self) -> pl.DataFrame:
        return self._graph.select("CodeElement", "id", "name", "text", kind="file")

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {each: row for row, each in enumerate(self._graph.select("CodeElement", "id", kind="file")["id"])}


def _from_above(path: str, place: Place) -> list[str]:
    """Return a path as it reads from each folder above a requirement's file, and from the repository's top."""
    return [str(folder / path.replace("\\", "/")) for folder in (*PurePosixPath(place.file).parents, PurePosixPath())]


def _refs(ids: list[str]) -> list[Ref]:
    return [Ref.of("CodeElement", each) for each in ids]
