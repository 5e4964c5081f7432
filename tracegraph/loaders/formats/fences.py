"""Tells the lines of Markdown's fenced code blocks apart, for the tools whose formats are read line by line."""

import re
from collections.abc import Iterable, Iterator

_OPENING = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,})")


def with_fences(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Yield each line, and whether it belongs to a fenced block."""
    fence = ""
    for line in lines:
        if fence:
            yield line, True
            if line.lstrip(" ").startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
        else:
            fence = found[1] if (found := _OPENING.match(line)) else ""
            yield line, bool(fence)
