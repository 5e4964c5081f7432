"""Dismissals, the decisions that a note or a group of findings needs no action. They need no graph."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tracegraph.decisions.file import Decision, append, deciding_user, in_force, locked, new_decision, read_decisions
from tracegraph.decisions.scope import Scope
from tracegraph.errors import TracegraphError


def dismissals(decisions: Sequence[Decision]) -> dict[str, list[Decision]]:
    """Return the dismissals in force by the key of their group. Two people may have dismissed the same one."""
    found = defaultdict(list)
    for each in in_force(decisions):
        if each.verdict == "dismiss":
            found[each.source.removeprefix("Finding:")].append(each)
    return dict(found)


def dismiss(folder: Path, group: str, cause: str, by: str | None, reason: str | None, scope: Scope | None) -> Decision:
    ends = f"Finding:{group}", f"Cause:{cause}"
    decision = new_decision("dismiss", *ends, by=by or deciding_user(folder), reason=reason or None, project=scope)
    with locked(folder) as file:
        append(file, decision)
    return decision


def take_back(folder: Path, group: str, by: str | None, reason: str | None) -> Decision:
    if not (held := dismissals(read_decisions(folder)).get(group)):
        raise TracegraphError(f"No dismissal of {group} stands. `tracegraph decisions` lists those that do.")
    about = {"by": by or deciding_user(folder), "reason": reason or None, "project": held[0].project}
    decision = new_decision("undo", held[0].source, held[0].target, replaces=tuple(each.id for each in held), **about)
    with locked(folder) as file:
        append(file, decision)
    return decision
