"""The result as Markdown, for GitHub's job summary or a comment."""

import re
from collections.abc import Iterator

from tracegraph.audit.check.formats.text import (
    Row,
    by_cause,
    details,
    failures_of,
    notes_of,
    place_of,
    sentence_of,
    verdict,
)
from tracegraph.audit.check.result import Check

# GitHub drops a summary of over 1 MiB.
_MOST_BYTES = 1_000_000


def content(result: Check) -> str:
    sentences = (*details(result), *result.unseen)
    lines = [f"## Tracegraph: {_text(verdict(result))}", *(f"\n{_text(each)}" for each in sentences)]
    for heading, rows in (("Findings", failures_of(result)), ("Notes, which fail nothing", notes_of(result))):
        lines += [f"\n### {heading}\n", *_items(rows)] if rows else []
    whole = "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")
    if len(whole) > _MOST_BYTES:
        whole = whole[:_MOST_BYTES].rpartition(b"\n")[0] + b"\n\nThe rest is too long for a summary. See the log.\n"
    return whole.decode()


def _items(rows: list[Row]) -> Iterator[str]:
    for group in by_cause(rows):
        key = f" \\[`{group[0]['group']}`\\]" if group[0]["group"] else ""
        items = [f"- {_escaped(place_of(row))} **{_escaped(row['rule'])}**: {_text(sentence_of(row))}" for row in group]
        if len(group) > 1:
            yield from (f"- {_text(group[0]['cause'])}{key}", *(f"  {item}" for item in items))
        else:
            yield items[0] + key


def _text(text: str) -> str:
    """Keep the code spans of a message, and let nothing else in it be markup."""
    parts = re.split(r"((?<!`)`[^`]+`(?!`))", " ".join(text.split()))
    return "".join(part if number % 2 else _escaped(part) for number, part in enumerate(parts))


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#&|~$@+-]|(?<=\d)[.)](?= )|:(?=\S)|(?<=www)\.", r"\\\g<0>", re.sub(r"\s", " ", text))
