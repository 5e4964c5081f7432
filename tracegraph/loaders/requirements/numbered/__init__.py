"""Finds the numbered items in a specification that is written as a document."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from tracegraph.loaders.links.declared import INACTIVE
from tracegraph.loaders.requirements.attributes import ORIGINAL_ID
from tracegraph.loaders.requirements.items import Item, ReadContext
from tracegraph.loaders.requirements.numbered import records
from tracegraph.loaders.requirements.numbered.blocks import (
    Block,
    heading_depth,
    sections_of,
    without_list_headings,
)
from tracegraph.loaders.requirements.numbered.boundaries import separated
from tracegraph.loaders.requirements.numbered.candidates import candidates_in
from tracegraph.loaders.requirements.numbered.clauses import clause_starts
from tracegraph.loaders.requirements.numbered.delimiters import without_delimiters
from tracegraph.loaders.requirements.numbered.fields import Names, fill
from tracegraph.loaders.requirements.numbered.ids import LETTERED, LETTERED_ID, Ids
from tracegraph.loaders.requirements.numbered.labels import learned_shapes
from tracegraph.loaders.requirements.numbered.leftovers import Reading, record_leftovers
from tracegraph.loaders.requirements.numbered.outline import Entry, Outline, from_their_titles
from tracegraph.loaders.requirements.numbered.repeats import without_repeats
from tracegraph.loaders.requirements.numbered.series import chosen
from tracegraph.loaders.requirements.numbered.tables import table_parts
from tracegraph.loaders.requirements.numbered.wording import heads_items
from tracegraph.loaders.requirements.outline import nest
from tracegraph.loaders.requirements.verbs import MODAL, is_demand

__all__ = [
    "LETTERED",
    "LETTERED_ID",
    "Block",
    "heading_depth",
    "numbered_items",
    "table_parts",
    "without_list_headings",
]


def numbered_items(parts: Sequence[Block | Item], context: ReadContext, clauses: bool) -> list[Item]:
    """Return the items that start at ids such as REQ-12, and if `clauses` is set, at numbers such as 3.1.2."""
    ids, names = Ids(context.ids), Names(context)
    blocks = [part for part in parts if isinstance(part, Block)]
    if learned := learned_shapes(blocks, ids):
        ids = Ids(context.ids, learned)
    blocks = separated(blocks, ids)
    sections = sections_of(blocks)
    candidates = candidates_in(blocks, sections, ids)
    starts = from_their_titles(blocks, {each.at: each.start for each in chosen(candidates, ids)}, names)
    outline = Outline(blocks, sections, starts, names)
    if clauses and not any(ids.is_own(start.id) for start in starts.values()):
        starts = clause_starts(blocks, sections, outline) | starts
        outline = Outline(blocks, sections, starts, names)
    items = _items(outline.entries, names, ids, context)
    if items:
        listed = {each.at: each.start.id for each in candidates if each.at not in starts and each.stands_out}
        record_leftovers(Reading(blocks, sections, starts, items, listed), ids, context)
        records.record_weak_items(items, context.skipped)
        records.record_further_statements(items, context.skipped)
        records.record_rows_without_id(blocks, starts, context.skipped)
    return [*items.values(), *(part for part in parts if isinstance(part, Item))]


def _is_terse_statement(entry: Entry) -> bool:
    words = entry.start.rest.split()
    is_sentence = sum(word.islower() for word in words) > 2
    return entry.start.form == "clause" and is_sentence and any(map(heads_items, entry.section))


def _among_statements(entries: Sequence[Entry]) -> set[Entry]:
    """Return the clauses whose neighbours in the numbering mostly have a verb such as "shall" in their own line."""
    groups = defaultdict(list)
    for entry in entries:
        if entry.start.form == "clause" and (whole := entry.start.id.rpartition(".")[0]):
            groups[whole].append(entry)
    stating = (some for some in groups.values() if 2 * sum(is_demand(each.start.rest) for each in some) > len(some))
    return {entry for some in stating for entry in some}


def _items(entries: Sequence[Entry], names: Names, ids: Ids, context: ReadContext) -> dict[Entry, Item]:
    used = Counter[str]()
    for entry in entries:
        used.update({found.name for found in map(names.field_in, entry.body) if found})
    recurring = {name for name, count in used.items() if count > 1}
    parents = {entry.parent for entry in entries}
    with_lists = {entry.parent for entry in entries if "/" in entry.start.id}
    items, stating = {}, _among_statements(entries)
    for entry in entries:
        item, rest = Item(entry.block.place, entry.start.id, section=entry.section), entry.start.rest
        # A short statement without a full stop looks like a heading, but has nothing under it.
        is_statement = MODAL.search(rest) or entry in stating or (entry not in parents and _is_terse_statement(entry))
        is_title = entry.start.form == "field" or (entry.block.depth and (entry.body or not is_statement))
        item.text = "" if is_title else rest
        fill(item, entry.body, names, recurring, ids)
        item.title = item.title or (rest if is_title else "")
        item.attribute("Remark", entry.start.remark)
        if entry.start.form == "clause" and "/" in item.id:
            item.attribute(ORIGINAL_ID, item.id.partition("/")[2])
        without_delimiters(item, ids)
        # A numbered heading with nothing under it but other headings only gives the document its structure.
        has_content = item.text or (entry.start.form != "clause" and (item.title or item.attributes or item.links))
        if item.attributes.get("Active", "").lower() in ("false", "no"):
            context.skipped.excluded(INACTIVE, item.id, item.place)
        elif has_content or entry in with_lists:
            items[entry] = item
    items = without_repeats(items, context.skipped)
    for entry, item in items.items():
        records.record_unreadable_parts(item, (entry.block, *entry.body), context.skipped)
    nest(list(items.values()))
    kept = {item.id for item in items.values()}
    for entry, item in items.items():
        if (whole := item.id.rpartition(".")[0]) in kept and not whole[-1].isdigit():
            item.part_of = whole
        elif entry.parent and entry.parent in items:
            item.part_of = item.part_of or items[entry.parent].id
    return items
