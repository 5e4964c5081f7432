"""The docs that are in doubt, as rows of the `suspect` command."""

from collections.abc import Iterator

from tracegraph.audit.doubts import Suspect, reported
from tracegraph.audit.drift.claims import REMOVED
from tracegraph.audit.drift.outdated_docs import doc_notes
from tracegraph.audit.drift.whole import whole_drift
from tracegraph.audit.snapshot import Snapshot
from tracegraph.decisions.dismissals import dismissals


def doc_suspects(snapshot: Snapshot) -> list[Suspect]:
    """Return the docs that have become false, and then the notes."""
    return [*reported(snapshot, _false(snapshot)), *doc_notes(snapshot)]


def _false(snapshot: Snapshot) -> Iterator[Suspect]:
    """Yield one suspect for each section and change, however many of its lines are false."""
    dismissed, seen = dismissals(snapshot.decisions), set()
    for finding, (code, commit) in snapshot.once(whole_drift).changes.items():
        if finding.artifact and finding.key not in seen and finding.group not in dismissed:
            seen.add(finding.key)
            state = None if finding.rule == REMOVED else finding.state
            yield Suspect(finding.artifact, code, "mention", code, state, commit, finding.message)
