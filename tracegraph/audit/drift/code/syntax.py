"""The little syntax that all languages share, for samples and for files that are searched but not parsed."""

import re
from typing import NamedTuple

_STRING = r""""(?:\\.|[^"\\\n])*+"|(?<![\w&<])'(?:\\.|[^'\\\n])*+'"""
_BLOCK_COMMENT = r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_DOCSTRING = "|".join(rf"{mark * 3}(?:[^{mark}]++|{mark}(?!{mark * 2}))*+(?:{mark * 3})?" for mark in "\"'")
_HASH_COMMENT = r"(?<!\S)#(?![\w\[])[^\n]*+"
_TEXT = re.compile(rf"(?P<comment>{_DOCSTRING}|(?<![\w*/]){_BLOCK_COMMENT}|(?<!:)//[^\n]*+|{_HASH_COMMENT})|{_STRING}")
_NOT_A_BREAK = re.compile(r"[^\n]")
_OPENING = re.compile(r"(?:<[\w ,.?<>\[\]]{0,80}>)?\(")
_TOKEN = re.compile(
    rf"{_STRING}|`[^`]*+`|(?<=\w)<[\w ,.?\[\]<]{{1,80}}>+|(?<!:)//[^\n]*+|{_HASH_COMMENT}|[()\[\]{{}},]"
)
_LONGEST_LIST = 3000


class Listed(NamedTuple):
    """The items between a pair of parentheses, the offset of each, and the offset after the closing one."""

    items: list[str]
    starts: list[int]
    end: int


def without_comments(text: str) -> str:
    """Blank the comments and docstrings. Every other character keeps its place."""
    return _TEXT.sub(lambda found: _blank(found[0]) if found["comment"] else found[0], text)


def without_text(text: str) -> str:
    """Blank the strings as well."""
    return _TEXT.sub(lambda found: _blank(found[0]), text)


def listed_at(text: str, offset: int, limit: int | None = None, *, optional: bool = False) -> Listed | None:
    """Read the list that opens at an offset. With `optional`, square brackets only mark items as optional."""
    if not (opening := _OPENING.match(text, offset)):
        return None
    items, starts, start, depth = list[str](), list[int](), opening.end(), 0
    for token in _TOKEN.finditer(text, start, min(limit or len(text), start + _LONGEST_LIST)):
        mark = token[0]
        if optional and mark in "[]":
            continue
        if depth == 0 and mark in (",", ")"):
            item = without_comments(text[start : token.start()])
            if plain := item.strip(" \t\n[]" if optional else None):
                items.append(" ".join(plain.split()))
                starts.append(start + item.index(plain))
            if mark == ")":
                return Listed(items, starts, token.end())
            start = token.end()
        depth += (mark in ("(", "[", "{")) - (mark in (")", "]", "}"))
    return None


def _blank(text: str) -> str:
    return _NOT_A_BREAK.sub(" ", text) if "\n" in text else " " * len(text)
