"""Source files as code elements and the relationships among them.

Parsing one file needs no tables, so only `layer` and `families` import Polars.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tracegraph.graph import Layer
    from tracegraph.loaders.files import Folder


def load_code(folder: Folder, others: Mapping[str, Folder] | None = None) -> Layer:
    from tracegraph.graph import Graph
    from tracegraph.loaders.code.layer import SourceFiles

    return SourceFiles(folder, others).load(Graph())
