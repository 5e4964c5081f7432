"""Makes the record of what a confirmed link rests on, besides the texts of its two ends."""

from functools import cache
from typing import Any

from tracegraph.decisions.decided_graph import DecidedGraph
from tracegraph.decisions.file import Decision
from tracegraph.graph.refs import Ref
from tracegraph.loaders.code.languages import is_code
from tracegraph.versions.attributes import shortened, watched_attributes
from tracegraph.versions.basis import Bases, Basis

ENDS = ("source", "target")


@cache
def has_dependencies(artifact: Ref) -> bool:
    """Return whether an artifact is a source file or a definition in one."""
    return artifact.label == "CodeElement" and is_code(artifact.path)


def recorded_basis(decision: Decision, end: str) -> Basis | None:
    """Return what the code at a decision's `source` or `target` rested on, if the decision says."""
    record = (decision.rests_on or {}).get(end, {})
    return Basis(record["code"], record.get("stops", {}), record.get("more")) if "code" in record else None


def rests_on(
    graph: DecidedGraph, bases: Bases, source: Ref, target: Ref, earlier: Decision | None = None
) -> dict[str, Any] | None:
    """Return the record of each end, from the graph alone, since that is what the person was shown.

    A graph from the first release lacks attributes and uses. Its decisions are judged by their commit instead.
    An `earlier` decision's record is kept where it still holds, so that repeating a decision adds no line.
    """
    if any(graph.artifacts[end]["layer"] in graph.first_format_layers for end in (source, target)):
        return None
    records: dict[str, Any] = {}
    for name, end in zip(ENDS, (source, target), strict=True):
        if end.label == "Requirement":
            records[name] = {"attributes": shortened(watched_attributes(graph.artifacts[end], graph.settings))}
        elif has_dependencies(end):
            basis = earlier and recorded_basis(earlier, name)
            if not (basis and bases.still_holds(end.id, basis, graph.tagged_code)):
                basis = bases.of([end.id], is_end=True)
            records[name] = {key: value for key, value in vars(basis).items() if value}
    return records or None
