"""Finds the places where a doc writes a name, with the qualifier before it and the arguments after it."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from tracegraph.audit.drift.code.syntax import Listed, listed_at
from tracegraph.audit.drift.docs.blocks import ITEM, Block, Kind
from tracegraph.audit.drift.docs.pages import Page
from tracegraph.audit.drift.docs.samples import LANGUAGES, Samples, is_code
from tracegraph.identifiers import is_compound

_NAME = re.compile(r"(?<![\w/-])[^\W\d]\w*+(?![/-]\w|:`)")
_SEPARATORS = r"\.|::|#|->|\\"
# These three are matched against the reversed text before a name, so that no search has to try every start.
_QUALIFIER = re.compile(r"(?:(?:\.\??|::|#|>-|\\)\w++)*+")
_MADE_BY = re.compile(r"\.\s*+\)[^()]{0,200}\((?:><)?(\w*[A-Z])(?!\w)")
_AFTER_NEW = re.compile(r"(?:\.\w++)*+ wen\b")
_FILE = re.compile(
    r"\.(py|js|ts|go|rs|rb|java|kt|cs|php|c|h|cpp|md|rst|txt|html|json|ya?ml|toml|xml|sh|log|com|org|io)\b(?!\.\w|\()"
)
_LEAD = re.compile(
    r"(?:[\s>#=|*+\-_\[`.:~]|\d+[.)]|<\w+>|\b(?:async|def|func|fn|class|static|new|meth|attr|param|keyword)\b)*+"
)
_LINKS_OUTSIDE = re.compile(r"`_|[^\[\]\n]{0,60}\]\(https?://(?![^)]*/blob/(main|master|HEAD)/)|[\w. ]* <https?://")
_CALLED_A_PARAMETER = re.compile(r"=|`+ ((keyword|named|optional|constructor) )?(parameter|argument|keyword|option)")
_GOES_ON_AS_A_KEY = re.compile(r"(\.[a-z]++){2,}+(?![\w.(])")
_KEYWORD = re.compile(r"\b(def|func|fn|function|fun) (\([^()]*\) )?(self\.)?$")
_TYPED = re.compile(
    r"(?<![\w.])(?!(return|new|await|throw|else|yield|in|not|and|or|if|with|go|defer|assert|raise"
    r"|print|puts|echo|from|is|try) )[\w<>\[\].]*[\w>\]] [*&]?$"
)
_TYPED_PARAMETER = re.compile(r"[\w>\]*&.] [*&]*\w+(\[\w*\])?$|\w ?\*$|^(void|\.\.\.)$")
_GO_PARAMETER = re.compile(r"(?!func )\w+ (\.\.\.|\*|\[\])*+\w.*")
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

    @property
    def is_called(self) -> bool:
        return self.arguments is not None

    @cached_property
    def arguments(self) -> Listed | None:
        return listed_at(self.page.text, self.end, self.block.end)

    @cached_property
    def leads(self) -> bool:
        """Whether the name is the subject of its heading, item, row or directive, as in a list of an API."""
        if self.setting is Setting.SAMPLE or self.block.kind is Kind.SAMPLE:
            return False
        opening = self.page.text[self.block.start : self.first]
        is_listed = self.block.kind is not Kind.PASSAGE or bool(ITEM.match(self.page.text, self.block.start))
        return is_listed and bool(_LEAD.fullmatch(opening))

    @property
    def is_parameter(self) -> bool:
        """Whether this may be a parameter that the doc describes in words, away from any call."""
        text = self.page.text
        if self.qualifier or self.is_member or self.block.kind is not Kind.PASSAGE or not self.name[0].islower():
            return False
        if re.match(r"\.\w|\(", text[self.end : self.end + 2]):
            return False
        is_alone = self.setting is Setting.INLINE and text[self.start - 1] == "`"
        return self.leads or (is_alone and bool(_CALLED_A_PARAMETER.match(text, self.end)))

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
            return bool(has_body) or all(map(_TYPED_PARAMETER.search, self.arguments.items))
        if self.language == "Go" and not before.strip():
            # A method of an interface has no keyword, but its parameters have types.
            return any(map(_GO_PARAMETER.fullmatch, self.arguments.items))
        return bool(has_body) and not before.strip() and self.language == "JavaScript"


class Wanted(NamedTuple):
    """The names worth reading: `names` anywhere, `called` before parentheses, and `described` outside samples."""

    names: Set[str]
    called: Set[str] = frozenset()
    described: Set[str] = frozenset()


def mentions_of(page: Page, wanted: Wanted) -> Iterator[Mention]:
    """Yield the mentions of those names that could be code. A plain word in running text is not."""
    samples, text, names = Samples(page), page.text, page.words & {*wanted.names, *wanted.called, *wanted.described}
    for found in _NAME.finditer(text) if names else ():
        if (name := found[0]) not in names:
            continue
        start, end = found.span()
        if (
            text[start - 1 : start] == " " == text[end : end + 1]
            and name.isalpha()
            and name.islower()
            and text[start - 2].isalpha()
        ):
            continue
        is_wanted = name in wanted.names or (name in wanted.called and text[end : end + 1] in ("(", "<"))
        if (block := page.block_at(start)) and (is_wanted or (name in wanted.described and block.kind is Kind.PASSAGE)):
            mention = _mention(page, samples, block, name, start)
            if mention and (is_wanted or mention.is_parameter):
                yield mention


def neighbours(mention: Mention, start: int, end: int) -> Iterator[Mention]:
    """Yield the names in a stretch of the same page that are marked as code or are called."""
    page = mention.page
    for found in _NAME.finditer(page.text, start, min(end, start + 500)):
        other = (block := page.block_at(found.start())) and _mention(
            page, mention.samples, block, found[0], found.start()
        )
        if other and (other.setting is not Setting.PROSE or other.arguments is not None or other.is_compound):
            yield other


def _mention(page: Page, samples: Samples, block: Block, name: str, start: int) -> Mention | None:
    text, end = page.text, start + len(name)
    setting = _setting(page, samples, block, start)
    is_called = text.startswith("(", end)
    is_qualified = text[start - 1 : start] in (".", "#", ":", ">", "\\")
    is_field = text.endswith(":param ", 0, start) or text.endswith(":keyword ", 0, start)
    if is_field or (block.kind is Kind.HEADING and is_called):
        setting = Setting.INLINE
    if setting is Setting.PROSE and not (is_called or is_qualified or is_compound(name)):
        return None
    backwards = text[max(start - 300, block.start) : start][::-1]
    chain = found[0] if (found := _QUALIFIER.match(backwards)) else ""
    first, rest = start - len(chain), backwards[len(chain) :]
    if (
        page.is_in_address(start)
        or (_FILE.match(text, end))
        or (_FILE.match(text, start - 1 if start else 0) and setting is Setting.PROSE)
        or rest[:1] == "/"
    ):
        return None
    if (
        block.kind is Kind.SAMPLE
        and setting is Setting.PROSE
        and chain.count(".") == 1
        and name.islower()
        and not is_called
    ):
        return None
    qualifier = tuple(re.split(_SEPARATORS, chain[::-1].replace("?", ""))[:-1])
    if (
        qualifier
        and name.islower()
        and not is_called
        and setting is not Setting.SAMPLE
        and _GOES_ON_AS_A_KEY.match(text, end)
    ):
        return None
    is_member = bool(re.match(r"\.(?!\.)|>-", rest)) or (rest[:1] == "#" and setting is Setting.INLINE)
    if setting is Setting.PROSE and _LINKS_OUTSIDE.match(text, end):
        return None
    looks_like_code = qualifier or is_compound(name) or (is_member and is_called) or text.startswith("()", end)
    if setting is Setting.PROSE and not looks_like_code:
        return None
    is_bare = not (qualifier or is_member or is_called or name[0].isupper())
    if is_bare and _is_a_variable(page, samples, block, setting, name, start):
        return None
    if qualifier == ("self",) and text.endswith("def ", 0, first):
        qualifier, first = (), start
    made = _MADE_BY.match(rest) if is_member and not qualifier else None
    # Where methods have capitals, as in C# and Go, only `new` tells a constructor from any other call.
    if made and (not name[0].isupper() or _AFTER_NEW.match(rest, made.end())):
        qualifier, is_member = (made[1][::-1],), False
    if text[end : end + 1] in ("?", "!") and setting is not Setting.PROSE and text[end + 1 : end + 2] in "(` \n":
        name += text[end] if block.label in ("", "ruby", "rb") and setting is not Setting.API else ""
    mention = Mention(page, samples, block, setting, name, start, first, qualifier, is_member)
    for statement in samples.imports.get(name, ()) if setting is Setting.SAMPLE else ():
        if statement.start <= start < statement.end:
            mention.qualifier, mention.is_imported = statement.module, True
    return mention


def _is_a_variable(page: Page, samples: Samples, block: Block, setting: Setting, name: str, start: int) -> bool:
    """Tell whether a bare name in lower case is a sample's variable or keyword, or a word inside other inline code."""
    before, after = page.line_around(start)
    if setting is Setting.SAMPLE:
        is_command = block.label in ("ruby", "rb") and not before.strip() and not re.match(r"\w+ *=", after)
        is_named = before.endswith("@") or name in samples.imports or re.match(r"\w+(!|<[A-Z])", after)
        return not (is_command or is_named)
    span = page.code_span(block, start) if setting is Setting.INLINE else None
    return bool(
        span
        and not is_compound(name)
        and not re.fullmatch(r"\W*((def|async|await|new) )*\W*", page.text[span[0] : start])
    )


def _setting(page: Page, samples: Samples, block: Block, start: int) -> Setting:
    if block.kind is Kind.API:
        return Setting.API
    if block.kind is Kind.SAMPLE:
        return Setting.SAMPLE if is_code(block) and samples.code(block)[start - block.start] != " " else Setting.PROSE
    return Setting.INLINE if page.code_span(block, start) else Setting.PROSE
