"""Finds the suspect links: those that a change has put in doubt."""

from collections.abc import Collection, Iterator

from tracegraph.audit.doubts import Suspect, reported
from tracegraph.audit.drift.suspects import doc_suspects
from tracegraph.audit.findings import Finding
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.suspect.attested import attested_suspects
from tracegraph.audit.suspect.confirmed import ConfirmedLinks
from tracegraph.audit.suspect.declared import check_history_is_whole, declared_suspects, undated_notes
from tracegraph.graph.refs import Ref, end_columns
from tracegraph.graph_schema import TRUSTED
from tracegraph.store import Rows

RULES = {"suspect", "disputed"}
COLUMNS = (
    *("source_label", "source", "target_label", "target"),
    *("origin", "change", "changed", "commit", "author", "subject", "message", "rule", "cause", "diff"),
)


def link_suspects(snapshot: Snapshot) -> list[Suspect]:
    """Return the suspect links among those that count, with the latest change first."""
    return snapshot.once(_link_suspects)


def _link_suspects(snapshot: Snapshot) -> list[Suspect]:
    return reported(snapshot, [*snapshot.once(ConfirmedLinks).suspects, *declared_suspects(snapshot)])


def unwatched(snapshot: Snapshot) -> dict[tuple[Ref, Ref], list[str]]:
    """Return, by confirmed link, the sentences that say what it rests on but cannot watch."""
    return snapshot.once(ConfirmedLinks).unwatched


def suspects(snapshot: Snapshot) -> list[Suspect]:
    """Return the suspect links, and then the docs that are in doubt."""
    return [*link_suspects(snapshot), *doc_suspects(snapshot)]


def findings(snapshot: Snapshot) -> Iterator[Finding]:
    check_history_is_whole(snapshot)
    yield from (each.finding for each in link_suspects(snapshot))
    yield from (each.finding for each in reported(snapshot, attested_suspects(snapshot)))
    yield from undated_notes(snapshot)
    for (source, target), sentence in snapshot.once(ConfirmedLinks).without_record.items():
        if not snapshot.exemptions.reason("suspect", source, target):
            yield Finding("suspect", f"{source.id} -> {target.id}", sentence, source, "unwatched", is_note=True)
    for link in snapshot.decided_links:
        if link.disputed and not snapshot.exemptions.reason("disputed", link.source, link.target):
            said = " and ".join(f"{each.by or 'somebody'} said {each.verdict}" for each in link.decisions)
            subject = f"{link.source.id} -> {link.target.id}"
            yield Finding("disputed", subject, f"On this link {said}. Decide it again.", link.source)


def suspect_rows(snapshot: Snapshot, rules: Collection[str] = (), origins: Collection[str] = ()) -> Rows:
    """Return a row for each suspect, or for those with one of the rules and one of the origins."""

    def row(each: Suspect) -> list[str | None]:
        commit = snapshot.artifacts.of("Commit").get(each.commit or "", {})
        what = [each.origin, "changed" if each.state else "removed", each.changed.id, each.commit]
        ends = end_columns(each.source, each.target).values()
        cause = f"{each.changed.id} in {each.commit[:10]}" if each.commit else each.changed.id
        return [*ends, *what, commit.get("author"), commit.get("title"), each.message, each.rule, cause, each.diff]

    if not origins or "declared" in origins:
        check_history_is_whole(snapshot)
    found = link_suspects(snapshot) if origins and set(origins) <= set(TRUSTED) else suspects(snapshot)
    found = [*found, *reported(snapshot, attested_suspects(snapshot))]
    kept = (each for each in found if (not rules or each.rule in rules) and (not origins or each.origin in origins))
    return Rows(COLUMNS, map(row, kept))
