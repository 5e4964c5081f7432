"""Java: `declarations` and `bodies` read a file; `types`, `overloads` and `linker` resolve what it names."""

from tracegraph.loaders.code.java.declarations import parse
from tracegraph.loaders.code.java.linker import link

__all__ = ["link", "parse"]
