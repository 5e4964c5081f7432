"""Finds secrets by their shape: services' tokens, passwords in URLs, and private keys."""

import re
from collections.abc import Iterator

from tracegraph.loaders.secrets.values import NOT_SECRET

# Each prefix maps to the pattern that must follow it. The secret is the pattern's group, or else the whole match.
_SHAPES = {
    "akia": r"[a-z2-7]{16}\b",
    "aiza": r"[\w-]{35}",
    "atatt": r"[\w=-]{40,}",
    "eyj": r"(?<![\w-]{3}eyj)[\w-]{8,}\.eyj[\w-]{8,}\.[\w-]{8,}",
    "gh": r"[pousr]_[a-z0-9]{20,}",
    "github_pat_": r"\w{20,}",
    "glpat-": r"[\w-]{16,}",
    "hf_": r"[a-z0-9]{30,}",
    "npm_": r"[a-z0-9]{30,}",
    "pypi-": r"age[\w-]{40,}",
    "sg.": r"[\w-]{20,24}\.[\w-]{40,}",
    "sk": r"(?:_(?:live|test)_[a-z0-9]{10,}|-(?:[a-z0-9]+-){0,3}(?=[a-z_]*\d)\w{20,}[\w-]*)",
    "xox": r"[abeprs]-[\w-]{10,}",
    "hooks.slack.com/services/": r"([\w/]{20,})",
    " -u ": r"[\"']?[\w.@-]+:(?=\S*\d)(?=\S*[a-z]{2})([^\s\"'$]{6,})",
    "bearer ": r"(?=[a-z_.-]*\d)([\w.~+/-]{16,}=*)",
    "authorization": r"\W{1,8}(?:basic|token) ([\w+/]{8,}=*)",
}
TRIGGERS = (*_SHAPES, "://", "@tcp(", "private key")
_SHAPED = [re.compile(f"{re.escape(opening)}{rest}".encode()) for opening, rest in _SHAPES.items()]
_INSIDE_A_WORD = re.compile(rb"(?<=[a-z\d])(?<!\\[nrt])(?<!%[\da-f]{2})")
_IN_ADDRESS = re.compile(rb"://[^\s/:@\"'`<>]{0,100}:([^\s/,\"'`<>]{3,200})@[\w\[$]")
_IN_GO_ADDRESS = re.compile(rb"[\"`]\w+:([^\s\"`]{3,200})@tcp\(")
_PRIVATE_KEY = re.compile(rb"private key(?: block)?-----(?:(?!-----)[\s\S]){0,20000}")
_BASE64 = re.compile(rb"(?<!\\)[a-z0-9+][a-z0-9+/]{15,}=*|(?<!\\)[a-z0-9+/]{2,}=+(?=[\s\"'\\])")


def shaped_secrets(lower: bytes) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each secret in a text that is in lower case."""
    for pattern in _SHAPED:
        for found in pattern.finditer(lower):
            if found.lastindex or not _INSIDE_A_WORD.match(lower, found.start()):
                yield found.span(found.lastindex or 0)
    for pattern in (_IN_ADDRESS, _IN_GO_ADDRESS) if b"@tcp(" in lower else (_IN_ADDRESS,):
        yield from (found.span(1) for found in pattern.finditer(lower) if not NOT_SECRET.fullmatch(found[1]))
    for key in _PRIVATE_KEY.finditer(lower):
        if b"-----begin " in lower[max(key.start() - 30, 0) : key.start()] and _is_key_body(key[0]):
            yield from (found.span() for found in _BASE64.finditer(lower, *key.span()))


def _is_key_body(text: bytes) -> bool:
    """Return whether key material follows a BEGIN line. Code that parses keys holds that line too, but no key."""
    return bool(re.search(rb"(?=[a-z+/]*\d)[a-z0-9+/]{20}", text[:250]))
