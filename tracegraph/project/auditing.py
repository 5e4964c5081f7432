"""The methods of `Project` that decide links and report on them."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tracegraph.errors import TracegraphError
from tracegraph.project.workspace import Answer, Workspace
from tracegraph.store import Rows

if TYPE_CHECKING:
    from tracegraph.audit.impact import Impact
    from tracegraph.audit.matrix.files import Matrix
    from tracegraph.audit.snapshot import Snapshot
    from tracegraph.decisions.file import Decision
    from tracegraph.decisions.review import Review
    from tracegraph.graph import Graph


class Auditing(Workspace):
    def review(self, artifact: str | None = None, *, suspect: bool = False, limit: int | None = None) -> Rows:
        """Return the undecided links, or one artifact's, the most useful first, with both texts and the reasons."""
        from tracegraph.audit.queue import queue
        from tracegraph.decisions.queue import review_rows

        return self._report(lambda snapshot: review_rows(queue(snapshot, artifact, suspect)[:limit], snapshot))

    @contextmanager
    def reviewing(self) -> Iterator[Review[Snapshot]]:
        """Open a block for many decisions. Each is saved at once, and the graph is written when the block ends."""
        from tracegraph.decisions.review import Review

        self._check_origin()
        with self._opened(name := self._existing_name()) as graph:
            review = Review(self._snapshot(name, graph), self._store, name)
            try:
                yield review
            finally:
                review.save()

    def confirm(
        self, one: str, other: str, *, by: str | None = None, reason: str | None = None, kind: str | None = None
    ) -> Decision:
        """Record that two artifacts, as they are now, are linked. `by` is by default git's `user.name`."""
        with self.reviewing() as review:
            return review.confirm(one, other, by=by, reason=reason, kind=kind)

    def reject(self, one: str, other: str, *, by: str | None = None, reason: str | None = None) -> Decision:
        """Record that two artifacts are not linked."""
        with self.reviewing() as review:
            return review.reject(one, other, by=by, reason=reason)

    def attest(
        self, requirement: str, *, method: str, reference: str, by: str | None = None, reason: str | None = None
    ) -> Decision:
        """Record that an `inspection`, `analysis` or `demonstration` has verified a requirement, as it is now."""
        with self.reviewing() as review:
            return review.attest(requirement, method=method, reference=reference, by=by, reason=reason)

    def undo(
        self, one: str | None = None, other: str | None = None, *, by: str | None = None, reason: str | None = None
    ) -> Decision:
        """Take back the decision in force on a pair. Without a pair, take back the latest decision of `by`."""
        with self.reviewing() as review:
            return review.undo(one, other, by=by, reason=reason)

    def decisions(self) -> Rows:
        """Return the project's decisions, the oldest first, and whether each is still in force."""
        from tracegraph.decisions.file import in_force

        columns = ("at", "by", "verdict", "source", "target", "kind", "reason")

        def rows(snapshot: Snapshot) -> Rows:
            standing = {link.latest.id for link in snapshot.decided_links}
            standing |= {each.id for each in in_force(snapshot.decisions) if not each.is_on_link}
            values = (
                [*(getattr(each, name) for name in columns), each.id in standing, each.reference]
                for each in snapshot.decisions
            )
            return Rows((*columns, "standing", "reference"), values)

        return self._report(rows, warn=False)

    def suspect(self, *, rules: Sequence[str] = (), origins: Sequence[str] = ()) -> Rows:
        """Return the links and docs that a change has put in doubt, with the commits and the diffs.

        `rules` and `origins` keep only the rows that have one of those in the columns `rule` and `origin`.
        """
        from tracegraph.audit.suspect import suspect_rows

        return self._report(lambda snapshot: suspect_rows(snapshot, rules, origins))

    def coverage(self, of: str | None = None) -> Rows:
        """Return a row for each requirement and file, or for each of the `functions`, or `issues` and commits."""
        from tracegraph.audit.status.coverage import coverage_rows

        return self._report(lambda snapshot: coverage_rows(snapshot, of))

    def matrix(self, since: str | Path | None = None, *, predictions: bool = False) -> Matrix:
        """Return the trace matrix. If `since` is the file of an earlier matrix, `changes` lists the differences.

        The matrix holds only facts, unless `predictions` asks for the links that a model suggests too.
        """
        from tracegraph.audit.matrix import matrix_of

        return self._report(lambda snapshot: matrix_of(snapshot, Path(since) if since else None, predictions))

    def impact(self, artifact: str | None = None, *, diff: str | None = None, depth: int = 2) -> Rows:
        """Return what a change to one artifact affects, or what the commits in `diff` affect, with the path to each.

        Tests are found at any `depth`, and come likeliest first. The result's `notes` say what could not be seen.
        """
        rows = self._impact(artifact, diff, depth, lambda impact: impact.rows())
        rows[:] = [row for row in rows if diff or row["distance"]]
        _warn(rows.notes)
        return rows

    def impact_arguments(self, runner: str, artifact: str | None = None, *, diff: str | None = None) -> list[str]:
        """Return the arguments with which `pytest`, `maven`, `go`, `jest` or `gtest` runs the affected tests.

        There are none if it lists no test for that runner. A runner that is given none runs every test.
        """
        found, notes = self._impact(artifact, diff, 2, lambda impact: impact.arguments(runner))
        _warn(notes)
        return found

    def _impact(self, artifact: str | None, diff: str | None, depth: int, make: Callable[[Impact], Answer]) -> Answer:
        from tracegraph.audit.impact import Change, Effect, Impact
        from tracegraph.audit.touched import touched_by

        if bool(artifact) == bool(diff):
            raise TracegraphError("Give either an id, or a range of commits with --diff.")

        def change(snapshot: Snapshot) -> Change:
            return touched_by(snapshot, diff) if diff else Change({snapshot.find(str(artifact)): Effect.CHANGED})

        return self._report(lambda snapshot: make(Impact(snapshot, change(snapshot), depth)))

    def _report(self, make: Callable[[Snapshot], Answer], warn: bool = True) -> Answer:
        self._check_origin()
        return self._reading(lambda name, graph: make(self._snapshot(name, graph, warn)))

    def _snapshot(self, name: str, graph: Graph, warn: bool = True) -> Snapshot:
        from tracegraph.audit.snapshot import Snapshot

        snapshot = Snapshot(self._store, name, graph, self._root)
        if warn and (warning := snapshot.warning):
            _warn([warning])
        return snapshot


def _warn(warnings: Sequence[str]) -> None:
    for each in warnings:
        logging.getLogger("tracegraph").warning("Warning: %s", repr(each)[1:-1])
