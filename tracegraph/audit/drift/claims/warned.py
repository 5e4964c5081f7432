"""The claim that an option, a key, a flag or a function is in good standing, against a warning that names it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tracegraph.audit.drift.claims import OUTDATED, Clue, Fault
from tracegraph.audit.drift.claims.deprecations import are_deprecated
from tracegraph.audit.drift.code.sources import Source
from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.docs.blocks import Block, Kind
from tracegraph.audit.drift.docs.pages import Page
from tracegraph.identifiers import is_compound
from tracegraph.paths import is_product_file, is_tooling

_SAYS_SO = re.compile(
    r" (?:is|has been|was) (?:now )?deprecated\b(?! (?:for|on|when|if|with|without|unless|as (?!of)|in (?!fav|v|\d)))"
)
_SETTING = r"(?:config\w* |request )?(?:option|setting|flag|key|field|(?:environment )?variable)"
_NOUN = rf"(?:{_SETTING}|function|method|class|property|attribute|(?:keyword )?argument|parameter)"
_MARK = r"""\\?[`'"]"""
_SUBJECT = re.compile(
    rf"""(?:[(,=:]|^)\s*+\w?["'`](?:\[\w+\] |\w+: )?(?:the |use of |using )*(?P<before>{_NOUN} )?(?:{_MARK})*"""
    rf"(?P<written>(?:--)?(?:\w++(?:\.|::|#))*+(?P<name>[a-z][\w-]*+))(?:\(\))?(?:{_MARK})*(?P<after> {_NOUN})?\Z",
    re.IGNORECASE | re.MULTILINE,
)
"""A message counts only if it opens with the name. One that opens otherwise is about some way to use it."""
_WARNS_IF_GIVEN = re.compile(
    r"""\bif \(?(?:isset\()?\$?(?:this\.|self\.)?(?:opt|conf|setting)\w*+(?:\.|\[['":])(?P<name>[a-z]\w*+)['"]?\]?"""
    r"(?: !==? (?:undefined|null)| is not None)?\)*+(?: \{|:)?\n\s*+"
    r"""@?[\w.:\\]{0,40}(?i:warn|deprecat|trigger_error)\w*+[( ]\s*+["'`]"""
    r"(?:(?!(?P=name)|[Pp]assing|[Ss]etting| with| as )[^\n]){0,100}? deprecated"
)
"""Merely giving the option brings a warning, which calls it something else."""
_DEPRECATED = re.compile("deprecat|obsolete", re.IGNORECASE)
_NEARBY = 160


class Warned(NamedTuple):
    """A file's message calls `written` deprecated, and `name` is its last part.

    `is_enough` says that a doc which has the name alone means the same thing.
    """

    path: str
    written: str
    name: str
    is_enough: bool


@dataclass(eq=False)
class WarnedClaim:
    page: Page
    block: Block
    start: int
    warned: Warned

    @property
    def subject(self) -> str:
        return self.warned.name

    @property
    def identity(self) -> object:
        return self.start, *self.warned

    def doubt(self, today: Version) -> Clue | None:
        path, written, name, _ = self.warned
        if written == name and len({each.owner for each in today.namesakes(name) or ()}) > 1:
            return None
        return Clue(name=name, headers=frozenset([path]))

    def fault(self, then: Version, today: Version) -> Fault | None:
        path, written, name, _ = self.warned
        if not (then.uses(name) or then.uses(name.replace("-", "_"))) or are_deprecated(then.namesakes(name) or ()):
            return None
        lines = (line for each in then.holding(name) for line in each.code_lines if _DEPRECATED.search(line))
        if any(re.search(rf"\b{name}\b", _DEPRECATED.split(line)[0]) for line in lines) or any(
            each.name == name for each in warnings_in(then.holding(name))
        ):
            return None
        said, cause = f"The doc uses `{written}`, which was deprecated", f"{written} was deprecated"
        return Fault(OUTDATED, self.start, self.start + len(name), path, said, "", cause, None, True)


def warnings_in(sources: Iterable[Source]) -> Iterator[Warned]:
    """Yield what the messages in the product's code call deprecated."""
    for source in sources:
        if " deprecated" not in source.text or not source.language.parser or source.is_generated:
            continue
        code = source.code if is_product_file(source.path) and not is_tooling(source.path) else ""
        for guard in _WARNS_IF_GIVEN.finditer(code):
            yield Warned(source.path, guard["name"], guard["name"], True)
        for said in _SAYS_SO.finditer(code):
            if found := _SUBJECT.search(code, max(said.start() - _NEARBY, 0), said.start()):
                written, name, noun = found["written"], found["name"], found["before"] or found["after"] or ""
                is_setting = re.search(_SETTING, noun) or re.match(r"(?i)(opt|conf|setting)\w*\.", written)
                # What has only moved keeps its name, and the advice then repeats it.
                has_moved = re.search(rf"\b{name}\b", code[said.end() : said.end() + _NEARBY].partition("\n")[0])
                if is_setting or written != name or is_compound(name):
                    yield Warned(source.path, written, name, bool(is_setting) and not has_moved)


def warned_claims(page: Page, warnings: Sequence[Warned]) -> Iterator[WarnedClaim]:
    for warned in warnings:
        pattern = rf"{warned.name}(?<!\w{warned.name})(?![\w/-]|\.\w)"
        for found in re.finditer(pattern, page.text) if warned.name in page.text else ():
            block = page.block_at(found.start())
            if block and _is_meant(page, block, found, warned) and not _DEPRECATED.search(page.section(block)):
                yield WarnedClaim(page, block, found.start(), warned)


def _is_meant(page: Page, block: Block, found: re.Match[str], warned: Warned) -> bool:
    """An ordinary word means an option only as the entry of a list or a heading."""
    start, end = found.span()
    is_whole = page.text.endswith(warned.written, 0, end)
    first = end - len(warned.written) if is_whole else start
    if page.is_in_address(start) or re.match(r"[\w/#-]", page.text[first - 1 : first]):
        return False
    if not (is_whole or (warned.is_enough and not warned.written.startswith("-"))):
        return False
    is_marked = bool(page.code_span(block, start)) if block.kind is not Kind.SAMPLE else False
    is_entry = block.kind is not Kind.SAMPLE and bool(re.fullmatch(r"\W+", page.text[block.start : first]))
    if first < start or "-" in warned.name or is_compound(warned.name):
        return is_marked or is_entry or (block.kind is Kind.SAMPLE and block.label not in ("", "text"))
    return is_entry and (is_marked or page.of(block).strip("# \n") == warned.name)
