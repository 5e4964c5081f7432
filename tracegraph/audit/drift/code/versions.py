"""The code at one time: today's files, or those with some of them put back as they were."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property

from tracegraph.audit.drift.code.checkout import Checkout
from tracegraph.audit.drift.code.sources import Definition, Source
from tracegraph.loaders.files import made_by_machine

_MOST_NAMESAKES = 12
_DEFINING = re.compile(
    r"\b(class|interface|enum|struct|union|trait|type|typealias|record|module|object|protocol|actor|function|def|fn|func"
    r"|fun|const|static|let|var|val|case|define|using|macro_rules!|as|alias|alias_method|attr_\w+|define_method)"
    r"[ *]+(\([^()]*\) |self\.|[\w<>, ]+\.|:(\w+, :)*|mut )?$"
)
_AFTER_A_TYPE = re.compile(
    r"(\b(?!return|new|await|throw|else|import|extends|implements|in\b)\w+|[>\]*&?}]) +[*&$]*(\w+::)*$"
)
_STARTS_A_LINE = re.compile(r"\s*+(pub |[\w.]*\b(self|this|exports|prototype)\.|(\w+::)+)?")
_IN_COMMENT = re.compile(r"\s*+(\*|//|/\*|# )")


class Version:
    """Without further arguments this is today's code. An earlier version is `today` with some files put back."""

    def __init__(
        self,
        checkout: Checkout,
        today: "Version | None" = None,
        reverted: Mapping[str, Source | None] | None = None,
        moved: Mapping[str, str] | None = None,
        added: Iterable[str] = (),
        later: Callable[[str], Source | None] = lambda _: None,
    ) -> None:
        self.checkout, self._today, self._added = checkout, today, set(added)
        self.reverted = reverted or {}
        """The files as they were. None stands for one that is not read, such as a test."""
        self.moved = moved or {}
        """Today's path of each reverted file that has moved."""
        self.later = later
        """This gives a reverted file as the change left it."""
        self.namesakes = cache(self._namesakes)
        self.types = cache(self._types)
        self.definers = cache(self._find_definers)
        self.uses = cache(self._uses)

    def earlier_path(self, path: str) -> str:
        return next((old for old, new in self.moved.items() if new == path), path)

    def source(self, path: str) -> Source | None:
        if path in self.reverted:
            return self.reverted[path]
        return None if path in self._added else self.checkout.source(path)

    def has_path(self, path: str) -> bool:
        """Return whether there is such a file or folder."""
        return path in self._paths or bool(self._today and path not in self._added and self._today.has_path(path))

    def modules(self, name: str) -> list[str]:
        """Return the files and folders that have this name, apart from a suffix."""
        inherited = self._today.modules(name) if self._today else []
        return sorted({*self._by_stem.get(name, ()), *inherited} - self._added)

    def holding(self, word: str) -> Iterator[Source]:
        """Yield the product's files that may have a word."""
        for path in dict.fromkeys([*self.reverted, *self.checkout.holding(word)]):
            if (source := self.source(path)) and word in source.text:
                yield source

    def _uses(self, word: str, before: str = "", after: str = "") -> bool:
        """Return whether the code has a word outside its comments, between those two patterns."""
        pattern = re.compile(rf"{re.escape(word)}(?<!\w{re.escape(word)})(?!\w){after}")
        for source in self.holding(word):
            for found in pattern.finditer(source.code) if pattern.search(source.text) else ():
                if not before or re.search(f"(?:{before})$", source.code[max(found.start() - 80, 0) : found.start()]):
                    return True
        return False

    def _namesakes(self, name: str) -> list[Definition] | None:
        """Return the definitions of a name, or None if it is so common that a doc could mean any of them."""
        sources = self.definers(name)
        if len(sources) > _MOST_NAMESAKES:
            return None
        return [each for source in sources if not is_generated(source) for each in source.named.get(name, ())]

    def _types(self, name: str) -> list[Definition]:
        sources = self.definers(name)
        if len(sources) > _MOST_NAMESAKES:
            header = re.compile(rf"\b(class|interface|enum|struct|trait|type) {re.escape(name)}\b")
            sources = [each for each in sources if header.search(each.text)][:_MOST_NAMESAKES]
        return [
            each
            for source in sources
            if not is_generated(source)
            for each in source.named.get(name, ())
            if each.is_type
        ]

    def _find_definers(self, name: str) -> list[Source]:
        if self._today is None:
            return [each for each in self.holding(name.rstrip("?!")) if may_define(each, name)]
        kept = (
            each
            for each in self._today.definers(name)
            if each.path not in self.reverted and each.path not in self._added
        )
        return [*(each for each in self.reverted.values() if each and may_define(each, name)), *kept]

    @cached_property
    def _paths(self) -> set[str]:
        paths = set(self.reverted if self._today else self.checkout.tracked)
        folders = paths
        while folders := {posixpath.dirname(each) for each in folders} - paths - {""}:
            paths |= folders
        return paths

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._paths:
            found[path.rpartition("/")[2].partition(".")[0]].append(path)
        return found


def is_generated(source: Source) -> bool:
    return made_by_machine(source.path, source.text) is not None


def may_define(source: Source, name: str) -> bool:
    """Tell from the lines that have a name whether parsing the file could find a definition of it."""
    text = source.text
    if not source.language.parser or name not in text:
        return False
    start = -1
    while (start := text.find(name, start + 1)) >= 0:
        end = start + len(name)
        if any(each.isalnum() or each == "_" for each in text[start - 1 : start] + text[end : end + 1]):
            continue
        before = text[max(start - 100, 0) : start].rpartition("\n")[2]
        after = text[end : end + 200].partition("\n")[0].strip()
        if not _IN_COMMENT.match(before) and _looks_defined(before, name, after, source.family):
            return True
    return False


def _looks_defined(before: str, name: str, after: str, family: str) -> bool:
    if _STARTS_A_LINE.fullmatch(before):
        is_call = after.startswith("(") and after.endswith(";") and family not in ("JavaScript", "C")
        return not is_call and (after[:1] in "(=:?,<;" or family == "Go")
    if _DEFINING.search(before) or (after[:1] in "(=;:<{,[)" and _AFTER_A_TYPE.search(before[-40:])):
        return True
    return before.rstrip()[-1:] in ("{", ",") and after[:1] in ",}" and (name.isupper() or "export" in before)
