"""People's decisions as a layer."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tracegraph.decisions.file import FILE_NAME, Decision, digest_of, in_force
from tracegraph.decisions.ownership import Ownership
from tracegraph.decisions.renames import Renames
from tracegraph.graph import Graph, Layer, table_of
from tracegraph.loaders.formats.text import skip_note
from tracegraph.loaders.location import locate
from tracegraph.loaders.sources import head_in
from tracegraph.versions.artifacts import Artifacts, end_columns, id_of
from tracegraph.versions.history import Past
from tracegraph.versions.originals import Originals

LAYER = "decisions"


@dataclass(frozen=True)
class Ruling:
    """The decisions in force on one pair, the oldest first, and the pair's ends under today's names.

    There are several when people decided without seeing each other's line. The latest stands.
    """

    source: str
    target: str
    gone: tuple[str, ...]
    decisions: tuple[Decision, ...]

    @property
    def standing(self) -> Decision:
        return self.decisions[-1]

    @property
    def disputed(self) -> bool:
        return len({each.verdict for each in self.decisions}) > 1

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.source, self.target))


def rulings_of(decisions: Sequence[Decision], artifacts: Artifacts, renames: Renames) -> list[Ruling]:
    by_pair: dict[frozenset[str], list[tuple[str, str, Decision]]] = defaultdict(list)
    for each in in_force(decisions):
        source, target = renames.ends_today(each)
        by_pair[frozenset((source, target))].append((source, target, each))
    return [
        Ruling(*group[-1][:2], tuple(end for end in group[-1][:2] if end not in artifacts), tuple(g[2] for g in group))
        for group in by_pair.values()
    ]


def decision_layers(graph: Graph, working: Path) -> list[Layer]:
    """The decisions file as it is now. Nothing where the file is out of reach, which leaves the graph's own."""
    location = locate(graph, working)
    if location is None:
        return []
    if not any(os.path.lexists(folder / FILE_NAME) for folder in (location.home, location.top)):
        return [Layer(LAYER)] if LAYER in graph.sources else []
    artifacts, past = Artifacts(graph, Originals(graph, location).of), Past(location.top, head_in(graph))
    decisions, others = Ownership(artifacts, location, past).decisions()
    layer = (
        layer_of(decisions, rulings_of(decisions, artifacts, Renames(artifacts, past))) if decisions else Layer(LAYER)
    )
    pairs = dict.fromkeys(f"{id_of(each.source)} and {id_of(each.target)}" for each in others)
    notes = skip_note("Decisions that belong to another project in this repository", list(pairs))
    return [replace(layer, notes=[*layer.notes, *notes])]


def layer_of(decisions: Sequence[Decision], rulings: Sequence[Ruling]) -> Layer:
    tables = {
        name: table_of(name, [_edge(each) for each in rulings if each.standing.verdict == verdict and not each.gone])
        for name, verdict in (("TRACES", "confirm"), ("REJECTED", "reject"))
    }
    gone = [id_of(each.gone[0]) for each in rulings if each.gone and each.standing.verdict == "confirm"]
    disputed = [f"{id_of(each.source)} and {id_of(each.target)}" for each in rulings if each.disputed]
    notes = skip_note("Confirmed links to something that is gone, which `suspect` lists", gone)
    notes += skip_note("Decisions that a later one contradicts without having seen them", disputed)
    return Layer(LAYER, tables, source=FILE_NAME, notes=notes, digest=digest_of(decisions))


def _edge(ruling: Ruling) -> dict[str, Any]:
    decision = ruling.standing
    sentence = f"{decision.by or 'Somebody'} confirmed it on {decision.time:%Y-%m-%d}."
    return end_columns(ruling.source, ruling.target) | {
        "origin": "confirmed",
        "kind": decision.kind,
        "score": 1.0,
        "evidence": [sentence, *filter(None, [decision.reason])],
        "decided_by": decision.by,
        "decided_at": decision.time,
        "reason": decision.reason,
    }
