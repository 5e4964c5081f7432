"""Reads Doorstop's items, from one YAML or Markdown file each, or from the YAML export of a whole document."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tracegraph.loaders.files import FILE_MEGABYTES, suffix_of
from tracegraph.loaders.formats.inline import inline_text
from tracegraph.loaders.formats.markup import without_html
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.tables import text_value
from tracegraph.loaders.formats.text import read_bytes
from tracegraph.loaders.formats.yaml_text import flattened, yaml_entries, yaml_mapping
from tracegraph.loaders.links.declared import HEADINGS, INACTIVE
from tracegraph.loaders.links.named import Link
from tracegraph.loaders.requirements.doorstop.tree import Tree
from tracegraph.loaders.requirements.items import Item, ReadContext
from tracegraph.loaders.requirements.steps import step_of

_UID = re.compile(r"[\w.-]+(\d|[-_.]\w)")
_NUMBER = re.compile(r"[-_.]?(?<!\d)\d+$")
_STAMP = re.compile(r":[\w=-]*$")
_FRONT_MATTER = re.compile(r"\s*-{3,}(\n.*?)?\n-{3,}(?:\n|\Z)", re.DOTALL)
_HEADER = re.compile(r"\s*# +(.*)")
_KEYS = frozenset("active derived header level links normative ref references reviewed text".split())
_NOT_ATTRIBUTES = _KEYS - {"level", "reviewed"} | {"id", "uid", "type", "status"}
_TRUE = ("true", "yes", "on", "enabled", "1")


def read_doorstop(path: Path, context: ReadContext) -> Iterator[Item]:
    entries = yaml_entries(read_bytes(path, FILE_MEGABYTES), path)
    values = {key: value for key, value, _ in entries}
    if "text" in values or (_KEYS & values.keys() and _is_item_file(path, "yaml", context)):
        place = Place(path, 1)
        yield from doorstop_item(place, path.stem, _plain(values, place, context), context)
        return
    for uid, attributes, line in entries:
        if isinstance(attributes, dict) and "text" in attributes:
            place = Place(path, line)
            yield from doorstop_item(place, uid, _plain(attributes, place, context), context, outline=path)


def markdown_item(text: str, path: Path, context: ReadContext) -> list[Item] | None:
    """Return the item of a Markdown file, if it is one: its front matter, a first heading as header, and its text."""
    front = _FRONT_MATTER.match(text) if suffix_of(path.name) == ".md" else None
    if not (front and "\nnormative:" in front[0]) and not _is_item_file(path, "markdown", context):
        return None
    values = yaml_mapping(front[1] or "", path) if front else {}
    body = text[front.end() :] if front else text
    if header := _HEADER.match(body):
        values["header"], body = header[1], body[header.end() :]
    uid, place = values.get("id") or values.get("uid") or path.stem, Place(path, 1)
    return list(doorstop_item(place, uid, _plain(values | {"text": body}, place, context), context))


def _is_item_file(path: Path, item_format: str, context: ReadContext) -> bool:
    document = step_of(context, Tree).document_of(path)
    is_in_format = document and (document.item_format or "yaml") == item_format == _format_of(path)
    return bool(is_in_format and _UID.match(path.stem))


def _format_of(path: Path) -> str:
    return {".md": "markdown", ".yml": "yaml", ".yaml": "yaml"}.get(suffix_of(path.name), "")


def _text(place: Place, name: str, value: Any) -> str:
    return value.strip() if isinstance(value, str) else text_value(place, name, value) or ""


def _plain(values: dict[str, Any], place: Place, context: ReadContext) -> dict[str, Any]:
    """Return the values with the Markdown of the text and the header resolved."""
    for name in ("text", "header"):
        if written := _text(place, name, values.get(name)):
            values = values | {
                name: without_html(inline_text(written, True, context.skipped, place), context.skipped, place)
            }
    return values


def doorstop_item(
    place: Place, uid: str, values: Mapping[str, Any], context: ReadContext, outline: Path | None = None
) -> Iterator[Item]:
    """Yield the item, unless Doorstop leaves it out. `outline` is the export that it is in, if any."""

    def text(name: str) -> str:
        return _text(place, name, values.get(name, ""))

    tree, file = step_of(context, Tree), Path(place.file) if isinstance(place.file, str) else place.file
    document = None if outline else tree.document_of(file)
    outline, level = outline or (document.folder if document else file.parent), text("level")
    title, is_active = text("header") or text("title"), (text("active") or "true").lower() in _TRUE
    if document and document.is_skipped:
        context.skipped.excluded("Items of documents that Doorstop skips", uid, place)
    elif document and document.item_format not in ("", _format_of(file)) and not context.is_one_file:
        context.skipped.guess("Items in another format than their document's", uid, place)
    elif not is_active or (text("normative") or "true").lower() not in _TRUE:
        context.skipped.excluded(HEADINGS if is_active else INACTIVE, uid, place)
        if is_active and level.endswith(".0"):
            tree.add_heading(outline, level, title or text("text").partition("\n")[0].lstrip("# "))
    else:
        prefix = (document and document.prefix) or (_NUMBER.sub("", uid) if "normative" in values else "")
        item = Item(place, uid, title, text("text"), text("type") or prefix, text("status"))
        item.derived = text("derived").lower() in _TRUE if "derived" in values else None
        _add_links(item, values)
        for name, value in values.items():
            if name not in _NOT_ATTRIBUTES and (name != "title" or value != title):
                for key, each in flattened(value, name):
                    item.attribute(key, each)
        item.attribute("parent document", document.parent if document else "")
        tree.add_item(outline, level, item)
        yield item


def _add_links(item: Item, values: Mapping[str, Any]) -> None:
    def listed(name: str) -> list[Any]:
        return value if isinstance(value := values.get(name) or [], list) else [value]

    for link in listed("links"):
        for name in link if isinstance(link, dict) else [_STAMP.sub("", _text(item.place, "links", link))]:
            item.link("parent", name)
    for reference in listed("references"):
        about = reference if isinstance(reference, dict) else {"path": reference}
        path, keyword = (_text(item.place, "references", about.get(name)) for name in ("path", "keyword"))
        if path := path.removeprefix("./"):
            item.links.append(Link("keyword", f"{path}::{keyword}") if keyword else Link("child", path))
    if keyword := _text(item.place, "ref", values.get("ref") or None):
        item.links.append(Link("keyword", keyword))
