"""The docs that are in doubt, as rows of the `suspect` command."""

from collections.abc import Iterator

from tracegraph.audit.doubts import Suspect, reported, short_name, where_changed
from tracegraph.audit.drift.claims import REMOVED
from tracegraph.audit.drift.outdated_docs import outdated_docs
from tracegraph.audit.drift.whole import whole_drift
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.timeline import Timeline
from tracegraph.decisions.dismissals import dismissals
from tracegraph.versions.fingerprints import hash_of


def doc_suspects(snapshot: Snapshot) -> list[Suspect]:
    """Return the docs that have become false, and then the outdated salient links."""
    return [*reported(snapshot, _false(snapshot)), *reported(snapshot, _salient(snapshot, Timeline(snapshot)))]


def _false(snapshot: Snapshot) -> Iterator[Suspect]:
    """Yield one suspect for each section and change, however many of its lines are false."""
    dismissed, seen = dismissals(snapshot.decisions), set()
    for finding, (code, commit) in snapshot.once(whole_drift).changes.items():
        if finding.artifact and finding.key not in seen and finding.group not in dismissed:
            seen.add(finding.key)
            state = None if finding.rule == REMOVED else finding.state
            yield Suspect(finding.artifact, code, "mention", code, state, commit, finding.message)


def _salient(snapshot: Snapshot, timeline: Timeline) -> Iterator[Suspect]:
    for (doc, code), parts in outdated_docs(snapshot, timeline).items():
        (part, change), state = parts[0], hash_of(sorted(snapshot.artifacts.version(each).hash for each, _ in parts))
        commit = timeline.commit_of(change)
        message = f"{short_name(part)} changed{where_changed(change, commit)}, after the section was last edited."
        yield Suspect(doc, code, "salient", part, state, commit, message)
