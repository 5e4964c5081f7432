"""Inheritance, whatever stands for a type."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Type = TypeVar("Type")


def lineage(start: Type, bases: Callable[[Type], Iterable[Type]]) -> list[Type]:
    """Return a type and all its ancestors, the nearest first. Code that does not compile may have cycles."""
    found = [start]
    for each in found:
        found += [base for base in bases(each) if base not in found]
    return found
