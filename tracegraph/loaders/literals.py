"""Finds the literals on a line of any language or configuration file, each with the names that it is given."""

import re
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

SYMBOL = "@"
"""This starts the value of a constant or an enum's member that stands in place of a literal."""
_LONGEST_LINE = 300
_NUMBER = r"(?:0[xX][\da-fA-F]{1,16}+|\d[\d_]{0,20}+(?:\.\d{1,20}+)?+)[uUlLfFdD]{0,3}+"
_TOKEN = re.compile(
    rf"""(?P<text>"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')|(?P<comment>//|/\*|(?<!\S)\#(?!define))"""
    rf"|(?P<number>(?:(?<![\w)\]] )(?<![\w)\]])-)?{_NUMBER}(?:\ ?\*\ ?{_NUMBER}){{0,5}}(?![\w.]))"
    r"|(?P<word>\b(?:[Tt]rue|[Ff]alse|None|null|nil)\b)"
    r"|(?P<symbol>(?<=[=:]\ )(?::\w++|(?:\w++(?:\.|::))++[A-Z]\w*+|[A-Z][A-Z\d_]++)(?=\s*+(?:[,;)]|$)))"
    r"|(?P<name>\w++(?:[.-]\w++)*+)"
)
_ASSIGNED = re.compile(
    r"\s*+(?:\#\s*define (\w+)|(?:const|var) (\w+) [\w.]+ =|(?:[\w<>\[\],.?]++ ++)*?"
    r"[@$]*([\w.-]++)\??(?:: [^=(){}]{1,60}?)?"
    r"(?: \{[^{}]*\})? *+(?::=|\|\|=|=(?![=>]))|([\w.-]++):(?!:))"
)
_ANNOTATED = re.compile(r"(\w++)\??: [^=(){},]{1,60}= ?$")
_KEY = re.compile(r"-{0,2}([A-Za-z_][\w.-]*)(?: [<\[].*)?|-\w, --([\w-]+).*")
_UNSET_FLAG = re.compile(r"\b(?:public|private|protected) bool(?:ean)? (\w++)(?:;| \{ get;[^{}]*+\}$)")
_NOTHING = ("None", "null", "nil")


class Literal(NamedTuple):
    """`value` is spelled the same in every language: `5`, `0.5`, `true`, `null`, or a string after one `"`."""

    names: tuple[str, ...]
    value: str
    is_assigned: bool
    """This is False where the literal is only an operand or an argument."""


def literals_on(line: str) -> Iterator[Literal]:
    """The names are those of what the line assigns to, of its first key in quotes, and of the nearest identifier."""
    if len(line) > _LONGEST_LINE or line.lstrip().startswith("*"):
        return
    if unset := _UNSET_FLAG.search(line):
        yield Literal((unset[1],), "false", True)
    assigned = _ASSIGNED.match(line)
    target, key, nearest = assigned[assigned.lastindex or 0] if assigned else "", "", ""
    for token in _TOKEN.finditer(line):
        if (kind := token.lastgroup) == "comment":
            return
        if kind == "name":
            nearest = token[0]
            continue
        before = line[: token.start()]
        annotated = _ANNOTATED.search(before[-80:]) if ":" in before else None
        names = (_own(target), key, annotated[1] if annotated else _own(nearest))
        is_assigned = bool(re.search(r"(?<![=!<>])[=:]>? *$|define \w+ +\(?$", before[-80:]))
        if assigned and not line[assigned.end() : token.start()].strip():
            names = (_own(target), "", "")
        is_compared = kind != "number" and before.rstrip().endswith(("==", "!="))
        if any(names) and not is_compared:
            yield Literal(tuple(dict.fromkeys(filter(None, names))), value_of(token[0]), is_assigned)
        if kind == "text" and (named := _KEY.fullmatch(token[0][1:-1])):
            nearest = named[1] or named[2]
            key = key or nearest


def value_of(written: str) -> str:
    if written[0] in "\"'":
        return f'"{written[1:-1]}'
    if written in _NOTHING or written.lower() in ("true", "false"):
        return "null" if written in _NOTHING else written.lower()
    if written[0] not in "-0123456789":
        return f'"{written[1:]}' if written[0] == ":" else SYMBOL + re.split(r"\.|::", written)[-1]
    factors = (each.strip().replace("_", "") for each in written.split("*"))
    number = prod(int(e.rstrip("uUlL"), 16) if "x" in e.lower() else float(e.rstrip("uUlLfFdD")) for e in factors)
    return f"{number:.15g}"


def _own(name: str) -> str:
    return re.sub(r"^(self|this|cls|exports)\.", "", name)
