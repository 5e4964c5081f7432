"""One version of a source file, and the definitions in it that a doc could name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from tracegraph.audit.drift.code.syntax import without_comments
from tracegraph.loaders.code.contracts import add_contracts
from tracegraph.loaders.code.elements import TYPE_KINDS, Contract, Definitions, Element
from tracegraph.loaders.code.languages import Language, language_of
from tracegraph.loaders.files import made_by_machine
from tracegraph.loaders.glancing import may_define

CALLABLE_KINDS = ("function", "method", "prototype")
_FAMILIES = {"TypeScript": "JavaScript", "Kotlin": "Java", "C++": "C"}
CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize", "init", "__construct")
_SIGNATURE = re.compile(r"\((?:[^()]|\([^()]*\))*+\)|#\d+|\.this(?=\.)")
_PYTHON_IMPORT = re.compile(r"^[ \t]*+(?:from [\w.]++ )?import (\([^()]*+\)|(?:.*\\\n)*+.*)", re.MULTILINE)
_EXPORT = re.compile(
    r"\bexports\.(\w+) *=(?!=)|\bexport (?:type |const )?\{([^{}]*+)\}|\bexports *= *\{([^{}]*+)\}|\bpub use ([^;]*+);"
)
_PROPERTY = re.compile(r"(?:\bthis\.|(?<!\w)@)(\w+) *=(?![=>])")


@dataclass(eq=False)
class Definition:
    """A definition. The kind `alias` is a name that a file imports or exports, and `file` is the file itself."""

    source: Source
    element: Element
    owner: str
    """This is the name of the type that it is a member of, or empty."""

    @property
    def name(self) -> str:
        return self.element.name

    @property
    def kind(self) -> str:
        return self.element.kind

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def contract(self) -> Contract:
        return self.element.contract

    @property
    def title(self) -> str:
        """Return the name by which a message calls it."""
        return self.owner if self.is_constructor else f"{self.owner}.{self.name}".lstrip(".")

    @property
    def is_constructor(self) -> bool:
        return bool(self.owner) and self.name in (*CONSTRUCTORS, self.owner) and self.kind in CALLABLE_KINDS

    @property
    def is_type(self) -> bool:
        """In JavaScript, a function or an object that has methods is a type too."""
        is_scripted = self.source.family == "JavaScript" and not self.owner and self.name in self.source.members
        return self.kind in TYPE_KINDS or is_scripted

    @cached_property
    def code(self) -> str:
        """Its lines, with the comments blanked."""
        return "\n".join(self.source.code_lines[self.element.start_line - 1 : self.element.end_line])


class Source:
    """A file's text. `known` gives its elements if the graph has them already, and None if not."""

    def __init__(self, path: str, text: str, known: Callable[[str], list[Element] | None] = lambda _: None) -> None:
        self.path, self.text, self._known = path, text, known
        self.language = language_of(path)
        self.has_keywords = self.language.name in ("Python", "Kotlin", "C#", "PHP", "Swift", "Ruby")
        """Whether callers can pass a parameter by its name, which makes that name a promise."""
        self.family = family_of(self.language)

    @cached_property
    def code(self) -> str:
        return without_comments(self.text)

    @cached_property
    def is_generated(self) -> bool:
        return made_by_machine(self.path, self.text) is not None

    @cached_property
    def code_lines(self) -> list[str]:
        return self.code.split("\n")

    @cached_property
    def parsed(self) -> Definitions:
        definitions = Definitions(self.path, self.text)
        try:
            self.language.parse(definitions, definitions.source)
            if self.language.parser:
                add_contracts(definitions, self.language.name, self.language.parser)
        except RecursionError:
            pass
        return definitions

    @cached_property
    def elements(self) -> list[Element]:
        """The file, and then all that it defines."""
        return self._known(self.path) or self.parsed.elements

    @cached_property
    def file(self) -> Definition:
        return Definition(self, self.elements[0], "")

    @cached_property
    def definitions(self) -> list[Definition]:
        """The definitions that code outside their function can reach."""
        keys = {each: _SIGNATURE.sub("", each.id[len(self.path) + 2 :]) for each in self.elements[1:]}
        kinds = {key: each.kind for each, key in reversed(keys.items())}
        found, local = [], set()
        for element, key in keys.items():
            outer = key.rpartition(".")[0]
            is_in_function = kinds.get(outer) in CALLABLE_KINDS and element.kind != "method"
            if outer in local or is_in_function or {"dead", "test"} & set(element.contract.traits):
                local.add(key)
            else:
                found.append(Definition(self, element, outer.rpartition(".")[2]))
        return [*found, *self._properties(found), *self._aliases()]

    @cached_property
    def named(self) -> dict[str, list[Definition]]:
        return _grouped(self.definitions, lambda each: each.name)

    @cached_property
    def members(self) -> dict[str, list[Definition]]:
        """The members of each type, by the type's name."""
        return _grouped(self.definitions, lambda each: each.owner)

    def uses(self, word: str, before: str, after: str) -> bool:
        """Return whether the code has a word outside its comments, between those two patterns."""
        if word not in self.text or not (pattern := _as_word(word, after)).search(self.text):
            return False
        if not before:
            return self.is_generated or bool(pattern.search(self.code))
        ending, starts = re.compile(f"(?:{before})$"), (found.start() for found in pattern.finditer(self.code))
        return any(ending.search(self.code[max(start - 80, 0) : start]) for start in starts)

    def may_define(self, name: str) -> bool:
        return (
            bool(self.language.parser) and name in self.text and may_define(self._bytes, self.path, name.rstrip("?!"))
        )

    @cached_property
    def _bytes(self) -> bytes:
        return self.text.encode(errors="replace")

    def holder(self, line: int) -> Definition | None:
        """Return the innermost definition that a line is in."""
        around = (each for each in self.definitions if each.element.start_line <= line <= each.element.end_line)
        return min(around, key=lambda each: each.element.end_line - each.element.start_line, default=None)

    def _properties(self, definitions: list[Definition]) -> Iterator[Definition]:
        """Yield the fields that JavaScript declares only by assigning to them."""
        taken = {(each.owner, each.name) for each in definitions}
        owners = {each.owner for each in definitions} - {""}
        stem = re.sub(r"[-_]|\..*", "", self.path.rpartition("/")[2].lower())
        main_type = next((each for each in sorted(owners) if len(owners) == 1 or each.lower() == stem), "")
        for function in definitions if self.family == "JavaScript" else ():
            owner = function.owner or (function.name if function.name[:1].isupper() else main_type)
            if function.kind in CALLABLE_KINDS and owner:
                for found in _PROPERTY.finditer(function.code):
                    if (owner, found[1]) not in taken:
                        taken.add((owner, found[1]))
                        line = function.element.start_line + function.code.count("\n", 0, found.start())
                        yield self._made("field", found[1], owner, line)

    def _aliases(self) -> Iterator[Definition]:
        pattern = {"Python": _PYTHON_IMPORT, "JavaScript": _EXPORT, "Rust": _EXPORT}.get(self.family)
        line, counted = 1, 0
        for found in pattern.finditer(self.code) if pattern else ():
            line, counted = line + self.code.count("\n", counted, found.start()), found.start()
            for name in re.findall(r"(?:^|[,({]|::| as )\s*+(\w++|\*)(?!::|\s+as )", found[found.lastindex or 0]):
                yield self._made("alias", name, "", line)

    def _made(self, kind: str, name: str, owner: str, line: int) -> Definition:
        title = f"{owner}.{name}".lstrip(".")
        return Definition(self, Element(kind, name, title, self.path, f"{self.path}::{title}", line, line), owner)


def family_of(language: Language) -> str:
    """Return the name that a language shares with those whose definitions its samples can use."""
    return _FAMILIES.get(language.name, language.name)


@lru_cache(1 << 12)
def _as_word(word: str, after: str) -> re.Pattern[str]:
    """The pattern starts with the word itself, which makes a search many times quicker than a boundary would."""
    return re.compile(rf"{re.escape(word)}(?<!\w{re.escape(word)})(?!\w){after}")


def _grouped(definitions: Iterable[Definition], key: Callable[[Definition], str]) -> dict[str, list[Definition]]:
    groups = defaultdict(list)
    for each in definitions:
        groups[key(each)].append(each)
    return dict(groups)
