"""What a language tells about itself, and what is read with that.

A query's captures:

@class @interface @function @field    a definition, with its @name, and optionally @owner and @parameters
@namespace                            qualifies the names inside it, with its @name
@block                                its functions are methods of @owner, which may implement @implements
@base @implements                     what the enclosing type extends, or implements
@call @new                            the expression that names what is called, or the type that is made
@local                                a parameter or variable, optionally with its @type
@import                               given to `Grammar.imports`
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from posixpath import dirname
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Query

from tracegraph.loaders.code.elements import Element
from tracegraph.loaders.code.packing import Packing

Chain = tuple[str, ...]
"""A dotted name, by its parts."""
EVERYTHING = "*"


class Import(NamedTuple):
    """Binds `alias` to `name` of the module `source`, or without a name to the module. EVERYTHING binds all."""

    source: str
    alias: str
    name: str | None = None


@dataclass(eq=False, repr=False, slots=True)
class Tagged(Element):
    grammar_name: str = ""
    outer: Tagged | None = None
    owner: Chain = ()
    """The type of a method that is defined outside it."""
    members: dict[str, list[Tagged]] = field(default_factory=dict)
    variables: dict[str, Chain] = field(default_factory=dict)
    """Each local's type; empty where that is unknown."""
    references: list[tuple[str, Chain, int]] = field(default_factory=list)
    """A capture's name, what it names, and how many arguments a call has."""
    arity: range = range(0, 1000)
    private: bool = False
    imports: list[Import] = field(default_factory=list)
    namespaces: set[str] = field(default_factory=set)
    implementations: list[tuple[Chain, Chain]] = field(default_factory=list)

    @property
    def grammar(self) -> Grammar:
        return _GRAMMARS[self.grammar_name]


PACKING = Packing(Tagged, Import)


class Files:
    """One family's files, arranged for finding what an import means."""

    def __init__(self, files: Sequence[Tagged]) -> None:
        self.by_path = {file.path: file for file in files}
        self.by_name: dict[str, list[Tagged]] = defaultdict(list)
        self.by_folder: dict[str, list[Tagged]] = defaultdict(list)
        self.by_namespace: dict[str, list[Tagged]] = defaultdict(list)
        for file in files:
            self.by_name[file.name].append(file)
            self.by_folder[dirname(file.path)].append(file)
            for namespace in sorted(file.namespaces):
                self.by_namespace[namespace].append(file)

    def first(self, paths: Iterable[str]) -> list[Tagged]:
        return next(([self.by_path[path]] for path in paths if path in self.by_path), [])


@dataclass(frozen=True, eq=False)
class Grammar:
    """`locate` gives the files of an import's source. `neighbours` gives those that a file sees unasked."""

    language: Callable[[], object]
    patterns: str
    imports: Callable[[Node], Iterable[Import]]
    locate: Callable[[str, Tagged, Files], Sequence[Tagged]]
    neighbours: Callable[[Tagged, Files], Sequence[Tagged]] = lambda file, files: ()
    bare_members: bool = False
    """Whether a method may call its class's other methods without `this`."""
    one_namespace: bool = False
    """Whether a linker joins all files' public names, so that one needs no import."""

    def __post_init__(self) -> None:
        _GRAMMARS[self.name] = self

    @property
    def name(self) -> str:
        return f"{self.language.__module__}.{self.language.__name__}"

    @cached_property
    def parser(self) -> Parser:
        return Parser(Language(self.language()))

    @cached_property
    def query(self) -> Query:
        return Query(Language(self.language()), self.patterns)


_GRAMMARS: dict[str, Grammar] = {}
