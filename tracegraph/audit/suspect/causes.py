"""Finds the edit in git's history that changed something which a link rests on, and words the change."""

from collections.abc import Iterator, Mapping
from difflib import unified_diff
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from tracegraph.audit.doubts import where_changed
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.suspect.differences import Difference
from tracegraph.audit.timeline import Change, Timeline
from tracegraph.git.diffs import Edit, edits_between
from tracegraph.graph.refs import Ref
from tracegraph.loaders.code.languages import is_code
from tracegraph.loaders.secrets import masked, syntax_of
from tracegraph.versions.attributes import attribute_changes, watched_attributes
from tracegraph.versions.basis import ITSELF, last_name
from tracegraph.versions.earlier import source_text
from tracegraph.versions.parts import Part, name_in_file, parts_of

_FILES_KEPT = 200
_EDITS_SEARCHED = 500
_LONGEST_VALUE = 60
_LONGEST_DIFF = 200
_LONGEST_LINE = 400
_LINES_COMPARED = 5000


class Cause(NamedTuple):
    """`words` say what changed and in which commit. `changed` is the artifact, under its old id if it is gone."""

    words: str
    changed: Ref | None = None
    commit: str | None = None
    diff: str | None = None


class Causes:
    def __init__(self, snapshot: Snapshot, timeline: Timeline) -> None:
        self._snapshot, self._timeline, self._history = snapshot, timeline, snapshot.history
        self._parts = lru_cache(_FILES_KEPT)(parts_of)
        self.of_code = cache(self._of_code)

    def of_attribute(
        self,
        requirement: Ref,
        then: Mapping[str, str],
        name: str,
        since: str | None,
        now: Mapping[str, str] | None = None,
    ) -> Cause:
        """Explain how one of a requirement's attributes differs from what it was `then`."""
        snapshot, row = self._snapshot, self._snapshot.artifacts[requirement]
        now, change = now or watched_attributes(row, snapshot.settings), None
        for edit in self._edits_of(row["path"] or "", since):
            old = snapshot.old_requirements.rows(edit.old_path, edit.old_blob).get(requirement.id)
            if old and name not in attribute_changes(then, held := watched_attributes(old, snapshot.settings)):
                change, then = Change("Requirement", edit, requirement.id, None), held
                break
        words, commit = (
            attribute_changes(then, now).get(name, f"{name} changed"),
            change.edit.commit if change else None,
        )
        diff = diff_of(*(masked(f"{name}: {each[name]}") if name in each else "" for each in (then, now)))
        return Cause(masked(words) + where_changed(change, commit), requirement, commit, diff)

    def _of_code(self, difference: Difference, since: str | None) -> Cause:
        kind, element = difference.kind, difference.element
        changed = Ref.of("CodeElement", element) if element else None
        name = f"`{(difference.name or name_in_file(element or '')).partition('(')[0]}`"
        if kind == "unknown":
            lost = f"{name} has lost its own links, and it or code that it reaches changed"
            return Cause(lost if element else "Some of the farther code that it reaches changed", changed)
        path = self._snapshot.dependencies.path(element) if element else ""
        now = self._parts(path, self._snapshot.artifacts.source(path)).get(element) if element else None
        edit, old = self._edit_behind(difference, path, since)
        change = edit and Change("CodeElement", edit, Ref.of("CodeElement", element or "").fragment, None)
        commit = self._timeline.commit_of(change) if change else None
        was, shown = self._shown(old), self._shown(now)
        changed = changed or (Ref.of("CodeElement", old.element.id) if old else None)
        diff = diff_of(was.text if was else "", shown.text if shown else "") if old or kind == "new" else None
        return Cause(f"{name} {_what(kind, was, shown)}{where_changed(change, commit)}", changed, commit, diff)

    def _edit_behind(self, difference: Difference, path: str, since: str | None) -> tuple[Edit | None, Part | None]:
        """Return the latest edit that ended the recorded version, with that version, or that added a new definition."""
        name = difference.name or name_in_file(difference.element or "")
        word = last_name(name) if difference.name != ITSELF else ""

        def versions(path: str, text: str) -> list[Part]:
            parts = self._parts(path, text).values() if word in text else ()
            named = (each for each in parts if difference.name == ITSELF or name_in_file(each.element.id) == name)
            return [each for each in named if difference.kind == "new" or each.hash in difference.before]

        elsewhere = self._edits_since(since) if difference.kind != "new" and word else ()
        for edits in (self._edits_of(path, since), elsewhere):
            for edit in edits:
                old = versions(edit.old_path, source_text(edit.old_path, self._history.content(edit.old_blob)))
                if difference.kind == "new" and not old:
                    return edit, None
                if difference.kind != "new" and len(old) > (len(versions(edit.path, self._after(edit))) if old else 0):
                    return edit, old[0]
        return None, None

    def _after(self, edit: Edit) -> str:
        if edit.commit:
            return source_text(edit.path, self._history.content(edit.blob))
        return self._snapshot.artifacts.source(edit.path) if edit.path in self._snapshot.dependencies else ""

    def _edits_of(self, path: str, since: str | None) -> Iterator[Edit]:
        """Yield a file's edits after a commit, the newest first. What is not committed counts as one."""
        edits, age = self._timeline.edits_of(path), self._timeline.age
        yield from [Edit(None, path, path, edits[0].blob, None)] if edits else []
        yield from (each for each in edits if not since or age(each.commit) < age(since))

    def _edits_since(self, since: str | None) -> Iterator[Edit]:
        age = self._timeline.age
        later = (each for each in self._timeline.edits if not since or age(each.commit) < age(since))
        edits = list(islice((e for e in (*self._uncommitted, *later) if is_code(e.old_path)), _EDITS_SEARCHED))
        self._history.content(edits[0].old_blob if edits else None, [each.old_blob for each in edits])
        yield from edits

    @cached_property
    def _uncommitted(self) -> list[Edit]:
        return edits_between(self._history.folder, self._history.head) if self._history.head else []

    def _shown(self, part: Part | None) -> Part | None:
        """Return the part with its secrets masked."""
        if part is None:
            return None
        path = part.element.path
        return self._parts(path, _masked_source(path, part.source)).get(part.element.id)


@lru_cache(_FILES_KEPT)
def _masked_source(path: str, text: str) -> str:
    return masked(text, syntax_of(path))


def _what(kind: str, old: Part | None, new: Part | None) -> str:
    if kind == "new":
        return "became a dependency"
    if kind == "gone":
        return "was removed" if old else "is no longer reached"
    if new and new.is_dead and not (old and old.is_dead):
        return "became dead code"
    if old is None or new is None:
        return "changed"
    was, now = old.element.contract, new.element.contract
    if was.conditions != now.conditions:
        before, after = (" && ".join(each.conditions) or "none" for each in (was, now))
        return f"had its condition changed from {before} to {after}"
    is_short = all(each and len(each) <= _LONGEST_VALUE for each in (was.value, now.value))
    return f"changed from {was.value} to {now.value}" if is_short and was.value != now.value else "changed"


def diff_of(before: str, after: str) -> str | None:
    """Return the lines that differ with two around them, as in a patch, but without line numbers."""
    old, new = (each.splitlines()[:_LINES_COMPARED] for each in (before, after))
    hunks = islice(unified_diff(old, new, n=2, lineterm=""), 3, None)
    lines = ["..." if each.startswith("@@") else each[:_LONGEST_LINE].rstrip() for each in hunks]
    cut = [f"... and {len(lines) - _LONGEST_DIFF:,} more lines"] * (len(lines) > _LONGEST_DIFF)
    return "\n".join([*lines[:_LONGEST_DIFF], *cut]) or None
