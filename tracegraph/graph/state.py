"""What a graph remembers of how it was built. It is stored as JSON, in the `source` of one `Layer` node."""

import hashlib
import json
import platform
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from tracegraph.graph.graph import Graph
from tracegraph.graph.layers import Layer
from tracegraph.installation import VERSION

LAYER = "state"
READER = 6
"""Goes up whenever the same sources come to give other rows, so that a build reads everything again."""
FACTS_ONLY = "facts only"
"""The value of `BuildState.linked` after a build that ran no model."""


@dataclass(frozen=True)
class BuildState:
    """The defaults describe a graph from the first release, which has no state."""

    name: str | None = None
    """The project's name if the user chose it, and empty if it came from the folder."""
    machine: str | None = None
    settings_folder: str | None = None
    """The folder of the settings: from the repository's top, or absolute if it lies outside."""
    code_folder: str | None = None
    """The folder that was built, from the repository's top."""
    settings: dict[str, Any] | None = None
    """The values of those settings that shape the graph."""
    from_settings: list[str] = field(default_factory=list)
    """The layers whose sources the settings named."""
    overridden: list[str] = field(default_factory=list)
    """The kinds of source for which an option went before the settings."""
    reader: str | None = None
    """The release that read every source, under these `settings`. Until it changes, no source is read twice."""
    linked: str | None = None
    """What all learned links rest on, for as long as they are up to date with the other layers."""
    twins: str = "vsm"
    share: float | None = None
    """The options of the last `link`, which updates keep to."""
    placed: int = 0
    """How many code vectors were placed among their neighbours since the last training."""

    @classmethod
    def of(cls, graph: Graph) -> Self:
        values = json.loads(graph.sources.get(LAYER, "{}"))
        return cls(**{each.name: values[each.name] for each in fields(cls) if each.name in values})

    def code_folder_of(self, sources: Mapping[str, str]) -> str:
        """Return the folder that was built. For the first release it follows from the `sources` of the layers."""
        if self.code_folder is not None:
            return self.code_folder
        code, top = Path(sources.get("code", "")), sources.get("history")
        return code.relative_to(top).as_posix() if top and code.is_relative_to(top) else "."

    def layer(self) -> Layer:
        return Layer(LAYER, source=json.dumps(asdict(self)))


def this_machine() -> str:
    return hashlib.sha256(platform.node().encode()).hexdigest()[:16]


def reader_name() -> str:
    """Name the way in which this release reads sources."""
    return f"{VERSION} reader {READER}"
