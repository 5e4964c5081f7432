"""What an edit took out of a file. These traces lead from a doc's false claim to the commit that made it false."""

import re
from collections import Counter
from urllib.parse import quote, unquote

from tracegraph.loaders.code.languages import is_code
from tracegraph.loaders.glancing import keys_read, names_defined
from tracegraph.loaders.literals import literals_on
from tracegraph.loaders.secrets import masked_patch

# A bare name is the trace of a definition that is gone. The other traces start with one of these signs.
HEADER = "("
"""The line that defines the name has changed."""
KEY = ":"
"""The key is gone."""
REPLACED = "="
"""The literal has given way to another."""
ANY_HEADER = "!"
"""This stands alone, for lines that speak of deprecation or that may be part of a long header."""
_WITHOUT_OUTLINE = (".rb", ".php", ".kt", ".kts", ".swift")
"""In the other languages, a commit lists the functions that it changed."""
_NAMESPACE = re.compile("^(package|namespace) ", re.MULTILINE)
_DEPRECATES = re.compile("eprecat|EPRECAT|Obsolete")
_REMOVED, _ADDED = re.compile(r"\n-(.*)"), re.compile(r"\n\+(.*)")
_MOST_LINES_COMPARED = 200
_LONGEST_PATCH = 500_000


def dropped_by(path: str, hunks: bytes) -> list[str]:
    """Return a file's entry in the `dropped` property of a commit, if its patch has traces. Secrets are masked."""
    if len(hunks) > _LONGEST_PATCH or b"\0" in hunks:
        return []
    traces = set[str]()
    for hunk in masked_patch(path, hunks).decode(errors="replace").replace("\r", "").split("\n@@ "):
        removed, added = "\n".join(_REMOVED.findall(hunk)), "\n".join(_ADDED.findall(hunk))
        traces |= dropped(path, removed, added)
        if removed and added and removed.count("\n") < _MOST_LINES_COMPARED:
            traces |= replaced(removed, added)
    return [f"{path}\t{' '.join(sorted(traces))}"] if traces else []


def differing_lines(before: str, after: str) -> tuple[str, str]:
    """Return the lines that only the first text has, and those that only the second has."""
    old, new = Counter(before.split("\n")), Counter(after.split("\n"))
    return "\n".join((old - new).elements()), "\n".join((new - old).elements())


def dropped(path: str, removed: str, added: str) -> set[str]:
    """Return the traces of the names and keys that some lines had, and that the lines in their place lack."""
    is_listing = path.endswith(_WITHOUT_OUTLINE) and ",\n" in f"{removed}\n{added}\n"
    traces = {ANY_HEADER} if is_listing or _DEPRECATES.search(added) else set()
    if removed and is_code(path) and (before := Counter(names_defined(removed, path))):
        gone = before - Counter(names_defined(added, path))
        traces.update(name if name in gone else HEADER + name for name in before)
    if added and _NAMESPACE.search(removed):
        traces.add(path.rpartition("/")[2].partition(".")[0].replace(" ", "_"))
    if removed and (before := Counter(keys_read(removed))):
        traces.update(KEY + key for key in before - Counter(keys_read(added)))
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
