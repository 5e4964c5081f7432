"""Finds what each commit did to the requirements of one source.

Only the files that a commit changed are read, unless others depend on them. What a commit did is kept in the cache,
under a key that covers its ancestors, so a later build reads only its new commits.
"""

import json
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from tracegraph.git.lineage import Step, carried
from tracegraph.loaders.requirements.doorstop.stamps import Stamps, stamps_in
from tracegraph.loaders.secrets import masked
from tracegraph.progress import stage
from tracegraph.settings import Settings
from tracegraph.versions.attributes import COLUMNS, attribute_tokens, watched_attributes
from tracegraph.versions.fingerprints import hash_of, text_tokens
from tracegraph.versions.history import FileHistory
from tracegraph.versions.memory import Memory
from tracegraph.versions.old_sources import OldSource, Reading, Tree

_KEPT = ("title", "text", "links", *COLUMNS)
_READINGS_KEPT = 8
_STAMPED = (".yml", ".yaml", ".md")


class Wording(NamedTuple):
    """One version of a requirement. `hash` covers its text and watched attributes, and the `row` has no secrets."""

    hash: str
    digest: str
    """This changes with anything in the row or the stamps."""
    row: dict[str, Any]
    stamps: Stamps
    first_read_in: str
    """This is the commit, if the requirement first appears in a file whose version before it could not be read."""


Changes = dict[str, Wording | None]
"""The requirements that differ from those of a commit's first parent, by id. One that is gone has None."""


@dataclass
class _Effect:
    """What a commit did, and what the next commit must know of its reading."""

    changes: Changes = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    is_entangled: bool = False


def watched_hash(row: Mapping[str, Any], settings: Settings) -> str:
    text = text_tokens(f"{row['title'] or ''} {row['text'] or ''}")
    return hash_of([*text, *attribute_tokens(watched_attributes(row, settings))])


class Wordings:
    def __init__(self, source: OldSource, history: FileHistory, settings: Settings, memory: Memory) -> None:
        self._source, self._history, self._settings, self._memory = source, history, settings, memory
        self._recent = deque[tuple[set[str], dict[str, str | None], Reading]](maxlen=_READINGS_KEPT)

    def along(self, steps: Sequence[Step], whole: bool = False) -> Iterator[Changes]:
        """Yield the changes of each step. With `whole`, every step that changes one file reads them all."""
        source = self._source
        start = json.dumps(
            [source.root, source.prefix, source.is_folder, sorted(source.former), sorted(source.suffixes), whole]
        )
        held = {path for path in {path for step in steps for path in step.edits} if source.holds(path)}
        keys: dict[str, str] = {}
        effects: dict[str, _Effect] = {}
        with stage(f"Reading the history of {source.root}", len(steps)) as advance:
            for step, (tree, _), (wordings, _) in zip(steps, carried(steps), carried(steps), strict=True):
                parent = step.parents[0] if step.parents else start
                keys[step.commit] = key = _digest(keys.get(parent, start) + step.commit)
                effect = before = effects.get(parent) or _Effect()
                update(tree, {path: blob for path, (_, blob) in step.edits.items()})
                reaches_all = not step.edits.keys().isdisjoint(before.asked)
                if reaches_all or not held.isdisjoint(step.edits):
                    kept = self._memory.get(key) if step.commit else None
                    if kept is None:
                        read_all = whole or reaches_all or before.is_entangled
                        effect = self._effect(step, held, tree, wordings, before, read_all)
                        self._memory.put({key: vars(effect)} if step.commit else {})
                    else:
                        effect = _Effect(**kept)
                        effect.changes = {name: each and _restored(each) for name, each in effect.changes.items()}
                    update(wordings, effect.changes)
                effects[step.commit] = effect
                advance(1)
                yield effect.changes if effect is not before else {}

    def _effect(
        self, step: Step, held: set[str], tree: Tree, old: Mapping[str, Wording], before: _Effect, whole: bool
    ) -> _Effect:
        changed, files = held.intersection(step.edits), held.intersection(tree)

        if not whole and not files <= changed:
            reading = self._read(changed & files, tree)
            # A file that is read alone may take the ids that it only mentions for its own.
            places = {(old[name].row["path"], row["path"]) for name, row in reading.rows.items() if name in old}
            whole = reading.is_entangled or any(was != now and was not in changed for was, now in places)
        if whole := whole or files <= changed:
            reading = self._read(files, tree)
        # The requirements of a file that cannot be read stay as they were.
        gone = (
            name
            for name, each in old.items()
            if (whole or each.row["path"] in changed) and each.row["path"] not in reading.unreadable
        )
        changes: Changes = dict.fromkeys(name for name in gone if name not in reading.rows)
        for name, row in reading.rows.items():
            path = row["path"] or ""
            is_item_file = path.endswith(_STAMPED) and path in tree and Path(path).stem == name.rpartition(":")[2]
            stamps = stamps_in(self._history.content(tree[path]), Path(path)) if is_item_file else Stamps({}, "", "")
            row = {column: row[column] for column in _KEPT}
            if (digest := _digest(repr((row, stamps)))) != (old[name].digest if name in old else None):
                late = step.commit * (name not in old and path in before.unreadable)
                changes[name] = Wording(watched_hash(row, self._settings), digest, _masked(row), stamps, late)
        asked = reading.asked.union(() if whole else before.asked)
        unreadable = reading.unreadable.union(() if whole else set(before.unreadable) - changed)
        return _Effect(changes, sorted(asked), sorted(unreadable), reading.is_entangled)

    def _read(self, paths: set[str], tree: Tree) -> Reading:
        """Read some files, unless a recent commit had the same ones, as the branch of a merge mostly has."""
        for files, consulted, reading in self._recent:
            if files == paths and all(tree.get(path) == blob for path, blob in consulted.items()):
                return reading
        reading = self._source.read(sorted(paths), tree, self._history, self._settings)
        self._recent.appendleft((paths, {path: tree.get(path) for path in paths | reading.asked}, reading))
        return reading


def update(held: dict[Any, Any], changes: Mapping[Any, Any]) -> None:
    """Apply changes to a dictionary. None deletes a key."""
    for key, value in changes.items():
        if value is None:
            held.pop(key, None)
        else:
            held[key] = value


def _restored(values: Sequence[Any]) -> Wording:
    return Wording(values[0], values[1], values[2], Stamps(*values[3]), values[4])


def _masked(row: dict[str, Any]) -> dict[str, Any]:
    texts = {name: masked(row[name]) for name in ("title", "text")}
    return row | texts | {"attributes": list(map(masked, row["attributes"]))}


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:32]
