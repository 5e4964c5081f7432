"""The methods of `Project` that are the gate."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tracegraph.errors import TracegraphError
from tracegraph.project.auditing import Auditing
from tracegraph.project.workspace import usual_name
from tracegraph.settings import SOURCE_KINDS, read_settings

if TYPE_CHECKING:
    from tracegraph.audit.check import Check
    from tracegraph.audit.check.checkout import Checkout
    from tracegraph.audit.findings import Finding
    from tracegraph.audit.snapshot import Snapshot
    from tracegraph.decisions.file import Decision
    from tracegraph.decisions.scope import Scope
    from tracegraph.graph import Graph


class Checking(Auditing):
    def check(
        self,
        rules: Sequence[str] = (),
        *,
        since: str | None = None,
        baseline: str | Path | None = None,
        update_baseline: bool = False,
        fix: bool = False,
    ) -> Check:
        """Run the named rules, or all of them. The result has `passed` if the baseline holds every finding.

        With `since`, it has only what is new since HEAD's merge base with that revision, and no build is needed.
        `fix` edits the docs where a rename is certain.
        """
        path = Path(baseline) if baseline else None
        if since is None:
            from tracegraph.audit.check.whole import check

            result = self._report(lambda snapshot: check(snapshot, rules, path, update_baseline, fix), warn=False)
        elif update_baseline:
            raise TracegraphError("A baseline holds all findings, so --update-baseline cannot go with --since.")
        else:
            from tracegraph.audit.check.since import check_since

            checkout = self._checkout()
            result = check_since(checkout, since, rules, path, fix, partial(self._notes, checkout))
        if rules and not result.rules:
            raise TracegraphError(f"{rules[0]} cannot run. {result.not_run[rules[0]]}")
        return result

    def stamp(self, *reports: str | Path, force: bool = False) -> list[Path]:
        """Record beside each test report, or folder of reports, which code it ran on. Return the files written.

        The reports are by default the `tests` of the settings. A report that is older than the code needs `force`.
        """
        from tracegraph.audit.evidence.stamping import write_stamps
        from tracegraph.settings import read_settings

        top, home = self._place_of(self._root)
        return write_stamps(reports, read_settings(home).seen_from(top), top, self._allowed, force)

    def dismiss(
        self,
        group: str,
        *,
        since: str | None = None,
        by: str | None = None,
        reason: str | None = None,
        undo: bool = False,
    ) -> Decision:
        """Record that the findings with this `group` in the rows of `check` need no action, or take that back."""
        from tracegraph.decisions.dismissals import dismiss, take_back

        def place(snapshot: Snapshot) -> tuple[Path, Scope]:
            assert snapshot.location and snapshot.ownership
            return snapshot.location.home, snapshot.ownership.scope(())

        if undo:
            return take_back(self._checkout().home, group, by, reason)
        if since is None and not self._store.projects():
            raise TracegraphError("There is no graph. Give the --since that `check` had, or run `tracegraph build`.")
        for row in (row for row in self.check(since=since).rows if row["group"] == group):
            checkout = None if since is None else self._checkout()
            home, scope = (checkout.home, checkout.scope) if checkout else self._report(place, warn=False)
            return dismiss(home, group, row["cause"], by, reason, scope)
        raise TracegraphError(f"No finding has the key {group}. `tracegraph check` prints the keys in brackets.")

    def _notes(self, checkout: Checkout, base: str, false: list[Finding]) -> list[Finding]:
        """Name the sections that are worth reading after a change. That takes a graph that is up to date."""
        if checkout.built_as is None:
            return []
        from tracegraph.audit.check.places import Places
        from tracegraph.audit.drift.advice import notes_beside

        with self._opened(checkout.built_as) as graph:
            snapshot = self._snapshot(checkout.built_as, graph, warn=False)
            if snapshot.warning:
                raise TracegraphError(snapshot.warning)
            notes, places = notes_beside(snapshot, false, base), Places(snapshot)
            placed = ((each, *(each.place or places.of(each.artifact))) for each in notes)
            return [replace(each, place=(path, line) if path else None) for each, path, line in placed]

    def _checkout(self) -> Checkout:
        """Describe the working folder's project. A graph, if there is one, only says which sources it has."""
        from tracegraph.audit.check.checkout import Checkout

        top, home = self._place_of(None)
        settings, usual = read_settings(home).seen_from(top), usual_name(top, home)
        name = self._name or settings.project or usual
        checkout = Checkout(top, home, settings, name, name != usual, self._allowed)
        if not self._store.projects():
            return checkout
        self._check_origin()
        name = self._name or self._last_built or settings.project or self._name_at(top, home)
        with self._opened(name) as graph:
            return _as_it_was_built(checkout, graph, name)


def _as_it_was_built(checkout: Checkout, graph: Graph, name: str) -> Checkout:
    """Add the folder and the sources that `build` was given, or the rules about them would not run."""
    from tracegraph.graph.state import BuildState
    from tracegraph.loaders.location import locate
    from tracegraph.loaders.sources import remembered

    location = locate(graph, checkout.home)
    if not graph.sources or location is None or location.top != checkout.top:
        return checkout
    state, settings, named = BuildState.of(graph), location.settings(), {}
    for kind in (kind for kind in SOURCE_KINDS if kind in state.overridden or not getattr(settings, kind)):
        sources = remembered(graph, kind, location.top, but=state.from_settings)
        if sources or kind in state.overridden:
            named[kind] = [each.remembered_as(None) for each in sources] or [""]
    return replace(checkout, code=location.code, settings=settings, named=named, built_as=name)
