"""What a build is about to read. A digest says whether the graph has it already, without parsing anything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tracegraph.graph import Graph, Layer


@dataclass(frozen=True)
class Input:
    """One source as it is now, and the layer that `load` makes of it.

    `digest` is None if only reading can tell whether it has changed, as for a live tracker. `notes` says which files
    were left out, which is known before any is read.
    """

    layer: str
    source: str | None
    digest: str | None
    load: Callable[[], Layer]
    notes: Sequence[str] = ()

    def is_in(self, graph: Graph) -> bool:
        return self.digest is not None and graph.digests.get(self.layer) == self.digest

    def read(self) -> Layer:
        """Load it. A layer that is not `whole` gets no digest, so that the next build tries again."""
        layer = self.load()
        return replace(layer, name=self.layer, source=self.source, digest=self.digest if layer.whole else None)
