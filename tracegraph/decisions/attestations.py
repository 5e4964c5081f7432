"""Attestations: a person's word that an inspection, an analysis or a demonstration has verified a requirement."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tracegraph.decisions.decided_graph import DecidedGraph
from tracegraph.decisions.file import Decision, in_force
from tracegraph.decisions.layer import DecidedLink
from tracegraph.decisions.signing import rests_on
from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph
from tracegraph.graph.refs import Ref
from tracegraph.graph_schema import TRUSTED
from tracegraph.versions.basis import Bases

METHODS = ("inspection", "analysis", "demonstration")


def attested_links(graph: DecidedGraph, decisions: Sequence[Decision]) -> list[DecidedLink]:
    """Return the attestations in force, each as a link from its requirement to `Evidence:METHOD`."""
    by_pair = defaultdict(list)
    for each in in_force(decisions):
        if each.verdict == "attest":
            requirement, _ = graph.renames.ends_today(replace(each, target=each.source, target_hash=each.source_hash))
            by_pair[requirement, Ref(each.target)].append(each)
    return [
        DecidedLink(requirement, method, () if requirement in graph.artifacts else (requirement,), tuple(some))
        for (requirement, method), some in by_pair.items()
    ]


class Implementations:
    """Finds the code that implements a requirement, or any of the requirements that refine it."""

    def __init__(self, graph: Graph) -> None:
        counted = {"source_label": "Requirement", "origin": list(TRUSTED), "kind": ["implements", "refines"]}
        self._below = defaultdict(list)
        for source, label, target in graph.select("TRACES", "source", "target_label", "target", **counted).iter_rows():
            self._below[Ref.of("Requirement", source)].append(Ref.of(label, target))

    def of(self, requirement: Ref) -> list[Ref]:
        reached, waiting = {requirement}, [requirement]
        while waiting:
            new = set(self._below.get(waiting.pop(), ())) - reached
            reached |= new
            waiting += new
        return sorted(each for each in reached if each.label == "CodeElement")


def attested_record(graph: DecidedGraph, bases: Bases, requirement: Ref, code: Sequence[Ref]) -> dict[str, Any]:
    """Return what an attestation rests on: the attributes, and for each piece of code what a link to it would."""
    if (own := rests_on(graph, bases, requirement, requirement)) is None:
        raise TracegraphError("An earlier release built this graph, which lacks attributes. Run `tracegraph build`.")
    hashes, records = graph.artifacts.hashes(code), {"source": own["source"]}
    for each in code:
        records[each] = {"hash": hashes[each], **(rests_on(graph, bases, requirement, each) or {}).get("target", {})}
    return records


def as_confirmations(decision: Decision) -> list[Decision]:
    """Return an attestation as one confirmation for each piece of its code, so that it is watched as they are."""
    records = dict(decision.rests_on or {})
    source = records.pop("source", {})
    return [
        replace(decision, target=code, target_hash=each.get("hash"), rests_on={"source": source, "target": each})
        for code, each in records.items()
    ]
