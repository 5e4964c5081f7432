"""Finds the project's files and tests by the names in a report, which was often made on another machine."""

import re
from collections import defaultdict
from collections.abc import Iterable
from posixpath import normpath

import polars as pl

from tracegraph.graph import Graph
from tracegraph.loaders.results.names import TestNames
from tracegraph.paths import is_test_file

_INSTALLED = re.compile(r".*/(?:site-packages|dist-packages|node_modules)/")


class Files:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name = defaultdict(list)
        for path in paths:
            self._by_name[path.rpartition("/")[2]].append(path)

    def find(self, written: str) -> str | None:
        """Return the one file that shares the longest ending with a path.

        The ending must be all of either path, or hold a folder. An installed copy must match in all its package's path.
        """
        installed = _INSTALLED.sub("", "/" + written)
        parts = [each for each in normpath(installed).split("/") if each not in ("", "..")]
        fits = defaultdict(list)
        for path in self._by_name.get(parts[-1], ()) if parts else ():
            own = path.split("/")
            shared = [*(a == b for a, b in zip(reversed(own), reversed(parts), strict=False)), False].index(False)
            if shared == len(parts) or (not is_installed(written) and shared >= min(2, len(own))):
                fits[shared, shared == len(own)].append(path)
        best = fits[max(fits)] if fits else []
        return best[0] if len(best) == 1 else None


def is_installed(written: str) -> bool:
    return bool(_INSTALLED.match("/" + written))


class Tests:
    def __init__(self, graph: Graph) -> None:
        self._names = TestNames(graph)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        named = graph.select("CodeElement", "id", "test_name").filter(pl.col("test_name").is_not_null())
        for test, names in named.iter_rows():
            for name in (names, *names.split(",") * bool(re.search("#|::", names))):
                # The name without its package or folders serves too, if no other test has it.
                for each in (name, re.sub(r"^[a-z_][\w.]*\.(?=[A-Z])|^[^:]*/(?=[^/:]*::)", "", name, count=1)):
                    self._by_name[_plain(each)].add(test)

    def find(self, name: str) -> list[str]:
        """Return the test, class or file with that name. Tests that share a title share their coverage."""
        if found := self._by_name.get(_plain(name)):
            return sorted(found)
        whole = [each.id for each in self._names.whole_named(name, "")]
        if whole or not name:
            return [each for each in whole if is_test_file(each.partition("::")[0])]
        # A class or file that only holds the name's start is not taken, since its other tests were not measured.
        code = (each.id for each in self._names.code_of(name, name.partition("::")[0] * ("::" in name)))
        return [each for each in code if each in self._names.functions and is_test_file(each.partition("::")[0])]


def _plain(name: str) -> str:
    """LCOV allows only letters, digits and underscores in a test's name."""
    return re.sub(r"[\W_]+", "_", name).strip("_")
