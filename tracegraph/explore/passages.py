"""Prepares an artifact's prose, source or diff for display, as styled runs of plain text."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.git.diffs import commit_patches
from tracegraph.graph import Graph
from tracegraph.graph.refs import Ref
from tracegraph.linking.mentions import CodeIndex, Place, find_mentions, whole_texts
from tracegraph.linking.mentions.scanning import segments
from tracegraph.loaders.secrets import masked_patch

_STYLES = {"Comment": "comment", "Keyword": "keyword", "Literal": "literal"}
_FENCE = re.compile(
    r"\A[ \t]*(?:(?:```|~~~)[^\n]*|\{(?:code|noformat)[^}\n]*\})\s*\n?|\s*(?:```|~~~|\{(?:code|noformat)\})\s*\Z"
)
_TICKS = re.compile(r"\A(?:`+|\{\{)|(?:`+|\}\})\Z")
_LONGEST_LINE = 1000
MOST_FILES = 30


@dataclass(frozen=True)
class Span:
    """A run of text. In prose, `target` is the code that it names, and `style` is `salient` or `contextual`."""

    text: str
    style: str | None = None
    target: str | None = None


@dataclass(frozen=True)
class Passage:
    """A part of a text, whose `place` is `prose`, `inline_code` or `code_block`."""

    place: str
    spans: list[Span]


@dataclass(frozen=True)
class Listing:
    """Lines of a file from `first_line` on, or lines of its diff. `omitted` counts the lines that were cut off."""

    path: str
    first_line: int | None
    lines: list[list[Span]]
    omitted: int


def prose(index: CodeIndex | None, document: pl.DataFrame, position: int, styles: Mapping[str, str]) -> list[Passage]:
    """Return the text of one row of `document`, with its mentions marked.

    The other rows help to resolve the mentions. `styles` gives the style for each element that is to be marked.
    """
    texts = whole_texts(document)
    text, marks = texts[position], {}
    if index:
        found = find_mentions(index, texts, document["path"].to_list() if "path" in document else None)
        for element, start, end in found.filter(text=position).select("element", "start", "end").iter_rows():
            entry = index.entries[element]
            if (key := Ref.of("CodeElement", entry.id)) in styles:
                # In `Type.member` each of the two gets its own word.
                at = text.rfind(entry.name, start, end)
                start, end = (at, at + len(entry.name)) if at >= 0 else (start, end)
                marks[start] = end, Span(text[start:end], styles[key], key)
    skipped = len(text) - len(document["text"][position] or "")
    passages = []
    for start, end, place in _parts(text):
        start = max(start, skipped)
        if start < end and place is not Place.PROSE:
            for edge in (_FENCE if place is Place.CODE_BLOCK else _TICKS).finditer(text[(offset := start) : end]):
                start, end = (offset + edge.end(), end) if edge.start() == 0 else (start, offset + edge.start())
        if start < end:
            passages.append(Passage(place.name.lower(), list(_marked(text, start, end, marks))))
    return passages


def _parts(text: str) -> list[tuple[int, int, Place]]:
    """Split a whole text into prose and code. The frames of a stack trace form one block."""
    parts: list[tuple[int, int, Place]] = []
    frames_end = None
    for start, end, place in segments(text):
        if place is Place.CODE_BLOCK and not _FENCE.match(text[start:end]):
            if frames_end and not text[frames_end:start].strip():
                start = parts[-2][0]
                del parts[-2:]
            frames_end = end
        parts.append((start, end, place))
    return [*parts, (parts[-1][1], len(text), Place.PROSE)]


def _marked(text: str, start: int, end: int, marks: Mapping[int, tuple[int, Span]]) -> Iterator[Span]:
    for at in sorted(at for at in marks if start <= at < end):
        if at >= start:
            yield from [Span(text[start:at])] * (at > start)
            start, span = marks[at]
            yield span
    yield from [Span(text[start:end])] * (end > start)


def source(path: str, text: str, first: int, last: int | None, most: int) -> Listing:
    from pygments.lexers import find_lexer_class_for_filename
    from pygments.lexers.special import TextLexer

    wanted = dedent("\n".join(text.removesuffix("\n").split("\n")[first - 1 : last]).replace("\r", "")).split("\n")
    lexer = (find_lexer_class_for_filename(path) or TextLexer)(stripnl=False)
    lines: list[list[Span]] = [[]]
    for token, value in lexer.get_tokens("".join(_cut(line) + "\n" for line in wanted[:most])):
        for place, part in enumerate(value.split("\n")):
            lines += [[]] if place else []
            style = _STYLES.get(token[0]) if token else None
            if lines[-1] and lines[-1][-1].style == style:
                part = lines[-1].pop().text + part
            lines[-1] += [Span(part, style)] if part else []
    return Listing(path, first, lines[:-1], max(0, len(wanted) - most))


def ingested_paths(graph: Graph) -> set[str]:
    """Return the files whose content the graph holds, under both today's names and their earlier ones."""
    held = {*graph["CodeElement"].filter(kind="file")["path"], *graph["Doc"]["path"], *graph["Requirement"]["path"]}
    commits = graph["Commit"].sort("committed_at", descending=True)
    left_out = set(commits["current_paths"].explode()) - held
    for old, new in commits.select("old_names", "new_names").explode("old_names", "new_names").drop_nulls().iter_rows():
        if new in held and old not in left_out:
            held.add(old)
    return held


def diffs(repository: Path, under: str, sha: str, paths: Collection[str], most: int) -> list[Listing]:
    """Return a commit's changes to `paths`, each cut at `most` lines. `under` is the repository's path in the graph."""
    if not paths or not re.fullmatch(r"[0-9a-f]+", sha):
        return []
    pathspecs = [f":(literal){path.removeprefix(under)}" for path in list(paths)[:MOST_FILES]]
    patches = dict(commit_patches(repository, [sha], "-M", "--patch", "--", *pathspecs)).get(sha)
    if patches is None:
        raise TracegraphError(f"{repository} lacks the commit {sha}, or its files. Fetch them first.")
    listings, styles = [], {"+": "added", "-": "removed", "@": "hunk"}
    # A path may be a folder in this commit, and git then gives all the files in it.
    for patch in (each for each in patches if each.hunks and under + each.edit.path in paths):
        hunks = masked_patch(patch.edit.path, patch.hunks).decode(errors="replace")
        lines = hunks.removeprefix("\n").removesuffix("\n").split("\n")
        shown = [[Span(_cut(line), styles.get(line[:1]))] for line in lines[:most]]
        listings.append(Listing(under + patch.edit.path, None, shown, max(0, len(lines) - most)))
    return listings


def _cut(line: str) -> str:
    line = line.replace("\r", "")
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…"
