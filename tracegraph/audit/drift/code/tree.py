"""The names of some files and of the folders that they are in."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property


class Tree:
    def __init__(self, files: Iterable[str]) -> None:
        self._paths = folders = set(files)
        while folders := {posixpath.dirname(each) for each in folders} - self._paths - {""}:
            self._paths |= folders

    def __contains__(self, path: str) -> bool:
        return path in self._paths

    def named(self, stem: str) -> list[str]:
        """Return the files and folders that have this name, apart from a suffix."""
        return sorted(self._by_stem.get(stem, ()))

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._paths:
            found[path.rpartition("/")[2].partition(".")[0]].append(path)
        return found
