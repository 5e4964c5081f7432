"""Converts rich text to plain text, with its code in backticks."""

import re

from tracegraph.loaders.docs.html import read_html
from tracegraph.loaders.docs.sections import Outline

_TAG = re.compile(r"</(p|div|span|b|i|li|strong|em|td|a|font|pre|code)>|<(br) ?/?>")
_QUOTED_CODE = re.compile(r"`|\{\{|\{code|\{noformat")


def without_html(value: str) -> str:
    """Convert a value to plain text if it is HTML, which tools that edit rich text export.

    `List<T>` is not a tag, and Markdown or wiki text that only quotes tags is left as it is.
    """
    lowered = value.lower()
    tag = _TAG.search(lowered)
    is_html = tag and f"<{tag[1] or tag[2]}" in lowered and (value.lstrip()[0] == "<" or not _QUOTED_CODE.search(value))
    return prose_of(read_html(value)) if is_html else value


def prose_of(outline: Outline) -> str:
    text = "\n\n".join(part for section in outline.sections for part in (section.title, section.text) if part)
    return re.sub(r" *\n\n *", "\n\n", text)
