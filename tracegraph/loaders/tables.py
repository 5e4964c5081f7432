"""Rows and values as people and their tools write them."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dateutil import parser as dates

from tracegraph.errors import TracegraphError
from tracegraph.loaders.text import read_text

TABLE_MEGABYTES = 1000
Row = tuple[str, dict[str, Any]]
"""Where in which file, and the values by field."""
Fields = Mapping[str, Sequence[str]]
"""Each field's usual column names, the most telling first."""

_TITLE_ROWS = 20
_ZONES = {"UTC": 0, "GMT": 0, "Z": 0}


def read_json_lines(path: Path, fields: Fields) -> Iterator[Row]:
    """One object after another, however they are laid out, or one list of them."""
    text = read_text(path, TABLE_MEGABYTES)
    decoder, start, line = json.JSONDecoder(strict=False, parse_float=str), re.compile(r"[^\s\x1a]"), 1
    position = end = 0
    while opening := start.search(text, end):
        line += text.count("\n", position, opening.start())
        position = opening.start()
        try:
            value, end = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large a value")
            raise TracegraphError(f"{path}, line {line}: not JSON ({cause}). Put one object on each line.") from error
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"{path}, item {number}" if isinstance(value, list) else f"{path}, line {line}"
            if not isinstance(item, dict):
                raise TracegraphError(f"{place}: expected an object in braces.")
            yield place, {field: item[key] for field, key in _columns(list(item), fields).items()}


def read_csv(path: Path, fields: Fields, required: Sequence[str]) -> Iterator[Row]:
    """The header is the first row that, under some separator, names every required field."""
    text = read_text(path, TABLE_MEGABYTES)
    csv.field_size_limit(TABLE_MEGABYTES << 20)
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=separator != "\t")
        for _, header in zip(range(_TITLE_ROWS), reader, strict=False):
            columns = {field: header.index(name) for field, name in _columns(header, fields).items()}
            if not set(required) <= set(columns):
                continue
            for cells in reader:
                if any(cell.strip(" \t\x1a") for cell in cells) and cells != header:
                    values = {field: cells[index].strip() for field, index in columns.items() if index < len(cells)}
                    yield f"{path}, line {reader.line_num}", values
            return
    wanted = " and ".join(fields[field][0] for field in required)
    raise TracegraphError(f"{path} has no header row with the columns {wanted}. Add one.")


def text_value(place: str, name: str, value: Any) -> str | None:
    if isinstance(value, dict | list):
        raise TracegraphError(f"{place}: '{name}' must be text, not {type(value).__name__}.")
    # JSON can spell half a surrogate pair, which neither store takes.
    return None if value is None else str(value).encode(errors="replace").decode().strip() or None


def time_value(place: str, name: str, value: Any) -> datetime | None:
    """A time without a zone is UTC. One that could be read in two ways is refused."""
    text = text_value(place, name, value)
    if text is None:
        return None
    try:
        if re.fullmatch(r"\d{9,10}(\d{3})?", text):
            return datetime.fromtimestamp(int(text) / (1000 if len(text) > 10 else 1), UTC)
        readings = {datetime.fromisoformat(text)} if _is_iso(text) else _readings(text)
    except (ValueError, OverflowError):
        readings = set()
    if len(readings) != 1:
        fault = "can be read in more than one way" if readings else "is not a time"
        raise TracegraphError(f"{place}: {name} '{text}' {fault}. Write it as 2024-01-31T12:00:00Z.")
    time = readings.pop()
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def _is_iso(text: str) -> bool:
    return bool(re.fullmatch(r"\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[+-][\d:]+)?)?", text))


def _readings(text: str) -> set[datetime]:
    """Both orders of day and month. The two defaults differ, so a date that lacks a part has two readings."""

    def zone(name: str | None, offset: int | None) -> int | None:
        if name and offset is None and name not in _ZONES:
            raise ValueError(name)
        return offset

    year_first = bool(re.match(r"\d{4}", text))
    return {
        dates.parse(text, default=default, dayfirst=day_first and not year_first, tzinfos=zone)
        for day_first, default in ((False, datetime(2000, 1, 1)), (True, datetime(2004, 3, 3)))
    }


def _columns(names: Sequence[str], fields: Fields) -> dict[str, str]:
    """Which of a file's own names holds each field, whatever its case and punctuation."""
    spelled = {re.sub(r"[\W_]", "", name.lower()): name for name in reversed(names)}
    return {
        field: spelled[found[0]]
        for field, usual in fields.items()
        if (found := [plain for name in usual if (plain := name.replace("_", "")) in spelled])
    }
