"""Splits the raw text of a doc into headings, passages, samples and API directives.

The loaders of docs keep no line numbers and take seconds on a large manual. A finding needs the doc's own line and
column, so this reads the markup of all four formats line by line, and only as far as telling code from prose takes.
"""

import re
from dataclasses import dataclass
from enum import Enum


class Kind(Enum):
    HEADING = "heading"
    PASSAGE = "a paragraph, an item of a list or a row of a table"
    SAMPLE = "sample"
    API = "the argument of a directive such as `.. autoclass::`"


@dataclass(slots=True, eq=False)
class Block:
    """`depth` is a heading's level or a directive's indentation. `label` is a sample's language or the directive."""

    kind: Kind
    start: int
    end: int
    depth: int = 0
    label: str = ""


ITEM = re.compile(r"[ \t>]*+(?:[-*+•]+[ \t]|\d+[.)][ \t]|\||:\w[^:\n]{0,40}:[ \t]|<(?:li|tr|dt)\b[^>\n]*>)")
_FENCE = re.compile(r"[ \t>]*+(?:[-*+] +|\d+\. +)?(`{3,}+|~{3,}+)[ \t]*+([^`]*)$")
_HEADING = {"markdown": re.compile(r" {0,3}(#{1,6})(?!#)"), "asciidoc": re.compile(r"(={1,6}|#{1,6}) ")}
_HTML_HEADING = re.compile(r"\s*+<h([1-6])\b")
_UNDERLINE = re.compile(r"([=\-~^\"'`#*+_.:])\1{2,}+\s*$")
_DIRECTIVE = re.compile(
    r"\s*+(?:\.\. +(?:\w+:)?([\w-]+):: *|(?:`{3,}+|:{3,}+)\{(?:\w+:)?([\w-]+)\} *|(:::) +(?=\w+\.\w))"
)
_API = re.compile(
    r":::|(auto)?(class|exception|function|(class|static)?method|attribute|property|data|decorator|(current)?module"
    r"|interface|type|struct|macro|member)|doxygen\w+"
)
_CODE_DIRECTIVES = {"code", "code-block", "code-cell", "sourcecode", "doctest", "testcode", "ipython", "parsed-literal"}
_ENCLOSED = (
    (re.compile(r"\s*+(<div[^>]*>)*<pre\b"), "</pre>", True),
    (re.compile(r"\s*+\{% highlight"), "endhighlight", True),
    (re.compile(r"\s*+<!--"), "-->", False),
    (re.compile(r"\s*+<script\b"), "</script>", False),
    (re.compile(r"\s*+<style\b"), "</style>", False),
)
_HOLDS_PROSE = re.compile(r"\s*+(!!!|\?\?\?|===|:   |<\w)")


def blocks_of(text: str, form: str) -> list[Block]:
    """Return the blocks of a text in one of the formats of `loaders.docs.FORMATS`. Comments are in no block."""
    return _Reader(text, form).blocks


class _Reader:
    def __init__(self, text: str, form: str) -> None:
        self._form, self._lines = form, text.split("\n")
        self._starts = [0]
        for line in self._lines:
            self._starts.append(self._starts[-1] + len(line) + 1)
        self.blocks: list[Block] = []
        self._open: Block | None = None
        self._underlines: list[str] = []
        self._nested = 0
        """This is the indentation of the prose in the current list or admonition."""
        self._prose_fences = 0
        number = 0
        while number < len(self._lines):
            number = self._read(number)

    def _read(self, number: int) -> int:
        """Read the block that starts on a line, or add the line to the open passage. Return the next line to read."""
        line = self._lines[number]
        if not line.strip():
            self._open = None
            return number + 1
        end = self._directive(number, line) or self._heading(number, line)
        end = end or (self._rst_sample if self._form == "rst" else self._sample)(number, line)
        if end:
            self._open = None
            return end
        if self._open is None or ITEM.match(line):
            self._open = self._add(Kind.PASSAGE, number, number + 1, _indent(line))
            if marker := ITEM.match(line) or _HOLDS_PROSE.match(line):
                self._nested = max(marker.end(), _indent(line) + 4)
            elif not _indent(line):
                self._nested = 0
        self._open.end = self._starts[number + 1] - 1
        if self._form == "rst" and line.rstrip().endswith("::"):
            self._open = None
            return self._indented(number + 1, _indent(line), "")
        return number + 1

    def _directive(self, number: int, line: str) -> int | None:
        if not (found := _DIRECTIVE.match(line)):
            return None
        name, is_fenced = found[found.lastindex or 0], line.lstrip().startswith("`")
        if name in _CODE_DIRECTIVES:
            language = line[found.end() :].strip()
            if is_fenced:
                return self._until(number + 1, "```", language)
            return self._indented(number + 1, _indent(line), language)
        self._prose_fences += is_fenced
        end = number + 1
        while line.count("(") > line.count(")") and end < min(len(self._lines), number + 20):
            line, end = line + self._lines[end], end + 1
        is_api = _API.fullmatch(name)
        self._add(Kind.API if is_api else Kind.PASSAGE, number, end, _indent(line), name).start += (
            found.end() if is_api else 0
        )
        return end

    def _heading(self, number: int, line: str) -> int | None:
        marked = _HEADING.get(self._form)
        if found := (marked and marked.match(line)) or _HTML_HEADING.match(line):
            self._add(Kind.HEADING, number, number + 1, int(found[1]) if found[1].isdigit() else len(found[1]))
            self._nested = 0
            return number + 1
        below = self._lines[number + 1] if number + 1 < len(self._lines) else ""
        if self._form == "rst" and _UNDERLINE.match(line):
            return number + 1
        if self._open or not _UNDERLINE.match(below) or self._form not in ("rst", "markdown"):
            return None
        if self._form == "markdown" and (below[0] not in "=-" or _FENCE.match(line)):
            return None
        self._underlines += [below[0]] * (below[0] not in self._underlines)
        level = self._underlines.index(below[0]) if self._form == "rst" else "=-".index(below[0])
        self._add(Kind.HEADING, number, number + 2, level + 1)
        return number + 2

    def _rst_sample(self, number: int, line: str) -> int | None:
        if line.lstrip().startswith(">>>"):
            end = next((at for at in range(number, len(self._lines)) if not self._lines[at].strip()), len(self._lines))
            self._add(Kind.SAMPLE, number, end, _indent(line), "python")
            return end
        if re.match(r"\s*+\.\.(\s+[^\s_|\[]|\s*$)", line):
            return self._end_of_indented(number + 1, _indent(line))
        return None

    def _sample(self, number: int, line: str) -> int | None:
        if found := _FENCE.match(line):
            if self._prose_fences and not found[2].strip():
                self._prose_fences -= 1
                return number + 1
            return self._until(number + 1, found[1], "" if re.match(r"[\w.]+\(", found[2]) else found[2])
        if self._form == "asciidoc" and re.fullmatch(r"-{4,}+|\.{4,}+|/{4,}+", line.rstrip()):
            style = re.match(r"\[\w*, *(\w+)", self._lines[number - 1])
            return self._until(number + 1, line.rstrip(), None if line[0] == "/" else style[1] if style else "")
        for opening, closing, is_sample in _ENCLOSED if line.lstrip()[0] in "<{" else ():
            if opening.match(line):
                last = next((at for at in range(number, len(self._lines)) if closing in self._lines[at]), None)
                end = len(self._lines) if last is None else last + 1
                if is_sample:
                    self._add(Kind.SAMPLE, number, end)
                return end
        if self._form == "markdown" and self._open is None and _indent(line) >= self._nested + 4:
            return None if ITEM.match(line) and self._nested else self._indented(number, self._nested + 3, "")
        return None

    def _until(self, first: int, fence: str, language: str | None) -> int:
        """Read up to a closing fence. Without a language, even an empty one, what it encloses is a comment."""
        lines = self._lines
        closing = (at for at in range(first, len(lines)) if fence in lines[at] and not lines[at].strip(f" \t>{fence}"))
        end = next(closing, len(lines))
        if language is not None and end > first:
            self._add(Kind.SAMPLE, first, end, 0, "".join(re.findall(r"[\w+#]+", language.lower())[:1]))
        return end + 1

    def _indented(self, first: int, outer: int, language: str) -> int:
        if (end := self._end_of_indented(first, outer)) > first:
            self._add(Kind.SAMPLE, first, end, outer + 1, language.lower())
        return end

    def _end_of_indented(self, first: int, outer: int) -> int:
        lines = self._lines
        return next(
            (at for at in range(first, len(lines)) if lines[at].strip() and _indent(lines[at]) <= outer), len(lines)
        )

    def _add(self, kind: Kind, first: int, end: int, depth: int = 0, label: str = "") -> Block:
        self.blocks.append(Block(kind, self._starts[first], self._starts[end] - 1, depth, label))
        return self.blocks[-1]


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))
