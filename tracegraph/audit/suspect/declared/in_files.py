"""Finds the links that a commit added to or took from a table of links or a test report."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from tracegraph.audit.suspect.declared.sources import File
from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph
from tracegraph.graph.names import LINKABLE, Names
from tracegraph.graph.refs import Ref
from tracegraph.loaders.files import suffix_of
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.formats.tables import TABLE_SUFFIXES
from tracegraph.loaders.links.declared import DeclaredLinks
from tracegraph.settings import Settings
from tracegraph.versions.history import FileHistory
from tracegraph.versions.memory import Memory

TABLE, REPORT = "table", "report"
SUFFIXES = {TABLE: (*TABLE_SUFFIXES, ".xml"), REPORT: (".xml", ".trx")}
Pair = tuple[str, str, str, str]
"""Two names, each followed by the labels that it may have. In a report, a test's name is followed by its path."""
_Question = tuple[str, str, str]


class _AskedNames(Names):
    """How a table is read depends on which of its cells name artifacts. These names note each such question."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.answers: dict[_Question, bool] = {}

    def find(self, written: str, labels: Sequence[str] = LINKABLE, prefix: str | None = "") -> list[Ref]:
        found = super().find(written, labels, prefix)
        self.answers[written, " ".join(labels), prefix or ""] = bool(found)
        return found


class FileLinks:
    def __init__(self, graph: Graph, history: FileHistory, settings: Settings, memory: Memory) -> None:
        self._history, self._settings, self._memory = history, settings, memory
        self._declared = DeclaredLinks(graph)
        self._declared.names = self._names = _AskedNames(graph)
        self._pairs = lru_cache(8)(self._read)

    def changes(self, way: str, path: str, prefix: str, blobs: Sequence[str | None]) -> tuple[list[Pair], list[Pair]]:
        """Return the pairs that went and those that came between two blobs. A file that cannot be read has none."""
        key, is_committed = f"{way} {path} {prefix} {blobs}", not any((each or "").startswith("./") for each in blobs)
        kept = self._memory.get(key) if is_committed else None
        if kept and all(bool(self._names.find(w, labels.split(), p)) == was for (w, labels, p), was in kept[2]):
            return list(map(tuple, kept[0])), list(map(tuple, kept[1]))
        (old, asked), (new, more) = (self._pairs(way, path, prefix, blob) for blob in blobs)
        gone, come = sorted(old - new), sorted(new - old)
        self._memory.put({key: [gone, come, list((asked | more).items())]} if is_committed else {})
        return gone, come

    def sharing_links(self, way: str, prefix: str, files: list[File], others: list[File]) -> Iterator[str]:
        """Yield the paths of those files that have a link which one of the others has too."""

        def links(file: File) -> set[tuple[str, str]]:
            pairs = (
                self.changes(way, file[0], prefix, (None, file[1]))[1] if suffix_of(file[0]) in SUFFIXES[way] else []
            )
            return {(each[0], each[2]) for each in pairs}

        held = {path: found for path, blob in files if (found := links((path, blob)))}
        theirs = {each for file in others for each in links(file)} if held else set()
        return (path for path, found in held.items() if not theirs.isdisjoint(found))

    def _read(self, way: str, path: str, prefix: str, blob: str | None) -> tuple[set[Pair], dict[_Question, bool]]:
        self._names.answers = {}
        with TemporaryDirectory() as folder, suppress(TracegraphError):
            file = Path(folder, f"old{PurePosixPath(path).suffix}")
            if file.write_bytes(self._history.content(blob)):
                pairs = set(self._in_table(file, prefix) if way == TABLE else _in_report(file))
                return pairs, dict(self._names.answers)
        return set(), dict(self._names.answers)

    def _in_table(self, file: Path, prefix: str) -> Iterator[Pair]:
        from tracegraph.loaders.links.table import named_rows

        for _, _, ((firsts, labels), *others) in named_rows(file, self._declared, prefix, self._settings.columns):
            for names, their in others:
                yield from ((one, " ".join(labels), other, " ".join(their)) for one in firsts for other in names)


def _in_report(file: Path) -> Iterator[Pair]:
    from tracegraph.loaders.results import reports_in

    for results in reports_in(file, Skipped()):
        yield from ((name, "Requirement", each.name, each.path) for each in results for name in each.requirements)
