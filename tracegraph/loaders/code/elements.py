"""The code elements that every language's parser produces."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from posixpath import commonpath
from typing import NamedTuple, TypeVar

from tree_sitter import Node

from tracegraph.loaders.formats.text import frequent_words

TYPE_KINDS = ("class", "interface")
# Neo4j cannot index a string of 9,000 bytes.
_LONGEST_NAME = 1500


class Contract(NamedTuple):
    """What other code can rely on in a definition. `graph_schema` describes each of these properties."""

    signature: str | None = None
    parameters: tuple[str, ...] | None = None
    visibility: str | None = None
    value: str | None = None
    conditions: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()
    test_name: str | None = None


_NO_CONTRACT = Contract()


class Read(NamedTuple):
    """A place where code reads or defines a setting. `kind` is `key`, `option`, `flag` or `variable`.

    Until it is resolved, `name` has each constant that it is made from in braces: `{Keys.PREFIX}timeout`. `element` is
    the id of the definition around it. `default` is as written, so a string has its quotes.
    """

    name: str
    kind: str
    element: str
    line: int
    default: str | None = None
    is_read: bool = True
    """This is False for a constant that looks like a setting's name, but that no known code looks up."""


@dataclass(eq=False, repr=False, slots=True)
class Element:
    """An element is a file or a definition. Each language adds what its linker needs in a subclass."""

    kind: str
    name: str
    qualified_name: str
    path: str
    id: str
    start_line: int = 1
    end_line: int = 1
    doc: str = ""
    terms: str = ""
    """These are the element's most frequent words, joined by spaces."""
    container: Element | None = None
    contract: Contract = _NO_CONTRACT
    reads: tuple[Read, ...] = ()
    """A file has the settings that all its definitions read."""

    def add_trait(self, trait: str) -> None:
        if trait not in self.contract.traits:
            self.contract = self.contract._replace(traits=(*self.contract.traits, trait))


Edge = tuple[str, Element, Element | str]
UNRESOLVED = "unresolved"
"""An edge has this in place of a relationship, and the called name as its target, if a call could not be followed.

The name counts only if the project defines it. One that starts with `*` is a variable or a pointer, and always counts.
"""
TOO_DEEP = "too deep"
"""An edge has this in place of a relationship if its element nests too deeply for all edges to be found."""
UNPARSED = "unparsed"
"""An edge has this in place of a relationship, and a line as its target, if a file's grammar fails there."""
ElementT = TypeVar("ElementT", bound=Element)


class Definitions:
    """This collects one file's elements, the file first, and gives each a unique id."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.source = text.encode()
        self._taken: dict[str, int] = {}
        self.elements: list[Element] = []
        self.nodes: dict[Element, Node] = {}
        self.root: Node | None = None
        self.is_dead: Callable[[int], bool] = lambda byte: False

    def file(self, shape: type[ElementT], qualified_name: str | None = None) -> ElementT:
        name = self.path.rpartition("/")[2]
        element = shape("file", name, qualified_name or self.path, self.path, self.path)
        element.end_line = self.source.count(b"\n") + (not self.source.endswith(b"\n"))
        self.elements = [element]
        return element

    def add(
        self, shape: type[ElementT], kind: str, name: str, node: Node, container: Element, signature: str = ""
    ) -> ElementT:
        wanted = f"{container.id}{'::' if container.kind == 'file' else '.'}{name}{signature}"
        wanted = wanted[: len(self.path) + _LONGEST_NAME]
        count = self._taken[wanted] = self._taken.get(wanted, 0) + 1
        identity = wanted if count == 1 else f"{wanted}#{count}"
        element = shape(kind, name, f"{container.qualified_name}.{name}", self.path, identity, container=container)
        element.start_line, element.end_line = node.start_point[0] + 1, node.end_point[0] + 1
        self.elements.append(element)
        self.nodes[element] = node
        return element

    def add_terms(self) -> None:
        """Like contracts, terms are added after parsing, since hashing an old version of a file needs neither."""
        self.elements[0].terms = frequent_words(self.source, 200)
        for element, node in self.nodes.items():
            most = 100 if element.kind in TYPE_KINDS else 30
            element.terms = frequent_words(self.source[node.start_byte : node.end_byte], most)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node is not None else ""


def field_text(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def nearest(namesakes: Sequence[ElementT], path: str) -> ElementT | None:
    """Return the namesake that shares the most folders with `path`, or None if two files tie."""
    if len(namesakes) < 2:
        return next(iter(namesakes), None)
    shared = [len(PurePosixPath(commonpath([each.path, path])).parts) for each in namesakes]
    best = [each for each, length in zip(namesakes, shared, strict=True) if length == max(shared)]
    return best[0] if len({each.path for each in best}) == 1 else None


def only(items: Iterable[ElementT]) -> ElementT | None:
    """Return the single distinct item, or None if there is not exactly one."""
    distinct = set(items)
    return distinct.pop() if len(distinct) == 1 else None
