"""Works out the names and defaults that code gives through constants, which may be in other files."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from tracegraph.loaders.code.elements import Element, Read
from tracegraph.loaders.code.settings.source import FLAG, KEY, REFERENCE, VARIABLE, is_about_configuration, words_of
from tracegraph.paths import is_test_file

_PIECE = re.compile(
    rf"""\s*(?:(?:[LuU@]|u8)?(["'`])(?P<text>[\w.:/-]*)\1|:(?P<symbol>\w+)|(?P<constant>{REFERENCE}))\s*(?:\+|\.\s|$)"""
)
_HOLE = re.compile(r"\{([^{}]+)\}")
_REFERENCE = re.compile(REFERENCE)
_SEPARATOR = re.compile(r"\.|::")
_NAME = re.compile(r"[A-Za-z_][\w.:/-]{0,200}\w")
_FLAG = re.compile(r"-?-?([A-Za-z\d][\w.-]{0,200})")
_DECLARATIONS = (
    (VARIABLE, re.compile(r"(^|_)env(_?var)?(_|$)"), re.compile(r"[A-Z][A-Z\d]*(_[A-Z\d]+)+")),
    (KEY, re.compile(r"(^|_)(prop|property|config|conf|setting)(_|$)"), re.compile(r"[a-z][\w-]*(\.[\w-]+)+")),
)
"""A constant declares a setting of a kind if its own name and its value look like these."""
_FILE_OR_CLASS = re.compile(r".*\.(xml|json|ya?ml|toml|ini|cfg|conf|config|properties|txt|[jt]s|py|[A-Z]\w*)")
_DEEPEST = 8
_FEWEST_IN_A_FAMILY = 5


def template(expression: str) -> str | None:
    """Turn strings and constants that are added together into a name with holes: `{Keys.PREFIX}timeout`."""
    pieces, at = [], 0
    while found := _PIECE.match(expression, at):
        pieces.append(f"{{{found['constant']}}}" if found["constant"] else found["text"] or found["symbol"] or "")
        at = found.end()
    return "".join(pieces) or None if at == len(expression) else None


def constants_in(reads: Iterable[Read]) -> set[str]:
    """Return the own names of the constants that these reads may need, so that a caller can look for their files."""
    needed = (each for read in reads for each in (*_HOLE.findall(read.name), read.default or ""))
    return {_SEPARATOR.split(each)[-1] for each in needed if _REFERENCE.fullmatch(each)}


def resolved(reads: Iterable[Read], elements: Iterable[Element]) -> list[Read]:
    """Fill in the constants among `elements`, and drop each read whose name is still not known.

    A constant that looks like the name of a setting is listed too, with `is_read` False, unless something reads it.
    """
    constants, found = _Constants(elements), []
    for read in reads:
        path = read.element.partition("::")[0]
        if name := _spelled(read.kind, constants.filled(read.name, path)):
            found.append(read._replace(name=name, default=read.default and constants.value(read.default, path)))
    names = {read.name for read in found}
    prefixes = Counter(name.partition(".")[0] for name in names if "." in name)
    own = {prefix for prefix, count in prefixes.items() if count >= _FEWEST_IN_A_FAMILY}
    return [*found, *(each for each in constants.declared(own) if each.name not in names)]


def _spelled(kind: str, name: str | None) -> str | None:
    """A flag that a library is given without its dashes gets them."""
    if name is None or kind != FLAG:
        return name if name and _NAME.fullmatch(name) else None
    if not _FLAG.fullmatch(name):
        return None
    return name if name.startswith("-") else f"{'-' * min(len(name), 2)}{name}"


class _Constants:
    def __init__(self, elements: Iterable[Element]) -> None:
        self._named: dict[str, list[Element]] = defaultdict(list)
        self._texts: dict[Element, str | None] = {}
        for each in elements:
            if each.kind == "field" and each.contract.value:
                self._named[each.name].append(each)

    def filled(self, name: str | None, path: str, depth: int = 0) -> str | None:
        if name is None:
            return None
        pieces = _HOLE.split(name)
        for at in range(1, len(pieces), 2):
            if (constant := self._meant(pieces[at], path)) is None or (text := self._text(constant, depth)) is None:
                return None
            pieces[at] = text
        return "".join(pieces)[:1000]

    def value(self, written: str, path: str) -> str:
        for _ in range(_DEEPEST):
            if not _REFERENCE.fullmatch(written) or not (constant := self._meant(written, path)):
                break
            if "enum member" in constant.contract.traits:
                break
            written, path = constant.contract.value or written, constant.path
        return written

    def declared(self, prefixes: set[str]) -> Iterator[Read]:
        """A constant looks like a key by its own name, its class's, or a first part that many keys have."""
        for each in (each for namesakes in self._named.values() for each in namesakes if _is_constant(each)):
            if (each.contract.value or "")[-1] not in "\"'`" or is_test_file(each.path):
                continue
            if not (name := self._text(each, 0)) or _FILE_OR_CLASS.fullmatch(name):
                continue
            words = words_of(each.name)
            if name.partition(".")[0] in prefixes or (each.container and is_about_configuration(each.container.name)):
                words += "_config"
            for kind, own_name, value in _DECLARATIONS:
                if value.fullmatch(name) and own_name.search(words) and "default" not in words:
                    yield Read(name, kind, each.id, each.start_line, is_read=False)

    def _text(self, constant: Element, depth: int) -> str | None:
        if depth > _DEEPEST:
            return None
        if constant not in self._texts:
            self._texts[constant] = None
            self._texts[constant] = self.filled(template(constant.contract.value or ""), constant.path, depth + 1)
        return self._texts[constant]

    def _meant(self, reference: str, path: str) -> Element | None:
        """Take the constant of the owner that is named, or else the nearest. Equally near ones must agree."""
        *owners, name = _SEPARATOR.split(reference)
        namesakes = [each for each in self._named.get(name, ()) if each.path == path or _is_constant(each)]
        namesakes = [each for each in namesakes if _is_constant(each) or not name.islower()]
        if owners and owners[-1] not in ("self", "this", "cls", "Self", "static"):
            near = [each for each in namesakes if owners[-1] in _owners(each)]
        else:
            folder = path.rpartition("/")[0]
            near = [each for each in namesakes if each.path == path]
            near = near or [each for each in namesakes if each.path.rpartition("/")[0] == folder and not name.islower()]
        near = near or (namesakes if name.isupper() else [])
        return near[0] if len({each.contract.value for each in near}) == 1 else None


def _is_constant(element: Element) -> bool:
    return bool(element.contract.traits) and not {"constant", "macro"}.isdisjoint(element.contract.traits)


def _owners(constant: Element) -> tuple[str, ...]:
    path = PurePosixPath(constant.path)
    return constant.container.name if constant.container else "", path.stem, path.parent.name
