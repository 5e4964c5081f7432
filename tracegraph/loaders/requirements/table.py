"""Reads a table that has a requirement in each row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from tracegraph.errors import TracegraphError
from tracegraph.loaders.formats.markup import without_html
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.formats.tables import NoHeaderError, Row, read_table
from tracegraph.loaders.formats.tables.cells import EmptiedCell, FaultyCell, MergedCell
from tracegraph.loaders.formats.tables.headers import is_named
from tracegraph.loaders.links.declared import HEADINGS, INACTIVE
from tracegraph.loaders.requirements.attributes import keep, record_named_ids
from tracegraph.loaders.requirements.columns import LAYOUT, RequirementLayout, is_id
from tracegraph.loaders.requirements.items import Item, ReadContext
from tracegraph.loaders.requirements.outline import OUTLINE_NUMBER, Headings, nest
from tracegraph.loaders.requirements.repeats import fill_in, joined
from tracegraph.loaders.requirements.row_kinds import CLAUSE, Habits, Kind, Values, heads_next, kind_of, own_cells
from tracegraph.loaders.requirements.verbs import MODAL, is_demand

__all__ = ["LAYOUT", "items_in", "layout_for", "read_rows"]

_DOORSTOP_STAMP = re.compile(r":[\w=-]+$", re.MULTILINE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d( 00:00:00)?")


def layout_for(context: ReadContext) -> RequirementLayout:
    """Return the layout with the user's own column names and pattern for ids."""
    return replace(LAYOUT.with_user_columns(context.columns), ids=context.ids)


def read_rows(path: Path, context: ReadContext) -> list[Item]:
    layout = layout_for(context)
    try:
        rows = list(read_table(path, layout, context.skipped))
    except NoHeaderError:
        if not context.is_one_file:
            raise
        rows = list(read_table(path, replace(layout, is_certain=True), context.skipped))
    sheets = [list(items_in(some, context)) for _, some in groupby(rows, lambda row: row[0].part)]
    items = joined(sheets, context.skipped)
    record_named_ids(items, context.skipped)
    return items


def items_in(rows: Iterable[Row], context: ReadContext) -> Iterator[Item]:
    """Yield the items of one table, and record each row that is none."""
    rows = [(place, _plain(row, place, context)) for place, row in rows]
    texts = [text for _, row in rows if row["id"] and (text := row.get("text") or row.get("title"))]
    has_sentences = 2 * sum(text.endswith(".") or is_demand(text) for text in texts) >= len(texts)
    keys = [row["id"] for _, row in rows if row["id"]]
    habits = Habits(has_sentences, 2 * sum(map(is_id, keys)) > len(keys), context.ids)
    items, headings, above, is_removed = list[Item](), Headings(), None, False
    without_id: list[tuple[Place, Values]] = []
    for (place, row), following in zip(rows, [*(row for _, row in rows[1:]), None], strict=False):
        kind, cells = kind_of(row, above, habits), own_cells(row)
        if not cells and kind is not Kind.REMOVED:
            continue
        if kind is Kind.ITEM and heads_next(row, following, has_sentences):
            kind = Kind.HEADING
        if kind is Kind.ITEM:
            items.append(above := _item(place, row, headings.section()))
        elif kind is Kind.CONTINUATION and above and not is_removed:
            _continue(above, row)
        elif kind in (Kind.REMOVED, Kind.INACTIVE, Kind.CONTINUATION):
            # The rows that continue a withdrawn requirement are withdrawn with it.
            above = above if kind is Kind.CONTINUATION else Item(place, row["id"], text=row.get("text", ""))
            cause = INACTIVE if kind is Kind.INACTIVE else "Rows of struck-out, hidden or inactive items"
            if cells:
                context.skipped.excluded(cause, row["id"] if kind is Kind.INACTIVE else " | ".join(cells), place)
        elif kind is Kind.WITHOUT_ID:
            above = None
            without_id.append((place, row))
        else:
            _record(kind, place, row, headings, above, context)
            above = None
        is_removed = kind in (Kind.REMOVED, Kind.INACTIVE) or (is_removed and kind is Kind.CONTINUATION)
    _record_without_id(without_id, texts, context.skipped)
    nest(items)
    return iter(items)


def _plain(row: Values, place: Place, context: ReadContext) -> dict[str, Any]:
    """Return a row without HTML. A cell that has none stays the object that it is, and so keeps its kind."""
    texts = {field: row[field] for field in ("id", "title", "text", "type", "status") if "<" in row.get(field, "")}
    others = [
        other._replace(text=without_html(other.text, context.skipped, place)) if "<" in other.text else other
        for other in row["others"]
    ]
    for field, cell in texts.items():
        text = without_html(cell, own := Skipped(), place)
        texts[field] = MergedCell(text) if isinstance(cell, MergedCell) else text or (EmptiedCell() if own else "")
        context.skipped.include(own)
    return {**row, **texts, "others": others}


def _record(
    kind: Kind, place: Place, row: Values, headings: Headings, above: Item | None, context: ReadContext
) -> None:
    cells = own_cells(row)
    if kind is Kind.HEADING:
        title = row.get("title") or row.get("text", "").partition("\n")[0] or cells[0]
        numbers = (row["id"], *(other.text for other in row["others"] if is_named(other.column, OUTLINE_NUMBER)))
        number = next((each for each in reversed(numbers) if CLAUSE.fullmatch(each) and each != title), "")
        heading = title if CLAUSE.match(title) else f"{number} {title}".strip()
        # Doorstop marks a heading by a level that ends in .0. Its other items that are not normative are remarks.
        if "normative" not in row or number.endswith(".0"):
            headings.add(heading)
        if above and cells == [row.get("text")] and not CLAUSE.match(title) and not title.isupper():
            context.skipped.guess("Rows taken for headings, which may continue the row above", title, place)
        else:
            context.skipped.excluded(HEADINGS, row["id"] if "normative" in row else " | ".join(cells), place)
    else:
        context.skipped.guess("Rows taken for remarks or totals", " | ".join(cells), place)


def _record_without_id(rows: Sequence[tuple[Place, Values]], statements: Sequence[str], skipped: Skipped) -> None:
    """Record a row as lost if it is worded like the table's `statements`, and else as a guess.

    Where most rows without an id are worded otherwise, the authors use such rows for comments, so none is certain.
    A row that has something in the place of its id, such as TBD, was meant to have one.
    """
    has_verbs = 2 * sum(bool(MODAL.search(text)) for text in statements) > len(statements)
    texts = [row.get("text") or " | ".join(own_cells(row)) for _, row in rows]
    alike = [not has_verbs or bool(MODAL.search(text)) for text in texts]
    are_comments = 2 * sum(alike) < len(rows)
    for (place, row), text, is_alike in zip(rows, texts, alike, strict=True):
        is_certain = row["id"] or isinstance(row["id"], FaultyCell) or (is_alike and not are_comments)
        (skipped.lost if is_certain else skipped.guess)("Rows without an id", text, place)


def _item(place: Place, row: Values, section: Sequence[str]) -> Item:
    if _DATE.fullmatch(row["id"]):
        raise TracegraphError(f"{place}: the id became the date {row['id']}. Format the column as text, retype it.")
    title, text, kind, status = (str(row.get(field, "")) for field in ("title", "text", "type", "status"))
    item = Item(place, str(row["id"]), title, text, kind or None, status or None, section=section)
    if "test_id" in row:
        item.attribute("Type", kind)
        item.type = "test case"
    _keep_others(item, row)
    return item


def _continue(item: Item, row: Values) -> None:
    for field in ("title", "text"):
        if (more := row.get(field)) and not isinstance(more, MergedCell):
            setattr(item, field, f"{getattr(item, field)}\n{more}".strip())
    fill_in(item, {field: row.get(field) for field in ("type", "status")})
    _keep_others(item, row)


def _keep_others(item: Item, row: Values) -> None:
    from_doorstop = "normative" in row
    for field, column, text, _ in row["others"]:
        if from_doorstop and field == "links":
            item.link("parent", _DOORSTOP_STAMP.sub("", text))
        elif from_doorstop and field == "ref":
            item.link("keyword", text)
        elif field == "references" and (files := re.findall(r"type:file,path:([^,\n]+)", text)):
            item.link("child", "\n".join(files))
        elif text and not (from_doorstop and field in ("active", "normative")):
            keep(item, field, column, text)
