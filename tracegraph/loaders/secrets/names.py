"""Finds secrets by the name that they are assigned to, as in `password = "..."`."""

import re
from collections.abc import Iterator

from tracegraph.loaders.secrets.files import Syntax
from tracegraph.loaders.secrets.values import MIXED, NOT_SECRET, PASSWORD_LIKE, RANDOM, VARIABLE

KEYWORDS = {"pass": "(?:word|wd|phrase)?", "pwd": "", "secret": "", "token": "", "key": "", "credential": "s?"}
# This matches the rest of the name, then a `sign` (= or :) or a looser joint (a comma, "is"), then the value.
_ASSIGNMENT = (
    r"(?P<tail>[\w.-]{0,40}+)(?:"
    r"(?P<sign>[\"'\]\\]*+(?:\[\d*\])?[ \t]*+(?::[ \t]*+[&\w]+[ \t]*+=|[:?!=]?==?>?|:)[ \t]*+|>)"
    r"|[\"']?\s++[-+ ]*+value[=:][ \t]*+|[\"'],[ \t]*+|\(|[ \t]++(?:(?:is|was|to|by):?[ \t]++)?)"
    r"(?:[bru@]?\\?(?P<quote>[\"'`])(?P<quoted>[^\n\"'`]{4,400}?)\\?(?P=quote)"
    r"|(?P<bare>[^\s\"'`,;<>(){}\[\]\\&]{4,400}+)(?![(\[{]))"
)
_ASSIGNMENTS = [re.compile(f"{word}{more}(?={_ASSIGNMENT})".encode()) for word, more in KEYWORDS.items()]
# Types, wrappers, defaults and markup can stand between a name and its value, and the value may be on the next line.
_NEARBY = [
    re.compile(
        f"{word}(?=(?P<tail>[\\w.-]{{0,40}}+)(?P<rest>[^\\n]{{0,150}}+(?:(?<=[=(:])\\n[^\\n]{{0,150}})?))".encode()
    )
    for word in ("pass(?:word|wd|phrase)?", "secret", "token", "api[ _-]?key")
]
_CANDIDATE = re.compile(rb"(?<![\w.$/\\-])[a-z\d][\w!@#$%^*+-]{7,200}+(?![(/]|\.\w)")

_NAME_END = re.compile(rb"[\w.-]{0,40}\Z")
# `password_prod` still names a password, and `password_file` does not.
_NEUTRAL_SUFFIX = re.compile(rb"(?:[_.-]?(?:key|value|base|prod|production|dev|test|live|staging|admin|\d+))*")
_SURELY_SECRET = re.compile(
    rb"(?:pass(?:word|wd|phrase)|secret|(?:db|user|admin|root|smtp|mail|sql)[_.-]?(?:pass|pwd)"
    rb"|(?:api|access|private|auth|signing|encryption|master|account|app)[_.-]?key"
    rb"|(?:api|access|auth|refresh|bot|private|github|gitlab|slack|npm|deploy)[_.-]?token)$"
)
_CLOSED_STRING = re.compile(rb"""'static\b|(?<!")"(?:\\.|[^"\\])*+"(?!")|(?<!')'(?:\\.|[^'\\])*+'(?!')""")
_COMMENT_OR_STRING = re.compile(rb"""["'`]|#(?!\s*define)|//|/\*|^[-+]?\s*\*""")


def named_secrets(content: bytes, lower: bytes, syntax: Syntax) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each secret value. `lower` is `content` in lower case."""
    for pattern in _ASSIGNMENTS:
        for found in pattern.finditer(lower):
            if _is_secret(found, content, syntax):
                start, end = found.span("quoted" if found["quote"] else "bare")
                yield start, end if found["quote"] else start + len(found["bare"].rstrip(b".:?"))
    yield from _values_nearby(lower, syntax)


def _values_nearby(lower: bytes, syntax: Syntax) -> Iterator[tuple[int, int]]:
    """Find the first word after a name like `password` that can only be read as a password."""
    for name in (found for pattern in _NEARBY for found in pattern.finditer(lower)):
        for word in _CANDIDATE.finditer(lower, *name.span("rest")) if _NEUTRAL_SUFFIX.fullmatch(name["tail"]) else ():
            if PASSWORD_LIKE.fullmatch(word[0]) and (syntax is not Syntax.CODE or _is_in_text(lower, word.start())):
                yield word.span()
                break


def _is_in_text(code: bytes, position: int) -> bool:
    """Return whether a position in code is inside a comment or a string, as far as its own line shows."""
    line = code[max(position - 2000, 0) : position].rpartition(b"\n")[2]
    return bool(_COMMENT_OR_STRING.search(_CLOSED_STRING.sub(b"", line)))


def _is_secret(found: re.Match[bytes], content: bytes, syntax: Syntax) -> bool:
    """Return whether the value assigned to a name with one of the keywords is a secret.

    The more clearly the name means a secret, the less the value has to look like one.
    """
    value = found["quoted"] or found["bare"].rstrip(b".:?")
    is_random = bool(RANDOM.fullmatch(value)) and b"redacted" not in value
    if not is_random and (not value or NOT_SECRET.fullmatch(found["quoted"] or found["bare"].removesuffix(b"."))):
        return False
    name = next(_NAME_END.finditer(content, max(found.end() - 40, 0), found.end()))[0]
    is_exported = name.isupper() and found["sign"] == b"="
    is_expression = found["bare"] and syntax is Syntax.CODE and not _is_in_text(content, found.start())
    if is_expression and not (is_exported and MIXED.fullmatch(value)):
        return False
    if is_random:
        return bool(found["sign"] or found["quote"] or _SURELY_SECRET.search(name.lower()))
    if not _NEUTRAL_SUFFIX.fullmatch(found["tail"]):
        return False
    is_mixed = len(value) >= 6 and b" " not in value and bool(MIXED.fullmatch(value))
    if not _SURELY_SECRET.search(name.lower()) and not (is_exported and found[0] != b"key"):
        is_own_word = found[0] != b"key" and not name.lower().endswith((b"bypass", b"compass"))
        return is_own_word and is_mixed and len(value) >= 8 and bool(found["sign"])
    if not found["sign"]:
        return is_mixed and b"=" not in value.rstrip(b"=")
    if found["quote"]:
        return b" " not in value or (found[0] not in value and content[slice(*found.span("quoted"))].islower())
    ends_line = not content[found.end("bare") : found.end("bare") + 1].strip(b"\r\n<")
    is_plain_setting = found["sign"] == b"=" or (syntax is Syntax.SETTINGS and ends_line)
    return is_mixed or (is_plain_setting and not VARIABLE.fullmatch(value))
