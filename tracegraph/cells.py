"""Makes users' text safe to put in CSV, JSON, XML and short lines."""

import json
import re
from datetime import date
from typing import Any

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
"""This pattern matches the characters that XML cannot hold, even escaped."""
_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def csv_cell(value: Any) -> Any:
    """Return a value as a CSV cell. Text that a spreadsheet would run as a formula gets a leading quote."""
    if isinstance(value, list | dict):
        return json.dumps(value, default=jsonable, ensure_ascii=False)
    if isinstance(value, str) and value.startswith(_FORMULA):
        return f"'{value}"
    return value.isoformat() if isinstance(value, date) else value


def original_cell(cell: str) -> str:
    """Return the text that `csv_cell` was given, without the quote that it added."""
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA) else cell


def jsonable(value: Any) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)


def shortened(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"
