"""Reads ReqIF and ReqIFz. Tools bend the schema, so only objects, relations and the hierarchy are relied on."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tracegraph.loaders.formats.containers import Element, archive_members, parse_xml, place_of
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.formats.text import decoded
from tracegraph.loaders.links.declared import HEADINGS, INACTIVE
from tracegraph.loaders.links.named import Link
from tracegraph.loaders.requirements.items import Item, ReadContext, numbered_under, role_of
from tracegraph.loaders.requirements.reqif_objects import OWN, ObjectReader, SpecObject, reference

OWN_HEADING = "Heading"
_HEADING = re.compile(r"(heading|chapter|section|document|folder|information|text)( ?type)?", re.IGNORECASE)
_OWN_RELATION = re.compile(rf"{OWN}(?:(parent|child|related)-)?")
Document = tuple[Place, Element]


class _Relation(NamedTuple):
    """`link` names the target, as the source would."""

    place: Place
    source: str
    link: Link


def read_reqifz(path: Path, context: ReadContext) -> list[Item]:
    members = archive_members(path, lambda name: name.lower().endswith((".reqif", ".xml")) and "__MACOSX" not in name)
    return reqif_items(
        [(name, root) for name, data in members for root in parse_xml(decoded(data, name), name)], context
    )


def reqif_items(documents: Sequence[Document], context: ReadContext) -> list[Item]:
    def every(tag: str) -> Iterator[Document]:
        return ((place_of(name, element), element) for name, root in documents for element in root.iter(tag))

    reader = ObjectReader((root for _, root in documents), context)
    objects = [reader.read(element, place) for place, element in every("SPEC-OBJECT")]
    relations = [_relation(place, element, reader.names) for place, element in every("SPEC-RELATION")]
    kept = _requirements(objects, {end for each in relations for end in (each.source, each.link.name)}, context.skipped)
    nodes = list(every("SPEC-HIERARCHY"))
    _tell_apart(kept, {reference(node, "OBJECT"): _module(node) for _, node in nodes}, context)
    _nest(nodes, objects, kept, context.skipped)
    deleted = {each.item.reqif_id for each in objects if each.is_deleted}
    context.later.append(partial(_relate, relations, deleted, context.skipped))
    return kept


def _requirements(objects: Sequence[SpecObject], related: Collection[str], skipped: Skipped) -> list[Item]:
    """Return the objects that are neither deleted nor headings. A heading that a relation names is kept."""
    # DOORS gives a chapter name to headings alone; Polarion gives one to everything.
    types_with_text = {each.item.type for each in objects if each.item.text and not each.has_chapter}
    kept = []
    for each in objects:
        item = each.item
        is_heading = _HEADING.fullmatch(item.type or "") or (not item.text and item.type in types_with_text)
        if each.is_deleted or (
            (each.kind == OWN_HEADING if each.is_own else is_heading) and item.reqif_id not in related
        ):
            skipped.excluded(INACTIVE if each.is_deleted else HEADINGS, item.title or item.id, item.place)
        else:
            kept.append(item)
    return kept


def _relation(place: Place, element: Element, names: Mapping[str, str]) -> _Relation:
    kind = reference(element, "TYPE")
    word = names.get(kind) or element.get("LONG-NAME", "")
    role = role_of(names.get(kind, ""))
    if own := _OWN_RELATION.match(kind):
        role, word = (own[1], word) if own[1] else (role, "")
    return _Relation(place, reference(element, "SOURCE"), Link(role, reference(element, "TARGET"), word))


def _relate(
    relations: Sequence[_Relation], deleted: Collection[str | None], skipped: Skipped, by_id: dict[str, Item]
) -> None:
    """Give each relation to one of its ends, which may be in any file of the source."""
    items = {item.reqif_id: item for item in by_id.values()}
    for place, source, link in relations:
        if source in deleted or link.name in deleted:
            skipped.excluded("Relations of deleted objects", f"{source} to {link.name}", place)
        elif source in items:
            items[source].links.append(link)
        elif link.name in items:
            reverse = {"parent": "child", "child": "parent"}.get(link.role, link.role)
            items[link.name].links.append(Link(reverse, source, link.relation))
        else:
            skipped.lost("Relations between objects that their file lacks", f"{source} to {link.name}", place)


def _nest(nodes: Sequence[Document], objects: Sequence[SpecObject], kept: Sequence[Item], skipped: Skipped) -> None:
    """Give each item the item and the headings above its first place in a specification."""
    known, waiting = {each.item.reqif_id: each for each in objects}, {item.reqif_id: item for item in kept}
    ids = {key: item.id for key, item in waiting.items()}
    inside: dict[Element | None, tuple[str | None, Sequence[str]]] = {}
    for place, node in nodes:
        key = reference(node, "OBJECT")
        whole, section = inside.get(next(node.iterancestors("SPEC-HIERARCHY"), None), (None, ()))
        if key not in known:
            skipped.guess("Entries of a specification whose object its file lacks", key, place)
        elif key in ids:
            section = section if (stated := known[key].section) is None else stated
            if item := waiting.pop(key, None):
                item.part_of, item.section = whole, section
            whole = ids[key]
        elif not known[key].is_deleted and (title := _heading_text(known[key].item)):
            section = [*section, title]
        inside[node] = whole, section
    if not any(each.is_own for each in objects):
        numbered_under(kept)


def _heading_text(item: Item) -> str:
    return item.title or ("" if re.match("information|text", item.type or "", re.IGNORECASE) else item.text)


def _tell_apart(items: Sequence[Item], modules: dict[str, str], context: ReadContext) -> None:
    """Make repeated ids unique by adding the module's name, or else by using the object's IDENTIFIER.

    Ids repeat because DOORS numbers each module from 1.
    """

    def clashing(ids: Sequence[str]) -> set[str]:
        owners = Counter(each for each, _ in set(zip(ids, (item.reqif_id for item in items), strict=True)))
        return {each for each, count in owners.items() if count > 1}

    repeated = clashing([item.id for item in items])
    qualified = [f"{modules.get(item.reqif_id or '', '')}-{item.id}" for item in items]
    still = clashing(qualified)
    for item, longer in zip(items, qualified, strict=True):
        if item.id in repeated:
            context.skipped.guess(
                "Ids that repeat in ReqIF, replaced by MODULE-ID or by the IDENTIFIER", item.id, item.place
            )
            item.id = (item.reqif_id or item.id) if longer in still else longer


def _module(node: Element) -> str:
    return next((each.get("LONG-NAME", "") for each in node.iterancestors("SPECIFICATION")), "")
