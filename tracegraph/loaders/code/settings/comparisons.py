"""Settings that code recognises by comparing what it is given with their names."""

import re
from collections.abc import Iterator

from tracegraph.loaders.code.settings.constants import template
from tracegraph.loaders.code.settings.source import FLAG, KEY, REFERENCE, SCRIPTS, Found, Source, is_about_configuration

_DASHED = re.compile(rb"""-(?<=["']-)-?[A-Za-z][\w-]{0,80}+(?==?["'])""")
_OTHERS = r"""(?:["'][^"']*["']\s*[,|]\s*)*"""
_COMPARED_BEFORE = re.compile(
    rf"(?:[=!]=|\b(?:case|when|on)|\bin [(\[{{]|(?:equals\w*|starts_?with|has_?prefix|cmp|eq)\((?:[^,()]*,)?"
    rf"|arg[sv]\w*\.(?:includes|contains|index_?of|include\?)\()\s*{_OTHERS}$",
    re.IGNORECASE,
)
_COMPARED_AFTER = re.compile(r"""=?["'](?:\s*[=!]=|\.equals|(?: not)? in \S*arg|(?:\s*[,|]\s*"[^"]*")*\s*(?:=>|->))""")

_SUBJECT = r"(?:\w*(?:Key|Option|Setting|Property)|(?:\w+_)?(?:key|option|opt|setting|property|prop))(?:_?[nN]ame)?"
_NAME = rf"""(?:"[\w.-]+"|'[\w.-]+'|{REFERENCE})"""
_KEY_COMPARED = re.compile(
    rf"""\b{_SUBJECT}(?:\s*[=!]==?\s*|\.[eE]quals\w*\()({_NAME})"""
    rf"""|cmp\({_SUBJECT},\s*({_NAME})|(?<![\w.])({_NAME})(?:\s*[=!]==?\s*|\.[eE]quals\w*\(){_SUBJECT}\b""".encode()
)
_SWITCH = re.compile(rf"\b(?:switch|match|case|when)\s*+\(?\s*+\$?{_SUBJECT}\b(?:\.\w+\(\))*\)?\s*[{{:\n]".encode())
_LABEL = re.compile(rb"""^([ \t]*+)(?:(?:case|when) ([^\n]*?)(?::\s|->|then|$)|("[^\n]*?)(?:=>|->))""", re.MULTILINE)
_HOLDER = re.compile(
    rb" in (?:self\.|this\.)?(?:(?P<variable>os\.environ|process\.env)|(?P<option>options|opts|kwargs)"
    rb"|(?P<key>config|conf|settings))\b(?![.(])"
)
_TESTED = re.compile(r"""["']([\w.-]+)["'](?: not)?$""")
_GETOPT_ROW = re.compile(rb"""\{\s*"([\w-]+)"\s*,\s*(?:no|required|optional)_argument\b""")


def flags(source: Source) -> Iterator[Found]:
    """Find `arg == "--force"` and its like. A flag that is passed to another program is compared with nothing."""
    for found in _DASHED.finditer(source.text):
        quote = found.start() - 1
        is_compared = _COMPARED_BEFORE.search(source.before(quote)) or _COMPARED_AFTER.match(source.after(found.end()))
        if is_compared and source.is_code(quote):
            yield Found(FLAG, found[0].decode(), quote)


def memberships(source: Source) -> Iterator[Found]:
    """Find `"DEBUG" in os.environ` and `"depth" in options`."""
    for found in _HOLDER.finditer(source.text) if source.language in ("Python", *SCRIPTS) else ():
        tested = _TESTED.search(source.before(found.start()))
        if tested and source.is_code(found.start() + 1):
            yield Found(str(found.lastgroup), tested[1], found.start())


def getopt_tables(source: Source) -> Iterator[Found]:
    for found in _GETOPT_ROW.finditer(source.text) if source.language in ("C", "C++") else ():
        if source.is_code(found.start()):
            yield Found(FLAG, f"--{found[1].decode()}", found.start())


def keys(source: Source) -> Iterator[Found]:
    """Find `key.equals("port")` and `switch (key)`. Any map has keys, so only code about configuration is searched."""
    for start, end in _about_configuration(source):
        for found in _KEY_COMPARED.finditer(source.text, start, end):
            if (name := template(found[found.lastindex or 0].decode())) and source.is_code(found.start()):
                yield Found(KEY, name, found.start())
        for found in _SWITCH.finditer(source.text, start, end):
            if (switch := source.token(found.start()).parent) and switch.start_byte == found.start():
                yield from _labels(source, found.end() - 1, switch.end_byte)


def _about_configuration(source: Source) -> list[tuple[int, int]]:
    if is_about_configuration(source.file.name):
        return [(0, len(source.text))]
    return [
        (node.start_byte, node.end_byte)
        for element, node in source.nodes.items()
        if element.kind != "field" and is_about_configuration(element.name)
    ]


def _labels(source: Source, start: int, end: int) -> Iterator[Found]:
    """Read the labels of a switch. Those of a switch inside it are indented further."""
    labels = list(_LABEL.finditer(source.text, start, end))
    for label in labels:
        if label[1] == labels[0][1]:
            for each in re.split(r"[,|]", (label[2] or label[3] or b"").decode().removesuffix(":")):
                if name := template(each):
                    yield Found(KEY, name, label.end(1))
