"""Makes the record of what a confirmed link rests on, besides the texts of its two ends."""

from typing import Any

from tracegraph.decisions.decided_graph import DecidedGraph
from tracegraph.graph.refs import Ref
from tracegraph.loaders.code.languages import is_code
from tracegraph.versions.attributes import shortened, watched_attributes
from tracegraph.versions.basis import Bases

ENDS = ("source", "target")


def has_dependencies(artifact: Ref) -> bool:
    """Return whether an artifact is a source file or a definition in one."""
    return artifact.label == "CodeElement" and is_code(artifact.path)


def rests_on(graph: DecidedGraph, bases: Bases, source: Ref, target: Ref) -> dict[str, Any] | None:
    """Return the record of each end, from the graph alone, since that is what the person was shown.

    A graph from the first release lacks attributes and uses. Its decisions are judged by their commit instead.
    """
    if any(graph.artifacts[end]["layer"] in graph.first_format_layers for end in (source, target)):
        return None
    records: dict[str, Any] = {}
    for name, end in zip(ENDS, (source, target), strict=True):
        if end.label == "Requirement":
            records[name] = {"attributes": shortened(watched_attributes(graph.artifacts[end], graph.settings))}
        elif has_dependencies(end):
            records[name] = {key: value for key, value in vars(bases.of([end.id], is_end=True)).items() if value}
    return records or None
