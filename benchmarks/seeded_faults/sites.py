"""Finds the places where a fault can be seeded.

It uses regular expressions and the bare syntax trees, and not Tracegraph's graph. So a link or a call that Tracegraph
fails to see is as likely to be chosen as any other.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from tracegraph.loaders.code.languages import language_of

_FUNCTIONS = ("function_definition", "method_declaration", "constructor_declaration")


class Span(NamedTuple):
    """A part of a file. Files are read as Latin-1, so that characters and bytes have the same offsets."""

    path: str
    start: int
    end: int


class Function(NamedTuple):
    path: str
    name: str
    node: object

    @property
    def text(self):
        return self.node.text.decode("latin-1")

    @property
    def classes(self):
        """The names of the Java classes around it, the outermost first."""
        node, names = self.node, []
        while node := node.parent:
            names += [node.child_by_field_name("name").text.decode()] if node.type == "class_declaration" else []
        return names[::-1]

    @property
    def whole(self):
        """The function's lines, with its decorators and the comments above it."""
        first = self.node.parent if self.node.parent.type == "decorated_definition" else self.node
        while first.prev_sibling and "comment" in first.prev_sibling.type:
            first = first.prev_sibling
        return Span(self.path, first.start_byte - first.start_point[1], self.node.end_byte)


class Marker(NamedTuple):
    """`functions` has the function that the marker is in or above, or all those of a file that it marks whole."""

    span: Span
    text: str
    functions: list[Function]

    @property
    def is_of_one_function(self):
        return len(self.functions) == 1 and "scope=file" not in self.text


@dataclass
class Item:
    """A requirement, with the markers in the product's code and in the tests."""

    id: str
    span: Span
    text: Span
    code: list[Marker] = field(default_factory=list)
    tests: list[Marker] = field(default_factory=list)


class Sites:
    def __init__(self, project, folder, paths):
        self.project, self.folder = project, folder
        wanted = re.compile("|".join((project.documents, project.code, project.tests)))
        self.texts = {each: (folder / each).read_bytes().decode("latin-1") for each in paths if wanted.fullmatch(each)}
        self.tree, self.functions = cache(self._tree), cache(self._functions)
        self.items = {
            found["id"]: Item(found["id"], Span(path, *found.span()), Span(path, *found.span("text")))
            for path in self.paths(project.documents)
            for found in re.finditer(project.requirement, self.texts[path])
        }
        for role in ("code", "tests"):
            for path in self.paths(getattr(project, role)):
                for found in re.finditer(project.marker, self.texts[path]):
                    for name in self.items.keys() & set(re.split(r",\s*", found["ids"])):
                        marker = Marker(Span(path, *found.span()), found[0], self._marked(path, found))
                        getattr(self.items[name], role).append(marker)
        self.children = defaultdict(list)
        for item in self.items.values():
            for parent in self.parents(item):
                self.children[parent].append(item.id)

    def __getitem__(self, span):
        return self.texts[span.path][span.start : span.end]

    def paths(self, pattern):
        return sorted(each for each in self.texts if re.fullmatch(pattern, each))

    def parents(self, item):
        named = re.findall(self.project.parent, self[item.span]) if self.project.parent else []
        return [each for each in named if each in self.items]

    def helpers(self, function):
        """Return the functions of the same file that one calls, and that have no marker."""
        others = [each for each in self.functions(function.path) if each != function]
        names = [each.name for each in self.functions(function.path)]
        return [
            each
            for each in others
            if names.count(each.name) == 1
            and re.search(rf"(?<![\w.>])(self\.|this\.)?{each.name}\(", function.text)
            and not re.search(self.project.marker, self[each.whole])
        ]

    def constants(self, function):
        """Yield the last character of each constant that a function names, and that is defined once as a literal."""
        names = {each.text.decode() for each in nodes_in(function.node) if each.type == "identifier"}
        for name in sorted(each for each in names if re.fullmatch(r"[A-Z][A-Z_\d]{2,}", each)):
            pattern = rf'(?m)(?:#define +{name} +|\b{name} = )(?:(?:0x)?\d+|"[^"\n]+")(?=;|\s*$)'
            paths = (each for each in self.paths(self.project.code) if name in self.texts[each])
            found = [(path, each) for path in paths for each in re.finditer(pattern, self.texts[path])]
            for path, each in found if len(found) == 1 else ():
                end = each.end() - each[0].endswith('"')
                yield Span(path, end - 1, end)

    def _tree(self, path):
        return language_of(path).parser().parse(self.texts[path].encode("latin-1")).root_node

    def _functions(self, path):
        if not path.endswith((".java", ".py", ".c")):
            return []
        found = []
        for node in (each for each in nodes_in(self.tree(path)) if each.type in _FUNCTIONS):
            header = (node.child_by_field_name("name") or node.child_by_field_name("declarator")).text.decode()
            is_inner = found and node.end_byte <= found[-1].node.end_byte
            if node.child_by_field_name("body") and not is_inner:
                found.append(Function(path, re.search(r"\w+", header.removeprefix("TEST_FUNCTION"))[0], node))
        return found

    def _marked(self, path, marker):
        if "scope=file" in marker[0]:
            return self.functions(path)
        is_part = re.search("scope=(range|line|class)", marker[0])
        return [
            each for each in self.functions(path) if each.whole.start <= marker.start() < each.whole.end and not is_part
        ]


def nodes_in(node):
    yield node
    for child in node.children:
        yield from nodes_in(child)
