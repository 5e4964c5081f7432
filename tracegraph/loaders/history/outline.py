"""Finds the functions that a patch changes, from indentation and header lines.

Parsing every version of every file takes many times as long as git takes to print the patches. So only the changed
lines are read, and the less indented lines above them.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tracegraph.loaders.history.headers import Header, HeaderStyle

_BLANK = 255
_LONGEST_HEADER = 12
# Past the last change, only annotations and the header under them matter.
_LINES_AHEAD = 40
_LESS_THAN = [re.compile(b"[\\x00-\\x%02x]" % max(depth - 1, 0)) for depth in range(_BLANK + 1)]
# These lines open no block: comments, directives and labels stand at any depth, and a header's last lines at its own.
_OPENS_NOTHING = re.compile(r"\s*(//|#(?! *define \w+\(.*\\$)|[{)]|where\b|(?!else|try|except|finally)\w+:\s*$)")


class Hunk(NamedTuple):
    """A hunk replaces the `removed` lines with `added` new ones, from line `start`, counted from 0.

    Tabs are expanded.
    """

    start: int
    added: int
    removed: list[str]


class _Version:
    """A version is a file's lines before or after a patch, with the depth of each line's indentation."""

    def __init__(self, lines: list[str], depths: bytes, style: HeaderStyle) -> None:
        self._lines, self._upwards, self._style = lines, depths[::-1], style
        self._depths = depths
        self._chains: dict[int, tuple[Header, ...]] = {}

    def changed(self, start: int, end: int) -> set[str]:
        """Return the functions that have a line in a range."""
        chains, least, function = set[tuple[Header, ...]](), _BLANK, _BLANK
        for line, (depth, text) in enumerate(zip(self._depths[start:end], self._lines[start:end], strict=True), start):
            if depth == _BLANK or (depth > function and _is_statement(text)):
                continue
            function = function if depth > function else _BLANK
            # Any other line lies in the same functions as one before it.
            if depth < least or ("(" in text and (depth == least or self._style.may_start(text))):
                least, chain = min(least, depth), self._chain(self._decorated(line) if "@" in text else line)
                if chain not in chains:
                    chains.add(chain)
                    function = min(function, depth) if chain and chain[-1].is_function else function
        return {name for chain in chains for name in _functions(chain)}

    def around(self, line: int) -> Sequence[str]:
        """Return the functions that hold the first line of code at or after `line`."""
        found = _LESS_THAN[_BLANK].search(self._depths, line)
        return _functions(self._chain(self._outer(found.start()))) if found else []

    def _decorated(self, line: int) -> int:
        """Return the line of the definition that an annotation or a decorator belongs to."""
        last = line + _LINES_AHEAD
        while self._lines[line].lstrip().startswith("@") and not self._header(line):
            below = _LESS_THAN[self._depths[line] + 1].search(self._depths, line + 1, last)
            if below is None:
                break
            line = below.start()
        return line

    def _chain(self, line: int | None) -> tuple[Header, ...]:
        """Return the headers that enclose a line, outermost first, and the line's own if it is one."""
        unknown = []
        while line is not None and line not in self._chains:
            unknown.append(line)
            line = self._outer(line)
        chain = () if line is None else self._chains[line]
        for line in reversed(unknown):
            inside = bool(chain) and chain[-1].is_function
            header = None if inside and _is_statement(self._lines[line]) else self._header(line)
            if header and (header.nests or not inside):
                chain = (*chain, header)
            self._chains[line] = chain
        return chain

    def _outer(self, line: int) -> int | None:
        last, depth = len(self._lines) - 1, self._depths[line]
        if self._lines[line].startswith(("{", ")"), depth):
            depth += 1
        while depth and (found := _LESS_THAN[depth].search(self._upwards, last - line + 1)):
            line = last - found.start()
            if not _OPENS_NOTHING.match(self._lines[line]):
                return line
        return None

    def _header(self, line: int) -> Header | None:
        text = self._lines[line]
        if not self._style.may_start(text):
            return None
        is_whole = text.endswith(("{", ";"))
        return self._style.header(text if is_whole else "\n".join(self._lines[line : line + _LONGEST_HEADER]))


def changed_functions(text: str, hunks: Sequence[Hunk], style: HeaderStyle) -> tuple[list[str], dict[str, str]]:
    """Return the functions that the hunks change on either side, and the new names of those that they rename."""
    lines = _lines(text, hunks[-1].start + hunks[-1].added + _LINES_AHEAD)
    depths = _depths(lines)
    old_lines, old_depths, old_ends, kept_from = list[str](), bytearray(), list[int](), 0
    for hunk in hunks:
        old_lines += lines[kept_from : hunk.start] + hunk.removed
        old_depths += depths[kept_from : hunk.start] + _depths(hunk.removed)
        old_ends.append(len(old_lines))
        kept_from = hunk.start + hunk.added
    old = _Version(old_lines + lines[kept_from:], bytes(old_depths) + depths[kept_from:], style)
    new = _Version(lines, depths, style)
    before, after, renames = set[str](), set[str](), dict[str, str]()
    for hunk, old_end in zip(hunks, old_ends, strict=True):
        was = old.changed(old_end - len(hunk.removed), old_end) if hunk.removed else set()
        now = new.changed(hunk.start, hunk.start + hunk.added)
        before |= was
        after |= now
        if was - now and now - was:
            # The header changed, and the body under it stayed.
            pairs = zip(old.around(old_end), new.around(hunk.start + hunk.added), strict=False)
            renames |= {one: other for one, other in pairs if one in was and other in now}
    renames = {one: other for one, other in renames.items() if one not in after and other not in before}
    return sorted(before - set(renames) | after), renames


def _is_statement(line: str) -> bool:
    """Return whether a line inside a function is a plain statement, which defines nothing."""
    return line[-1:] == ";" and "=>" not in line and "{" not in line


def _lines(text: str, most: int) -> list[str]:
    lines = text.split("\n", most)[:most]
    return [line.expandtabs(4) if "\t" in line else line for line in lines] if "\t" in text else lines


def _depths(lines: Sequence[str]) -> bytes:
    return bytes([(len(line) - len(code)) % _BLANK if (code := line.lstrip()) else _BLANK for line in lines])


@lru_cache(1 << 14)
def _functions(chain: tuple[Header, ...]) -> tuple[str, ...]:
    names = [header.name for header in chain]
    return tuple(".".join(names[: at + 1]) + header.signature for at, header in enumerate(chain) if header.is_function)
