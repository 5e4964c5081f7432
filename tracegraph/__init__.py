"""Tracegraph: the trace links that a project never wrote down, in a graph."""

from tracegraph.errors import TracegraphError
from tracegraph.project import Project

__all__ = ["Project", "TracegraphError"]
