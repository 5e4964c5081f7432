"""Chooses the links to review: the undecided ones, or the suspect ones."""

from typing import Any

from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.suspect import suspects
from tracegraph.decisions.queue import undecided_links
from tracegraph.graph.refs import Ref, end_columns


def queue(snapshot: Snapshot, artifact: str | None = None, suspect: bool = False) -> list[dict[str, Any]]:
    """Return the undecided links, or with `suspect` the suspect ones, as rows that `with_texts` takes."""
    ref = snapshot.find(artifact) if artifact else None
    return _suspect_links(snapshot, ref) if suspect else undecided_links(snapshot, ref, snapshot.store.shared)


def _suspect_links(snapshot: Snapshot, artifact: Ref | None) -> list[dict[str, Any]]:
    links: dict[tuple[Ref, Ref], dict[str, Any]] = {}
    for each in suspects(snapshot):
        # No decision on a link settles words that are false. They are mended or dismissed.
        if each.origin != "mention" and artifact in (None, each.source, each.target):
            link: dict[str, Any] = {**end_columns(each.source, each.target), "relationship": "TRACES"}
            link = links.setdefault(
                (each.source, each.target), {**link, "origin": each.origin, "evidence": [], "diff": None}
            )
            link["evidence"].append(each.message)
            link["diff"] = "\n...\n".join(filter(None, (link["diff"], each.diff))) or None
    return list(links.values())
