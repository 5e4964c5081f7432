"""Finds the names in a text, and tells whether each is in prose or in code."""

import re
from collections.abc import Iterator, Set
from enum import IntEnum
from typing import NamedTuple

# Anything past this length is taken to be a pasted log, and is not read.
LONGEST_TEXT = 100_000


class Place(IntEnum):
    PROSE = 0
    INLINE_CODE = 1
    CODE_BLOCK = 2


class Name(NamedTuple):
    """A name as a text writes it. `parts` holds the identifiers of a dotted chain.

    `arguments` counts a call's arguments. It is None without parentheses, and -1 if the count is unclear.
    """

    parts: tuple[str, ...]
    start: int
    end: int
    place: Place
    arguments: int | None
    chained: bool
    """This is true if the name continues an expression, as `b` does in `a().b`."""

    @property
    def like_a_file(self) -> bool:
        return len(self.parts) > 1 and self.parts[-1] in _FILE_SUFFIXES and self.arguments is None


# This matches code in the notations of Markdown, Jira and Javadoc.
_CODE = re.compile(
    r"(?P<block>^[ \t]*(?P<fence>```|~~~).*?(?:^[ \t]*(?P=fence)|\Z)"
    r"|\{(?P<macro>code|noformat)[^}\n]*\}.*?(?:\{(?P=macro)\}|\Z)"
    r"|^[ \t]+at [\w$.]+\(.*?$)|``[^`\n]+``|`[^`\n]+`|\{\{[^\n]{1,200}?\}\}|\{@(?:link|linkplain|code) [^}\n]+\}",
    re.DOTALL | re.MULTILINE,
)
_NAME = re.compile(
    r"(?=[\w.+~/\\-])(?:\w++://\S+|[\w.+-]{1,64}+@[\w-]+\.[\w.-]+|[\w.~-]{0,100}+(?:[/\\][\w.-]+){2,}|\d\w*"
    r"|(?P<name>[^\W\d]\w*(?:(?:[.#$]|::)[^\W\d]\w*)*)(?=(?P<call>\((?P<arguments>[^()\n]{0,200}\))?)?))"
)
_SEPARATOR = re.compile(r"[.#$]|::")
_FILE_SUFFIXES = frozenset(
    "java class jar py pyc pyi c h cc cpp hpp cs go rs js jsx ts tsx md rst txt html htm xml json yml yaml "
    "toml cfg conf ini properties sh bat csv jl png jpg gif svg zip gz patch diff com org".split()
)
_NOT_CODE = re.compile(r"""(?:^|\s)(?://|#)[^\n]*|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'""")


def segments(text: str) -> Iterator[tuple[int, int, Place]]:
    position = 0
    for code in _CODE.finditer(text, 0, LONGEST_TEXT):
        yield position, code.start(), Place.PROSE
        yield code.start(), code.end(), Place.CODE_BLOCK if code["block"] else Place.INLINE_CODE
        position = code.end()
    yield position, min(len(text), LONGEST_TEXT), Place.PROSE


def names_in(text: str, among: Set[str] | None = None) -> Iterator[Name]:
    """Yield the chains of identifiers outside URLs, paths, strings and comments.

    With `among`, only chains that have a part in that set are yielded.
    """
    for start, end, place in segments(text):
        part = text[start:end]
        if place is Place.CODE_BLOCK:
            part = _NOT_CODE.sub(_blank_unless_qualified, part)
        for found in _NAME.finditer(part):
            if not (name := found["name"]):
                continue
            parts = (name,) if name.isalnum() else tuple(_SEPARATOR.split(name))
            if among is None or not among.isdisjoint(parts):
                at = found.start()
                chained = part.endswith(")." if place is Place.PROSE else ".", 0, at)
                yield Name(parts, start + at, start + found.end(), place, _argument_count(found), chained)


def _argument_count(found: re.Match[str]) -> int | None:
    if not found["call"]:
        return None
    listed = re.sub(r"<[^<>]*>", "", found["arguments"] or ")")[:-1].strip()
    return listed.count(",") + 1 if listed and ":" not in listed and listed != "..." else -1


def _blank_unless_qualified(found: re.Match[str]) -> str:
    """Blank out a string or comment, but keep a quoted qualified name, since settings name classes that way."""
    return found[0] if re.fullmatch(r"""["']\w+(\.\w+){2,}["']""", found[0]) else " " * len(found[0])
