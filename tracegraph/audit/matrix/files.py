"""Writes a trace matrix to a file, and reads one back. No format treats users' text as a formula or as markup."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from tracegraph.audit.matrix.changes import ADDED, LONGEST_CELL, OF_LINK, OF_REQUIREMENT
from tracegraph.cells import csv_cell, jsonable, original_cell
from tracegraph.errors import TracegraphError
from tracegraph.loaders.formats.containers import archive_members
from tracegraph.loaders.formats.text import SOURCE_MEGABYTES, decoded, read_bytes
from tracegraph.saving import save
from tracegraph.store import Rows

_MOST_ROWS = 1_048_575
_COLOURS = {
    "#fde2e1": ("gap", "no", "failed"),
    "#fff1c9": ("partly", "not run", "no test", "stale", "undated"),
    "#dff3e3": ("covered", "yes", "passed"),
}
_COLOURED = ("status", "implemented", "verified", "result")
_EMBEDDED = re.compile(r'<script type="application/json" id="matrix">(.*?)</script>', re.DOTALL)


@dataclass(frozen=True)
class Matrix:
    """A trace matrix. `rows` has a row for each link that counts, and one for each requirement without a link.

    After those comes a row with no requirement for each broken link and each loss in reading. Predicted links are only
    in `predictions`, and only if they were asked for.
    """

    stamp: dict[str, str]
    rows: Rows
    coverage: Rows
    predictions: Rows
    rejections: Rows
    changes: Rows | None
    functions: Rows
    with_predictions: bool

    @property
    def faults(self) -> list[dict[str, Any]]:
        return [row for row in self.rows if not row["requirement"]]

    def html(self) -> str:
        """Return the matrix as one HTML page that needs no other file and no network."""
        return self.content("html").decode()

    def content(self, form: str) -> bytes:
        """Return the matrix as a file in the format `html`, `xlsx`, `csv` or `json`."""
        if form not in WRITERS:
            raise TracegraphError(f"A matrix cannot be a .{form} file. Use .{', .'.join(WRITERS)}.")
        return WRITERS[form](self)

    def write(self, path: str | Path, form: str | None = None) -> None:
        save(Path(path), [self.content(form or Path(path).suffix.lower().removeprefix("."))])


def summary_of(matrix: Matrix) -> dict[str, int]:
    requirements = [row for row in matrix.coverage if row["label"] == "Requirement"]
    statuses = Counter(row["status"] for row in requirements)
    return {
        "requirements and test cases": len(requirements),
        "covered": statuses["covered"],
        "with gaps": statuses["gap"],
        "exempt": statuses["exempt"],
        "suspect links": sum(bool(row["suspect"]) for row in matrix.rows),
        "broken links and losses": sum(row["status"] == "gap" for row in matrix.faults),
        "files without a requirement": sum(
            r["label"] != "Requirement" and r["status"] == "gap" and not r["links"] for r in matrix.coverage
        ),
        "functions without a requirement": sum(row["status"] == "gap" for row in matrix.functions),
    }


def _stamped(matrix: Matrix) -> Rows:
    """Return the rows with the stamp in a last column of the first row, since a flat file has no other place."""
    stamps = ["\n".join(f"{name}: {value}" for name, value in matrix.stamp.items())] + [None] * len(matrix.rows)
    return Rows(
        (*matrix.rows.columns, "stamp"), ([*row.values(), s] for row, s in zip(matrix.rows, stamps, strict=False))
    )


def _csv(matrix: Matrix) -> bytes:
    rows, text = _stamped(matrix), io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([rows.columns, *(map(csv_cell, row.values()) for row in rows)])
    # Without a byte order mark, Excel takes the file for ANSI.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def _json(matrix: Matrix) -> bytes:
    return (json.dumps(_stamped(matrix), indent=2, default=jsonable) + "\n").encode()


def _html(matrix: Matrix) -> bytes:
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("tracegraph.audit.matrix", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.finalize = lambda value: "" if value is None else value
    pages.policies["json.dumps_kwargs"] = {"default": jsonable}
    coverage = {row["id"]: row for row in matrix.coverage if row["label"] == "Requirement"}
    groups = groupby(matrix.rows, lambda row: row["requirement"])
    requirements = [(coverage[name], list(rows)) for name, rows in groups if name]
    page = pages.get_template("matrix.html.jinja")
    return page.render(
        matrix=matrix, summary=summary_of(matrix), requirements=requirements, data=_stamped(matrix)
    ).encode()


def _xlsx(matrix: Matrix) -> bytes:
    import xlsxwriter

    sheets = {
        "Summary": Rows(("item", "value"), [*summary_of(matrix).items(), *matrix.stamp.items()]),
        "Changes": matrix.changes,
        "Matrix": matrix.rows,
        "Coverage": matrix.coverage,
        "Functions": matrix.functions,
        "Predictions": matrix.predictions if matrix.with_predictions else None,
        "Rejected": matrix.rejections,
    }
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        # The default, the present time, would make each file differ.
        book.set_properties({"title": f"Trace matrix of {matrix.stamp['project']}", "created": datetime(2000, 1, 1)})
        for name, rows in sheets.items():
            if rows is not None:
                _fill(book, book.add_worksheet(name), rows)
    return output.getvalue()


def _fill(book: Any, sheet: Any, rows: Rows) -> None:
    if len(rows) > _MOST_ROWS:
        raise TracegraphError(f"{sheet.name} has {len(rows):,} rows, more than Excel takes. Write a .csv file.")
    style = {"text_wrap": True, "valign": "top", "align": "left"}
    plain, heading = book.add_format(style), book.add_format({"bold": True, "bottom": 1, "bg_color": "#eef1f5"})
    colours = {word: book.add_format(style | {"bg_color": each}) for each, words in _COLOURS.items() for word in words}
    for column, name in enumerate(rows.columns):
        sheet.write_string(0, column, name, heading)
        width = len(name) + 2
        for number, value in ((n, row[name]) for n, row in enumerate(rows, 1) if row[name] not in (None, "", [])):
            if isinstance(value, bool):
                value = "yes" if value else "no"
            if isinstance(value, int | float):
                sheet.write_number(number, column, value, plain)
                continue
            text = "\n".join(value) if isinstance(value, list) else jsonable(value)
            look = colours.get(text, plain) if name in _COLOURED else plain
            sheet.write_string(number, column, text[:LONGEST_CELL], look)
            width = max(width, *map(len, text.split("\n")))
        sheet.set_column(column, column, min(width + 2, 76 if name == "value" else 55))
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(rows), len(rows.columns) - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)


WRITERS: dict[str, Callable[[Matrix], bytes]] = {"html": _html, "xlsx": _xlsx, "csv": _csv, "json": _json}


def read_matrix(path: Path) -> tuple[dict[str, str], list[dict[str, Any]]]:
    """Return the stamp and the rows of a matrix file in any format that Tracegraph writes."""
    from python_calamine import CalamineError, CalamineWorkbook

    content, columns = read_bytes(path, SOURCE_MEGABYTES), ("requirement", "target_label", "target")
    try:
        if content.startswith(b"PK"):
            # This refuses an archive that would expand too far.
            list(archive_members(path, lambda name: False))
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            names, *values = book.get_sheet_by_name("Matrix", load_merged_cells=False).to_python()
            rows: list[dict[Any, Any]] = [dict(zip(names, row, strict=True)) for row in values]
            lines = [
                f"{row[0]}: {row[1]}" for row in book.get_sheet_by_name("Summary", load_merged_cells=False).to_python()
            ]
        else:
            rows = _text_rows(decoded(content, str(path)))
            lines = "".join(row.get("stamp") or "" for row in rows).splitlines()
        wanted = (*columns, *OF_REQUIREMENT, *OF_LINK)
        rows = [{name: row[name] or "" for name in wanted if name in row or name not in ADDED} for row in rows]
        if not rows:
            raise ValueError
    except (CalamineError, ValueError, KeyError, TypeError, AttributeError, csv.Error) as error:
        raise TracegraphError(f"{path} is no matrix that Tracegraph wrote. Give an unedited earlier one.") from error
    return dict(line.partition(": ")[::2] for line in lines), rows


def _text_rows(text: str) -> Any:
    if text.startswith(("<", "[")):
        embedded = _EMBEDDED.search(text) if text.startswith("<") else None
        return json.loads(embedded[1] if embedded else text)
    csv.field_size_limit(len(text) + csv.field_size_limit())
    rows = csv.DictReader(io.StringIO(text), delimiter=text[len("requirement") :][:1] or ",")
    found: list[dict[str, Any]] = [{name: original_cell(value) for name, value in row.items()} for row in rows]
    return [row | {"attributes": json.loads(row["attributes"])} if row.get("attributes") else row for row in found]
