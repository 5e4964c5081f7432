"""Finds the commits that add, move or drop a marker, or the id in a test's name, and what each one then marks.

Every version of every source file is searched, which is quick. It is parsed only if such a commit changed it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import compress
from typing import Any

from tracegraph.audit.suspect.declared.slots import Declaration
from tracegraph.audit.suspect.declared.sources import File
from tracegraph.errors import TracegraphError
from tracegraph.identifiers import spaced
from tracegraph.loaders.code.languages import language_of
from tracegraph.loaders.files import FILE_MEGABYTES
from tracegraph.loaders.formats.text import decoded
from tracegraph.loaders.links.definitions import Definition
from tracegraph.loaders.links.marked import MarkedFile
from tracegraph.loaders.links.styles import Marker, styles
from tracegraph.paths import is_test_file
from tracegraph.progress import stage
from tracegraph.settings import Patterns
from tracegraph.versions.fingerprints import hash_of
from tracegraph.versions.history import FileHistory
from tracegraph.versions.memory import Memory

MARKER, TEST_NAME = "marker", "test name"
_FILES_AT_ONCE = 500
_WORD_AND_NUMBER = re.compile(r"(?:(?<![A-Z])[A-Z]++|(?<![A-Za-z])[a-z]++|[A-Z][a-z]++)[-_.~ ]?\d++")
_COMMENT = re.compile(r"\s*(//|/?\*|#(?!\[)|--)")
_FEWEST_WORDS = 4


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", spaced(text).lower())


def key_of(requirement: str) -> str:
    """Return the last word of an id with its number, by which `SW-12` is sought in `test_sw_12`, or else nothing."""
    found = _WORD_AND_NUMBER.findall(requirement)
    return "".join(words_of(found[-1])) if found else ""


class CodeHistory:
    """`has_tests` says of a path whether its tests can name a requirement without a marker."""

    def __init__(
        self, history: FileHistory, patterns: Patterns, memory: Memory, has_tests: Callable[[str], bool]
    ) -> None:
        self._history, self._patterns, self._memory, self._has_tests = history, patterns, memory, has_tests
        self.declarations = lru_cache(256)(self._declarations)

    def mentions(self, files: Collection[File]) -> dict[File, list[dict[str, Any]]]:
        """Return for each file the markers by the name in them, and how often each `key_of` an id occurs."""
        keys = {file: f"mentions {self._has_tests(file[0])} {file[1]}" for file in files}
        found = {file: self._kept(file, key) for file, key in keys.items()}
        missing = [file for file, each in found.items() if each is None]
        with stage("Searching the history for markers", len(missing)) as advance:
            for start in range(0, len(missing), _FILES_AT_ONCE):
                some = missing[start : start + _FILES_AT_ONCE]
                texts = dict(zip(some, self._texts(some), strict=True))
                markers = {some[int(n)]: each for n, each in self._markers_by_name(list(texts.values()))}
                for file, text in texts.items():
                    numbered = Counter(_WORD_AND_NUMBER.findall(text) if self._has_tests(file[0]) else ())
                    counts = Counter[str]()
                    for written, count in numbered.items():
                        counts[re.sub(r"[\W_]", "", written).lower()] += count
                    found[file] = [markers.get(file, {}), counts]
                    self._keep(file, keys[file], found[file])
                advance(len(some))
        return found

    def marked(self, file: File) -> tuple[MarkedFile, str]:
        [text] = self._texts([file])
        return MarkedFile(file[0], text, styles(self._patterns)), text

    def derived(self, name: str, files: Sequence[File], derive: Callable[[MarkedFile], Any]) -> dict[File, Any]:
        """Return what a function makes of each file's markers. That is cached under `name`."""
        import polars as pl

        found = {file: self._kept(file, f"{name} {file}") for file in files}
        missing, known = [file for file, each in found.items() if each is None], styles(self._patterns)
        for start in range(0, len(missing), _FILES_AT_ONCE):
            texts = self._texts(some := missing[start : start + _FILES_AT_ONCE])
            hints = [pl.Series(texts, dtype=pl.String).str.contains(style.hint).to_list() for style in known]
            for file, text, *has in zip(some, texts, *hints, strict=True):
                found[file] = derive(MarkedFile(file[0], text, list(compress(known, has))))
                self._keep(file, f"{name} {file}", found[file])
        return found

    def _markers_by_name(self, texts: Sequence[str]) -> Iterator[tuple[int, dict[str, list[str]]]]:
        import polars as pl

        known = styles(self._patterns)
        column = pl.Series(texts, dtype=pl.String)
        found: dict[int, dict[str, list[str]]] = defaultdict(dict)
        for style in known:
            for number in column.str.contains(style.hint).arg_true():
                for match in style.pattern.finditer(texts[number]):
                    for name in style.parse(match).names:
                        found[number].setdefault(name, []).append(_pin(name, match[0]))
        return iter(found.items())

    def _declarations(self, file: File) -> dict[str, dict[str, list[Declaration]]]:
        """Return a file's declarations by their way, and then by the name in the marker or the words of the line."""
        key = f"declarations {self._has_tests(file[0])} {file}"
        if (rows := self._kept(file, key)) is None:
            self._keep(file, key, rows := self._parsed(file))
        ends, stated = rows
        role = "test" if is_test_file(file[0]) else "code"
        found: dict[str, dict[str, list[Declaration]]] = {MARKER: {}, TEST_NAME: {}}
        words = {end: frozenset(each[1]) for end, each in ends.items()}
        for way, written, end, pin in stated:
            name, pins = end.partition("::")[2] or end.rpartition("/")[2], (pin,) if pin else ()
            declaration = Declaration(way, f"CodeElement:{end}", role, name, ends[end][0], words[end], pins)
            found[way].setdefault(written, []).append(declaration)
        return found

    def _parsed(self, file: File) -> tuple[dict[str, tuple[str, list[str]]], list[tuple[str, str, str, str]]]:
        path, (marked, text) = file[0], self.marked(file)
        elements = elements_of(path, text)
        definitions = definitions_of(elements)
        stated = [
            (MARKER, name, end, _pin(name, marker.written))
            for marker in live_markers(marked)
            for end in marked.marked(marker, definitions)
            for name in marker.names
        ]
        lines = text.split("\n")
        in_markers = {line for each in marked.markers for line in range(each.line, each.last_line + 1)}
        for number, line in enumerate(lines if self._has_tests(path) else (), 1):
            if number not in in_markers and _WORD_AND_NUMBER.search(line[:500]) and not _COMMENT.match(line):
                ends = marked.marked(Marker([], line=number), definitions)
                stated += [(TEST_NAME, " ".join(words_of(line[:500])), end, "") for end in ends]
        code = [line if not _COMMENT.match(line) and n not in in_markers else "" for n, line in enumerate(lines, 1)]
        wanted = {end for _, _, end, _ in stated}
        ends_by_id = {each.id: _told_by(each, code) for each in elements if each.id in wanted}
        return ends_by_id, stated

    def _texts(self, files: Sequence[File]) -> list[str]:
        texts = []
        for (path, _), content in zip(files, self._history.contents([blob for _, blob in files]), strict=True):
            try:
                texts.append(decoded(content, path) if len(content) <= FILE_MEGABYTES << 20 else "")
            except TracegraphError:
                texts.append("")
        return texts

    def _kept(self, file: File, key: str) -> Any:
        return None if file[1].startswith("./") else self._memory.get(key)

    def _keep(self, file: File, key: str, value: Any) -> None:
        """A file of the working tree is named by its path and not by its content, and so is not kept."""
        self._memory.put({} if file[1].startswith("./") else {key: value})


def _pin(name: str, marker: str) -> str:
    """Return the revision that follows a name, as in LOBSTER's `Brakes.Stop@2`."""
    found = re.search(rf"{re.escape(name)}@(\w+)", marker) if f"{name}@" in marker else None
    return found[1] if found else ""


def live_markers(marked: MarkedFile) -> list[Marker]:
    return [e for e in marked.markers if not (e.is_example or e.scope == "range_end" or marked.is_skipped(e))]


def definitions_of(elements: Sequence[Any]) -> list[Definition]:
    found = (
        Definition(each.id, each.kind, each.start_line, each.end_line) for each in elements[1:] if _is_markable(each)
    )
    return sorted(found, key=lambda each: (each.start, -each.end, each.id))


def elements_of(path: str, text: str) -> list[Any]:
    from tracegraph.loaders.code.elements import Definitions

    definitions = Definitions(path, text)
    with suppress(RecursionError):
        language_of(path).parse(definitions, definitions.source)
    return definitions.elements


def _is_markable(element: Any) -> bool:
    return element.kind != "field" or "macro" in element.contract.traits


def _told_by(element: Any, code: Sequence[str]) -> tuple[str, list[str]]:
    """Return a hash of an element's words without its name, and its words. Only hashes are kept, so no secret is."""
    words = re.findall(r"\w+", "\n".join(code[element.start_line - 1 : element.end_line]))
    body = [each for each in words if each != element.name]
    told = sorted({hash_of([each])[:6] for each in {*body, *words_of(element.name)}})
    return hash_of(body) if len(body) >= _FEWEST_WORDS else "", told[:200]
