"""Runs the rules that need a graph on a checkout and on its base, and keeps the findings that the base lacks.

Each side is read with its own settings, decisions and baseline. So a finding is new if the change brought it, and also
if the change brought its rule or took away what excused it. Wherever the base cannot be known, the finding is new.
"""

import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tracegraph.audit import status
from tracegraph.audit.check.accepting import Accepting
from tracegraph.audit.check.checkout import Checkout
from tracegraph.audit.check.result import Check, chosen_rules
from tracegraph.audit.check.whole import LINK_PARTS, judged
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.status.statuses import Statuses
from tracegraph.cache import cached_in
from tracegraph.errors import TracegraphError
from tracegraph.git import tracked_files
from tracegraph.git.comparing import check_out
from tracegraph.git.diffs import edits_between
from tracegraph.git.revisions import changed_paths
from tracegraph.graph import Graph
from tracegraph.jobs import ingest, reading
from tracegraph.jobs.draft import Draft
from tracegraph.loaders.formats.places import portable
from tracegraph.loaders.sources import REPOSITORIES, Source, remembered
from tracegraph.settings import FILE_NAME, SOURCE_KINDS, read_settings
from tracegraph.store import open_store

Row = dict[str, Any]
_REPORTS = ("tests", "coverage")
_ASKS_FOR_RESULTS = re.compile(r"(?i)\b(TestResult|RESULT_OF|RUNS)\b")


def new_findings(checkout: Checkout, base: str, rules: Sequence[str], baseline: Path | None) -> Check:
    with TemporaryDirectory(prefix="tracegraph-") as name, cached_in((scratch := Path(name).resolve()) / "cache"):
        with _facts(checkout, Graph(), scratch / "head") as snapshot:
            result = replace(judged(snapshot, rules, baseline, parts=LINK_PARTS), settled=[])
            if not snapshot.graph.count("Requirement"):
                idle = status.RULES - {row["rule"] for row in result.rows}
                result.not_run.update((name, "The project has no requirements.") for name in rules if name in idle)
            if not result.rows:
                return result
            sources, is_about_results = _Sources(checkout, snapshot.stored, base), _about_results(snapshot)
        check_out(checkout.top, base, folder := scratch / "checkout" / checkout.top.name)
        try:
            with _facts(sources.checkout_at(folder), snapshot.stored, scratch / "base") as earlier:
                old = _rows_at_the_base(earlier, rules, baseline and _moved(baseline.resolve(), checkout.top, folder))
                was_about_results = _about_results(earlier)
        except TracegraphError as error:
            reason = str(error).replace(f"{folder}/", "").replace(str(folder), ".")
            return replace(result, warnings=[f"Every finding counts as new, as the base cannot be checked: {reason}"])
    renamed = {each.old_path: each.path for each in edits_between(checkout.top, base) if each.old_path != each.path}
    by_entry = {entry: row for row in old for entry in row["entries"]}
    entries = {entry for row in result.rows for entry in row["entries"]}
    accepted = Accepting(snapshot, renamed.get, base).matched(entries, set(by_entry))

    def is_old(row: Row) -> bool:
        if not all(entry in accepted for entry in row["entries"]):
            return False
        same = [by_entry[accepted[entry]] for entry in row["entries"]]
        if not row["new"] or not all(each["new"] for each in same):
            return not row["new"]
        # Without the report, the base has no result for a test that the change then deletes.
        return sources.has_reports_of_the_base or not (is_about_results(row) or any(map(was_about_results, same)))

    result.rows[:] = [row for row in result.rows if not is_old(row)]
    return result


def _rows_at_the_base(snapshot: Snapshot, rules: Sequence[str], baseline: Path | None) -> list[Row]:
    """Run those of the rules that the base has. It may also lack the baseline that was named."""
    known = chosen_rules(snapshot.settings, ())
    if not (shared := [name for name in rules if name in known]):
        return []
    return judged(snapshot, shared, baseline if baseline and baseline.is_file() else None, parts=LINK_PARTS).rows


@contextmanager
def _facts(checkout: Checkout, known: Graph, store_folder: Path) -> Iterator[Snapshot]:
    """Read a checkout's facts into memory, as an update of the graph `known`. Only Cypher needs them in a store."""
    chosen = checkout.name if checkout.is_name_chosen else ""
    draft = Draft(known, checkout.settings, name=chosen, allowed=checkout.allowed)
    reading.read_sources(draft, checkout.code, dict.fromkeys(SOURCE_KINDS, ()) | dict(checkout.named))
    with closing(open_store(store_folder)) as store:
        if checkout.settings.rules:
            reading.find_mentions(draft)
            store.write(checkout.name, draft.graph)
        yield Snapshot(store, checkout.name, draft.graph, checkout.settings.folder)


def _about_results(snapshot: Snapshot) -> Callable[[Row], bool]:
    """Return a test of whether a finding could go away with another test report."""
    own = {rule.name for rule in snapshot.settings.rules if _ASKS_FOR_RESULTS.search(rule.cypher)}
    untested = set()
    if snapshot.graph.count("Requirement"):
        verdicts = snapshot.once(Statuses).verdicts
        # Where only a report ties tests to requirements, any requirement may have had a test in the base's report.
        if not any(snapshot.evidence.results(each) and not parts.tests for each, parts in verdicts.parts.items()):
            untested = {each.id for each, verdict in verdicts.of.items() if verdict.verified == "no test"}
    return lambda row: (
        row["rule"] in {"failing", "stale", *own} or (row["rule"] == "unverified" and row["subject"] not in untested)
    )


class _Sources:
    """Tells which of a checkout's sources git can give as they were at the base."""

    def __init__(self, checkout: Checkout, graph: Graph, base: str) -> None:
        self._checkout, self._base = checkout, base
        self._tracked = {checkout.top / each for each in tracked_files(checkout.top)}
        self._by_kind = {kind: remembered(graph, kind, checkout.top) for kind in SOURCE_KINDS}
        self.has_reports_of_the_base = all(self._is_tracked(each) for kind in _REPORTS for each in self._by_kind[kind])

    def checkout_at(self, folder: Path) -> Checkout:
        """Describe the project in a checkout of the base."""
        now, named = self._checkout, {}
        for kind, sources in self._by_kind.items():
            if kind in now.named or not all(map(self._is_tracked, sources)):
                named[kind] = [name for each in sources if (name := self._at_the_base(each, folder))] or [""]
        home, settings = _moved(now.settings.folder, now.top, folder), now.settings.folder / FILE_NAME
        if settings.is_file() and settings not in self._tracked and home.is_dir() and not (home / FILE_NAME).exists():
            shutil.copyfile(settings, home / FILE_NAME)
        code = _moved(now.code, now.top, folder)
        return replace(now, top=folder, code=code, settings=read_settings(home).seen_from(folder), named=named)

    def _at_the_base(self, source: Source, folder: Path) -> str | None:
        """Issues and other repositories are no part of a change. Any other untracked source describes only HEAD."""
        top = self._checkout.top
        name = portable(source.path, top)
        if self._is_tracked(source):
            moved = replace(source, path=_moved(source.path, top, folder))
            return moved.remembered_as(None) if moved.path.exists() else None
        if source.kind in ("requirements", "links"):
            raise TracegraphError(f"git does not track {name}.")
        if source.kind == REPOSITORIES and source.path in self._tracked and name in changed_paths(top, self._base):
            raise TracegraphError(f"The change moves the submodule {name}.")
        return source.remembered_as(None) if source.kind in ("issues", REPOSITORIES) else None

    def _is_tracked(self, source: Source) -> bool:
        if source.tracker or source.kind == REPOSITORIES:
            return False
        if source.kind == "docs":
            return any(each.is_relative_to(source.path) for each in self._tracked)
        files = ingest.files_of(source)
        return bool(files) and self._tracked.issuperset(files)


def _moved(path: Path, top: Path, folder: Path) -> Path:
    return folder / path.relative_to(top) if path.is_relative_to(top) else path
