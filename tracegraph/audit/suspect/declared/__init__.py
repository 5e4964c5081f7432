"""Finds the declared links whose requirement changed after they were declared. Their dates come from git."""

from collections.abc import Iterator

from tracegraph.audit.doubts import Suspect
from tracegraph.audit.findings import Finding
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.suspect.declared.dates import LACKS_HISTORY, dates_of
from tracegraph.errors import TracegraphError
from tracegraph.graph.refs import Ref


def declared_suspects(snapshot: Snapshot) -> list[Suspect]:
    """Return the suspects among the links that nobody has decided. A decision watches its link from then on."""
    decided = {link.pair for link in snapshot.decided_links}
    return [each for each in snapshot.once(dates_of).suspects if frozenset((each.source, each.target)) not in decided]


def undated(snapshot: Snapshot) -> dict[tuple[Ref, Ref], str]:
    """Say of each declared link that git cannot date why that is."""
    return snapshot.once(_undated)


def _undated(snapshot: Snapshot) -> dict[tuple[Ref, Ref], str]:
    decided, by_reason = {link.pair for link in snapshot.decided_links}, snapshot.once(dates_of).undated
    return {pair: reason for reason, some in by_reason.items() for pair in some if frozenset(pair) not in decided}


def lacking_history(snapshot: Snapshot) -> list[tuple[Ref, Ref]]:
    """Return the declared links that may be suspect, because the clone is too shallow to tell."""
    lacking = (pair for pair, reason in undated(snapshot).items() if reason == LACKS_HISTORY)
    return [pair for pair in lacking if not snapshot.exemptions.reason("suspect", *pair)]


def check_history_is_whole(snapshot: Snapshot) -> None:
    if lacking_history(snapshot):
        raise TracegraphError(
            f"{LACKS_HISTORY} Clone it without --depth and --filter (on GitHub, fetch-depth: 0), and build again."
        )


def undated_notes(snapshot: Snapshot) -> Iterator[Finding]:
    """Yield one note for each reason that links have no date."""
    by_reason: dict[str, list[Ref]] = {}
    for pair, reason in undated(snapshot).items():
        if not snapshot.exemptions.reason("suspect", *pair):
            by_reason.setdefault(reason, []).append(pair[0])
    for reason, ends in by_reason.items():
        subject = f"{len(ends):,} declared link{'s' * (len(ends) > 1)}"
        message = f"{reason} Confirm a link to have it watched."
        yield Finding("suspect", subject, message, ends[0], is_note=True, cause=reason)
