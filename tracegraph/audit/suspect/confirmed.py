"""Finds the confirmed links that a change has put in doubt."""

from collections.abc import Iterator

from tracegraph.audit.doubts import Suspect, short_name, where_changed
from tracegraph.audit.records import is_record
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.timeline import Change, Timeline
from tracegraph.decisions.file import Decision
from tracegraph.graph.refs import Ref
from tracegraph.graph.state import READER


def confirmed_suspects(snapshot: Snapshot, timeline: Timeline) -> Iterator[Suspect]:
    """Yield a suspect for each end whose hash differs from the one that it had when the link was confirmed."""
    links = [r for r in snapshot.decided_links if r.latest.verdict == "confirm" and not any(map(is_record, r.pair))]
    hashes = snapshot.artifacts.hashes(end for link in links for end in link.pair if end not in link.gone)
    for link in links:
        decision = link.latest
        for end, then in ((link.source, decision.source_hash), (link.target, decision.target_hash)):
            if end in link.gone:
                state, change = None, timeline.removal(end)
            elif then not in (None, state := hashes[end]) and not _is_only_read_anew(snapshot, end, decision):
                change = _first_change(snapshot, timeline, end, then, decision.commit)
            else:
                continue
            commit = timeline.commit_of(change) if change else None
            what = f"{'changed' if state else 'was removed'}{where_changed(change, commit)}"
            message = (
                f"{short_name(end)} {'is untracked or excluded now' if _is_left_out(snapshot, end) else what}, "
                f"after {decision.by or 'somebody'} confirmed the link on {decision.time:%Y-%m-%d}."
            )
            yield Suspect(link.source, link.target, "confirmed", end, state, commit, message)


def _is_only_read_anew(snapshot: Snapshot, end: Ref, decision: Decision) -> bool:
    """Return whether a requirement's hash differs only because an earlier release read the same source less exactly."""
    is_upgraded = decision.reader < READER and snapshot.is_read_by_this_release
    if end.label != "Requirement" or not is_upgraded or not decision.commit:
        return False
    history, path = snapshot.history, snapshot.artifacts[end]["path"] or ""
    blob = f"{decision.commit}:{path}"
    if (content := history.content(blob)) and content == history.content(history.working_file(path)):
        return True
    then = snapshot.old_requirements.versions(path, blob).get(end.id)
    return then is not None and then.hash == snapshot.artifacts.version(end).hash


def _is_left_out(snapshot: Snapshot, end: Ref) -> bool:
    """Return whether the artifact's file is still on disk, although the graph has nothing from it."""
    label, path = end.label, end.path
    is_gone = label in ("CodeElement", "Doc") and end not in snapshot.artifacts
    if not is_gone or snapshot.artifacts.versions_in(label, path):
        return False
    return bool(snapshot.history.content(snapshot.history.working_file(path)).strip())


def _first_change(
    snapshot: Snapshot, timeline: Timeline, end: Ref, then: str | None, since: str | None
) -> Change | None:
    """Return the change that ended the confirmed version, or the latest change if git never had that version."""
    if snapshot.artifacts[end].get("kind") == "package":
        latest = (next(timeline.changes(file), None) for file in snapshot.artifacts.files_under(end))
        return min(filter(None, latest), key=lambda each: timeline.age(each.edit.commit), default=None)
    newest = None
    for change in timeline.changes(end):
        if change.before and change.before.hash == then:
            return change
        newest = newest or change
        if since and timeline.age(change.edit.commit) >= timeline.age(since):
            break
    return newest
