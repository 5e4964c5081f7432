"""Finds the body that a link to a declaration is about."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

import polars as pl

from tracegraph.graph import Graph
from tracegraph.graph.standing import has_trait, is_function
from tracegraph.paths import is_support


class _Function(NamedTuple):
    id: str
    path: str
    scope: str
    """This is the name of its class or namespace, if it has one."""
    name: str
    arity: int
    visibility: str
    kind: str
    is_dead: bool


class Bodies:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def in_place_of(self, ids: list[str]) -> list[str]:
        """Replace each prototype and each dead function by its live body, if there is one.

        A link to a header's prototype also stays, so that the header shows which requirements it names.
        """
        found = []
        for each in ids:
            if (stand_in := self._stand_ins.get(each)) is None or not (bodies := self._bodies_of(stand_in)):
                found.append(each)
                continue
            if all(body.path != stand_in.path for body in bodies):
                found.append(each)
            found += [body.id for body in bodies]
        return found

    def in_ada(self, path: str, code: str) -> list[str]:
        """Ada has no parser here, but the body of what `code` declares is in a file of the same name."""
        if not path.endswith(".ads") or not re.match(r"(?i)\s*(overriding\s+)?(procedure|function)\b", code):
            return []
        return list(self._graph.select("CodeElement", "id", id=f"{path[:-4]}.adb")["id"])

    def _bodies_of(self, one: _Function) -> list[_Function]:
        """Return the nearest bodies, such as one for each platform. A stub is no body of the product's function."""
        fitting = [
            each
            for each in self._live.get(one.name, ())
            if each.scope == one.scope and (not is_support(each.path) or is_support(one.path))
            if each.path == one.path or not (one.is_dead or (each.kind, each.visibility) == ("function", "private"))
        ]
        stem = PurePosixPath(one.path).stem
        for is_nearer in (
            lambda each: each.path == one.path,
            lambda each: PurePosixPath(each.path).stem == stem,
            lambda each: each.arity == one.arity,
            lambda each: _parameters(each) == _parameters(one),
        ):
            fitting = list(filter(is_nearer, fitting)) or fitting
        return fitting

    @cached_property
    def _functions(self) -> list[_Function]:
        columns = ("id", "path", "qualified_name", "name", "parameters", "visibility", "kind", "traits")
        table = self._graph.select("CodeElement", *columns, language=["C", "C++", "C#"])
        rows = table.filter((is_function() & ~has_trait("macro")) | (pl.col("kind") == "prototype")).select(
            *("id", "path", pl.col("qualified_name").str.extract(r"([^.]*)\.[^.]*$").fill_null(""), "name"),
            *(pl.col("parameters").list.len(), "visibility", "kind", has_trait("dead")),
        )
        return [_Function(*row) for row in rows.iter_rows()]

    @cached_property
    def _stand_ins(self) -> dict[str, _Function]:
        return {each.id: each for each in self._functions if each.is_dead or each.kind == "prototype"}

    @cached_property
    def _live(self) -> dict[str, list[_Function]]:
        live = defaultdict(list)
        for each in self._functions:
            if each.id not in self._stand_ins:
                live[each.name].append(each)
        return live


def _parameters(function: _Function) -> str:
    return function.id.partition("(")[2].rpartition(")")[0]
