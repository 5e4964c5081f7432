"""Finds the inspections and analyses that a change to their requirement, or to its code, has put in doubt."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from tracegraph.audit.doubts import Suspect, short_name
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.suspect.causes import Cause
from tracegraph.audit.suspect.confirmed import ConfirmedLinks
from tracegraph.decisions.attestations import Implementations, as_confirmations, attested_links
from tracegraph.decisions.file import Decision
from tracegraph.decisions.layer import DecidedLink
from tracegraph.graph.refs import Ref
from tracegraph.versions.fingerprints import hash_of

ORIGIN = "attested"


@dataclass(frozen=True)
class Attestation:
    """`suspect` says what changed since, or is None if nothing did."""

    method: str
    by: str
    at: datetime
    reference: str
    suspect: str | None


def attestations(snapshot: Snapshot) -> dict[Ref, list[Attestation]]:
    """Return each requirement's evidence, with the latest record of each method."""
    return snapshot.once(_attestations)


def attested_suspects(snapshot: Snapshot) -> list[Suspect]:
    return [each for _, suspects in snapshot.once(_judged) for each in suspects]


def _attestations(snapshot: Snapshot) -> dict[Ref, list[Attestation]]:
    found: dict[Ref, list[Attestation]] = {}
    for link, suspects in snapshot.once(_judged):
        latest, message = link.latest, suspects[0].message if suspects else None
        if not link.gone:
            record = Attestation(link.target.id, latest.by or "somebody", latest.time, latest.reference or "", message)
            found.setdefault(link.source, []).append(record)
    return found


def _judged(snapshot: Snapshot) -> list[tuple[DecidedLink, list[Suspect]]]:
    if not (links := attested_links(snapshot, snapshot.decisions)):
        return []
    implementations = Implementations(snapshot.graph)

    def suspects(link: DecidedLink) -> Iterator[Suspect]:
        decision = link.latest
        since = f"after {decision.by or 'somebody'} recorded the {link.target.id} on {decision.time:%Y-%m-%d}"
        for cause, state in dict.fromkeys(_changes(snapshot, link, implementations.of(link.source))):
            changed, message = cause.changed or link.source, f"{cause.words}, {since}."
            yield Suspect(link.source, link.target, ORIGIN, changed, state, cause.commit, message, cause.diff)

    return [(link, list(suspects(link))) for link in links]


def _changes(snapshot: Snapshot, link: DecidedLink, code: list[Ref]) -> Iterator[tuple[Cause, str | None]]:
    def of_end(decision: Decision, name: str, end: Ref) -> Iterator[tuple[Cause, str | None]]:
        now = snapshot.artifacts.hashes([end])[end] if end in snapshot.artifacts else None
        return snapshot.once(ConfirmedLinks).changes(decision, name, end, now)

    yield from of_end(link.latest, "source", link.source)
    if link.gone:
        return
    recorded = {snapshot.renames.ends_today(each)[1]: each for each in as_confirmations(link.latest)}
    snapshot.artifacts.hashes(each for each in recorded if each in snapshot.artifacts)
    for end, decision in recorded.items():
        if end in code or end not in snapshot.artifacts:
            yield from of_end(decision, "target", end)
        else:
            yield Cause(f"{short_name(end)} ceased to implement {link.source.id}", end), hash_of([end.fragment])
    for end, state in sorted(snapshot.artifacts.hashes(set(code) - recorded.keys()).items()):
        yield Cause(f"{short_name(end)} came to implement {link.source.id}", end), state
