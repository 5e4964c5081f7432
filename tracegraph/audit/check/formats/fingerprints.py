"""The names by which a CI server knows a finding again in the next run."""

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256

from tracegraph.audit.check.formats.text import Row
from tracegraph.audit.check.result import Check


def fingerprinted(result: Check) -> Iterator[tuple[Row, str]]:
    """Yield each finding with a hash that no other has, and that stays when lines move or its message changes."""
    seen = Counter[str]()
    for row in result.rows:
        name = f"{row['rule']} {row['subject']}"
        seen[name] += 1
        numbered = f"{name}\0{seen[name]}" if seen[name] > 1 else name
        yield row, sha256(numbered.encode(errors="replace")).hexdigest()
