"""Edits the docs where a rename is certain."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tracegraph.audit.drift.anchors import links_to, renamed_anchors
from tracegraph.errors import TracegraphError
from tracegraph.loaders.files import FILE_MEGABYTES
from tracegraph.loaders.formats.text import encoding_of, read_bytes
from tracegraph.saving import save

_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n)?")
_MARK = "\ufeff"


class Fix(NamedTuple):
    """`line` counts from 1, and `column` counts characters from 0."""

    path: str
    line: int
    column: int
    old: str
    new: str


def apply_fixes(top: Path, fixes: Iterable[Fix]) -> list[Fix]:
    """Make the edits, and return those that were made. A file keeps its encoding and its line ends.

    An edit is left out if its words are no longer at their place, or if the file could not be written back unharmed.
    Links to a heading that is edited get its new anchor.
    """
    anchors: dict[tuple[str, str], str] = {}
    made = _apply(top, fixes, anchors)
    return sorted(made + _apply(top, map(Fix._make, list(links_to(top, anchors))), {}))


def _apply(top: Path, fixes: Iterable[Fix], anchors: dict[tuple[str, str], str]) -> list[Fix]:
    by_file, applied = defaultdict(list), []
    for fix in sorted(set(fixes), reverse=True):
        by_file[fix.path].append(fix)
    for path, some in by_file.items():
        file = top.resolve() / path
        if file.resolve() != file:
            raise TracegraphError(f"{path} is a symbolic link or lies outside the repository. Edit it by hand.")
        content = read_bytes(file, FILE_MEGABYTES)
        if encoding := _exact_encoding(content):
            text, made = _edited(
                content.decode(encoding),
                [each for each in some if each.new.encode(encoding, "ignore").decode(encoding) == each.new],
            )
            if made:
                save(file, [text.encode(encoding)])
                anchors |= renamed_anchors(path, content.decode(encoding).lstrip(_MARK), text.lstrip(_MARK))
            applied += made
    return applied


def _edited(text: str, last_first: Iterable[Fix]) -> tuple[str, list[Fix]]:
    mark = _MARK * text.startswith(_MARK)
    lines, made = _LINE.findall(text.removeprefix(mark)), []
    for fix in last_first:
        if fix.line <= len(lines) and (line := lines[fix.line - 1]).startswith(fix.old, fix.column):
            lines[fix.line - 1] = line[: fix.column] + fix.new + line[fix.column + len(fix.old) :]
            made.append(fix)
            _keep_underline(lines, fix, line)
    return mark + "".join(lines), made


def _keep_underline(lines: list[str], fix: Fix, title: str) -> None:
    """In reStructuredText, the lines over and under a heading must be as long as it is."""
    for number in (fix.line - 2, fix.line) if fix.path.endswith(".rst") else ():
        rule = lines[number].rstrip() if 0 <= number < len(lines) else ""
        if len(set(rule)) == 1 and not rule.isalnum() and len(title.rstrip()) <= len(rule):
            lines[number] = lines[number].replace(rule, rule.ljust(len(lines[fix.line - 1].rstrip()), rule[0]))


def _exact_encoding(content: bytes) -> str | None:
    """Return an encoding that gives the same bytes back. A mark of byte order is kept as a character."""
    marked = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}.get(content[:2])
    for encoding in filter(None, (marked, "utf-8" * (b"\0" not in content), encoding_of(content))):
        try:
            if content.decode(encoding).encode(encoding) == content:
                return encoding
        except UnicodeError:
            continue
    return None
