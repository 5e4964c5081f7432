"""Reads text, Markdown, reStructuredText and AsciiDoc as a tool's items, as numbered items, or as one requirement."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.formats.text import read_text, tidied
from tracegraph.loaders.formats.yaml_text import yaml_mapping
from tracegraph.loaders.requirements.doorstop import doorstop_item, markdown_item
from tracegraph.loaders.requirements.items import Item, ReadContext
from tracegraph.loaders.requirements.needs import needs_in
from tracegraph.loaders.requirements.numbered import LETTERED_ID, Block, numbered_items
from tracegraph.loaders.requirements.openfasttrace import specification_items
from tracegraph.loaders.requirements.pages.asciidoc import asciidoc_pages
from tracegraph.loaders.requirements.pages.blocks import Page
from tracegraph.loaders.requirements.pages.front_matter import add_front_matter, split_front_matter
from tracegraph.loaders.requirements.pages.markdown import markdown_html
from tracegraph.loaders.requirements.pages.mixed import record_plain_items
from tracegraph.loaders.requirements.pages.plain import plain_blocks
from tracegraph.loaders.requirements.pages.rst import rst_html
from tracegraph.loaders.requirements.strictdoc import markdown_nodes

DOCUMENT_MEGABYTES = 50
_TOOLS = (markdown_item, needs_in, specification_items, markdown_nodes)
"""Each returns the items of a file that is its tool's, even if there are none, and None for any other file."""


def read_plain_file(path: Path, context: ReadContext) -> list[Item]:
    text = read_document(path)
    items = _numbered(path, plain_blocks(text, path, context), _trial(context), context)
    return items or [Item(Place(path, 1), path.stem, text=text.strip(), whole_file=True)]


def read_rst_file(path: Path, context: ReadContext) -> list[Item]:
    text = read_document(path)
    if (items := _tool_items(text, path, partial(rst_html, text, path), context)) is not None:
        return items
    return _page_items(rst_html(text, path, context), path, context)


def read_markdown_file(path: Path, context: ReadContext) -> list[Item]:
    # Spaces at the end of a line are a line break here.
    text = tidied(read_text(path, DOCUMENT_MEGABYTES))
    front, body = split_front_matter(text)
    if (items := _tool_items(_trimmed(text), path, partial(markdown_html, body, path), context)) is not None:
        return items
    values, html = yaml_mapping(front, path) if front else {}, markdown_html(body, path, context)
    if "normative" in values:
        items = [_whole(path, Page(html, path, context, is_whole=True))]
    else:
        items = _page_items(html, path, context)
    if items[0].whole_file and not {"id", "uid", "normative"}.isdisjoint(values):
        items = _named_by_front_matter(items[0], values, context)
    for item in items if values else ():
        add_front_matter(item, values, context)
    return items


def read_asciidoc_files(files: Sequence[Path], context: ReadContext) -> Iterator[Item]:
    for path, html in asciidoc_pages(files, read_document, context):
        yield from _page_items(html, path, context)


def is_named_by_id(path: Path, context: ReadContext) -> bool:
    return bool(re.fullmatch(LETTERED_ID, path.stem) or (context.ids and context.ids.fullmatch(path.stem)))


def read_document(path: Path) -> str:
    return _trimmed(tidied(read_text(path, DOCUMENT_MEGABYTES)))


def _trimmed(text: str) -> str:
    return "\n".join(map(str.rstrip, text.split("\n")))


def _tool_items(
    text: str, path: Path, html_of: Callable[[ReadContext], str], context: ReadContext
) -> list[Item] | None:
    for read in _TOOLS:
        if (items := read(text, path, context)) is not None:
            if not context.wants_only_items:
                record_plain_items(text, items, lambda aside: Page(html_of(aside), path, aside).parts, context)
            return items
    return None


def _page_items(html: str, path: Path, context: ReadContext) -> list[Item]:
    page = Page(html, path, trial := _trial(context))
    of_page = list(trial.skipped)
    if items := _numbered(path, page.parts, trial, context):
        page.nest(items)
        return items
    if page.has_structure:
        page = Page(html, path, context, is_whole=True)
    else:
        context.skipped.include(of_page)
    return [_whole(path, page)]


def _trial(context: ReadContext) -> ReadContext:
    """Return a context with records of its own. What lies outside numbered items is no loss in a file read whole."""
    return replace(context, skipped=Skipped(), later=[])


def _numbered(path: Path, parts: Sequence[Block | Item], trial: ReadContext, context: ReadContext) -> list[Item]:
    """Return a file's numbered items, or none if the file is a single requirement.

    In UC1.txt, S1 and S2 are the steps of one use case. Plain clause numbers count only when one file is loaded, since
    they would repeat across files.
    """
    named_by_id = is_named_by_id(path, context)
    items = numbered_items(parts, trial, clauses=context.is_one_file and not named_by_id)
    if not items or (named_by_id and not any(re.search(r"[-_]", item.id) or item.id == path.stem for item in items)):
        context.skipped.include(each for each in trial.skipped if each.kind == "lost")
        return []
    context.later.extend([*trial.later, lambda _: context.skipped.include(trial.skipped)])
    return items


def _whole(path: Path, page: Page) -> Item:
    """Return a file as one requirement. A heading at its top is the title."""
    blocks = [each for each in page.parts if isinstance(each, Block) and each.text]
    title = blocks.pop(0).text if blocks and blocks[0].depth else ""
    return Item(Place(path, 1), path.stem, title, "\n\n".join(block.text for block in blocks), whole_file=True)


def _named_by_front_matter(whole: Item, values: dict[str, Any], context: ReadContext) -> list[Item]:
    uid = values.get("id") or values.get("uid") or whole.id
    return list(doorstop_item(whole.place, uid, {"title": whole.title} | values | {"text": whole.text}, context))
