"""Finds the lines of a document that count as the passage around a quote."""

import re
from collections.abc import Iterator

_FARTHEST = 10


def passage_lines(text: str, quote: str) -> set[int]:
    """Return the numbers of the lines near the quote in each block that holds it, however it is wrapped."""
    lines = set[int]()
    blocks = list(_blocks(text))
    for found in re.finditer(r"\s+".join(map(re.escape, quote.split())), text):
        line = text.count("\n", 0, found.start()) + 1
        lines |= {each for block in blocks if line in block for each in block if abs(each - line) <= _FARTHEST}
    return lines


def _blocks(text: str) -> Iterator[range]:
    """Split at blank lines, except inside a fenced sample or between two indented lines, as of one sample."""
    lines, start, is_fenced, before = text.split("\n"), 1, False, ""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        follows_blank = number > 1 and not lines[number - 2].strip()
        if follows_blank and not is_fenced and not (line[0].isspace() and before[:1].isspace()):
            yield range(start, number)
            start = number
        # Four dashes after a line of text underline a heading. Elsewhere they are AsciiDoc's fence.
        is_listing = line.rstrip() == "----" and (is_fenced or follows_blank or before.startswith(("[", ".")))
        is_fenced ^= is_listing or (line.lstrip().startswith("```") and line.count("```") == 1)
        before = line
    yield range(start, len(lines) + 1)
