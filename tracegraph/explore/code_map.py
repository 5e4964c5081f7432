"""Projects the code vectors into two dimensions, for the browser's map."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from tracegraph.explore.network import Network
from tracegraph.explore.nodes import Node

_MOST_POINTS, _ENOUGH_POINTS = 1500, 300
_REGIONS = 10
# The later, finer kinds are added only while there are too few points.
_KINDS = (("class", "interface"), ("function",), ("file", "method"))


@dataclass(frozen=True)
class Point(Node):
    """An element on the map, with `x` and `y` from 0 to 1 and a `weight` that grows with its use.

    `region` is its folder if that is one of the largest, and otherwise null.
    """

    x: float
    y: float
    region: str | None
    weight: float


@dataclass(frozen=True)
class CodeMap:
    """A map of the most used elements, out of `total` elements of those `kinds`."""

    points: list[Point]
    kinds: list[str]
    total: int


def code_map(network: Network) -> CodeMap:
    """Project the vectors by t-SNE on cosine distances. Near neighbours stay near; large distances mean nothing."""
    from sklearn.manifold import TSNE

    nodes, kinds = network.nodes, list[str]()
    elements = nodes.tables["CodeElement"].with_row_index("number", nodes.first["CodeElement"]).drop_nulls("embedding")
    for finer in _KINDS:
        if elements["kind"].is_in(kinds).sum() < _ENOUGH_POINTS:
            kinds += finer
    elements = elements.filter(pl.col("kind").is_in(kinds))
    chosen = elements.with_columns(weight=network.prominence[elements["number"].to_numpy()])
    chosen = chosen.sort("weight", "id", descending=True).head(_MOST_POINTS)
    if chosen.height < 3:
        return CodeMap([], kinds, elements.height)
    projection = TSNE(perplexity=min(20, chosen.height / 3), metric="cosine", max_iter=500, angle=0.7, random_state=0)
    places = projection.fit_transform(np.array(chosen["embedding"].to_list(), np.float32))
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    rows = zip(chosen["number"], places.tolist(), _regions(chosen["path"].to_list()), chosen["weight"], strict=True)
    points = [Point(**vars(nodes[n]), x=x, y=y, region=region, weight=weight) for n, (x, y), region, weight in rows]
    return CodeMap(points, sorted(set(chosen["kind"])), elements.height)


def _regions(paths: Sequence[str]) -> list[str | None]:
    """Return each file's folder by its last two parts, so that tests share a region with the package they mirror."""
    names = ["/".join(path.split("/")[:-1][-2:]) or "." for path in paths]
    largest = dict(Counter(names).most_common(_REGIONS))
    return [name if name in largest else None for name in names]
