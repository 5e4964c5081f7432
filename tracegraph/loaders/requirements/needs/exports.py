"""Reads the needs of a needs.json."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tracegraph.errors import TracegraphError
from tracegraph.loaders.formats.inline import inline_text
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.formats.tables.objects import read_objects
from tracegraph.loaders.links.declared import EXTERNAL_NEEDS
from tracegraph.loaders.requirements.items import Item
from tracegraph.loaders.requirements.needs.directives import directives_in
from tracegraph.loaders.requirements.needs.need import Need

# These are an item's own fields, or what sphinx-needs notes for itself while it builds.
_NOT_OPTIONS = re.compile(
    r"id|id_(parent|complete|prefix)|title|full_title|content|description|type|type_(name|prefix|color|style)|parts"
    r"|docname|doctype|lineno(_content)?|sections|section_name|signature|parent_needs?|arch|modifications|target_id"
    r"|is_(need|part|import|external|modified)|external_(url|css)|has_(forbidden_)?dead_links|content_(id|node)"
    r"|constraints_(passed|results|error)|(pre|post)_content|(pre_|post_)?template|jinja_content|.*_back"
)
_FLAGS = ("hide", "collapse", "delete")


def exported_needs(
    path: Path, skipped: Skipped, version: str | None = None, *, is_import: bool = False
) -> Iterator[Need]:
    """Yield the needs of one version, by default the current one. A JSON file of another kind has none.

    An import also takes the needs that were external to the project that made the file.
    """
    for place, export in read_objects(path):
        if "format_version" in export and "needs" in export:
            raise TracegraphError(f"{place}: an experimental needs.json. Build it without needs_json_format_version.")
        if not (versions := export.get("versions")):
            continue
        try:
            current = versions.get(export.get("current_version")) or list(versions.values())[-1]
            chosen = versions.get(version, {"needs": {}}) if version else current
            schema = chosen.get("needs_schema", {}).get("properties", {})
            links = {name for name, about in schema.items() if about.get("field_type") == "links"}
            defaults = {name: about["default"] for name, about in schema.items() if about.get("default")}
            records = [defaults | {"id": key} | need for key, need in chosen["needs"].items()]
        except (AttributeError, KeyError, TypeError) as error:
            raise TracegraphError(f"{place}: not as sphinx-needs writes needs.json. Build it again.") from error
        # Exports from before the schema have a list of back links for each option that is a link.
        links |= {name.removesuffix("_back") for record in records for name in record if name.endswith("_back")}
        for record in records:
            place = Place(path, part=f"need {record['id']}")
            if record.get("is_external") and not is_import:
                skipped.excluded(EXTERNAL_NEEDS, option_text(record["id"]), place)
            else:
                yield _need(record, frozenset(links), place, skipped)


def option_text(value: Any) -> str:
    """Return a value as it would be written in a directive's option."""
    if isinstance(value, list):
        return ", ".join(map(option_text, value))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, default=str)


def _need(record: Mapping[str, Any], links: frozenset[str], place: Place, skipped: Skipped) -> Need:
    def text(*names: str) -> str:
        return next(filter(None, (option_text(record.get(name)) for name in names)), "")

    content, is_myst = text("content", "description"), text("doctype") == ".md"
    lines = dict(enumerate(content.split("\n")))
    if record.get("parent_needs_back") or ":id:" in content:
        for each in directives_in(list(lines.values()), 0, is_myst):
            for number in each.lines if "id" in each.options else ():
                lines.pop(number, None)
    statement = inline_text("\n".join(lines.values()), is_myst, skipped, place)
    item = Item(place, text("id"), " ".join(text("full_title", "title").split()), statement, text("type"))
    item.part_of = text("parent_need", "parent_needs").partition(",")[0] or None
    if isinstance(sections := record.get("sections"), list):
        item.section = [option_text(each) for each in reversed(sections)]
    names = (name for name in record if not _NOT_OPTIONS.fullmatch(name) and (record[name] or name not in _FLAGS))
    options = {name: value for name in names if (value := text(name))}
    if "content" in record and (description := text("description")) not in ("", content):
        options["description"] = description
    return Need(item, options, content, link_options=links, is_exported=True)
