"""What a page's samples say about the names in them: their imports, their own definitions and their variables."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from tracegraph.audit.drift.code.syntax import without_text
from tracegraph.audit.drift.docs.blocks import Block, Kind
from tracegraph.audit.drift.docs.pages import Page

LANGUAGES = {
    label: language
    for language, labels in {
        "Python": "python python3 py py3 pycon ipython",
        "JavaScript": "javascript js jsx mjs cjs typescript ts tsx node vue",
        "Java": "java kotlin kt scala groovy",
        "C": "c cpp c++ cxx h hpp",
        "C#": "csharp cs c# fsharp",
        "Go": "go golang",
        "Rust": "rust rs",
        "Ruby": "ruby rb erb irb",
        "PHP": "php",
        "Swift": "swift",
    }.items()
    for label in labels.split()
}
"""The family of languages that each label of a sample stands for. A sample with any other label is not code."""
_TYPE = r"(?P<type>(?:\w++(?:\.|::|\\))*[A-Z]\w*+)"
_BINDINGS = [
    re.compile(pattern)
    for pattern in (
        rf"\b{_TYPE}(?:<[^=;()\n]{{0,80}}>)?[ *&]++\$?(?P<name>[a-z_]\w*+) ?[=;,)]",
        rf"\b(?P<name>[a-z_]\w*+)(?:: &?(?:mut )?| \*){_TYPE}\b(?![.(])",
        rf"\b(?P<name>[a-z_]\w*+) ?:?= ?(?:new |&)?{_TYPE}(?:<[^=;()\n]{{0,80}}>)?(?:[({{]|(?:\.|::)new\b)",
        rf"\bwith {_TYPE}\(.{{0,200}}\) as (?P<name>\w+)",
        r"\b(?P<name>[a-z_]\w*+) :?= (?P<type>)",
    )
]
_IMPORTS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"\bfrom (?P<module>[\w.]++) import (?P<names>\([^()]{0,2000}\)|.*)",
        r"\b(?:import|const|let|var) (?P<names>[^=;'\"()]{1,500}?)(?: from |= *require\()['\"](?P<module>[^'\"\n]+)",
        r"\buse (?P<module>[\w:\\]+)(?:::|\\)(?P<names>\{[^;]{0,500}\}|\w+)(?= as |;)",
        r"\bimport (?:static )?(?P<module>[\w.]+)\.(?P<names>\w+)(?=;| as |$)",
    )
]
_DEFINED = re.compile(
    r"\b(?:def|class|struct|enum|trait|interface|record|protocol|typealias"
    r"|function|fn|func|fun|type|const|let|var|val) \$?(\w+)"
)
_HIDDEN_TYPE = re.compile(r"\b(?:public|internal|export) (?:\w+ )?(?:class|interface|struct|enum|record) (\w+)")
"""A page may keep the types that its samples need in a comment, or in a block that the site does not show."""
_ASSIGNED = re.compile(r"^[ \t>.]*+(\w++) :?= ", re.MULTILINE)
_CLASS = re.compile(
    r"\b(?:class|interface|trait|protocol|impl|new(?=[^\n]{1,100}\) ?\{[ \t]*\n)) (?P<header>[A-Z][^{\n]{0,200})"
)


class Import(NamedTuple):
    """`start` and `end` enclose the imported names."""

    module: tuple[str, ...]
    start: int
    end: int


class Samples:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._blocks = [each for each in page.blocks if each.kind is Kind.SAMPLE and is_code(each)]
        self._code: dict[Block, str] = {}

    def code(self, block: Block) -> str:
        """Return a sample with its comments and strings blanked."""
        if block not in self._code:
            self._code[block] = without_text(self._page.of(block))
        return self._code[block]

    @cached_property
    def defined(self) -> set[str]:
        """The names that the samples define themselves."""
        imported = self.imports.keys()
        patterns = (_DEFINED, _ASSIGNED)
        shown = {name for each in self._blocks for pattern in patterns for name in pattern.findall(self.code(each))}
        return {*shown, *_HIDDEN_TYPE.findall(self._page.text)} - imported

    @cached_property
    def languages(self) -> set[str]:
        return {LANGUAGES[each.label] for each in self._blocks if each.label}

    def is_yielded(self, variable: str) -> bool:
        """Return whether a variable is the parameter of a block or a lambda, which may be given anything."""
        name = re.escape(variable)
        pattern = re.compile(rf"\| ?(\w+, )*{name}(, \w+)* ?\||\b{name}\)? [-=]>|\blambda {name}\b")
        return any(pattern.search(self.code(each)) for each in self._blocks)

    @cached_property
    def imports(self) -> dict[str, list[Import]]:
        found = defaultdict(list)
        for block in self._blocks:
            text = self._page.of(block)
            for statement in (each for pattern in _IMPORTS for each in pattern.finditer(text)):
                start, end = (block.start + each for each in statement.span("names"))
                module = tuple(re.findall(r"[\w-]+", statement["module"]))
                for name in re.findall(r"\w+", statement["names"].partition("#")[0]):
                    found[name].append(Import(module, start, end))
        return dict(found)

    def type_of(self, variable: str, offset: int) -> tuple[str, ...]:
        """Return the dotted name of the type that a variable was last given, if a sample shows it."""
        bindings = self._bindings.get(variable, {})
        earlier = [place for place in bindings if place <= offset]
        return tuple(re.findall(r"\w+", bindings[max(earlier)])) if earlier else ()

    def enclosing_types(self, block: Block, offset: int) -> list[str]:
        """Return the name of the sample's class around a place, and the names of its bases."""
        code, place = self.code(block), offset - block.start
        for found in reversed(list(_CLASS.finditer(code, 0, place))):
            inside = code[found.start() : place]
            if "{" in inside.partition("\n")[0] or inside.partition("\n")[2].lstrip().startswith("{"):
                is_inside = inside.count("{") > inside.count("}")
            else:
                margin = found.start() - code.rfind("\n", 0, found.start()) - 1
                is_inside = all(not line[: margin + 1].strip(" \t.") for line in inside.split("\n")[1:])
            if is_inside:
                return re.findall(r"\b[A-Z]\w*", re.sub(r"<[^ ].*?>|\[.*?\]", "", found["header"]))
        return []

    @cached_property
    def _bindings(self) -> dict[str, dict[int, str]]:
        found: dict[str, dict[int, str]] = defaultdict(dict)
        for block in self._blocks:
            for binding in (each for pattern in _BINDINGS for each in pattern.finditer(self.code(block))):
                found[binding["name"]].setdefault(block.start + binding.start("name"), binding["type"])
        return found


def is_code(sample: Block) -> bool:
    return not sample.label or sample.label in LANGUAGES
