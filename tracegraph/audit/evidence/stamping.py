"""Writes a stamp, unless there are signs that the code has changed since the tests ran."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from tracegraph.audit.evidence.commits import Commits
from tracegraph.audit.evidence.hashes import Hashes, hashes_of, text_digest
from tracegraph.audit.evidence.stamps import SUFFIX, Stamp, Stamps, stamp_path
from tracegraph.errors import TracegraphError
from tracegraph.git.diffs import edits_between
from tracegraph.jobs.repositories import other_folders
from tracegraph.loaders.code.languages import is_code
from tracegraph.loaders.confinement import check_setting
from tracegraph.loaders.files import Folder, made_by_machine
from tracegraph.loaders.formats.places import portable
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.results import report_files, reports_in
from tracegraph.loaders.results.runs import Run, report_digest, time_of
from tracegraph.loaders.sources import REPOSITORIES, Source
from tracegraph.settings import GRAPH_FOLDER, Settings
from tracegraph.versions.files import label_for

_LARGEST_OTHER = 100_000
_SCRIPTS = (".robot", ".resource", ".feature")


def write_stamps(
    written: Sequence[str | Path], settings: Settings, top: Path, allowed: Sequence[Path], force: bool
) -> list[Path]:
    """Stamp each report or folder of reports, by default those in the settings. Return the files that were written."""
    paths = [Source.named("tests", each).path for each in written]
    paths = paths or [each.path for each in _in_settings("tests", settings, allowed)]
    if not paths:
        raise TracegraphError("Name the test report or the folder of reports, as in `tracegraph stamp junit.xml`.")
    runs = {path: list(_runs_in(path, top)) for path in paths}
    code = _Checkout(settings, top, allowed, {top / each.report for some in runs.values() for each in some})
    for run in () if force else (each for some in runs.values() for each in some):
        if changed := code.changed_after(run):
            raise TracegraphError(
                f"{changed} changed after {run.report} was written, so the report may not be of this code. Run the "
                "tests again, or delete a report that is left from an earlier run. If you are sure, add --force."
            )
    now, texts = datetime.now(UTC).isoformat(), {path: text_digest(text) for path, text in code.texts.items()}
    for path, some in runs.items():
        Stamp(now, sorted({each.digest for each in some}), texts, code.hashes).write(stamp_path(path))
    return list(map(stamp_path, runs))


def _in_settings(kind: str, settings: Settings, allowed: Sequence[Path]) -> list[Source]:
    sources = [Source.named(kind, each, settings.folder) for each in getattr(settings, kind)]
    for each in sources:
        check_setting(each.path, settings.folder, allowed)
    return sources


def _runs_in(path: Path, top: Path) -> Iterator[Run]:
    """Yield each report's earliest run."""
    reports = {file: [each for one in reports_in(file, Skipped()) for each in one] for file in report_files(path)}
    if not any(reports.values()):
        raise TracegraphError(f"{path} holds no test result. Give JUnit XML, as from pytest --junitxml.")
    for file, results in reports.items():
        times = filter(None, map(time_of, {each.time for each in results}))
        if results:
            yield Run(portable(file, top), report_digest(file), min(times, key=_latest_reading, default=None))


def _latest_reading(time: datetime) -> float:
    """A time without a zone is either UTC or this machine's. A runner may have cut off a fraction of a second."""
    return max(time.timestamp(), time.replace(tzinfo=time.tzinfo or UTC).timestamp()) + (not time.microsecond)


class _Checkout:
    """The project's files as they are now, including those that are not yet added to git."""

    def __init__(self, settings: Settings, top: Path, allowed: Sequence[Path], reports: set[Path]) -> None:
        home = settings.folder if settings.folder.is_relative_to(top) else top
        others = other_folders(_in_settings(REPOSITORIES, settings, allowed), top, settings.exclude)
        self._top, self._stamps = top, Stamps(top)
        self._commits = Commits(top, (portable(each, top) for each in reports))
        self.texts: dict[str, str] = {}
        self._written: dict[str, float] = {}
        for prefix, path in {"": home, **{f"{name}/": each.path for name, each in others.items()}}.items():
            folder = Folder(path, settings.exclude, top, named=True)
            for name in folder.names(_may_be_code):
                if (file := folder.base / name) not in reports and (text := folder.read(name)) is not None:
                    self.texts[prefix + name] = text
                    if is_code(name) or name.endswith(_SCRIPTS):
                        self._written[prefix + name] = file.stat().st_mtime
        small = {path: text for path, text in self.texts.items() if _is_worth_parsing(path, text)}
        self.hashes = dict(sorted(hashes_of(small, top).items()))

    def changed_after(self, run: Run) -> str | None:
        """Return a file that has changed since a run, if there is a sign of one.

        The times at which files were written can only keep a stamp from being made. No verdict depends on them.
        """
        file = self._top / run.report
        saved = file.stat().st_mtime
        if found := self._stamps.of(file, run.digest):
            changed = _differing(found[1].hashes, self.hashes, self._written)
            # A report without a time can come out the same, byte for byte, when the tests are run again.
            if not changed or run.time or saved <= found[0].stat().st_mtime:
                return changed
        ran = min(saved, _latest_reading(run.time)) if run.time else saved
        newer = sorted(path for path, time in self._written.items() if time > ran)
        tested = [each.commit for each in self._commits.tested(run) if each.commit]
        if not tested or 0 < len(newer) < len(self._written):
            return next(iter(newer), None)
        # In a new checkout every file is new, and only the commits can tell. Otherwise they date a report
        # that has no time.
        ranges = tested if newer else [f"{each}..HEAD" for each in tested if not found and not run.time]
        changes = [[e.path for e in edits_between(self._top, each) if is_code(e.path)] for each in ranges]
        return changes[0][0] if changes and all(changes) else None


def _may_be_code(path: str) -> bool:
    """Any file but a document is a code element once it holds a marker."""
    return label_for(path) != "Doc" and not path.endswith(SUFFIX) and f"/{GRAPH_FOLDER}/" not in f"/{path}"


def _is_worth_parsing(path: str, text: str) -> bool:
    """A bundled library or a large file of data is only digested whole, so any edit of it counts as a change."""
    return not made_by_machine(path, text) if is_code(path) else len(text) <= _LARGEST_OTHER


def _differing(before: Mapping[str, Hashes], now: Mapping[str, Hashes], paths: Iterable[str]) -> str | None:
    return next(
        (each for each in sorted({*paths, *filter(is_code, before)}) if before.get(each) != now.get(each)), None
    )
