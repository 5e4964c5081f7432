"""Tells at a glance which names a few lines of any language may define, and which keys they may read.

The answers are generous. They only decide which files are worth parsing.
"""

import re
from functools import lru_cache

_LONGEST_LINE = 400
_KEYWORDS = (
    "class interface enum struct union trait type typealias record module object protocol actor function def fn func "
    "fun const let var val case define using macro_rules! as"
)
_DEFINED = re.compile(
    rf"\b(?:{'|'.join(_KEYWORDS.split())})[ *]++(?:class |struct |\([^()\n]*+\) |<[^()\n]{{1,60}}> |mut )?"
    r"(?:[\w<>, ]{1,60}\.)?\$?(\w++)"
)
_OPENING = re.compile(
    r"^[ \t]*+(?!(?:return|new|await|throw|else|import|package|if|for|while)\b|[*/]|# )"
    r"(?:(?:[\w<>\[\].?*&:@!}-]++,?[ \t]++){1,12}?[*&$]*+(?:\w++::)*+(\w++)[ \t]*+"
    r"(?:[(=;{,)]|:(?!:)|<[\w, ]*+>\(|\[\w*+\] *+[=;]|$)"
    r"|(?:(?:\w++\.){0,3}?(?:self|this|exports|prototype)\.|(?:\w++::)++)?(\w++)\??"
    r"(?: *+(?:=(?!=)|[:,;]|$)|[(<](?!.*;$)))",
    re.MULTILINE,
)
_SCRIPT = re.compile(r"^[ \t]*+(\w++)[(<].*: .*;$|\b(?:this|self)\.(\w++) =(?!=)", re.MULTILINE)
_GO_FIELD = re.compile(r"^[ \t]++([A-Z]\w*+) +[\w*\[]", re.MULTILINE)
_LISTING = re.compile(
    r"^[ \t]*+(?:from \S++ import|export (?:type |const )?\{|module\.exports|pub use|attr\w*|alias\w*|define_method"
    r"|[\w ]{0,30}\benum\b|[A-Z][A-Z\d_]*+,).*",
    re.MULTILINE,
)
_NAME = r"[A-Za-z]\w*+(?:[.-]\w++)*+"
_KEYS = re.compile(
    rf"""["'`](?:-\w[, |]++)?-{{0,2}}({_NAME})(?=["'`,]|[ =][<\[])"""
    r"""|(?:[ (]:|[Oo]pt\w*+\??\.|onf\w*+\.|ettings\.|env\.)(\w++)"""
)
_OF_A_LINE = re.compile(r"^(?:([a-z]\w*+(?:[.-]\w++)++) *+[:=]|[ \t]*+#[ \t]*+(?:el)?if(.*))", re.MULTILINE)
_PARAMETERS = re.compile(r"\b(?:def|func?|function|constructor|init|public)\b[^(\n]{0,100}+\((.*)")
_WORD = re.compile(r"\w+")


def names_defined(lines: str, path: str) -> list[str]:
    names = _DEFINED.findall(lines) + ["".join(each) for each in _OPENING.findall(lines)]
    if path.endswith(".go"):
        names += _GO_FIELD.findall(lines)
    elif not path.endswith(".java"):
        names += ["".join(each) for each in _SCRIPT.findall(lines)]
    return names + _WORD.findall(" ".join(_LISTING.findall(lines)))


def may_define(content: bytes, path: str, name: str) -> bool:
    """Tell from the lines that have a name whether parsing a file could find a definition of it."""
    word, end = name.encode(errors="replace"), 0
    while (found := content.find(word, end)) >= 0:
        end = found + len(word)
        if not (content[found - 1 : found].isalnum() or content[end : end + 1].isalnum()):
            start, end = content.rfind(b"\n", 0, found) + 1, content.find(b"\n", end) + 1 or len(content)
            if name in _defined_on(content[start : min(end, start + _LONGEST_LINE)].strip(b"\r\n"), path[-5:]):
                return True
    return False


@lru_cache(1 << 14)
def _defined_on(line: bytes, ending: str) -> list[str]:
    """What a Python file imports, or passes on a line of its own, would make every well-used name look ambiguous."""
    is_passed_on = ending.endswith(".py") and (line.lstrip().startswith(b"from ") or line.endswith(b","))
    return [] if is_passed_on and b"def " not in line else names_defined(line.decode(errors="replace"), ending)


def keys_read(lines: str) -> list[str]:
    """Return words in quotes, members of options, keys of a configuration, tested macros and parameters."""
    keys = ["".join(each) for each in _KEYS.findall(lines)]
    for key, condition in _OF_A_LINE.findall(lines):
        keys += [key] if key else _WORD.findall(condition)
    return keys + _WORD.findall(" ".join(_PARAMETERS.findall(lines)))
