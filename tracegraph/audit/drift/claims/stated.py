"""Finds the values that a doc states, in figures or in words, and the sentences that they stand in."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property

from tracegraph.audit.drift.docs.blocks import Block, Kind
from tracegraph.audit.drift.docs.pages import Page
from tracegraph.loaders.literals import SYMBOL

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_IN_WORDS = {word: number for number, word in enumerate(_NUMBER_WORDS)} | {"twice": 2, "fifteen": 15, "twenty": 20}
_IN_WORDS |= {"thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}
_SCALES = {
    unit: scales
    for units, scales in {
        "ms millisecond milliseconds": (1e-3,),
        "s sec secs second seconds": (1e3,),
        "min mins minute minutes": (60, 6e4),
        "h hour hours": (60, 3600, 3.6e6),
        "day days": (24, 86400, 8.64e7),
        "k kb kib kilobytes": (1e3, 1 << 10),
        "mb mib megabytes": (1e6, 1 << 10, 1 << 20),
        "gb gib gigabytes": (1e9, 1 << 10, 1 << 30),
        "% percent": (0.01,),
    }.items()
    for unit in units.split()
}
"""For each unit, the factors that lead to the other units in which code may hold the same amount."""
_CONSTANTS = {"true": "true", "enabled": "true", "false": "false", "disabled": "false"}
_CONSTANTS |= dict.fromkeys(("none", "null", "nil"), "null")
_VALUE = re.compile(
    rf"(?<![\w.,/#-])(?:(?P<number>-?\d{{1,3}}(?:[,_]\d{{3}})++|-?\d{{1,18}}+(?:\.\d{{1,18}}+)?+|(?:{'|'.join(_IN_WORDS)})\b)"
    rf"(?![.,:/-]\d|\.x|e[-+]?\d)(?:[`*]*+[ \n-]?(?P<unit>%|[a-z]++))?|(?P<constant>{'|'.join(_CONSTANTS)})\b)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"(?<!\w)(?=[`\"']++([^`\"'\n]{1,100}+)[`\"'])")
_DEFAULT = re.compile(r"\b_{0,2}default|\binitially\b|\bunless\b|默认", re.IGNORECASE)
_OFFERS = re.compile(r"\b(set( \S+){0,2} to|pass|if|when)\s[`*'\"]*\Z", re.IGNORECASE)
_AN_EXAMPLE = re.compile(
    r"\b(example|e\.g|for instance|such as|suppose|if you|you (can|could|may)|set(ting)? \S+ to|let's)\b", re.I
)


@dataclass(eq=False)
class Stated:
    """`values` are the ways in which code may write it, as `loaders.literals` spells them."""

    page: Page
    block: Block
    start: int
    end: int
    values: tuple[str, ...]
    unit: str = ""

    @cached_property
    def span(self) -> tuple[int, int]:
        """The sentence, or the line of a sample."""
        if self.block.kind is not Kind.SAMPLE:
            return self.page.sentence(self.block, self.start)
        before, after = self.page.line_around(self.start)
        return self.start - len(before), self.start + len(after)

    @cached_property
    def sentence(self) -> str:
        return self.page.text[self.span[0] : self.span[1]]

    @cached_property
    def is_default(self) -> bool:
        """Whether the doc calls it the default, by a word next to it or by the heading of its column."""
        text, (first, last) = self.page.text, self.span
        before, after = text[max(first, self.start - 80) : self.start], text[self.end : min(last, self.end + 30)]
        if text[self.start : self.end].lower() in ("enabled", "disabled"):
            return bool(re.search(r"(?i)default\W+((it )?is )?$", before) or after.startswith(" by default"))
        cues = list(_DEFAULT.finditer(before))
        if cues and not _VALUE.search(before[cues[-1].end() :]) and before[cues[-1].end() :].count("|") < 1:
            return True
        if re.match(r"[\s`'\"*(,]*(\w+ )?(\(|by |is the |the )?default|[`'\"*]* +unless", after, re.IGNORECASE):
            return True
        return bool(_DEFAULT.search(self._column_title()))

    @property
    def is_example(self) -> bool:
        return bool(_AN_EXAMPLE.search(self.sentence))

    @property
    def is_offered(self) -> bool:
        return not self.is_default and bool(_OFFERS.search(self.page.text, max(self.start - 40, 0), self.start))

    def _column_title(self) -> str:
        before = self.page.line_around(self.start)[0]
        if not self.page.of(self.block).lstrip().startswith("|"):
            return ""
        top = self.page.text.rfind("\n\n", 0, self.block.start) + 1
        titles = self.page.text[top : self.block.start].strip().partition("\n")[0].split("|")
        column = self.page.text.count("|", self.block.start, self.start)
        return titles[column] if before and column < len(titles) else ""


def stated_in(page: Page, wanted: Container[str], start: int = 0, end: int | None = None) -> Iterator[Stated]:
    """Yield the statements of any of the wanted values."""
    end = len(page.text) if end is None else end
    for found in _VALUE.finditer(page.text, start, end):
        unit = (found["unit"] or "").lower()
        if written := found["number"]:
            number = _IN_WORDS[written.lower()] if written.isalpha() else float(re.sub("[,_]", "", written))
            values = tuple(f"{number * scale:.15g}" for scale in (1, *_SCALES.get(unit, ())))
        else:
            values = (_CONSTANTS[found["constant"].lower()],)
        if any(each in wanted for each in values) and (block := page.block_at(found.start())):
            yield Stated(page, block, found.start(), found.end("number" if written else "constant"), values, unit)
    for found in _QUOTED.finditer(page.text, start, end):
        values = (f'"{found[1].removeprefix(":")}', SYMBOL + re.split(r"\.|::", found[1])[-1])
        if any(each in wanted for each in values) and (block := page.block_at(found.start(1))):
            yield Stated(page, block, *found.span(1), values)


def is_unit(word: str) -> bool:
    return word in _SCALES or word in ("times", "bytes", "characters", "degrees", "attempts", "retries")
