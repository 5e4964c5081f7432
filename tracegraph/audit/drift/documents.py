"""Finds doc sections in the raw text of their files, which answers most questions without parsing old versions."""

import re
from collections import Counter, defaultdict
from functools import cache

from tracegraph.audit.snapshot import Snapshot
from tracegraph.graph.refs import Ref

_WORD = re.compile(r"[^\W_]+")


class Documents:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.text = cache(self._read)
        self._headings = cache(self._find_headings)

    def line_of(self, doc: Ref) -> int | None:
        """Return the line of a section's heading, counted from 1, or None if it cannot be found."""
        path, anchor = doc.path, doc.fragment
        return self._headings(path).get(anchor)

    def holds(self, old: bytes, doc: Ref) -> bool | None:
        """Return whether another version of the file has the section unchanged, or None if only parsing can tell."""
        path = doc.path
        if path in self._snapshot.stale or not (now := self.text(path)):
            return None
        then = _plain(old)
        if then == now:
            return True
        if start := self.line_of(doc):
            end = min((line for line in self._headings(path).values() if line > start), default=None)
            if "\n".join(f"\n{now}\0".split("\n")[start : end and end + 1]) in f"{then}\0":
                return True
        words = set(_WORD.findall(self._snapshot.artifacts.text(doc)))
        return False if any(word.isascii() and word not in then and word in now for word in words) else None

    def _read(self, path: str) -> str:
        history = self._snapshot.history
        return _plain(history.content(history.working_file(path)))

    def _find_headings(self, path: str) -> dict[str, int]:
        """Return the line of each heading by anchor. Only titles that are unique and match exactly one line count."""
        sections = self._snapshot.artifacts.versions_in("Doc", path)
        titles = {anchor: tuple(_WORD.findall(each.name)) for anchor, each in sections.items() if anchor}
        counts, lines = Counter(titles.values()), defaultdict(list)
        for number, line in enumerate(self.text(path).split("\n"), 1):
            if not line.startswith((" ", "\t", ".. ")):
                lines[tuple(_WORD.findall(line))].append(number)
        return {anchor: lines[title][0] for anchor, title in titles.items() if counts[title] == len(lines[title]) == 1}


def _plain(content: bytes) -> str:
    return "" if b"\0" in content else content.decode(errors="replace").replace("\r\n", "\n")
