"""Recognises the header of a type or a function, meaning its first lines, in each family of languages."""

import re
from functools import lru_cache
from typing import NamedTuple

_LONGEST = 1000
_STATEMENT = (
    r"(?:if|for|foreach|while|switch|catch|try|synchronized(?=\s*\()|using|lock|fixed|return|new|else|throw|do|case"
    r"|assert|goto|typedef|super|this|function|sizeof)\b"
)
_ANNOTATIONS = r"(?:@(?!interface)[\w.]++(?:\([^()\n]*+\))?+ *+)*+"
_TYPE = r"(?:[\w@]++ ++)*?@?(?:class|interface|enum|struct|record) ++(?:[A-Z_]+_[A-Z]+ +(?=\w))?(?P<type>\w++)"
_TYPE += r"(?! *+\**+ *+\w++ *+[(;=,\[])"
_PARAMETERS = r"\((?P<parameters>(?:[^(){};]++|\((?:[^()]++|\([^()]*+\))*+\))*+)\)"
_NOISE = re.compile(
    r"@[\w.]++(\([^()]*+\))?|/\*.*?\*/|//.*|=[^,]*+|\w++(\.|::)(?!\.)|[*&]"
    r"|\b(final|const|volatile|struct|enum|ref|out|in|params|this)\b"
)
_ARGUMENTS = re.compile(r"<[^<>]*+>")


class Header(NamedTuple):
    name: str
    is_function: bool
    signature: str = ""
    nests: bool = True
    """This is False if, inside a function, the same words would be a call or a variable."""


class HeaderStyle:
    """A style holds the patterns for the headers of one family of languages.

    `start` matches a header's first line. If there is a `rest`, it matches what follows a function's parameters, up to
    the body or the `;`.
    """

    def __init__(self, start: str, rest: str | None = None, overloads: bool = False) -> None:
        self._start = re.compile(rf" *+(?:{start})", re.MULTILINE)
        self._rest = re.compile(rf"\s*+{_PARAMETERS}{rest}") if rest else None
        self._overloads = overloads
        # A file's versions share most of their lines, so the answers are cached.
        self.may_start, self.header = lru_cache(1 << 16)(self._may_start), lru_cache(1 << 16)(self._header)

    def _may_start(self, line: str) -> bool:
        return self._start.match(line, 0, _LONGEST) is not None

    def _header(self, text: str) -> Header | None:
        start = self._start.match(text, 0, _LONGEST)
        if start is None:
            return None
        found = {role.rstrip("_"): words for role, words in start.groupdict().items() if words}
        if "type" in found or "anonymous" in found:
            return Header(found.get("type") or f"${found['anonymous']}", is_function=False)
        name = ".".join(filter(None, (found.get("owner"), found.get("function") or found["name"])))
        if "function" in found:
            return Header(name, is_function=True)
        rest = self._rest.match(text, start.end(), _LONGEST) if self._rest else None
        if rest is None or not (rest["body"] or "result" in found):
            return None
        if not self._overloads:
            return Header(name, is_function=True)
        signature = f"({','.join(parameter_types(rest['parameters']))})"
        return Header(name, True, signature, nests=bool(rest["body"]) and "result" in found)


@lru_cache(maxsize=1 << 16)
def parameter_types(listed: str) -> tuple[str, ...]:
    """Return the bare type names of parameters, such as `Map, int[]` for `final java.util.Map<K, V> m, int... n`."""
    count = 1
    while count:
        listed, count = _ARGUMENTS.subn(" ", listed)
    parameters = _NOISE.sub(" ", listed).replace("...", "[]").split(",")
    named = ((re.findall(r"\w+", each), each.count("[")) for each in parameters)
    return tuple(words[-2:][0] + "[]" * dimensions for words, dimensions in named if words)


_PYTHON = HeaderStyle(r"class +(?P<type>\w+)|(?:async +)?def +(?P<function>\w+)")
_GO = HeaderStyle(r"func +(?:\((?:\w+ +)?\*?(?P<owner>\w+)[^()]*\) *)?(?P<function>\w+) *[(\[]")
_RUST = HeaderStyle(
    r"(?:pub(?:\([^()]*\))? +|(?:const|async|unsafe|default|extern(?: +\"\w+\")?) +)*+"
    r"(?:fn +(?P<function>\w+)|(?:trait|impl(?:<(?:[^<>]|<[^<>]*>)*+>)?(?: .* for)?) +&?(?:\w+::)*(?P<type>\w+))"
)
_SCRIPT = HeaderStyle(
    rf"{_TYPE}|(?:(?:export|default|declare|async) +)*+function\b[ *]*(?P<function>[\w$]+)"
    r"|(?:(?:export|const|let|var|static|private|public|readonly) +)*+(?:[\w$]++\.)*+(?P<function_>[\w$#]++) *+[=:] *+"
    r"(?:async +)?(?:function\b|(?:\([^()]*+\)(?::[^=]++)?|[\w$]++) *+=>)"
    rf"|(?:(?:static|async|get|set|private|protected|public|override) +)*+\*?(?!{_STATEMENT})(?P<name>[\w$#]++)"
    r"(?:<[^()]*>)?(?= *\()",
    rest=r"(?::[^{};]*+)?\s*+(?P<body>\{)",
)
_RESULT_FIRST = (
    rf"{_ANNOTATIONS}(?!{_STATEMENT})(?:{_TYPE}|(?P<result>[\w<\[][\w<>\[\],.?*&:@ ]*?[ *&>\]])??"
    rf"(?:(?P<owner>\w++)(?:<[^<>()]*+>)?::)?(?!{_STATEMENT})(?P<name>~?\w++)(?:<[\w, ]++>)?(?= *+\())"
)
_QUALIFIERS = r"(?:[\w\s,.&<>\[\]]|->|//.*+|/\*.*?\*/|:[^{};]*+)*+"
_ANONYMOUS = r"(?=.*\{ *+$).*\bnew (?:\w++\.)*+(?P<anonymous>\w++)(?:<.*>)? *+\(.*\) *+\{"
_JAVA = HeaderStyle(rf"{_ANONYMOUS}|{_RESULT_FIRST}", rf"{_QUALIFIERS}(?:(?P<body>\{{|=>)|;)", overloads=True)
_C = HeaderStyle(
    rf"{_RESULT_FIRST}|# *define +(?P<function>\w+)\(", rf"{_QUALIFIERS}(?P<body>\{{|= *\w+;)", overloads=True
)
STYLES = {
    suffix: style
    for style, suffixes in (
        (_PYTHON, "py pyi"),
        (_GO, "go"),
        (_RUST, "rs"),
        (_SCRIPT, "js jsx mjs cjs ts mts cts tsx"),
        (_JAVA, "java cs"),
        (_C, "c h cc cpp cxx hh hpp hxx"),
    )
    for suffix in suffixes.split()
}
