"""Turns the decisions in force into a layer of the graph."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tracegraph.decisions.file import FILE_NAME, Decision, digest_of, in_force
from tracegraph.decisions.renames import Renames
from tracegraph.graph import Layer, table_of
from tracegraph.graph.refs import Ref, end_columns
from tracegraph.loaders.formats.skipped import skip_note
from tracegraph.versions.artifacts import Artifacts

LAYER = "decisions"


@dataclass(frozen=True)
class DecidedLink:
    """The decisions in force on one pair, the oldest first, and the pair's ends under today's names.

    There are several when people decided without seeing each other's decision, and then the latest counts. `gone` holds
    the ends that the graph no longer has.
    """

    source: Ref
    target: Ref
    gone: tuple[Ref, ...]
    decisions: tuple[Decision, ...]

    @property
    def latest(self) -> Decision:
        return self.decisions[-1]

    @property
    def disputed(self) -> bool:
        return len({each.verdict for each in self.decisions}) > 1

    @property
    def pair(self) -> frozenset[Ref]:
        return frozenset((self.source, self.target))


def decided_links(decisions: Sequence[Decision], artifacts: Artifacts, renames: Renames) -> list[DecidedLink]:
    by_pair: dict[frozenset[Ref], list[tuple[Ref, Ref, Decision]]] = defaultdict(list)
    decisions = [each for each in decisions if each.is_on_link]
    artifacts.load(Ref(end) for each in decisions for end in (each.source, each.target))
    for each in in_force(decisions):
        source, target = renames.ends_today(each)
        by_pair[frozenset((source, target))].append((source, target, each))
    return [
        DecidedLink(
            *group[-1][:2], tuple(end for end in group[-1][:2] if end not in artifacts), tuple(g[2] for g in group)
        )
        for group in by_pair.values()
    ]


def layer_of(decisions: Sequence[Decision], links: Sequence[DecidedLink]) -> Layer:
    tables = {
        name: table_of(name, [_edge(each) for each in links if each.latest.verdict == verdict and not each.gone])
        for name, verdict in (("TRACES", "confirm"), ("REJECTED", "reject"))
    }
    gone = [each.gone[0].id for each in links if each.gone and each.latest.verdict == "confirm"]
    disputed = [f"{each.source.id} and {each.target.id}" for each in links if each.disputed]
    notes = skip_note("Confirmed links to something that is gone, which `suspect` lists", gone)
    notes += skip_note("Decisions that a later one contradicts without having seen them", disputed)
    return Layer(LAYER, tables, source=FILE_NAME, notes=notes, digest=digest_of(decisions))


def _edge(link: DecidedLink) -> dict[str, Any]:
    decision = link.latest
    sentence = f"{decision.by or 'Somebody'} confirmed it on {decision.time:%Y-%m-%d}."
    return end_columns(link.source, link.target) | {
        "origin": "confirmed",
        "kind": decision.kind,
        "score": 1.0,
        "evidence": [sentence, *filter(None, [decision.reason])],
        "decided_by": decision.by,
        "decided_at": decision.time,
        "reason": decision.reason,
    }
