"""A suspect link, and the words that its message shares with the others."""

from collections.abc import Iterable
from dataclasses import dataclass

from tracegraph.audit.findings import Finding
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.timeline import Change
from tracegraph.graph.refs import Ref


@dataclass(frozen=True)
class Suspect:
    """A suspect link. `changed` is the end or the dependency that changed.

    `state` is its hash now, or None if it is gone. `diff` has the lines that differ, if git has the earlier version.
    """

    source: Ref
    target: Ref
    origin: str
    changed: Ref
    state: str | None
    commit: str | None
    message: str
    diff: str | None = None

    @property
    def rule(self) -> str:
        return "suspect" if self.origin != "mention" else "outdated" if self.state else "removed"

    @property
    def finding(self) -> Finding:
        where = self.changed if self.origin in ("confirmed", "declared") and self.state else self.source
        subject = f"{self.source.id} -> {self.target.id}"
        return Finding(self.rule, subject, self.message, where, self.state, is_note=self.origin == "salient")


def reported(snapshot: Snapshot, suspects: Iterable[Suspect]) -> list[Suspect]:
    """Return the suspects that are not exempt, with the latest change first."""
    kept = [each for each in suspects if not snapshot.exemptions.reason(each.rule, each.source, each.target)]
    commits = snapshot.artifacts.of("Commit") if kept else {}
    times = {each: commits.get(each.commit or "", {}).get("authored_at") for each in kept}
    return sorted(kept, key=lambda each: (-time.timestamp() if (time := times[each]) else -1e18, each.source))


def short_name(artifact: Ref) -> str:
    return artifact.id.rpartition("::")[2]


def where_changed(change: Change | None, commit: str | None) -> str:
    if change is None:
        return ""
    return f" in {commit[:10]}" if commit else " in the working tree"
