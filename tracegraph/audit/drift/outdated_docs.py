"""Finds doc sections whose code changed after the section was last edited.

These are salient links. Nobody confirmed them, so the section's last edit takes the place of a confirmation. Most such
sections are still true, so they are notes, which only `suspect` lists.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from tracegraph.audit.doubts import Suspect, reported, short_name, where_changed
from tracegraph.audit.drift.advice import MOST_NOTES, advice
from tracegraph.audit.records import is_record
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.timeline import Change, Timeline
from tracegraph.graph import between
from tracegraph.graph.refs import Ref, ends_of
from tracegraph.linking.mentions.scanning import Place, names_in
from tracegraph.progress import track
from tracegraph.versions.fingerprints import hash_of

# A class or a file with this many lines changes in most commits, and no section describes all of it.
LARGE = 200
_CONSTRUCTORS = ("__init__", "constructor", "new")


def doc_notes(snapshot: Snapshot) -> list[Suspect]:
    """Return the notes that `check` gives, and those on earlier changes, for at most three sections a commit."""
    links = between("Doc", "CodeElement", snapshot.graph["TRACES"])
    salience = {ends_of(row): row["score"] or 0 for row in links.iter_rows(named=True)}
    earlier = reported(snapshot, _suspects(snapshot, Timeline(snapshot)))
    earlier.sort(key=lambda each: -salience[each.source, each.target])
    sections: dict[str | None, set[Ref]] = defaultdict(set)
    notes: dict[tuple[Ref, Ref], Suspect] = {}
    for note in [*advice(snapshot), *earlier]:
        if len(sections[note.commit] | {note.source}) <= MOST_NOTES:
            sections[note.commit].add(note.source)
            notes.setdefault((note.source, note.changed), note)
    return reported(snapshot, notes.values())


def _suspects(snapshot: Snapshot, timeline: Timeline) -> Iterator[Suspect]:
    for (doc, code), parts in _outdated(snapshot, timeline).items():
        (part, change), state = parts[0], hash_of(sorted(snapshot.artifacts.version(each).hash for each, _ in parts))
        commit = timeline.commit_of(change)
        message = f"{short_name(part)} changed{where_changed(change, commit)}, after the section was last edited."
        yield Suspect(doc, code, "salient", part, state, commit, message)


def _outdated(snapshot: Snapshot, timeline: Timeline) -> dict[tuple[Ref, Ref], list[tuple[Ref, Change]]]:
    """Return, for each section and element, the element's changed parts with their last change, the latest first."""
    links: dict[Ref, list[tuple[Ref, Ref]]] = defaultdict(list)
    for doc, code, part in _described(snapshot) if snapshot.history.head else ():
        links[part].append((doc, code))
    found = defaultdict(list)
    for part in track(sorted(links), "Comparing documented code with its past"):
        changes = timeline.changes(part, [doc for doc, _ in links[part]])
        last = next(changes, None)
        if last is None or last.before is None:
            continue
        outdated = [link for link in links[part] if timeline.untouched_since(link[0], last.edit.commit)]
        for earlier in islice(changes, bool(outdated)):
            was_reverted = earlier.before and earlier.before.hash == snapshot.artifacts.version(part).hash
            if was_reverted:
                outdated = [link for link in outdated if not timeline.untouched_since(link[0], earlier.edit.commit)]
        for link in outdated:
            found[link].append((part, last))
    return {link: sorted(parts, key=lambda each: timeline.age(each[1].edit.commit)) for link, parts in found.items()}


def _described(snapshot: Snapshot) -> Iterator[tuple[Ref, Ref, Ref]]:
    """Yield each link's section and element, with the code to watch for changes.

    That is the element itself or, for a large one, each member that the section names.
    """
    artifacts, members = snapshot.artifacts, defaultdict(list)
    links = between("Doc", "CodeElement", snapshot.graph["TRACES"]).filter(origin="salient")
    inside = snapshot.graph.select("CONTAINS", source=links["target"])
    for outer, inner in map(ends_of, inside.iter_rows(named=True)):
        members[outer].append(inner)
    pairs = set(map(ends_of, links.iter_rows(named=True)))
    for doc, code in sorted(pair for pair in pairs if not is_record(pair[0])):
        row = artifacts[code]
        if row["kind"] == "package":
            continue
        if row["kind"] not in ("file", "class", "interface") or row["end_line"] - row["start_line"] < LARGE:
            yield doc, code, code
            continue
        text = artifacts.text(doc)
        named = {
            part
            for name in names_in(text)
            if name.place is not Place.PROSE or name.arguments is not None
            for part in name.parts
        } - {row["name"]}
        if re.search(rf"\b{re.escape(row['name'])}(<.*>)?\(", text):
            named |= {row["name"], *_CONSTRUCTORS}
        for member in members[code]:
            if artifacts[member]["name"] in named and (doc, member) not in pairs:
                yield doc, code, member
