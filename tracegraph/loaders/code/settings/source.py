"""One file, as the finders of settings see it.

A walk through the syntax tree would cost as much as parsing does. So a finder searches the text, and asks the tree only
whether a match is code and where its arguments end. That also needs no knowledge of any one grammar.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from tree_sitter import Node

from tracegraph.identifiers import split
from tracegraph.loaders.code.contracts.lines import one_line
from tracegraph.loaders.code.elements import Definitions, Element, Read

KEY, OPTION, FLAG, VARIABLE = "key", "option", "flag", "variable"
CONFIGURATION = r"(?:config|configs|configuration|conf|cfg|settings?|props|properties|prefs|preferences|viper|ini)"
"""These words, in a name of code, say that it holds or reads configuration."""
SCRIPTS = ("JavaScript", "TypeScript")
REFERENCE = r"[A-Za-z_]\w*+(?:(?:\.|::)[A-Za-z_]\w*+)*+"
_CONFIGURATION = re.compile(rf"(?<![a-z]){CONFIGURATION}(?![a-z])")
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_NAMED = re.compile(r"""(["']?)(\w+)\1\s*(?:=>|:|=)(?![:=])\s*(.*)""", re.DOTALL)
_FALLBACK = re.compile(
    rb"""\)?\s*(?:\|\||\?\?|\?:|or\b|\.(?:unwrap_or|orElse)\()\s*"""
    rb"""("[^"\n]*"|'[^'\n]*'|-?\d[\w.]*+|[tT]rue\b|[fF]alse\b|(?:\w+\.)*[A-Z][A-Z\d_]++\b)(?![ \t]*[-+*/(\[<>=])"""
)
_ASSIGNMENT = re.compile(rb"[ \t]*+=(?![=>~])")
_OF_ANY_OBJECT = ("__proto__", "prototype", "constructor", "length", "dup", "each", "keys", "merge", "delete", "fetch")
"""These are members of any object in JavaScript or Ruby."""
_LONGEST_DEFAULT = 200
_LONGEST_LINE = 300
_MOST_ARGUMENTS = 200


class Found(NamedTuple):
    """A setting at the byte `at`. Its name is a template, as that of a `Read` is."""

    kind: str
    name: str
    at: int
    default: str | None = None


class Arguments(NamedTuple):
    """What stands between two brackets, as written. `end` is the byte after the closing one."""

    plain: list[str]
    named: dict[str, str]
    end: int


@lru_cache(1 << 14)
def words_of(name: str) -> str:
    """Spell a name of any style in one way: `getHTTPProxy` becomes `get_http_proxy`."""
    return "_".join(split(name)).lower()


@lru_cache(1 << 14)
def is_about_configuration(name: str) -> bool:
    return bool(_CONFIGURATION.search(words_of(name)))


class Source:
    def __init__(self, definitions: Definitions, root: Node, language: str) -> None:
        self.text, self.nodes, self.root, self.language = definitions.source, definitions.nodes, root, language
        self.file, self._is_dead = definitions.elements[0], definitions.is_dead

        self.declared_as_configuration: dict[tuple[Element, str], bool] = {}

    @cached_property
    def uses_configparser(self) -> bool:
        return b"configparser" in self.text.lower()

    def token(self, at: int) -> Node:
        return self.root.descendant_for_byte_range(at, at + 1) or self.root

    def is_code(self, at: int) -> bool:
        """Say whether a word, a sign or an opening quote is code, and not a part of a comment or a string."""
        token = self.token(at)
        is_text = any(word in token.type for word in ("comment", "content", "fragment", "text", "regex"))
        return not is_text and at - token.start_byte < (1 if "string" in token.type else _LONGEST_LINE)

    def parts(self, bracket: int) -> Iterator[tuple[int, int]]:
        """Yield the span of each item after an opening bracket, and last the empty span after the closing one."""
        token = self.token(bracket)
        if token.type not in _CLOSING or token.parent is None:
            return
        start = end = 0
        for each in token.parent.children[:_MOST_ARGUMENTS]:
            if each.start_byte <= bracket or each.is_extra:
                continue
            if each.type not in (",", _CLOSING[token.type]):
                start, end = start or each.start_byte, each.end_byte
                continue
            if start:
                yield start, end
            start = 0
            if each.type != ",":
                break
        yield each.end_byte, each.end_byte

    def arguments(self, bracket: int, is_nested: bool = False) -> Arguments | None:
        """The members of an object that is passed count as named arguments."""
        if not (spans := list(self.parts(bracket))):
            return None
        found = Arguments([], {}, spans.pop()[1])
        for start, end in spans:
            text = self.between(start, end)
            if named := _NAMED.fullmatch(text):
                found.named[words_of(named[2])] = named[3]
            elif text.startswith("{") and not is_nested and (inner := self.arguments(start, True)) and inner.named:
                found.named.update(inner.named)
            else:
                found.plain.append(text)
        return found

    def between(self, start: int, end: int) -> str:
        return one_line(self.text[start:end], self.root, start)

    def before(self, at: int) -> str:
        """Return the part of the line before a byte."""
        return self.text[max(at - _LONGEST_LINE, 0) : at].rpartition(b"\n")[2].decode(errors="replace")

    def after(self, at: int) -> str:
        return self.text[at : at + _LONGEST_LINE].partition(b"\n")[0].decode(errors="replace")

    def is_assigned(self, end: int) -> bool:
        return bool(_ASSIGNMENT.match(self.text, end))

    def fallback(self, end: int) -> str | None:
        """Return the value that replaces a missing one right after a read, as in `options.tries ?? 3`."""
        found = _FALLBACK.match(self.text, end)
        return found[1].decode(errors="replace") if found else None

    def element(self, at: int) -> Element:
        """Return the innermost definition around a byte."""
        starts, elements = self._stretches
        return elements[bisect_right(starts, at) - 1]

    def located(self, found: Iterable[Found]) -> list[Read]:
        reads, line, last = [], 1, 0
        for kind, name, at, default in sorted(found, key=lambda each: each.at):
            line, last, element = line + self.text.count(b"\n", last, at), at, self.element(at)
            is_built_in = kind != FLAG and name in _OF_ANY_OBJECT
            if "test" not in element.contract.traits and not self._is_dead(at) and not is_built_in:
                is_short = len(default or "") <= _LONGEST_DEFAULT
                reads.append(Read(name, kind, element.id, line, default if is_short else None))
        return list(dict.fromkeys(reads))

    @cached_property
    def _stretches(self) -> tuple[list[int], list[Element]]:
        """List each byte at which the innermost definition changes, and to which one.

        Python defines a field by an assignment in a method, and what that reads belongs to the method.
        """
        starts, elements, around = [0], [self.file], [(len(self.text) + 2, self.file)]
        spans = [(node.start_byte, node.end_byte, element) for element, node in self.nodes.items()]
        for start, end, element in [*sorted(spans, key=lambda each: each[0]), (len(self.text) + 1, 0, self.file)]:
            while around[-1][0] <= start:
                starts.append(max(around.pop()[0], starts[-1]))
                elements.append(around[-1][1])
            if element.kind != "field" or around[-1][1].kind not in ("method", "function"):
                around.append((end, element))
                starts.append(start)
                elements.append(element)
        return starts, elements
