"""Python: `parser` reads a file; `modules`, `values` and `linker` resolve what it names."""

from tracegraph.loaders.code.python.facts import PACKING
from tracegraph.loaders.code.python.linker import link
from tracegraph.loaders.code.python.parser import parse

__all__ = ["PACKING", "link", "parse"]
