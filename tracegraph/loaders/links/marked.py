"""Finds the markers in one file, and the definitions that each of them marks."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from tracegraph.loaders.links.dead import DeadCode
from tracegraph.loaders.links.definitions import Definition, around, within
from tracegraph.loaders.links.styles import Marker, Style

_QUOTED = r"\"(?:[^\"\\\n]|\\.)*+\"|'(?:[^'\\\n]|\\.)*+'"
_PYTHON = re.compile(rf"#[^\n]*|(?P<string>(?P<triple>\"\"\"|''')(?:[^\\]|\\.)*?(?P=triple)|{_QUOTED})", re.DOTALL)
_OTHER = re.compile(
    r"(?=[/#\"'`-])(?:(?://|(?<!\S)(?:#|--))[^\n]*|/\*.*?(?:\*/|\Z)"
    rf"|(?P<string>\"\"\".*?\"\"\"|`[^`]*`|{_QUOTED}))",
    re.DOTALL,
)
_LEADS_IN = re.compile(r"\s*(- +)?(//|/?\*|#|--|@|\[|template\b|<!--|\(\*|[;%])")


class MarkedFile:
    def __init__(self, path: str, text: str, styles: Sequence[Style]) -> None:
        self.path, self._text = path, text
        self.markers = list(self._markers(styles))
        self.unpaired: set[int] = set()
        """The `id()` of each marker that starts a range that never ends, or ends one that never started."""
        self._range_ends: dict[int, int] = {}
        self._run = range(0)
        self._pair_ranges()
        self._skipped = [(each.line, self._end_of(each)) for each in self.markers if each.names == ["skip"]]

    def is_skipped(self, marker: Marker) -> bool:
        """Say whether StrictDoc's `@relation(skip)` turns a marker off."""
        return any(first <= marker.line <= last for first, last in self._skipped)

    def marked(self, marker: Marker, definitions: Sequence[Definition]) -> list[str]:
        """Return the definitions in a marker's range, or else the one right below it, around it, or the file."""
        if marker.scope == "file":
            return [self.path]
        if marker.scope == "range_start" and (inside := within(definitions, marker.line, self._end_of(marker))):
            return inside
        after = bisect_right(definitions, marker.line, key=lambda each: each.start)
        for below in definitions[after : after + 1] if not marker.in_docstring and marker.scope != "line" else ():
            # A comment on the last line of a body stands right above the next definition too.
            is_last_line = any(marker.line <= each.end < below.start for each in definitions[max(after - 1, 0) : after])
            if below.start <= self.first_code(marker.line) and not is_last_line:
                return [below.id]
        kept = [each for each in definitions[:after] if marker.scope != "class" or each.kind in ("class", "interface")]
        return around(kept, marker.line, marker.line) or [self.path]

    def code_below(self, marker: Marker) -> str:
        """Return the start of the code that a marker's comment stands above, unless it marks something else."""
        if marker.scope not in ("", "function") or not self.leads_in(marker.line):
            return ""
        first = self.first_code(marker.line)
        lines = self.lines[first - 1 : first + 19]
        return " ".join(lines)[:1000] if lines and lines[0].strip() else ""

    def _markers(self, styles: Sequence[Style]) -> Iterator[Marker]:
        """Yield the markers in order. One in backticks, or in a string other than a docstring, is only an example."""
        text, end = self._text, 0
        matches = [(found, style) for style in styles for found in style.pattern.finditer(text)]
        for found, style in sorted(matches, key=lambda each: each[0].start()):
            if (start := found.start()) < end:
                continue
            marker, end = style.parse(found), found.end()
            marker.written = " ".join(found[0].split())
            marker.line, marker.last_line = self._line_at(start), self._line_at(end - 1)
            index = bisect_right(self._tokens, start - 1, key=re.Match.start) - 1
            token = self._tokens[index] if index >= 0 else None
            string = token if token and token["string"] and start < token.end() else None
            marker.in_docstring = bool(string and _is_docstring(text, string))
            is_quoted = (bool(string) and not marker.in_docstring) or text[start - 1 : start] == "`"
            marker.is_example = is_quoted and not style.is_users
            if not string:
                in_block = marker.line in self._comment_lines
                is_doc = bool(token and token[0].startswith(("/**", "/*!")) and start < token.end())
                column = start - self._line_starts[marker.line - 1]
                marker.is_dead = self._dead.holds(marker.line, column, in_block, is_doc)
            yield marker

    def _pair_ranges(self) -> None:
        started: dict[frozenset[str], list[Marker]] = defaultdict(list)
        for marker in (each for each in self.markers if each.names and not each.is_example):
            same = started[frozenset(marker.names)]
            if marker.scope == "range_start":
                same.append(marker)
            elif marker.scope == "range_end" and same:
                self._range_ends[id(same.pop())] = marker.line
            elif marker.scope == "range_end":
                self.unpaired.add(id(marker))
        self.unpaired |= {id(marker) for same in started.values() for marker in same}

    def _end_of(self, marker: Marker) -> int:
        return len(self.lines) if marker.scope == "file" else self._range_ends.get(id(marker), marker.line)

    def leads_in(self, line: int) -> bool:
        """Say whether a line is a comment or a decorator, as those above a definition are."""
        return bool(_LEADS_IN.match(self.lines[line - 1])) or line in self._comment_lines

    def first_code(self, line: int) -> int:
        """Return the first line from there that does not lead in. The last run is kept, since markers come in rows."""
        if line not in self._run:
            end = next((each for each in range(line, len(self.lines) + 1) if not self.leads_in(each)), None)
            self._run = range(line, (end or len(self.lines) + 1) + 1)
        return self._run[-1]

    def _line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    @cached_property
    def lines(self) -> list[str]:
        return self._text.split("\n")

    @cached_property
    def _dead(self) -> DeadCode:
        return DeadCode(self.path, self.lines)

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    @cached_property
    def _tokens(self) -> list[re.Match[str]]:
        """The comments and the strings."""
        return list((_PYTHON if self.path.endswith((".py", ".pyi")) else _OTHER).finditer(self._text))

    @cached_property
    def _comment_lines(self) -> set[int]:
        """The lines that continue a block comment."""
        blocks = (token for token in self._tokens if not token["string"] and "\n" in token[0])
        return {line + 1 for each in blocks for line in range(self._line_at(each.start()), self._line_at(each.end()))}


def _is_docstring(text: str, string: re.Match[str]) -> bool:
    before = text[max(0, string.start() - 200) : string.start()].rstrip("rRuU")
    starts_statement = not before.rpartition("\n")[2].strip() and not before.rstrip().endswith(tuple("(,=[+\\"))
    return bool(string.groupdict().get("triple")) and starts_statement
