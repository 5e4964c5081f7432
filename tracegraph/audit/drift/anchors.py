"""Keeps the links to a heading whole when a fix renames it."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from tracegraph.audit.drift.code.checkout import text_of
from tracegraph.git import tracked_files
from tracegraph.loaders.docs import FORMATS, sections_of
from tracegraph.loaders.files import FILE_MEGABYTES, suffix_of
from tracegraph.loaders.formats.text import read_bytes

_LINK = re.compile(r"(?:\]\(<?|\]: +|href=[\"']|\b(?:link|xref):)([\w./-]*+)#([\w-]++)")


def renamed_anchors(path: str, before: str, after: str) -> dict[tuple[str, str], str]:
    """Return the new anchor of each section whose anchor has changed, by the doc's path and the old one."""
    old, new = ([each["id"].removeprefix(f"{path}#") for each in sections_of(path, text)] for text in (before, after))
    pairs = zip(old, new, strict=True) if len(old) == len(new) else ()
    return {(path, was): now for was, now in pairs if was != now}


def links_to(top: Path, anchors: Mapping[tuple[str, str], str]) -> Iterator[tuple[str, int, int, str, str]]:
    """Yield the path, the line, the column, the old anchor and the new one of each link to those sections."""
    by_stem = {(posixpath.splitext(path)[0], old): new for (path, old), new in anchors.items()}
    for path in tracked_files(top) if anchors else ():
        file = top.resolve() / path
        if suffix_of(path) not in FORMATS or not file.is_file() or file.resolve() != file:
            continue
        for number, line in enumerate((text_of(read_bytes(file, FILE_MEGABYTES)) or "").split("\n"), 1):
            for link in _LINK.finditer(line):
                target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link[1])) if link[1] else path
                if new := by_stem.get((posixpath.splitext(target)[0].lstrip("/"), link[2])):
                    yield path, number, link.start(2), link[2], new
