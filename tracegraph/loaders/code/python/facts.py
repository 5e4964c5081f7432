"""The facts that are read from a Python file, before any name in it is resolved."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from tracegraph.loaders.code.elements import Element
from tracegraph.loaders.code.packing import Packing

Expression = tuple[Any, ...] | None
"""An expression is its kind and its parts, as `parser` writes them and `values` reads them. None means unknown."""


@dataclass(eq=False, repr=False, slots=True)
class PythonElement(Element):
    outer: PythonElement | None = None
    bindings: dict[str, list[Expression]] = field(default_factory=dict)
    """This holds every value that is assigned to each name of this scope."""
    assigned: list[Expression] = field(default_factory=list)
    """These are the values assigned to a field, or those that a function returns."""
    annotation: Expression = None
    """This is the declared type of a field, or of a function's result."""
    bases: list[Expression] = field(default_factory=list)
    decorators: list[str] = field(default_factory=list)
    implemented: list[Expression] = field(default_factory=list)
    references: list[Expression] = field(default_factory=list)
    imports: list[Expression] = field(default_factory=list)
    star_imports: list[Expression] = field(default_factory=list)


PACKING = Packing(PythonElement)
