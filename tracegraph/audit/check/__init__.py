"""The gate. `whole` checks a built graph, and `since` checks a change. Importing this loads no table library."""

from tracegraph.audit.check.result import Check

__all__ = ["Check"]
