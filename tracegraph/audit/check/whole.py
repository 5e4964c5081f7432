"""Runs the rules of `check` on a graph, and marks the findings that the baseline does not excuse."""

import os
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from tracegraph.audit import drift, status, suspect
from tracegraph.audit.check import own_rules
from tracegraph.audit.check.accepting import Accepting
from tracegraph.audit.check.baseline import baseline_files, read_baseline, write_baseline
from tracegraph.audit.check.checkout import check_is_whole
from tracegraph.audit.check.fixing import fixed
from tracegraph.audit.check.places import Places
from tracegraph.audit.check.result import COLUMNS, Check, chosen_rules, row_of
from tracegraph.audit.evidence import notes as undated_reports
from tracegraph.audit.snapshot import Snapshot
from tracegraph.decisions.dismissals import dismissals
from tracegraph.errors import TracegraphError
from tracegraph.git.revisions import last_change
from tracegraph.graph_schema import LINK_TYPES
from tracegraph.loaders.code.unseen import unseen_notes
from tracegraph.store import Rows

LINK_PARTS = (status, suspect, undated_reports)
"""The packages with the rules about requirements and links. Each has `RULES` and `findings(snapshot)`."""


def check(snapshot: Snapshot, only: Sequence[str], baseline: Path | None, update: bool, fix: bool) -> Check:
    """Check a stored graph, unless it is out of date."""
    rules = chosen_rules(snapshot.settings, only)
    if snapshot.location is None:
        raise TracegraphError(f"The settings and the history of {snapshot.name} are not here. Run this in a checkout.")
    if warning := snapshot.warning:
        raise TracegraphError(warning)
    if "code" in snapshot.stored.sources:
        check_is_whole(snapshot.location.code, snapshot.settings.exclude)
    if any(rule.name in rules for rule in snapshot.settings.rules):
        _check_stored_is_current(snapshot)
    result = judged(snapshot, only, baseline, update)
    return fixed(result, drift.drift_of(snapshot), snapshot.location.top) if fix else result


def judged(
    snapshot: Snapshot,
    only: Sequence[str],
    baseline: Path | None,
    update: bool = False,
    parts: Sequence[ModuleType] = (*LINK_PARTS, drift),
) -> Check:
    location, ownership, history = snapshot.location, snapshot.ownership, snapshot.history
    assert location and ownership
    rules = chosen_rules(snapshot.settings, only)
    source, target = baseline_files(location.home, location.top, baseline, update)
    held = read_baseline(source, ownership.is_ours)
    own = [each for each in snapshot.settings.rules if each.name in rules]
    not_run = {each.name: reason for each in own if (reason := own_rules.obstacle(snapshot, each))}
    rules = {name: about for name, about in rules.items() if name not in not_run}
    found = [each for part in parts if rules.keys() & part.RULES for each in part.findings(snapshot)]
    found += [
        each for rule in own if rule.name in rules for each in own_rules.findings(snapshot, rule, rules[rule.name])
    ]
    dismissed = dismissals(snapshot.decisions)
    findings = [each for each in found if each.rule in rules and each.group not in dismissed]
    entries = {entry for each in findings if not each.is_note for entry in each.entries}
    others = {key for key in held if (only or not_run) and not any(key.startswith(f"{name} ") for name in rules)}

    def renamed(path: str) -> str | None:
        return None if os.path.lexists(history.folder / path) else history.renamed(path)

    is_needed = history.head and held and entries - held
    written_in = last_change(history.folder, source.resolve(), history.head or "") if is_needed else None
    accepting = Accepting(snapshot, renamed, written_in or history.head)
    accepted = accepting.matched(entries, held - others)
    if update:
        write_baseline(target, entries | others, ownership.scope(), ownership.is_ours)
    places, is_held = Places(snapshot), set(entries if update else accepted).issuperset
    rows = Rows(COLUMNS, (row_of(e, e.place or places.of(e.artifact), is_held(e.entries)) for e in findings))
    # A link that has changed again is a new finding, and its old entry is not settled.
    changed_again = tuple(f"{each.rule} {each.subject} " for each in findings if each.state)
    unused = () if update else map(accepting.with_todays_paths, held - set(accepted.values()) - others)
    settled = sorted(key for key in unused if not key.startswith(changed_again))
    docs = drift.drift_of(snapshot).unseen if drift in parts and rules.keys() & drift.RULES else []
    return Check(rules, rows, settled, [*unseen_notes(snapshot.graph), *docs], not_run)


def _check_stored_is_current(snapshot: Snapshot) -> None:
    """Refuse a graph that lacks new commits or decisions. Built-in rules read those themselves, but Cypher cannot."""
    has_new_commits = "history" in snapshot.stored.sources and snapshot.history.head not in (None, snapshot.commit)
    has_new_decisions = snapshot.graph.differs(snapshot.stored, *LINK_TYPES)
    if has_new_commits or has_new_decisions:
        raise TracegraphError(
            f"The graph lacks the latest {'commits' if has_new_commits else 'decisions'}, "
            "which the rules in the settings may ask about. Run `tracegraph build`."
        )
