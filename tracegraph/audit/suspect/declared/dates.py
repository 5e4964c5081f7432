"""What git says of a project's declared links. A build works it out, and the cache hands it to the reports."""

import json
from dataclasses import astuple, dataclass, field

from tracegraph.audit.doubts import Suspect
from tracegraph.audit.snapshot import Snapshot
from tracegraph.git import tracked_files
from tracegraph.git.revisions import history_digest
from tracegraph.graph.refs import Ref
from tracegraph.graph.state import BuildState
from tracegraph.versions.memory import open_memory

LACKS_HISTORY = "The clone lacks the history that dates the declared links."
_READ_KINDS = ("requirements", "links", "tests", "issues", "code")


@dataclass(frozen=True)
class Dates:
    """These include the links that people have decided. `undated` has the links without a date by the reason."""

    suspects: list[Suspect] = field(default_factory=list)
    undated: dict[str, list[tuple[Ref, Ref]]] = field(default_factory=dict)


def dates_of(snapshot: Snapshot) -> Dates:
    if not snapshot.stored.count("Requirement"):
        return Dates()
    if snapshot.history.head is None:
        return _none_dated(snapshot, "The project has no git history here, so its declared links have no date.")
    tracked = tracked_files(snapshot.history.folder)
    with open_memory(snapshot.settings) as memory:
        key, version = f"dates {snapshot.history.folder} {snapshot.name}", _inputs(snapshot, tracked)
        # The graph stands for the working tree in `version`, which it can do only while no source has changed.
        if not snapshot.stale and (kept := memory.get(key, version)):
            return _restored(*kept)
        from tracegraph.audit.suspect.declared.dating import LacksHistory
        from tracegraph.audit.suspect.declared.verdicts import Verdicts

        try:
            dates = Dates(*Verdicts(snapshot, set(tracked), memory).judged())
        except LacksHistory:
            return _none_dated(snapshot, LACKS_HISTORY)
        memory.put({} if snapshot.stale else {key: [list(map(astuple, dates.suspects)), dates.undated]}, version)
    return dates


def _inputs(snapshot: Snapshot, tracked: list[str]) -> str:
    """Name all that the dates depend on, besides the settings and the code that every value in the cache does."""
    graph, history, settings = snapshot.stored, snapshot.history, snapshot.settings
    layers = [row for row in graph["Layer"].iter_rows() if row[0].partition(":")[0] in _READ_KINDS]
    state = BuildState.of(graph)
    built = [layers, state.reader, state.settings, settings.exclude, settings.watch_tagged_code]
    return json.dumps([history.head, history_digest(history.folder), tracked, *built])


def _none_dated(snapshot: Snapshot, reason: str) -> Dates:
    from tracegraph.audit.suspect.declared.links import declared_links

    return Dates([], {reason: [each.pair for each in declared_links(snapshot.stored)]})


def _restored(suspects: list[list[str]], undated: dict[str, list[list[str]]]) -> Dates:
    return Dates(
        [Suspect(Ref(a), Ref(b), origin, Ref(changed), *rest) for a, b, origin, changed, *rest in suspects],
        {reason: [(Ref(a), Ref(b)) for a, b in pairs] for reason, pairs in undated.items()},
    )
