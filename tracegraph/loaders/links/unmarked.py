"""Finds the ids that stand in code outside any marker, and so give no link."""

import re
from collections.abc import Container, Iterable, Iterator

import polars as pl

from tracegraph.graph import Graph
from tracegraph.graph.refs import Ref
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.links.declared import DeclaredLinks
from tracegraph.loaders.links.marked import MarkedFile

# An id such as 12, 3.1 or S1 would be found all over the code.
_TELLING = r"^(?:.*\pL.*[-_~.].*\d.*|.*\pL{2}.*\d{2}.*|.*\d.*[-_].*\pL.*|.*\pL{2}[-_~.]\pL{2}.*)$"
_BARE_IDS = "Requirements' ids in code outside any marker (if they are markers, set `markers` under [patterns])"


def record_bare_ids(declared: DeclaredLinks, graph: Graph, files: pl.DataFrame, marked: Iterable[MarkedFile]) -> None:
    """Record each id that stands in a file outside its markers, since the project may have a style of its own."""
    ids = graph.select("Requirement", "id").with_columns(bare=pl.col("id").str.replace(r"^[^:]+:", ""))
    known = dict(ids.filter(pl.col("bare").str.contains(_TELLING)).select("bare", "id").iter_rows())
    taken = {
        (file.path, line, word)
        for file in marked
        for marker in file.markers
        for line in range(marker.line, marker.last_line + 1)
        for word in known.keys() & {*marker.names, *re.findall(r"\w[\w.~/-]*", marker.written.replace("->", " "))}
    }
    for path, number, line, name in _occurrences(files, list(known)) if known else ():
        if (path, number, name) not in taken and _stands_alone(name, _without_longer(name, line, known)):
            about = Ref.of("Requirement", known[name])
            declared.skipped.guess(_BARE_IDS, line.strip(), Place(path, number), about)


def _occurrences(files: pl.DataFrame, names: list[str]) -> Iterator[tuple[str, int, str, str]]:
    """Search for all names at once, which takes no longer than searching for one."""
    lines = (
        files.filter(pl.col("text").str.contains_any(names))
        .with_columns(pl.col("text").str.split("\n"))
        .with_columns(number=pl.int_ranges(1, pl.col("text").list.len() + 1))
        .explode("text", "number")
        .filter(pl.col("text").str.contains_any(names))
        .select("id", "number", "text", name=pl.col("text").str.extract_many(names, overlapping=True))
    )
    return lines.with_columns(pl.col("name").list.unique(maintain_order=True)).explode("name").iter_rows()


def _without_longer(name: str, line: str, known: Container[str]) -> str:
    """Remove the other ids from a line, since one may begin or end with this one."""
    return re.sub(r"\w(?:[\w.~/-]*\w)?", lambda word: "" if word[0] != name and word[0] in known else word[0], line)


def _stands_alone(name: str, line: str) -> bool:
    """Say whether a line has the id itself, and not only a longer one, as R-12 and R-1.2 are for R-1."""
    start = -1
    while (start := line.find(name, start + 1)) >= 0:
        end = start + len(name)
        if not line[start - 1 : start].isalnum() and not re.match(r"[^\W_]|[._-]\d", line[end : end + 2]):
            return True
    return False
