"""Reduces code or text to tokens that do not depend on its layout.

Decisions store hashes of these tokens. Changing the tokens would make every confirmed link suspect, and so needs a new
format of the decisions file.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from itertools import groupby

from tree_sitter import Node

from tracegraph.loaders.code.elements import text_of

Tokens = list[str]
_Parts = list[tuple[str, Tokens]]
_OPEN, _CLOSE, _STRING = "\x02", "\x03", "\x04"
SHAPE = (_OPEN, _CLOSE)
_TOKEN = re.compile(r"\w+|[^\w\s`]")
_QUOTES = str.maketrans(dict.fromkeys('"\u2018\u2019\u201c\u201d\u201e', "'") | dict.fromkeys("\u00ad\u200b\ufeff"))
_CODE_TOKEN = re.compile(r'"(?:\\.|[^"\\\n])*"|\w+|\S')
_INCLUDE = re.compile(r'#\s*include\s*[<"][^>"\n]*[>"]')
_C_TOKEN = re.compile(rf"{_INCLUDE.pattern}|//.*|/\*(?s:.*?)\*/|'(?:\\.|[^'\\\n])'|{_CODE_TOKEN.pattern}")
_CONDITION = re.compile(rb"\n[ \t]*+#(?=[ \t]*+(?:if|el|endif))")
_WITHOUT_MEANING = {"\n", "line_continuation", "package_declaration"}
_OPTIONAL_SEMICOLONS = {"Python", "JavaScript", "TypeScript", "Go"}
_TUPLES = {"tuple", "tuple_pattern", "expression_list", "pattern_list", "tuple_expression", "tuple_type", "subscript"}
# The punctuation that a formatter may add or drop in each type of node. The tree's shape keeps its meaning.
_OPTIONAL = {
    **dict.fromkeys(("parenthesized_expression", "tuple", "tuple_pattern", "with_clause", "formal_parameters"), "()"),
    **dict.fromkeys(("block", "compound_statement", "statement_block"), "{}"),
    **dict.fromkeys(("import_from_statement", "use_list", "named_imports", "interface_body", "object_type"), "(),"),
}
_STRINGS = {"string", "string_literal", "interpreted_string_literal", "raw_string_literal", "concatenated_string"}
_IMPORTS = {
    *("import_statement", "import_from_statement", "import_declaration", "import_spec", "import_specifier"),
    *("use_declaration", "using_directive", "preproc_include"),
}
# These grammars give no node to a part of the text in these.
_WHOLE = {("Kotlin", "character_literal"), ("Swift", "diagnostic"), ("Swift", "throws_clause")}
_NUMBERS = {"integer", "float", "number"}
_QUOTED = re.compile(r"""([a-zA-Z]*)("{3}|'{3}|["'])(.*)\2""", re.DOTALL)


def hash_of(tokens: Iterable[str]) -> str:
    return sha256("\0".join(tokens).encode(errors="replace")).hexdigest()[:16]


def text_tokens(text: str) -> Tokens:
    """Return a text's words and punctuation, ignoring white space and the style of quotes."""
    return _TOKEN.findall(unicodedata.normalize("NFC", text).translate(_QUOTES))


def plain_code_tokens(source: str) -> Tokens:
    """Return the tokens of code that has no grammar, in which only white space can be ignored."""
    return _CODE_TOKEN.findall(source)


def indented_tokens(source: str) -> Tokens:
    """Return the tokens of a file such as YAML, with each line's depth. The width of an indent does not count."""
    lines = [(len(line) - len(line.lstrip()), line) for line in source.split("\n") if line.strip()]
    depths = {width: depth for depth, width in enumerate(sorted({width for width, _ in lines}))}
    return [token for width, line in lines for token in ("\t" * depths[width], *plain_code_tokens(line))]


def code_tokens(root: Node, language: str, replaced: Mapping[int, str | None] | None = None) -> Tokens:
    """Return the leaves of a syntax tree, with brackets for its shape.

    Comments, docstrings, the style of quotes, the order of imports, and optional parentheses, braces and separators are
    ignored. `replaced` has a token to stand for some nodes, by their ids, or None to leave one out.
    """
    if language in ("C", "C++") and (root.has_error or _lacks_a_condition(root)):
        return unparsed_c_tokens(text_of(root))
    stack: list[tuple[Node, Iterator[Node], _Parts]] = [(root, iter([root]), [])]
    while True:
        node, children, parts = stack[-1]
        child = next(children, None)
        if child is None:
            stack.pop()
            if not stack:
                return parts[0][1]
            stack[-1][2].append((node.type, _joined(node, parts)))
        elif replaced and child.id in replaced:
            parts += [(child.type, [token])] if (token := replaced[child.id]) else []
        elif child.type in _STRINGS:
            parts.append((child.type, [_string(child)]))
        elif (
            (child.child_count == 0 and child.parent)
            or child.type == "template_string"
            or (language, child.type) in _WHOLE
        ):
            parts.append((child.type, [_leaf(child)]))
        else:
            stack.append((child, _meaningful(child, language), []))


def _lacks_a_condition(root: Node) -> bool:
    """Say whether the parser was made to skip an `#if`, so that the tree has no leaf for it."""
    places = (root.start_byte + each.end() for each in _CONDITION.finditer(root.text or b""))
    return any((root.descendant_for_byte_range(at - 1, at) or root).child_count for at in places)


def unparsed_c_tokens(source: str) -> Tokens:
    """Return the tokens of C that macros keep from parsing. The parser's recovery would depend on line breaks."""
    tokens = [each for each in _C_TOKEN.findall(source.replace("\\\n", "")) if each[:2] not in ("//", "/*")]
    runs = groupby(tokens, lambda token: bool(_INCLUDE.match(token)))
    ordered = (
        token for includes, run in runs for token in (sorted("".join(e.split()) for e in run) if includes else run)
    )
    return "\0".join(ordered).replace('"\0"', "").split("\0")


def _meaningful(node: Node, language: str) -> Iterator[Node]:
    optional = {*_WITHOUT_MEANING, *_OPTIONAL.get(node.type, "")}
    if language in _OPTIONAL_SEMICOLONS and not node.type.startswith("for"):
        optional.add(";")
    children = [
        child
        for child in node.children
        if child.type not in optional
        and "comment" not in child.type
        and not (language == "Python" and _is_docstring(child))
        and not (child.type == "jsx_text" and not text_of(child).strip())
    ]
    commas = [place for place, child in enumerate(children) if child.type == ","]
    is_trailing = commas and all(child.type in (")", "]", "}", ">") for child in children[commas[-1] + 1 :])
    if is_trailing and (len(commas) > 1 or node.type not in _TUPLES):
        del children[commas[-1]]
    return iter(children)


def _is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and node.child_count == 1 and node.children[0].type == "string"


def _joined(node: Node, parts: _Parts) -> Tokens:
    if node.type == "type":
        # Python's grammar reads an annotation one way in parentheses, and another way without.
        return [token for _, tokens in parts for token in tokens if token not in (_OPEN, _CLOSE)]
    if len(parts) == 1:
        return parts[0][1]
    if len(parts) == 3 and parts[1][0] == "+" and (whole := _rejoined(parts[0][1], parts[2][1])):
        return whole
    if node.type in ("import_from_statement", "use_list"):
        names = 3 if node.type == "import_from_statement" else 0
        parts = parts[:names] + sorted(parts[names:])
    runs = groupby(parts, lambda part: part[0] in _IMPORTS)
    ordered = (part for are_imports, run in runs for part in (sorted(run) if are_imports else run))
    return [_OPEN, *(token for _, tokens in ordered for token in tokens), _CLOSE]


def _rejoined(left: Tokens, right: Tokens) -> Tokens | None:
    """Join two strings that a formatter split with a plus, or return None if these are not such strings."""
    if len(right) > 1 or not right[0].startswith(_STRING):
        return None
    if len(left) == 1 and left[0].startswith(_STRING):
        return [left[0] + right[0][1:]]
    if left[-3:-2] == ["+"] and left[-2].startswith(_STRING):
        return [*left[:-2], left[-2] + right[0][1:], _CLOSE]
    return None


def _leaf(node: Node) -> str:
    text = text_of(node)
    if node.type in ("preproc_arg", "jsx_text") or text.startswith("#"):
        return " ".join(plain_code_tokens(text.replace("\\\n", "")))
    return text.lower() if node.type in _NUMBERS else text


def _string(node: Node) -> str:
    """Return a string literal's prefix and content as one token. Adjacent literals count as one."""
    pieces = node.named_children if node.type == "concatenated_string" else [node]
    prefixes, content = set[str](), ""
    for text in (_with_plain_fields(piece) for piece in pieces if "comment" not in piece.type):
        quoted = _QUOTED.fullmatch(text)
        prefixes |= set(quoted[1].lower() if quoted else "") - {"u"}
        inner = quoted[3] if quoted else text
        content += inner if "r" in prefixes else re.sub(r"""\\(["'])|(\\.)""", r"\1\2", inner)
    return "".join([*sorted(prefixes), _STRING, content])


def _with_plain_fields(string: Node) -> str:
    """Return an f-string with its expressions as tokens, because formatters lay those out too."""
    text = string.text or b""
    for field in reversed([each for each in string.children if each.type == "interpolation"]):
        if (inner := field.child_by_field_name("expression")) is not None:
            start, end = inner.start_byte - string.start_byte, inner.end_byte - string.start_byte
            text = text[:start] + " ".join(code_tokens(inner, "Python")).encode() + text[end:]
    return text.decode()
