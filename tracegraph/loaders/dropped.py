"""What an edit took out of a file. These traces lead from a doc's false claim to the commit that made it false."""

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import quote, unquote

from tracegraph.loaders.literals import literals_on
from tracegraph.loaders.secrets import masked_patch

REPLACED = "="
"""This starts the trace of a literal that another took the place of."""
_NAME = re.compile(r"\b[^\W\d]\w{1,80}+\b")
_KEY = re.compile(r"""(?:["'`]-{0,2}|^[ \t]*+|--)([A-Za-z]\w*+(?:[./-]\w++)++)(?![(;])""", re.MULTILINE)
_REMOVED, _ADDED = re.compile(r"\n-(.*)"), re.compile(r"\n\+(.*)")
_MOST_LINES_COMPARED = 200
_LONGEST_PATCH = 500_000


def dropped_by(path: str, hunks: bytes) -> list[str]:
    """Return a file's entry in the `dropped` property of a commit, if its patch has traces. Secrets are masked."""
    if b"\n-" not in hunks or len(hunks) > _LONGEST_PATCH or b"\0" in hunks:
        return []
    parts = masked_patch(path, hunks).decode(errors="replace").split("\n@@ ")
    sides = (("\n".join(_REMOVED.findall(each)), "\n".join(_ADDED.findall(each))) for each in parts)
    return [f"{path}\t{' '.join(sorted(traces))}"] if (traces := dropped(sides)) else []


def dropped(hunks: Iterable[tuple[str, str]], *, literals: bool = True) -> set[str]:
    """Return the names, keys and replaced literals that any hunk has fewer of after it than before."""
    traces = set[str]()
    for removed, added in hunks:
        for pattern in (_NAME, _KEY) if removed else ():
            before = pattern.findall(removed)
            traces.update(Counter(before) - Counter(pattern.findall(added)) if added else before)
        if literals and removed and added and removed.count("\n") < _MOST_LINES_COMPARED:
            traces |= replaced(removed, added)
    return traces


def replaced(removed: str, added: str) -> set[str]:
    """Return a trace for each literal that has given way to another under the same names."""
    old, new = ({line.strip() for line in text.split("\n")} for text in (removed, added))
    before = {(each.names, each.value) for line in old - new for each in literals_on(line)}
    after = {(each.names, each.value) for line in (new - old if before else ()) for each in literals_on(line)}
    changed = {names for names, _ in after - before}
    return {REPLACED.join(("", ",".join(names), quote(value))) for names, value in before - after if names in changed}


def replaced_literal(trace: str) -> tuple[tuple[str, ...], str]:
    """Return the names and the old value in the trace of a replaced literal."""
    _, names, value = trace.split(REPLACED)
    return tuple(names.split(",")), unquote(value)
