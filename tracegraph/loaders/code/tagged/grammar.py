"""The grammar that describes a language, and the elements that are read with it.

A grammar's tree-sitter query uses these captures:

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
"""A chain is a dotted name, split into its parts."""
EVERYTHING = "*"


class Import(NamedTuple):
    """An import binds `alias` to `name` in the module `source`, or to the module itself if there is no name.

    The alias EVERYTHING binds all of the module's names.
    """

    source: str
    alias: str
    name: str | None = None


@dataclass(eq=False, repr=False, slots=True)
class Tagged(Element):
    """A tagged element is one that a grammar's query found, with the names that it defines and refers to."""

    grammar_name: str = ""
    outer: Tagged | None = None
    owner: Chain = ()
    """This is the type of a method that is defined outside its type's body, as in Go."""
    members: dict[str, list[Tagged]] = field(default_factory=dict)
    variables: dict[str, Chain] = field(default_factory=dict)
    """This gives the type of each local variable, which is empty if it is not known."""
    references: list[tuple[str, Chain, int]] = field(default_factory=list)
    """Each reference has the name of its capture, the name that it refers to, and a call's number of arguments."""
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
    """This indexes the files of one family of languages, for finding what an import means."""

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
    """A grammar describes one language, with a tree-sitter query and the rules of its imports.

    `locate` returns the files that an import's source means. `neighbours` returns those that a file sees without an
    import.
    """

    language: Callable[[], object]
    patterns: str
    imports: Callable[[Node], Iterable[Import]]
    locate: Callable[[str, Tagged, Files], Sequence[Tagged]]
    neighbours: Callable[[Tagged, Files], Sequence[Tagged]] = lambda file, files: ()
    bare_members: bool = False
    """This is True if a method may call the other methods of its class without `this`."""
    one_namespace: bool = False
    """This is True if all files' public names are joined at link time, so that using one needs no import."""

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
