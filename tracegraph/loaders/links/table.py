"""Loads the links that a user already has, from a table, a matrix or a CoEST answer set."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph
from tracegraph.graph.direction import KINDS
from tracegraph.graph.names import LINKABLE
from tracegraph.loaders.formats.containers import place_of, read_xml
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.formats.tables import Fields, Layout, NoHeaderError, Row, read_grids, read_table
from tracegraph.loaders.formats.tables.cells import EmptiedCell
from tracegraph.loaders.formats.tables.headers import TITLE_ROWS
from tracegraph.loaders.links.declared import DeclaredLinks
from tracegraph.loaders.requirements.columns import REQUIREMENT_ID, is_id

_COLUMNS = {
    "source": (LINKABLE, "source_id source from from_id parent_id parent high high_level"),
    "requirement": (["Requirement"], "requirement_id requirement requirements req_id req use_case"),
    "issue": (["Issue"], "issue_id issue issues issue_key ticket"),
    "target": (LINKABLE, "target_id target targets to to_id child_id child low low_level design"),
    "commit": (["Commit"], "commit_sha commit_id commit commits sha commit_hash"),
    "file": (["CodeElement"], "file files path file_path source_file filename code source_code implementation"),
    "definition": (["CodeElement"], "method function class symbol"),
    "test": (["Requirement", "CodeElement"], "test tests test_case test_cases test_id test_case_id verified_by"),
    "doc": (["Doc"], "doc document"),
}
"""Each kind of column has the labels that it may name, and its usual headings.

A row links the first of these columns that it fills to each of the others.
"""
LAYOUT = Layout(
    {field: names.split() for field, (_, names) in _COLUMNS.items()}
    | {"kind": ["kind", "link_type", "relation", "relation_type", "role"]},
    required=[["source", "requirement", "issue", "doc"], ["target", *list(_COLUMNS)[1:]]],
    keeps_others=True,
)
_MARKS = {"x", "1", "y", "yes", "true", "\u2713", "\u2714", "\u221a", "\u25cf", "\u2022"}
_BLANKS = {"", "0", "-", "n", "no", "false"}
_NO_NAME = re.compile(r"[-\u2013\u2014]+|n/a", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d]\w{0,99}[-./\d]\S{0,200}")
_SEPARATOR = re.compile(r"\s*[\n;,](?![^(]*\))\s*")


def load_links(
    path: Path, graph: Graph, prefix: str = "", columns: Fields | None = None
) -> tuple[pl.DataFrame, Skipped]:
    """Return a file's declared links, and the rows and names that gave none."""
    declared = DeclaredLinks(graph)
    for place, word, ends in named_rows(path, declared, prefix, columns or {}):
        first, *others = (
            [each for name in names for each in declared.find(path.name, name, place, labels, prefix)]
            for names, labels in ends
        )
        for other in others:
            kind = word.lower() if word.lower() in KINDS else None
            declared.add(first, other, f"{path.name} lists the link.", kind, role=word)
    return declared.traces(), declared.skipped


def named_rows(
    path: Path, declared: DeclaredLinks, prefix: str, columns: Fields
) -> Iterator[tuple[Place, str, list[tuple[list[str], Sequence[str]]]]]:
    """Yield each row that links something: its word for the link, and the names in each end with their labels."""
    for place, row in _rows(path, LAYOUT.with_user_columns(columns), declared):
        word = row.pop("kind", "")
        for stray in _strays(row, declared):
            declared.skipped.guess("Ids in a column that is not read as links", stray, place)
        ends = list(_ends(declared, row, prefix))
        if len(ends) >= 2:
            yield place, word, ends
        elif not any(type(cell) is EmptiedCell for cell in row.values()):
            # What is struck out or hidden has its record already.
            written = ends[0][0] if ends else [other.text for other in row.get("others", ())]
            declared.skipped.guess(f"Rows of {path.name} with only one end", ", ".join(written), place)


def _rows(path: Path, layout: Layout, declared: DeclaredLinks) -> list[Row]:
    if path.suffix.lower() == ".xml":
        return _answer_set(path)
    for each in (layout, replace(layout, patterns={"requirement": REQUIREMENT_ID})):
        with suppress(NoHeaderError):
            rows = list(read_table(path, each, skipped := Skipped()))
            # A table that is only partly understood is read cell by cell, so that none of its columns is left out.
            if each is layout or not any(_strays(row, declared) for _, row in rows):
                declared.skipped.include(skipped)
                return rows
    rows = [row for grid in read_grids(path, declared.skipped) for row in _matrix(grid) or _chains(grid, declared)]
    if not any(row["target"] for _, row in rows):
        raise layout.missing_from(path)
    return rows


def _strays(row: dict[str, Any], declared: DeclaredLinks) -> list[str]:
    """Return the cells that name an artifact, in columns that are not read. A bare number may be anything."""
    return [
        f"{other.column}: {other.text}"
        for other in row.get("others", ())
        if _NAME.fullmatch(first := other.text.partition(",")[0]) and declared.names.find(first)
    ]


def _answer_set(path: Path) -> list[Row]:
    roots = [root for root in read_xml(path) if root.tag == "answer_set"]
    if not roots:
        raise TracegraphError(f"{path} is no CoEST answer set. Give one, or a table of links.")
    return [
        (
            place_of(path, link),
            {end: (link.findtext(f"{end}_artifact_id") or "").strip() for end in ("source", "target")},
        )
        for root in roots
        for link in root.iter("link")
    ]


def _matrix(grid: Sequence[tuple[Place, list[str]]]) -> list[Row]:
    """Read a matrix that has ids along the top and down the side, and a mark where two are linked."""
    top = next((index for index, (_, cells) in enumerate(grid[:TITLE_ROWS]) if any(cells[1:])), 0)
    body = [
        (place, cells[0], at, cell.lower()) for place, cells in grid[top + 1 :] for at, cell in enumerate(cells) if at
    ]
    if not body or any(cell not in _MARKS and cell not in _BLANKS for *_, cell in body):
        return []
    header = dict(enumerate(grid[top][1]))
    return [(place, {"source": name, "target": header.get(at, "")}) for place, name, at, cell in body if cell in _MARKS]


def _chains(grid: Sequence[tuple[Place, list[str]]], declared: DeclaredLinks) -> list[Row]:
    """Link each cell to the next in a table with unknown headings or none, from the first row with a known id."""
    known = (index for index, (_, cells) in enumerate(grid[:TITLE_ROWS]) if any(map(declared.names.find, cells)))
    first = next(known, len(grid))
    for place, cells in grid[:first]:
        if any(map(is_id, cells)):
            declared.skipped.guess("Rows above a table's first known id", ", ".join(filter(None, cells)), place)
    return [
        (place, {"source": source, "target": target})
        for place, cells in grid[first:]
        for source, target in list(pairwise(filter(None, cells))) or [("".join(cells), "")]
    ]


def _ends(declared: DeclaredLinks, row: dict[str, Any], prefix: str) -> Iterator[tuple[list[str], Sequence[str]]]:
    if row.get("file") and row.get("definition"):
        definitions = (f"{row['file']}::{name}" for name in _SEPARATOR.split(row["definition"]))
        row = row | {"file": "", "definition": "\n".join(definitions)}
    for field, (labels, _) in _COLUMNS.items():
        if (cell := row.get(field)) and not _NO_NAME.fullmatch(cell):
            whole = "," in cell and not re.search("[\n;]", cell) and declared.names.find(cell, labels, prefix)
            yield [cell] if whole else list(filter(None, _SEPARATOR.split(cell))), labels
