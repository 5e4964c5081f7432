"""A doc's file, and what surrounds a place in it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from tracegraph.audit.drift.docs.blocks import ITEM, Block, Kind, blocks_of
from tracegraph.loaders.docs import FORMATS, sections_of
from tracegraph.loaders.files import suffix_of

_INLINE_CODE = re.compile(r"(`{1,3})(?!`)([^`]{1,500}+)\1|<(code|tt)>([^\n]{1,500}?)</\3>")
_PROSE_ROLE = re.compile(r":(ref|doc|term|abbr|guilabel|pep|rfc|issue|pr|gh):$")
_ADDRESS = re.compile(
    r"\b\w{2,10}://[^\s<>\"'`)\]]*+|(?<=\]\()[^\s)]++|(?<=href=\")[^\"\n]*+|^[ \t]*+\.\. _.*", re.MULTILINE
)
_EMPHASIS = re.compile(r"_(?<![\w`.]_)([A-Za-z][A-Za-z\d]*+)_(?![\w`])")
_MOST_BLOCKS = 400
_NEARBY = 200
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?]\s+(?=[A-Z`*\[:])")
_WORD = re.compile(r"[^\W_]+")


class Page:
    """A doc's text, with `\\n` for each line end. Places in it are offsets."""

    def __init__(self, path: str, text: str, form: str = "") -> None:
        self.path, self.form = path, form or FORMATS[suffix_of(path)]
        self._given: list[tuple[int, str]] = []
        """For a page that is made of the graph's sections, this has where each starts, and its id."""
        # The underscores of emphasis would otherwise be part of the name.
        self.text = text if self.form == "rst" else _EMPHASIS.sub(r"*\1*", text)
        self._spans: dict[Block, list[tuple[int, int]]] = {}

    @classmethod
    def of_sections(cls, name: str, sections: Sequence[tuple[str, str, str]]) -> "Page":
        """Join sections that each have an id, a title and a text. The graph marks code in them as Markdown does."""
        texts = [f"# {' '.join(title.split())}\n\n{text}\n\n" for _, title, text in sections]
        page = cls(name, "".join(texts), "markdown")
        page._given = list(zip(accumulate(map(len, texts), initial=0), (each[0] for each in sections), strict=False))
        return page

    @property
    def identity(self) -> object:
        return self.path, self.text, self._given

    @property
    def is_a_file(self) -> bool:
        return not self._given

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks_of(self.text, self.form)

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.text))

    @cached_property
    def headings(self) -> list[Block]:
        return [each for each in self.blocks if each.kind is Kind.HEADING]

    def of(self, block: Block) -> str:
        return self.text[block.start : block.end]

    def block_at(self, offset: int) -> Block | None:
        index = bisect_right(self._starts, offset) - 1
        return self.blocks[index] if index >= 0 and offset < self.blocks[index].end else None

    def line_and_column(self, offset: int) -> tuple[int, int]:
        """Return the line, counted from 1, and the column, counted from 0."""
        return self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset) - 1

    def line_around(self, offset: int) -> tuple[str, str]:
        """Return what stands before a place on its line, and what stands from there on. Long lines are cut."""
        before = self.text[max(offset - _NEARBY, 0) : offset].rpartition("\n")[2]
        return before, self.text[offset : offset + _NEARBY].partition("\n")[0]

    def code_span(self, block: Block, offset: int) -> tuple[int, int] | None:
        """Return the start and the end of the inline code that a place is in."""
        if block not in self._spans:
            self._spans[block] = [
                found.span(2 if found[2] else 4)
                for found in _INLINE_CODE.finditer(self.text, block.start, block.end)
                if not _PROSE_ROLE.search(self.text, max(found.start() - 12, 0), found.start())
                and not (self.form == "rst" and self.text.startswith("_", found.end()))
            ]
        spans = self._spans[block]
        index = bisect_right(spans, (offset, len(self.text))) - 1
        return spans[index] if index >= 0 and offset < spans[index][1] else None

    def is_in_address(self, offset: int) -> bool:
        index = bisect_right(self._addresses, (offset, len(self.text))) - 1
        return index >= 0 and offset < self._addresses[index][1]

    def sentence(self, block: Block, offset: int) -> tuple[int, int]:
        first, last = max(block.start, offset - 1000), min(block.end, offset + 1000)
        ends = [first, *(found.end() for found in _SENTENCE_END.finditer(self.text, first, last)), last]
        index = bisect_right(ends, offset)
        return ends[index - 1], ends[min(index, len(ends) - 1)]

    def above(self, block: Block) -> list[Block]:
        """Return the directives and then the headings that a block stands under, the nearest first."""
        found, depth = [], block.depth
        for each in self.before(block):
            if each.depth < depth:
                found += [each] * (each.kind is Kind.API)
                depth = each.depth
        level = block.depth if block.kind is Kind.HEADING else 99
        for each in reversed(self.headings):
            if each.start < block.start and each.depth < level:
                found.append(each)
                level = each.depth
        return found

    def parents(self, block: Block) -> list[Block]:
        """Return the items of a list that an item is nested in, the nearest first."""
        found, depth = [], block.depth
        for each in self.before(block) if depth and block.kind is Kind.PASSAGE else ():
            if each.depth < depth and each.kind is Kind.PASSAGE and ITEM.match(self.text, each.start):
                found.append(each)
            depth = min(depth, each.depth)
        return found

    def before(self, block: Block) -> list[Block]:
        """Return the earlier blocks of a block's section, the nearest first, without the heading."""
        index = bisect_right(self._starts, block.start) - 1
        start = index
        while (
            start > max(index - _MOST_BLOCKS, 0)
            and block.kind is not Kind.HEADING
            and self.blocks[start - 1].kind is not Kind.HEADING
        ):
            start -= 1
        return self.blocks[start:index][::-1]

    def after(self, block: Block, count: int) -> list[Block]:
        index = bisect_right(self._starts, block.start)
        return self.blocks[index : index + count]

    def section(self, block: Block) -> str:
        index = bisect_right(self.headings, block.start, key=lambda each: each.start)
        start = self.headings[index - 1].start if index else 0
        return self.text[start : self.headings[index].start if index < len(self.headings) else None]

    def section_id(self, offset: int) -> str:
        """Return the id that the graph has for the section at a place."""
        if self._given:
            return self._given[bisect_right(self._given, offset, key=lambda each: each[0]) - 1][1]
        index = bisect_right(self.headings, offset, key=lambda each: each.start)
        return self._section_ids[index - 1] if index else self.path

    @cached_property
    def _section_ids(self) -> list[str]:
        """The loader reads the headings alone, which is quick and gives the same anchors as the whole text."""
        is_whole = self.form in ("html", "asciidoc")
        outline = self.text if is_whole else "\n\n".join(map(self._as_top_heading, self.headings))
        waiting = [each for each in sections_of(self.path, outline) if each["id"] != self.path]
        if len(waiting) == len(self.headings):
            return [each["id"] for each in waiting]
        ids = []
        for heading in self.headings:
            words = set(_WORD.findall(self.of(heading)))
            index = next((at for at, each in enumerate(waiting) if set(_WORD.findall(each["title"])) <= words), None)
            ids.append(self.path if index is None else waiting.pop(index)["id"])
        return ids

    def _as_top_heading(self, heading: Block) -> str:
        title = self.of(heading).partition("\n")[0].strip()
        return f"{title}\n{'=' * 2 * len(title)}" if self.form == "rst" else self.of(heading).lstrip()

    @cached_property
    def _starts(self) -> list[int]:
        return [each.start for each in self.blocks]

    @cached_property
    def _addresses(self) -> list[tuple[int, int]]:
        return [found.span() for found in _ADDRESS.finditer(self.text)]
