"""Sorts the links of a requirement into what refines, implements and tests it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from tracegraph.audit.status.needs import Needs
from tracegraph.audit.status.traces import Link, Traces
from tracegraph.graph import Graph
from tracegraph.graph.refs import Ref
from tracegraph.graph.standing import has_trait
from tracegraph.loaders.links.bodies import Bodies

_TEST_TYPE = re.compile(r"(?i)(\w*tests?|tc|tst)\b")
_CODE_TYPE = re.compile(r"(?i)impl|code|src|source")


def is_test_type(name: str) -> bool:
    return bool(_TEST_TYPE.match(name))


@dataclass(slots=True)
class Parts:
    """`work` has the code, commits and issues that implement a requirement, and `tests` the test code.

    `missing` has the types that it needs and lacks, and `unwanted` the links of a type that it does not need.
    """

    children: list[Ref] = field(default_factory=list)
    cases: list[Ref] = field(default_factory=list)
    work: list[Ref] = field(default_factory=list)
    tests: list[Ref] = field(default_factory=list)
    idle: Sequence[tuple[Ref, str]] = ()
    """These implement nothing, each for its reason."""
    idle_tests: Sequence[tuple[Ref, str]] = ()
    """These cannot run."""
    missing: Sequence[str] = ()
    unwanted: Sequence[tuple[Ref, str]] = ()


class Sorter:
    def __init__(self, graph: Graph, traces: Traces, needs: dict[Ref, Needs]) -> None:
        self._graph, self._traces, self._needs = graph, traces, needs
        code = graph.select("CodeElement", "id", "kind", "path", "traits", "signature", "value")
        # A pure virtual method is an interface, like an abstract method of Java.
        is_bare = (pl.col("kind") == "prototype") & ~pl.col("signature").fill_null("").str.contains(r"\)[^()]*= ?\w+$")
        code = code.filter(pl.col("kind") != "file", ~has_trait("macro") | (pl.col("value").fill_null("") != ""))
        is_idle, prototypes = has_trait("dead") | is_bare, pl.col("id").filter(is_bare & ~has_trait("dead"))
        rows = (code.filter(is_idle).group_by(name="id"), code.filter(is_idle.all().over("path")).group_by(name="path"))
        self._hollow = {Ref.of("CodeElement", name): ids for each in rows for name, ids in each.agg(prototypes).rows()}
        """These are the prototypes, the dead definitions and the files with nothing else, each with its prototypes."""

    def parts_of(self, requirement: Ref) -> Parts:
        needs, parts, cases = self._needs[requirement], Parts(), self._traces.test_cases
        links = [link for link in self._traces.down[requirement] if link.counts]
        if self._hollow and any(link.target in self._hollow for link in links):
            links = list(self._with_bodies(links, parts))
        for _, target, label, kind, _, _, types, _ in links:
            if label == "Requirement":
                # OpenFastTrace lets a rejected item cover another.
                if needs.is_exact or not self._needs[target].excuse:
                    (parts.cases if kind == "verifies" or target in cases else parts.children).append(target)
            elif types and needs.is_exact:
                parts.tests += [target] * any(map(is_test_type, types))
                parts.work += [target] * (not all(map(is_test_type, types)))
            elif kind != "verifies":
                parts.work.append(target)
            elif requirement not in cases or label != "CodeElement" or self._traces.is_test(target):
                parts.tests.append(target)
        if needs.types or needs.is_exact:
            self._compare_types(needs, links, parts)
        return parts

    def _with_bodies(self, links: list[Link], parts: Parts) -> Iterator[Link]:
        """Let a prototype stand for its definition, and leave out what has none or is dead."""
        seen = {link.target for link in links}
        for link in links:
            prototypes = self._hollow.get(link.target, [])
            stand_ins = prototypes or [link.target.id] * (link.target in self._hollow)
            bodies = [each for each in self._bodies.in_place_of(stand_ins) if each not in stand_ins]
            if link.target not in self._hollow or (bodies and not link.target.fragment):
                yield link
            elif bodies:
                targets = (Ref.of("CodeElement", each) for each in bodies)
                yield from (link._replace(target=each) for each in targets if each not in seen)
            else:
                fault = "is declared and never defined" if prototypes else "is dead code"
                idle = link.target, f"{link.target.id} {fault}."
                if link.kind == "verifies":
                    parts.idle_tests = [*parts.idle_tests, idle]
                else:
                    parts.idle = [*parts.idle, idle]

    def _compare_types(self, needs: Needs, links: list[Link], parts: Parts) -> None:
        """Match the needed types with those of tags and items.

        A link with no type, such as a confirmed one, meets a need of code, or the need of a test if there is only one.
        """
        wanted = list(dict.fromkeys([*needs.types, *(each for link in links for each in link.needs)]))
        fold, items = str if needs.is_exact else str.casefold, {*parts.children, *parts.cases}
        typed = [
            (link.target, each)
            for link in links
            if link.label != "Requirement" or link.target in items
            for each in link.covers_as or filter(None, [self._types.get(link.target)])
        ]
        has, plain = {fold(each) for _, each in typed}, {link.target for link in links if not link.covers_as}
        tests = list(filter(is_test_type, wanted))
        if len(tests) == 1 and not plain.isdisjoint([*parts.tests, *parts.cases * (not needs.is_exact)]):
            has.add(fold(tests[0]))
        if not plain.isdisjoint(parts.work):
            has.update(fold(each) for each in wanted if _CODE_TYPE.fullmatch(each))
        parts.missing = [each for each in wanted if fold(each) not in has]
        parts.unwanted = [each for each in typed if needs.is_exact and each[1] not in wanted]

    @cached_property
    def _types(self) -> dict[Ref, str | None]:
        rows = self._graph.select("Requirement", "id", "type").iter_rows()
        return {Ref.of("Requirement", name): kind for name, kind in rows}

    @cached_property
    def _bodies(self) -> Bodies:
        return Bodies(self._graph)
