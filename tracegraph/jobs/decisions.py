"""People's decisions as a layer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from tracegraph.graph import Graph, Layer, table_of
from tracegraph.jobs.artifacts import Artifacts, end_columns, id_of
from tracegraph.jobs.renames import Renames
from tracegraph.jobs.sources import other_repositories, repository_in
from tracegraph.loaders.decisions import FILE_NAME, Decision, digest_of, in_force, read_decisions
from tracegraph.loaders.past import Past
from tracegraph.loaders.text import skip_note

LAYER = "decisions"
_FILES_SAMPLED = 20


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


def home_of(graph: Graph, working: Path) -> Path | None:
    """The folder with the project's decisions: `working` if that is a copy of its repository, which may have moved.

    None on a machine that has only the graph.
    """
    repository = repository_in(graph)
    if repository is None:
        return working
    others = tuple(f"{prefix}/" for prefix, _ in other_repositories(graph).values())
    files = [path for path in graph["CodeElement"].filter(kind="file")["id"] if not path.startswith(others)]
    sample = files[:: len(files) // _FILES_SAMPLED + 1]
    if 2 * sum((working / name).is_file() for name in sample) > len(sample):
        return working
    return repository if repository.is_dir() else None


def head_in(graph: Graph, layer: str = "history") -> str | None:
    """The commit that the graph was built at."""
    commits = graph["Commit"]
    tips = commits.filter(~pl.col("id").is_in(commits["parents"].explode().drop_nulls().implode()))
    return next(iter(tips.filter(layer=layer)["id"]), None)


def decision_layers(graph: Graph, working: Path) -> list[Layer]:
    """The decisions file as it is now. Nothing where the file is out of reach, which leaves the graph's own."""
    folder = home_of(graph, working)
    if folder is None:
        return []
    if not (decisions := read_decisions(folder)):
        return [Layer(LAYER)] if LAYER in graph.sources else []
    artifacts = Artifacts(graph)
    return [layer_of(decisions, rulings_of(decisions, artifacts, Renames(artifacts, Past(folder, head_in(graph)))))]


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
