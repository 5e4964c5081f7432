"""Finds the macros and conditions that keep C and C++ from being parsed, such as the one in `class API Table {`.

They are blanked out. Every other byte stays in its place, so the definitions in the new tree can be matched with those
that the query found in the old one.
"""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

Span = tuple[int, int]
_MACRO = rb"[A-Z][A-Z0-9]*+_[A-Z0-9_]++"
_ARGUMENTS = rb"(?:\((?:[^()\n]|\([^()\n]*+\))*+\))?"
_SPECIFIER = rb"(?:static|inline|extern|const|constexpr|volatile|virtual|friend|typedef|struct|class|union|enum)"
_IN_CLASS_HEAD = re.compile(
    rb"(?:class|struct) ((?:[A-Z][A-Z0-9_]{2,}+%b ++)++)(?!final\b)(?=\w++\s*+(?:final\b|[:{]))" % _ARGUMENTS
)
_ALONE = re.compile(
    rb"\n[ \t]*+(?=\w*(?:NAMESPACE|BEGIN|_END|WARNING|DIAGNOSTIC|PRAGMA|Q_OBJECT|EXPORT|DEPRECATED|NODISCARD))"
    rb"(?!\w*TEST)(%b%b)[ \t]*$" % (_MACRO, _ARGUMENTS),
    re.MULTILINE,
)
_BEFORE_A_TYPE = re.compile(
    rb"\n[ \t]*+(?:(?:static|inline|friend|virtual|explicit|extern|template ?<[^\n{};]{0,200}>) ){0,5}+"
    rb"((?:%b\s++){1,5}+)(?!const\b)(?=[A-Za-z_][\w:]*+(?:<[^\n(){};]{0,200}>)?[\s*&]++[A-Za-z_~])" % _MACRO
)
_ANNOTATION = re.compile(
    rb"(?<=[\w\])])\s++(?=\w*(?:GUARDED|ACQUIRE|LOCKS?_|ATTRIB|ALIGN|UNUSED|NOEXCEPT|NOTHROW|OVERRIDE))"
    rb"(%b%b)(?=\s*+(?:[;={:,)]|override\b))" % (_MACRO, _ARGUMENTS)
)
_AFTER_CONST = re.compile(rb"\) (?:const|noexcept|override) ++(%b%b)(?=\s*+[;={])" % (_MACRO, _ARGUMENTS))
_BEFORE_A_NAME = re.compile(
    rb"\n(?:%b ++)*+(?=[\w:]*[a-z])[\w:]++[ *&]++(%b) ++(?=[A-Za-z_][\w:]*+\()" % (_SPECIFIER, _MACRO)
)
_OBSTACLES = (_IN_CLASS_HEAD, _ALONE, _BEFORE_A_TYPE, _ANNOTATION, _AFTER_CONST, _BEFORE_A_NAME)
_CONDITION = re.compile(rb"^[ \t]*+(#)[ \t]*+(if|el|endif)(?:.*\\\n)*+.*", re.MULTILINE)
_COMMENT_OR_DIRECTIVE = re.compile(rb"//.*|/\*(?s:.*?)\*/|^[ \t]*+#(?:.*\\\n)*+.*", re.MULTILINE)
_STATEMENT = re.compile(rb"\s*+(?:#|(?:if|else|for|while|case|return)\b)|.*\\$")
_INITIALISERS = re.compile(rb"\s*+(?::(?!:)|,)")
_NOT_A_LINE_BREAK = re.compile(rb"[^\n]")
_UNFINISHED = (b",", b"(", b"=", b"&", b"|")
_NEAR = 400


def obstacles(source: bytes, root: Node) -> list[Span]:
    """A macro in a class's head makes it a function without any error, so that is always looked for."""
    spans = []
    for pattern in _OBSTACLES if root.has_error else (_IN_CLASS_HEAD,):
        for match in pattern.finditer(source):
            start = match.start(1)
            line = source[max(0, start - _NEAR) : start].rpartition(b"\n")[2]
            line += source[start : start + _NEAR].partition(b"\n")[0]
            if not _STATEMENT.match(line) and not (pattern is _ALONE and _sign_before(source, start) in _UNFINISHED):
                spans.append(match.span(1))
    return [*dict.fromkeys(spans), *(inner_conditions(source, root) if root.has_error else ())]


def blanked(source: bytes, spans: Sequence[Span]) -> bytes:
    plain = bytearray(source)
    for start, end in spans:
        plain[start:end] = _NOT_A_LINE_BREAK.sub(b" ", source[start:end])
    return bytes(plain)


def inner_conditions(source: bytes, root: Node) -> Iterator[Span]:
    """Yield the directives of each `#if` in the middle of a statement, and all of its branches but the first."""
    # For each open `#if`: None if it stays, or else where its other branches start, which is 0 until they do.
    opened: list[int | None] = []
    for match in _CONDITION.finditer(source):
        if match[2] == b"if":
            is_open = _sign_before(source, match.start()) in (b":", *_UNFINISHED)
            is_inner = (is_open or bool(_INITIALISERS.match(source, match.end()))) and not _is_parsed(
                root, match.span(1)
            )
            opened.append(0 if is_inner else None)
            if is_inner:
                yield match.span()
        elif opened and match[2] != b"endif":
            opened[-1] = match.start() if opened[-1] == 0 else opened[-1]
        elif opened and (start := opened.pop()) is not None:
            yield start or match.start(), match.end()


def _is_parsed(root: Node, directive: Span) -> bool:
    node = root.named_descendant_for_byte_range(*directive)
    return node is not None and node.type.startswith("preproc_if") and not node.has_error


def _sign_before(source: bytes, place: int) -> bytes:
    return _COMMENT_OR_DIRECTIVE.sub(b"", source[max(0, place - _NEAR) : place]).rstrip()[-1:]
