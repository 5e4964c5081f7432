"""What a Python file says, before any name in it is resolved."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from tracegraph.loaders.code.elements import Element
from tracegraph.loaders.code.packing import Packing

Expression = tuple[Any, ...] | None
"""A form's name and its parts, as `parser` writes them and `values` reads them. None is unknown."""


@dataclass(eq=False, repr=False, slots=True)
class PythonElement(Element):
    outer: PythonElement | None = None
    bindings: dict[str, list[Expression]] = field(default_factory=dict)
    """All that is assigned to each name of this scope."""
    assigned: list[Expression] = field(default_factory=list)
    """A field's values, or what a function returns."""
    annotation: Expression = None
    """A field's or a result's declared type."""
    bases: list[Expression] = field(default_factory=list)
    decorators: list[str] = field(default_factory=list)
    implemented: list[Expression] = field(default_factory=list)
    references: list[Expression] = field(default_factory=list)
    imports: list[Expression] = field(default_factory=list)
    star_imports: list[Expression] = field(default_factory=list)


PACKING = Packing(PythonElement)
