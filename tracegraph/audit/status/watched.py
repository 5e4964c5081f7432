"""What people recorded about requirements, and what change control could not watch."""

from datetime import datetime
from typing import NamedTuple

from tracegraph.audit.snapshot import Snapshot
from tracegraph.graph.refs import Ref


class Attestation(NamedTuple):
    method: str
    by: str
    at: datetime
    reference: str
    suspect: str | None


def attestations(snapshot: Snapshot) -> dict[Ref, list[Attestation]]:
    return {}


def undated(snapshot: Snapshot) -> dict[tuple[Ref, Ref], str]:
    return {}
