"""Tells from git which commit a report ran on, where it has no stamp."""

from bisect import bisect_right
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from tracegraph.git import git, is_shallow, names_in
from tracegraph.git.revisions import commit_named, contents
from tracegraph.loaders.results.runs import Run, content_digest

_SECONDS_TO_COMMIT = 3600
"""People test and then commit. So the first commit after a run, if it comes this soon, holds the code that ran."""


class Tested(NamedTuple):
    """The commit that a run is taken to have tested. It is None if all the commits in the clone are later.

    `is_assumed` says that it was made just after the run.
    """

    commit: str | None
    is_assumed: bool = False


class _Commit(NamedTuple):
    sha: str
    authored: int
    committed: datetime
    is_merge: bool


class Commits:
    """The commits of one checkout."""

    def __init__(self, folder: Path, reports: Iterable[str] = ()) -> None:
        """`reports` are the paths of those that may be committed here."""
        self.folder, self.head = folder, commit_named(folder, "HEAD")
        self._reports = set(reports)
        self._line, self._times = cache(self._first_parents), cache(self._sorted_times)
        self._bringing = cache(self._commit_of)

    @cached_property
    def is_shallow(self) -> bool:
        return is_shallow(self.folder)

    def tested(self, run: Run) -> set[Tested]:
        """Return what a run may have tested, which is nothing if git cannot tell.

        A time without a zone is read both as UTC and in the zone of each commit, since runners write either. A report
        that is committed ran no later than that, whatever its time says.
        """
        if self.head is None:
            return set()
        bringing = self._bringing(run.report) if self._digests.get(run.report) == run.digest else None
        if run.time is None:
            return {Tested(bringing)} if bringing else set()
        time = run.time.replace(tzinfo=run.time.tzinfo or UTC).timestamp()
        readings = (False,) if run.time.tzinfo else (False, True)
        return {self._at(time, bringing, is_local) for is_local in readings}

    def _at(self, time: float, bringing: str | None, is_local: bool) -> Tested:
        line, times = self._line(bringing or self.head), self._times(bringing or self.head, is_local)
        count = bisect_right(times, time)
        before = Tested(line[count - 1].sha if count else None)
        if count == len(line) or (not count and self.is_shallow):
            return before
        after = line[count]
        # A merge, or a commit that was rebased or picked, brings code that was written elsewhere.
        is_new = not after.is_merge and after.authored + _offset(after, is_local) >= int(time)
        # A project that is put into git together with its report has no earlier code.
        is_import = not count and after.sha == bringing
        return Tested(after.sha, True) if is_import or (is_new and times[count] - time < _SECONDS_TO_COMMIT) else before

    def _first_parents(self, tip: str) -> list[_Commit]:
        """Return the commits that were checked out in turn on the way to `tip`, the oldest first."""
        log = git(self.folder, "log", "--first-parent", "--reverse", "--format=%H %at %cI %P", tip, "--").decode()
        rows = (line.split() for line in log.splitlines())
        return [_Commit(sha, int(at), datetime.fromisoformat(time), len(up) > 1) for sha, at, time, *up in rows]

    def _sorted_times(self, tip: str, is_local: bool) -> list[float]:
        """Return when each commit was made. None is older than its parent, whatever a rebase has left in it."""
        return list(accumulate((each.committed.timestamp() + _offset(each, is_local) for each in self._line(tip)), max))

    @cached_property
    def _digests(self) -> dict[str, str]:
        """The digest of each report that HEAD has."""
        reports = sorted(self._reports & set(names_in(git(self.folder, "ls-files", "-z")))) if self._reports else []
        blobs = contents(self.folder, [f"{self.head}:{each}" for each in reports])
        return dict(zip(reports, map(content_digest, blobs), strict=True))

    def _commit_of(self, report: str) -> str | None:
        """Return the last commit that changed a report. Moving it is no change."""
        options = ("-1", "--format=%H", "--follow", "-M100%", "--diff-filter=AM")
        found = git(self.folder, "log", *options, str(self.head), "--", f":(literal){report}").decode().strip()
        return found or self.head


def _offset(commit: _Commit, is_local: bool) -> float:
    offset = commit.committed.utcoffset()
    return offset.total_seconds() if is_local and offset else 0
