"""Works out from git which declared links are older than their requirement's present version."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import PurePosixPath

import pathspec
import polars as pl

from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.suspect.declared.displaced import Displacement, Displacements
from tracegraph.audit.suspect.declared.in_code import CodeHistory
from tracegraph.audit.suspect.declared.in_files import REPORT, SUFFIXES, TABLE, FileLinks
from tracegraph.audit.suspect.declared.links import DeclaredLink
from tracegraph.audit.suspect.declared.replay import Standing, Timelines
from tracegraph.audit.suspect.declared.sources import File, holding_requirements, steps_of, with_former_paths
from tracegraph.audit.suspect.declared.statements import Statement, Statements
from tracegraph.git.lineage import WORKING, Step, is_cut_off
from tracegraph.git.revisions import count_present
from tracegraph.loaders.code.languages import is_code
from tracegraph.loaders.files import suffix_of
from tracegraph.paths import is_test_file
from tracegraph.versions.attributes import COLUMNS
from tracegraph.versions.memory import Memory
from tracegraph.versions.old_sources import OldSource, old_sources
from tracegraph.versions.wordings import Wording, Wordings, watched_hash


class LacksHistory(Exception):
    """The clone lacks commits or files without which no link can be dated."""


class Dating:
    """One pass through the history. `tracked` has the files that git tracks now."""

    def __init__(self, snapshot: Snapshot, links: Sequence[DeclaredLink], tracked: set[str], memory: Memory) -> None:
        self._snapshot, self._links, self._tracked, self._memory = snapshot, links, tracked, memory
        self._history, self._settings, self._graph = snapshot.history, snapshot.settings, snapshot.stored
        rows = self._graph.select("Requirement", "id", "title", "text", "layer", *COLUMNS)
        rows = rows.with_columns(pl.col("path").str.strip_prefix(f"{self._history.folder.as_posix()}/"))
        self.rows = {row["id"]: row for row in rows.iter_rows(named=True)}
        self._linked_files = {end.path for link in links for end in link.pair if end.label in ("CodeElement", "Doc")}
        assert self._history.head
        paths = (row["path"] for row in self.rows.values() if row["path"] and not row["path"].startswith("/"))
        self._steps = steps_of(self._history, self._history.head, self._linked_files | set(paths) - tracked)

    @cached_property
    def timelines(self) -> Timelines:
        """The requirements' versions. They are read again, slowly, if reading changed files alone misses today's."""
        timelines = self._timelines(whole=False)
        if not self._snapshot.stale and any(
            self.rows[each]["path"] in self._tracked for each in self.misread(timelines)
        ):
            return self._timelines(whole=True)
        return timelines

    def misread(self, timelines: Timelines) -> set[str]:
        """Return the requirements that git's files do not give as the graph has them."""

        def is_same(row: Mapping[str, object], then: Mapping[str, object]) -> bool:
            is_equal = all((row[name] or None) == (then[name] or None) for name in ("title", "text", *COLUMNS))
            return is_equal or watched_hash(row, self._settings) == watched_hash(then, self._settings)

        last = timelines.last
        return {name for name, row in self.rows.items() if name not in last or not is_same(row, last[name].row)}

    def standings(self) -> dict[str, Standing]:
        """Follow the links of the requirements that ever changed, and those that may have no date."""
        timelines, every = self.timelines, self._settings.watch_tagged_code
        ends = ((end.id, link) for link in self._links for end in link.pair if end.label == "Requirement")
        watched = {name for name, link in ends if every or link.is_from_report or timelines.may_have_changed(name)}
        if not watched:
            return {}
        statements = Statements(self._graph, self._history.folder, timelines.known, watched)
        files = FileLinks(self._graph, self._history, self._settings, self._memory)
        sources = self._files_of_links(files)
        code_paths = set(filter(self._may_have_markers, self._paths))
        versions = self._versions_of(code_paths)
        self._check_present([*versions, *self._versions_of(set(sources))])
        mentions = self._code.mentions(versions)

        def said(step: Step, changes: Mapping[str, tuple[Wording | None, ...]]) -> Iterator[Statement]:
            for name, (old, new) in changes.items():
                yield from statements.of_fields(name, old, new)
            for path, blobs in step.edits.items():
                if path in sources:
                    yield from statements.of_file(files, path, *sources[path], blobs)
                elif path in code_paths:
                    yield from statements.of_code(self._code, mentions, path, blobs, always=step.commit == WORKING)

        return timelines.standings(watched, said)

    def displaced(self) -> dict[tuple[str, str], dict[str, Displacement]]:
        """Return the markers that have lost their definition, by requirement and file, and then by what they mark."""
        in_code = (link.target for link in self._links if link.target.label == "CodeElement")
        paths = set(filter(is_code, {each.path for each in in_code}))
        markers = list(Displacements(self._steps, self._code, self._check_present).among(paths))
        found = defaultdict[tuple[str, str], dict[str, Displacement]](dict)
        if markers:
            statements = Statements(self._graph, self._history.folder, self.timelines.known, self.rows)
            for path, (name, end), displacement in markers:
                for requirement in statements.in_marker(name):
                    found[requirement, path][end] = displacement
        return found

    @cached_property
    def _code(self) -> CodeHistory:
        return CodeHistory(self._history, self._settings.patterns, self._memory, self._has_tests)

    def _timelines(self, whole: bool) -> Timelines:
        wordings = (Wordings(each, self._history, self._settings, self._memory) for each in self._sources)
        return Timelines(self._steps, [list(each.along(self._steps, whole)) for each in wordings], set(self.rows))

    @cached_property
    def _sources(self) -> list[OldSource]:
        """The sources of requirements, once it is certain that the clone has all their versions."""
        found = []
        for layer, source in old_sources(self._graph, self._history.folder).items():
            self._check_whole(source)
            ids = {name for name, row in self.rows.items() if row["layer"] == layer}
            fitting = partial(holding_requirements, source, ids, self._history, self._settings, self._memory)
            found.append(with_former_paths(source, self._steps, fitting))
            if found[-1].former:
                self._check_whole(found[-1])
        return found

    def _check_whole(self, source: OldSource) -> None:
        for step in self._steps:
            if not step.parents and any(map(source.holds, step.edits)) and is_cut_off(self._history.folder, step):
                raise LacksHistory
        self._check_present(self._versions_of(set(filter(source.holds, self._paths))))

    def _check_present(self, files: Sequence[File]) -> None:
        blobs = {blob for _, blob in files if not blob.startswith("./")}
        if blobs and count_present(self._history.folder, blobs) < len(blobs):
            raise LacksHistory

    def _files_of_links(self, files: FileLinks) -> dict[str, tuple[str, str]]:
        """Return the way and the prefix of each file that ever was a table of links or a test report."""
        found: dict[str, tuple[str, str]] = {}
        for way, kind in ((REPORT, "tests"), (TABLE, "links")):
            for source in old_sources(self._graph, self._history.folder, kind).values():
                source = with_former_paths(source, self._steps, partial(files.sharing_links, way, source.prefix))
                paths = (path for path in self._paths if source.contains(path) and not is_code(path))
                # A report that git never had would date its links to the working tree, which proves nothing.
                paths = (path for path in paths if path in self._tracked or path in self._committed)
                found |= {
                    path: (way, source.prefix)
                    for path in paths
                    if path == source.root or suffix_of(path) in SUFFIXES[way]
                }
        return found

    def _may_have_markers(self, path: str) -> bool:
        is_source = is_code(path) or _kind_of(path) in self._other_kinds
        return is_source and (path in self._linked_files or not self._excluded.match_file(path))

    def _has_tests(self, path: str) -> bool:
        return self._has_results and (is_test_file(path) or path in self._reported_files)

    def _versions_of(self, paths: set[str]) -> list[File]:
        edits = ((path, step.edits[path][1]) for step in self._steps for path in step.edits if path in paths)
        return list(dict.fromkeys((path, blob) for path, blob in edits if blob))

    @cached_property
    def _committed(self) -> set[str]:
        return {path for step in self._steps[:-1] for path in step.edits}

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self._committed.union(self._steps[-1].edits))

    @cached_property
    def _other_kinds(self) -> set[str]:
        return {_kind_of(path) for path in self._linked_files if not is_code(path)}

    @cached_property
    def _excluded(self) -> pathspec.GitIgnoreSpec:
        return pathspec.GitIgnoreSpec.from_lines(self._settings.exclude)

    @cached_property
    def _has_results(self) -> bool:
        return bool(self._graph.count("TestResult"))

    @cached_property
    def _reported_files(self) -> set[str]:
        return {link.target.path for link in self._links if link.is_from_report}


def _kind_of(path: str) -> str:
    return suffix_of(path) or PurePosixPath(path).name
