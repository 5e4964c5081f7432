"""Tells what the passage around a stated value is about."""

import re
from functools import lru_cache

from tracegraph.audit.drift.claims.stated import Stated
from tracegraph.audit.drift.docs.blocks import Kind
from tracegraph.identifiers import is_compound, split

SAYS_NOTHING = set("default defaults value val of in is ms millis sec secs seconds num max min get set int".split())
_A_FIELD = re.compile(r"(\W|_|<\w+>)*defaults?( value| to| is)?(\W|_|</?\w+>)*$", re.IGNORECASE)
"""Such a line gives the default of the entry that it stands under."""


@lru_cache(1 << 4)
def subject_of(stated: Stated) -> str:
    """Return the sentence with what it is about: the start of its item, or the entry of a reference that it is in."""
    page, block = stated.page, stated.block
    if block.kind is Kind.SAMPLE:
        return stated.sentence
    text = page.of(block)
    if _A_FIELD.match(page.line_around(stated.start)[0]):
        entry = [*page.parents(block), *page.above(block)][:1]
        return " ".join([*map(page.of, entry), text[:60], stated.sentence])
    if not text[:1].isalpha() and not text.startswith(("`", "**")):
        return f"{text[:60]} {stated.sentence}"
    return " ".join(
        [*map(page.of, page.above(block)[:1]), page.text[max(block.start, stated.span[0] - 150) : stated.span[1]]]
    )


@lru_cache(1 << 4)
def context_of(stated: Stated) -> str:
    page, block = stated.page, stated.block
    return stated.sentence if block.kind is Kind.SAMPLE else " ".join(map(page.of, [block, *page.above(block)[:2]]))


def is_in_header(stated: Stated) -> bool:
    """Return whether the value is a default in a function's header that the doc shows."""
    before = stated.page.line_around(stated.start)[0]
    is_listed = stated.block.kind in (Kind.API, Kind.HEADING) or re.match(r"\s*[-*] +`+[\w. ]+\(", before)
    return bool(is_listed or re.search(r"\b(def|function|fun|func) \w+\(", before))


def names_code(text: str, name: str) -> bool:
    """A plain word names code only if it is marked as code, called, or the first of its line."""
    if name not in text:
        return False
    word = re.escape(name)
    marked = rf"[`.#*-]{word}(?![\w-])|\b{word}(`|\(|=|:)|^\W*(param )?{word}\b"
    return bool(re.search(rf"(?<!\w){word}(?!\w)" if is_distinctive(name) else marked, text))


def is_distinctive(name: str) -> bool:
    return is_compound(name) or "." in name or "-" in name


@lru_cache(1 << 12)
def stems_of(text: str) -> set[str]:
    words = (each.lower() for word in re.findall(r"\w+", text) for each in split(word))
    return {each if each in SAYS_NOTHING else re.sub(r"(ies|y|e?s|ed|ing|e)$", "", each) for each in words}
