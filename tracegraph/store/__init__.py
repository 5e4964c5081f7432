"""Where graphs are kept. Importing this, or running a query, loads no table library."""

import os
import re
from pathlib import Path

from tracegraph.errors import TracegraphError
from tracegraph.store.contract import Store
from tracegraph.store.cypher import Rows
from tracegraph.store.guard import Limits

__all__ = ["Limits", "Rows", "Store", "open_store"]

# Arrow only hands tables over here, and its own allocator would reserve a gigabyte, which counts against `ulimit -d`.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


def open_store(location: str | Path) -> Store:
    """Neo4j for a URL, and the embedded store for a folder."""
    url = re.match(r"([A-Za-z][\w+]+)://", str(location))
    if not url:
        from tracegraph.store.embedded import EmbeddedStore

        return EmbeddedStore(Path(location))
    if not re.fullmatch(r"(neo4j|bolt)(\+s|\+ssc)?", url[1]):
        raise TracegraphError(f"A graph is a folder or a neo4j:// URL; {url[0]} is neither.")
    from tracegraph.store.neo4j import Neo4jStore

    return Neo4jStore(str(location))
