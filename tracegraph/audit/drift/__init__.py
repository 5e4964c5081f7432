"""Finds the docs that a change to the code has made false."""

from collections.abc import Iterator

from tracegraph.audit.doubts import Suspect, reported, short_name, where_changed
from tracegraph.audit.drift.outdated_docs import outdated_docs
from tracegraph.audit.drift.removed import removed_mentions
from tracegraph.audit.findings import Finding
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.timeline import Timeline
from tracegraph.errors import TracegraphError
from tracegraph.graph.refs import Ref
from tracegraph.versions.fingerprints import hash_of

RULES = {"suspect", "removed"}


def findings(snapshot: Snapshot) -> Iterator[Finding]:
    return (each.finding for each in doc_suspects(snapshot))


def doc_suspects(snapshot: Snapshot) -> list[Suspect]:
    """Return the docs that name removed code, and then the outdated salient links."""
    if snapshot.artifacts.of("Doc") and snapshot.history.is_incomplete:
        raise TracegraphError(
            "The clone lacks its history, without which no outdated doc can be found. "
            "Clone it without --depth and --filter (on GitHub, fetch-depth: 0), and build again."
        )
    timeline = Timeline(snapshot)
    return [each for find in (_naming_removed, _salient) for each in reported(snapshot, find(snapshot, timeline))]


def _salient(snapshot: Snapshot, timeline: Timeline) -> Iterator[Suspect]:
    for (doc, code), parts in outdated_docs(snapshot, timeline).items():
        (part, change), state = parts[0], hash_of(sorted(snapshot.artifacts.version(each).hash for each, _ in parts))
        commit = timeline.commit_of(change)
        message = f"{short_name(part)} changed{where_changed(change, commit)}, after the section was last edited."
        yield Suspect(doc, code, "salient", part, state, commit, message)


def _naming_removed(snapshot: Snapshot, timeline: Timeline) -> Iterator[Suspect]:
    for doc, written, change in removed_mentions(snapshot, timeline):
        code, commit = Ref.of("CodeElement", change.edit.old_path + change.key), timeline.commit_of(change)
        message = f"The section names {written}, which was removed{where_changed(change, commit)}."
        yield Suspect(doc, code, "mention", code, None, commit, message)
