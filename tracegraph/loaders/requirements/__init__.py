"""Loads requirements, use cases, design items and test cases, from a file or a folder of files."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.graph import table_of
from tracegraph.graph.attributes import attribute_entry
from tracegraph.graph.names import prefixed
from tracegraph.loaders.files import Folder
from tracegraph.loaders.formats.runs import Removal
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.formats.tables import NoHeaderError
from tracegraph.loaders.formats.tables.values import id_value, text_value
from tracegraph.loaders.formats.text import opening_of, tidied
from tracegraph.loaders.requirements.empty_files import record_empty_file
from tracegraph.loaders.requirements.items import Item, ReadContext
from tracegraph.loaders.requirements.readers import FORMATS, READ_TOGETHER, format_of, reader

_TEXTS = ("title", "text", "type", "status", "revision", "reqif_id")


def load_requirements(
    path: Path, prefix: str = "", level: int = 1, context: ReadContext | None = None, repository: Path | None = None
) -> pl.DataFrame:
    context = (context or ReadContext()).for_source(path)
    if not (rows := requirement_rows(_listed(path, context), prefix, context, repository)):
        clue = next((f" {each.place}: {each.cause}." for each in context.skipped if each.kind != "excluded"), "")
        raise TracegraphError(f"{path} holds no requirement. Each needs an id, such as REQ-12, and a text.{clue}")
    return table_of("Requirement", (row | {"level": level} for row in rows))


def requirement_rows(
    files: Sequence[Path], prefix: str, context: ReadContext, repository: Path | None
) -> list[dict[str, Any]]:
    """Read some or all files of the source that the context is for."""
    items = _distinct(_without_other_documents(_read(files, context), context), context.skipped, prefix)
    for step in context.later:
        step(items)
    known_as = {item.reqif_id: item.id for item in items.values()}
    return [
        _row(item, known_as)
        | item.place.properties(repository)
        | {
            "id": prefixed(prefix, item.id),
            "part_of": prefixed(prefix, item.part_of) if item.part_of in items else None,
        }
        for item in items.values()
    ]


def _row(item: Item, known_as: Mapping[str | None, str]) -> dict[str, Any]:
    texts = {name: text_value(item.place, name, getattr(item, name)) for name in _TEXTS}
    links = (str(link._replace(name=known_as.get(link.name, link.name))) for link in item.links)
    return texts | {
        "title": texts["title"] or "",
        "text": texts["text"] or "",
        "attributes": [tidied(attribute_entry(*each)) for each in item.attributes.items()],
        "needs": item.needs,
        "derived": item.derived,
        "section": [tidied(heading) for heading in item.section],
        "links": list(dict.fromkeys(links)),
    }


def requirement_files(path: Path, context: ReadContext) -> list[Path]:
    return [file for file in _listed(path, context) if format_of(file)]


def _listed(path: Path, context: ReadContext) -> list[Path]:
    if not path.is_dir():
        return [path]
    folder = Folder(path, named=True)
    # Office keeps a ~$ file beside each open document.
    names = folder.names(lambda name: not name.rpartition("/")[2].startswith((".", "~$")))
    context.skipped.include(folder.skipped, "Files of requirements skipped as ")
    return [folder.base / name for name in names]


def _read(files: Sequence[Path], context: ReadContext) -> list[Item]:
    """Read the files. One that gives neither an item nor a record of its own is recorded as a whole."""
    found: list[Item] = []
    groups: dict[str, list[Path]] = defaultdict(list)
    for file in files:
        if (ending := format_of(file)) in READ_TOGETHER:
            groups[READ_TOGETHER[ending]].append(file)
        elif ending:
            found += _items(file, partial(reader(FORMATS[ending]), file), context)
        elif context.is_one_file:
            endings = ", ".join([*FORMATS, *READ_TOGETHER])
            raise TracegraphError(f"{file} is in no format of requirements. Give files ending in {endings}.")
    for name, some in groups.items():
        found += _items(context.source, partial(reader(name), some), context)
    explained = {each.place.file for each in found}
    explained |= {each.place.file for each in context.skipped if each.cause not in get_args(Removal)}
    for file in files:
        # TRLC's .rsl files give the types of the objects in other files.
        if file not in explained and format_of(file) != ".rsl":
            record_empty_file(file, context.skipped)
    return found


def _items(path: Path, read: Callable[[ReadContext], Iterable[Item]], context: ReadContext) -> list[Item]:
    try:
        return [item for item in read(context) if item.text or item.title or not item.whole_file]
    except RecursionError as error:
        raise TracegraphError(f"{path} nests too deeply to read. Flatten it.") from error
    except NoHeaderError:
        if context.is_one_file:
            raise
        return []
    except TracegraphError:
        # Other programs' settings and outputs are often not strict JSON, and must not stop a folder from being read.
        if context.is_one_file or path.suffix != ".json" or _may_be_needs(path):
            raise
        return []


def _may_be_needs(file: Path) -> bool:
    return "need" in file.name.lower() or bool(re.search(r'"(current_version|versions|needs)"', opening_of(file)))


def _without_other_documents(found: list[Item], context: ReadContext) -> list[Item]:
    """Drop the files that are ordinary documents and not requirements.

    If other files hold items, a whole file counts as one requirement only when its name is an id. In a folder, a README
    never counts.
    """
    has_items = not all(item.whole_file for item in found)
    kept = []
    for item in found:
        is_other = has_items or (item.id.lower() in ("readme", "index") and not context.is_one_file)
        if item.whole_file and is_other and not _is_named_by_id(item, context):
            record_empty_file(Path(item.place.file), context.skipped)
        else:
            kept.append(item)
    return kept


def _is_named_by_id(item: Item, context: ReadContext) -> bool:
    from tracegraph.loaders.requirements.prose import is_named_by_id

    return is_named_by_id(Path(item.place.file), context)


def _distinct(found: list[Item], skipped: Skipped, prefix: str) -> dict[str, Item]:
    """Merge repeats of a requirement, with the links and attributes of both. Different ones are an error."""
    kept: dict[str, Item] = {}
    for item in found:
        item.id = id_value(item.place, item.id)
        first = kept.setdefault(item.id, item)
        if first != item:
            raise TracegraphError(f"{item.place}: {item.id} differs from the one at {first.place}. Give it its own id.")
        if first.place != item.place and item.id.startswith(f"{item.type}~"):
            about = f"Requirement:{prefixed(prefix, item.id)}"
            skipped.lost("Items that stand twice, which OpenFastTrace forbids", item.id, item.place, about)
        if first is not item:
            first.links += item.links
            for name, value in item.attributes.items():
                first.attribute(name, value)
    return kept
