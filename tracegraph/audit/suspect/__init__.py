"""Finds the suspect links: those that a change has put in doubt."""

from collections.abc import Iterator

from tracegraph.audit.doubts import Suspect, reported
from tracegraph.audit.drift import doc_suspects
from tracegraph.audit.findings import Finding
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.suspect.confirmed import confirmed_suspects
from tracegraph.audit.timeline import Timeline
from tracegraph.graph.refs import end_columns
from tracegraph.store import Rows

RULES = {"suspect", "disputed"}
COLUMNS = (
    *("source_label", "source", "target_label", "target"),
    *("origin", "change", "changed", "commit", "author", "subject", "message"),
)


def link_suspects(snapshot: Snapshot) -> list[Suspect]:
    """Return the suspect links among those that count, with the latest change first."""
    return reported(snapshot, confirmed_suspects(snapshot, Timeline(snapshot)))


def suspects(snapshot: Snapshot) -> list[Suspect]:
    """Return the suspect links, and then the docs that are in doubt."""
    return [*link_suspects(snapshot), *doc_suspects(snapshot)]


def findings(snapshot: Snapshot) -> Iterator[Finding]:
    yield from (each.finding for each in link_suspects(snapshot))
    for link in snapshot.decided_links:
        if link.disputed and not snapshot.exemptions.reason("disputed", link.source, link.target):
            said = " and ".join(f"{each.by or 'somebody'} said {each.verdict}" for each in link.decisions)
            subject = f"{link.source.id} -> {link.target.id}"
            yield Finding("disputed", subject, f"On this link {said}. Decide it again.", link.source)


def suspect_rows(snapshot: Snapshot) -> Rows:
    def row(each: Suspect) -> list[str | None]:
        commit = snapshot.artifacts.of("Commit").get(each.commit or "", {})
        what = [each.origin, "changed" if each.state else "removed", each.changed.id, each.commit]
        ends = end_columns(each.source, each.target).values()
        return [*ends, *what, commit.get("author"), commit.get("title"), each.message]

    return Rows(COLUMNS, map(row, suspects(snapshot)))
