"""Finds the places where a doc writes a name, with the qualifier before it and the arguments after it."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from tracegraph.audit.drift.code.syntax import Listed, listed_at
from tracegraph.audit.drift.docs.blocks import Block, Kind
from tracegraph.audit.drift.docs.pages import Page
from tracegraph.audit.drift.docs.samples import LANGUAGES, Samples, is_code
from tracegraph.identifiers import is_compound

_NAME = re.compile(r"(?<![\w/-])[^\W\d]\w*+(?![/-]\w)")
_SEPARATORS = r"\.|::|#|->|\\"
# These two are matched against the reversed text before a name, so that no search has to try every start.
_QUALIFIER = re.compile(r"(?:(?:\.\??|::|#|>-|\\)\w++)*+")
_MADE_BY = re.compile(r"\.\s*+\)[^()]{0,200}\((?:><)?(\w*[A-Z])(?!\w)")
_FILE = re.compile(
    r"\.(py|js|ts|go|rs|rb|java|kt|cs|php|c|h|cpp|md|rst|txt|html|json|ya?ml|toml|xml|sh|com|org|io)\b(?![.(]\w)"
)
_LEAD = re.compile(r"(?:[\s>#=|*+\-_\[`.:~]|\d+[.)]|<\w+>|\b(?:async|def|func|fn|class|static|new|meth|attr)\b)*+")
_KEYWORD = re.compile(r"\b(def|func|fn|function|fun) (\([^()]*\) )?(self\.)?$")
_TYPED = re.compile(
    r"(?<![\w.])(?!(return|new|await|throw|else|yield|in|not|and|or|if|with|go|defer|assert|raise"
    r"|print|puts|echo|from|is|try) )[\w<>\[\].]*[\w>\]] [*&]?$"
)
_AFTER_HEADER = re.compile(r"\s*+(\{|throws\b|const\b|override\b)")


class Setting(Enum):
    """The kind of text that a name stands in."""

    PROSE = "running text, or a sample's strings, comments and output"
    INLINE = "inline code"
    API = "a directive"
    SAMPLE = "a sample's code"


@dataclass(eq=False)
class Mention:
    """`a.b.name(x)` is three mentions. The last has the qualifier `a.b`, and all three have the same `first`."""

    page: Page
    samples: Samples
    block: Block
    setting: Setting
    name: str
    start: int
    first: int
    qualifier: tuple[str, ...]
    is_member: bool
    """This is True if a dot stands before the name or its qualifier, as in `.close()` and `open().close()`."""
    is_imported: bool = False
    """This is True inside an import statement, whose module is then the qualifier."""

    @property
    def end(self) -> int:
        return self.start + len(self.name)

    @property
    def written(self) -> str:
        return self.page.text[self.first : self.end]

    @property
    def language(self) -> str | None:
        return LANGUAGES.get(self.block.label) if self.setting is Setting.SAMPLE else None

    @property
    def is_compound(self) -> bool:
        return is_compound(self.name)

    @cached_property
    def arguments(self) -> Listed | None:
        return listed_at(self.page.text, self.end, self.block.end)

    @cached_property
    def leads(self) -> bool:
        """Whether the name is the subject of its heading, item, row or directive, as in a list of an API."""
        if self.setting is Setting.SAMPLE or self.block.kind is Kind.SAMPLE:
            return False
        opening = self.page.text[self.block.start : self.first]
        is_listed = self.block.kind is not Kind.PASSAGE or opening.lstrip()[:1] not in ("`", ":", "")
        return is_listed and bool(_LEAD.fullmatch(opening))

    @cached_property
    def is_declaration(self) -> bool:
        """Whether this is the header of a function, which either copies the project's or overrides it."""
        if self.arguments is None or self.qualifier or self.is_member or self.setting is Setting.PROSE:
            return False
        before = self.page.line_around(self.start)[0][-80:]
        if _KEYWORD.search(before):
            return True
        has_body = self.setting is Setting.SAMPLE and _AFTER_HEADER.match(self.page.text, self.arguments.end)
        if _TYPED.search(before):
            return bool(has_body) or all(re.search(r"[\w>\]*&.] [*&]*\w+$", each) for each in self.arguments.items)
        return bool(has_body) and not before.strip() and self.language == "JavaScript"


def mentions_of(page: Page, names: Container[str]) -> Iterator[Mention]:
    """Yield the mentions of those names that could be code. A plain word in running text is not."""
    samples = None
    for found in _NAME.finditer(page.text):
        if found[0] in names and (block := page.block_at(found.start())):
            samples = samples or Samples(page)
            if mention := _mention(page, samples, block, found[0], found.start()):
                yield mention


def _mention(page: Page, samples: Samples, block: Block, name: str, start: int) -> Mention | None:
    text, end = page.text, start + len(name)
    setting = _setting(page, samples, block, start)
    is_called = text.startswith("(", end)
    is_qualified = text[start - 1 : start] in (".", "#", ":", ">", "\\")
    if setting is Setting.PROSE and not (is_called or is_qualified or is_compound(name)):
        return None
    backwards = text[max(start - 300, block.start) : start][::-1]
    chain = found[0] if (found := _QUALIFIER.match(backwards)) else ""
    first, rest = start - len(chain), backwards[len(chain) :]
    if (
        page.is_in_address(start)
        or _FILE.match(text, end)
        or (_FILE.match(text, start - 1 if start else 0) and setting is Setting.PROSE)
        or rest[:1] == "/"
    ):
        return None
    qualifier = tuple(re.split(_SEPARATORS, chain[::-1].replace("?", ""))[:-1])
    is_member = bool(re.match(r"\.(?!\.)|>-", rest)) or (rest[:1] == "#" and setting is Setting.INLINE)
    looks_like_code = qualifier or is_compound(name) or (is_member and is_called) or text.startswith("()", end)
    if setting is Setting.PROSE and not looks_like_code:
        return None
    if is_member and not qualifier and (made := _MADE_BY.match(rest)):
        qualifier, is_member = (made[1][::-1],), False
    if text[end : end + 1] in ("?", "!") and setting is not Setting.PROSE and text[end + 1 : end + 2] in "(` \n":
        name += text[end] if block.label in ("", "ruby", "rb") and setting is not Setting.API else ""
    mention = Mention(page, samples, block, setting, name, start, first, qualifier, is_member)
    for statement in samples.imports.get(name, ()) if setting is Setting.SAMPLE else ():
        if statement.start <= start < statement.end:
            mention.qualifier, mention.is_imported = statement.module, True
    return mention


def _setting(page: Page, samples: Samples, block: Block, start: int) -> Setting:
    if block.kind is Kind.API:
        return Setting.API
    if block.kind is Kind.SAMPLE:
        return Setting.SAMPLE if is_code(block) and samples.code(block)[start - block.start] != " " else Setting.PROSE
    return Setting.INLINE if page.code_span(block, start) else Setting.PROSE
