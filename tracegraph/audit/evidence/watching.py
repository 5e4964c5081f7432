"""Decides whether a change concerns a test, with its fixtures and helpers, or the code that the test vouches for."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import PurePosixPath

import polars as pl

from tracegraph.audit.evidence.changes import Changes
from tracegraph.audit.evidence.outline import Outline
from tracegraph.graph import Graph
from tracegraph.graph.direction import is_test_code
from tracegraph.graph.standing import has_trait
from tracegraph.loaders.code.elements import TYPE_KINDS
from tracegraph.versions.dependencies import Dependencies


class Watching:
    def __init__(self, graph: Graph, outline: Outline, dependencies: Dependencies) -> None:
        self._graph, self._outline, self._dependencies = graph, outline, dependencies
        self._resting = cache(lambda changes: dependencies.resting_on([*changes.parts, *changes.emptied]))
        self._in_reach, self._in_setting = cache(self._reached), cache(self._changed_setting)

    def change(self, changes: Changes, tests: Sequence[str], code: Sequence[str]) -> str | None:
        """Say what changed in the tests or under the code. Without any code, all that the tests reach counts.

        The search does not stop at code with links of its own, because the test ran on that code too.
        """
        if changes.is_empty:
            return None
        for each in code:
            if found := self._in_reach(changes, each, True):
                return found
            if each in changes.emptied:
                return f"{each} lost {changes.emptied[each]}"
        for test in tests:
            around = self._outline.around(test)
            # A class or a file stands for a test that was not found in it, unless it only inherits the test.
            if (test in self._outline.functions or len(tests) == 1) and (
                found := self._in_reach(changes, test, not code)
            ):
                return found
            if found := next(filter(None, (self._in_setting(changes, each, not code) for each in around)), None):
                return found
        return None

    def _reached(self, changes: Changes, element: str, into_product: bool) -> str | None:
        if element not in self._resting(changes):
            return None
        reach = self._dependencies.reach(element, () if into_product else self._product)
        changed = (each for each in (*reach.own, *reach.dependencies) if each in changes.parts)
        return next((f"{each} {changes.parts[each]}" for each in changed), None)

    def _changed_setting(self, changes: Changes, holder: str, into_product: bool) -> str | None:
        """Look at what a runner sets up for each test in a class or a file, without the test asking for it."""
        for whole in self._with_those_above(holder):
            if whole in changes.parts and whole not in self._product:
                return f"{whole} {changes.parts[whole]}"
            for each in self._implied.get(whole, ()):
                if found := self._in_reach(changes, each, into_product):
                    return found
        return None

    def _with_those_above(self, holder: str) -> Iterator[str]:
        """Yield a class with its bases, or a Python file with each conftest.py that applies to it."""
        wholes = [holder]
        for each in wholes:
            wholes += [base for base in self._bases.get(each, ()) if base not in wholes]
        yield from wholes
        if holder.endswith(".py"):
            yield from (str(folder / "conftest.py") for folder in PurePosixPath(holder).parents)

    @cached_property
    def _elements(self) -> pl.DataFrame:
        """Rust keeps its tests in the product's files, under the condition `test`."""
        table = self._graph.select("CodeElement", "id", "kind", "name", "language", "traits", "conditions")
        is_marked = has_trait("test") | has_trait("fixture") | pl.col("conditions").list.contains("test")
        return table.with_columns(among_tests=is_test_code(pl.col("id")) | is_marked.fill_null(False))

    @cached_property
    def _product(self) -> set[str]:
        return set(self._elements.filter(~pl.col("among_tests"))["id"].to_list())

    @cached_property
    def _bases(self) -> dict[str, list[str]]:
        edges = pl.concat(self._graph.select(name, "source", "target") for name in ("INHERITS", "IMPLEMENTS"))
        return dict(edges.sort("target").group_by("source").agg("target").iter_rows())

    @cached_property
    def _implied(self) -> dict[str, list[str]]:
        """The fixtures that no test names, pytest's hooks, and fields and constructors, by their class or file."""
        holders = self._elements.select(source="id", outer="name", in_class=pl.col("kind").is_in(TYPE_KINDS))
        members = self._graph.select("CONTAINS", "source", "target")
        members = members.join(holders, on="source").join(self._elements, left_on="target", right_on="id")
        name, used = pl.col("name"), self._graph.select("USES", "target")["target"].implode()
        is_implied = pl.any_horizontal(
            has_trait("fixture") & ~pl.col("target").is_in(used),
            name.str.starts_with("pytest") | name.is_in(["TestMain", "__init__", "constructor"]),
            pl.col("in_class") & ((pl.col("kind") == "field") | (name == pl.col("outer"))),
        )
        implied = members.filter("among_tests", is_implied, ~has_trait("test")).sort("target")
        return dict(implied.group_by("source").agg("target").iter_rows())
