"""Loads documents, as one `Doc` for each section."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from importlib import import_module
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from tracegraph.errors import TracegraphError
from tracegraph.loaders.cached import CachedParser
from tracegraph.loaders.docs.sections import Outline
from tracegraph.loaders.files import Folder, suffix_of
from tracegraph.loaders.secrets import masked

if TYPE_CHECKING:
    import polars as pl

FORMATS = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    ".rst": "rst",
    **dict.fromkeys((".adoc", ".asciidoc"), "asciidoc"),
    **dict.fromkeys((".html", ".htm"), "html"),
}
"""The module that has `read_NAME` for each suffix. It is imported when a file has to be parsed."""
_DOC_FOLDERS = {"doc", "docs", "documentation", "manual", "guide", "guides"}


def is_document(path: str) -> bool:
    """Return whether a file is read as a document even if the user did not name it.

    HTML counts only in a documentation folder, since most HTML in a repository is a template or a fixture.
    """
    form = FORMATS.get(suffix_of(path))
    return form is not None and (form != "html" or not _DOC_FOLDERS.isdisjoint(path.lower().split("/")[:-1]))


def named_docs(folder: Folder) -> list[str]:
    names = folder.names(lambda path: suffix_of(path) in FORMATS)
    if not names:
        raise TracegraphError(f"{folder.path} holds no document. Give files ending in {', '.join(FORMATS)}.")
    return names


def load_docs(folder: Folder, names: Collection[str], prefix: str = "", under: str = "") -> "pl.DataFrame":
    """Return the sections of the named files. `prefix` goes before each id, and `under` before each path."""
    import polars as pl

    from tracegraph.graph import table_of
    from tracegraph.graph.names import prefixed

    parsed = _PARSER(folder.base, {under + name: folder.read(name) or "" for name in names})
    rows: list[dict[str, str]] = []
    for name in names:
        if not parsed[under + name]:
            folder.skip(name, "nested too deeply")
        else:
            sections, was_masked = json.loads(parsed[under + name])
            rows += sections
            folder.masked += [name] * was_masked
    return table_of("Doc", rows).with_columns(id=prefixed(prefix, "") + pl.col("id"))


def sections_of(name: str, text: str) -> list[dict[str, str]]:
    """Return one document's `Doc` rows, with their titles and texts unmasked."""
    return list(_rows(name, reader_of(suffix_of(name))(text)))


def reader_of(suffix: str) -> Callable[[str], Outline]:
    reader: Callable[[str], Outline] = getattr(
        import_module(f"{__name__}.{FORMATS[suffix]}"), f"read_{FORMATS[suffix]}"
    )
    return reader


def _rows(path: str, outline: Outline) -> Iterator[dict[str, str]]:
    opening, *sections = outline.sections
    if opening.text:
        yield {"id": path, "title": PurePosixPath(path).stem, "text": opening.text, "path": path}
    taken: set[str] = set()
    repeats: dict[str, int] = {}
    for section in sections:
        # GitHub's anchors: lower case, no punctuation, and -1, -2 for repeats.
        slug = re.sub(r"[^\w\- ]", "", masked(section.title).lower()).replace(" ", "-")
        anchor = wanted = (section.anchor or slug or "section")[:200]
        while anchor in taken:
            repeats[wanted] = repeats.get(wanted, 0) + 1
            anchor = f"{wanted}-{repeats[wanted]}"
        taken.add(anchor)
        yield {"id": f"{path}#{anchor}", "title": section.title, "text": section.text, "path": path}


def _packed(name: str, text: str) -> bytes:
    try:
        sections = sections_of(name, text)
    except RecursionError:
        return b""
    clean = [row | {"title": masked(row["title"]), "text": masked(row["text"])} for row in sections]
    return json.dumps([clean, clean != sections]).encode()


_PARSER = CachedParser("Reading docs", _packed, "docs", ("docutils", "markdown-it-py"))
