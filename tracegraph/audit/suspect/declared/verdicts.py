"""Judges each declared link by its dates, and says what changed since."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from tracegraph.audit.doubts import Suspect, short_name
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.suspect.causes import diff_of
from tracegraph.audit.suspect.declared.dating import Dating
from tracegraph.audit.suspect.declared.in_code import MARKER, TEST_NAME
from tracegraph.audit.suspect.declared.links import DeclaredLink, declared_links
from tracegraph.audit.suspect.declared.replay import Standing
from tracegraph.audit.suspect.declared.slots import Birth, Slot
from tracegraph.audit.timeline import Timeline
from tracegraph.graph.refs import Ref
from tracegraph.loaders.code.languages import is_code
from tracegraph.loaders.formats.places import portable
from tracegraph.versions.attributes import attribute_changes, watched_attributes
from tracegraph.versions.basis import last_name
from tracegraph.versions.files import Version, successor
from tracegraph.versions.fingerprints import hash_of, text_tokens
from tracegraph.versions.memory import Memory
from tracegraph.versions.wordings import Wording


class Verdicts:
    def __init__(self, snapshot: Snapshot, tracked: set[str], memory: Memory) -> None:
        self._snapshot, self._tracked = snapshot, tracked
        self._by_end = cache(self._index)
        self._links = declared_links(snapshot.stored)
        self._dating = Dating(snapshot, self._links, tracked, memory)
        self._standings, self._misread = self._dating.standings(), self._dating.misread(self._dating.timelines)

    def judged(self) -> tuple[list[Suspect], dict[str, list[tuple[Ref, Ref]]]]:
        """Return the suspects, and the links without a date by the reason."""
        suspects, undated = list(self._displaced()), defaultdict(list)
        for link in self._links:
            reasons = [self._untracked_source(link)]
            for end, other in (link.pair, link.pair[::-1]):
                if end.label == "Requirement" and (standing := self._standings.get(end.id)) and standing.wording:
                    slots = self._slots(link, end, other)
                    suspects += self._suspects(link, end, other, standing, slots)
                    reasons.append(self._gap(link, end, slots))
            if reason := next(filter(None, reasons), None):
                undated[reason].append(link.pair)
        return suspects, dict(undated)

    def _displaced(self) -> Iterator[Suspect]:
        by_file, linked = self._dating.displaced(), {link.pair for link in self._links}
        for source, target in (link.pair for link in self._links if by_file and link.target.label == "CodeElement"):
            for end, (was, commit, is_removed) in by_file.get((source.id, target.path), {}).items():
                marked = Ref.of("CodeElement", target.path + end)
                # A marker on a prototype links only the body, if that is in the same file.
                is_body = (source, marked) not in linked and last_name(short_name(marked)) == last_name(
                    short_name(target)
                )
                if target == marked or is_body:
                    what = f"{was[2:]}, which was removed" if is_removed else f"{was[2:]}, and was parted from it"
                    message = (
                        f"The marker stood on {what} {_where(commit)}. It now marks {end[2:] or 'the whole file'}. "
                        "Move or delete the marker, or confirm the link."
                    )
                    yield Suspect(source, target, "declared", target, hash_of([was]), commit or None, message)

    def _slots(self, link: DeclaredLink, end: Ref, other: Ref) -> list[Slot]:
        """Return the slots of a link. A marker on a prototype, or an id on a class of tests, stands somewhere else."""
        exact = self._by_end(end.id).get(other)
        if not exact and other.label == "Doc" and not link.table:
            # The tags in one document are not told apart by their sections.
            exact = self._by_end(end.id).get(Ref.of("CodeElement", other.path))
        if exact or other.label != "CodeElement" or link.table:
            return exact or []
        alive = [each for each in self._standings[end.id].slots if not each.is_gone]
        if link.is_from_report:
            around = (each for each in alive if each.declaration.way == TEST_NAME)
            return [each for each in around if other.startswith(tuple(each.declaration.end + sign for sign in ".:"))]
        markers = [each for each in alive if each.declaration.way == MARKER]
        return [each for each in markers if last_name(each.declaration.name) == last_name(short_name(other))] or markers

    def _index(self, requirement: str) -> dict[str, list[Slot]]:
        by_end = defaultdict(list)
        for slot in (each for each in self._standings[requirement].slots if each.births):
            by_end[slot.declaration.end].append(slot)
        return by_end

    def _suspects(
        self, link: DeclaredLink, end: Ref, other: Ref, now: Standing, slots: list[Slot]
    ) -> Iterator[Suspect]:
        """A link that is declared in several ways is as old as the oldest of them."""
        assert now.wording
        births = (slot.births for slot in slots if slot.births)
        if old := [min(some) for some in births if all(each.hash != now.wording.hash for each in some)]:
            birth = min(old)
            then = next(e for e in self._dating.timelines.versions[end.id].values() if e.hash == birth.hash)
            what, diff = self._difference(then, now.wording)
            message = _said(
                f"{end.id}: {what}{', most recently' * (now.changed_from != birth.hash)}", now.changed_in, birth
            )
            yield Suspect(*link.pair, "declared", end, now.wording.hash, now.changed_in or None, message, diff)
        elif slots and self._snapshot.settings.watch_tagged_code and other.label == "CodeElement":
            yield from self._changed_code(link, other, sorted(each for slot in slots for each in slot.births))

    def _difference(self, then: Wording, now: Wording) -> tuple[str, str | None]:
        old, new = (watched_attributes(each.row, self._snapshot.settings) for each in (then, now))
        attributes = attribute_changes(old, new)
        texts = [name for name in ("title", "text") if text_tokens(then.row[name]) != text_tokens(now.row[name])]
        # Nothing shows if only a secret changed, since both versions have it masked.
        parts = [f"the {' and the '.join(texts or ['text'])} changed"] * bool(texts or not attributes)
        before, after = (
            "\n".join(
                [*(row[name] for name in texts), *(f"{name}: {held[name]}" for name in attributes if name in held)]
            )
            for row, held in ((then.row, old), (now.row, new))
        )
        return " and ".join([*parts, *attributes.values()]), diff_of(before, after)

    def _changed_code(self, link: DeclaredLink, code: Ref, births: Sequence[Birth]) -> Iterator[Suspect]:
        artifacts = self._snapshot.artifacts
        if artifacts[code]["kind"] == "package" or not all(each.commit for each in births):
            return
        now, earlier = artifacts.version(code), [self._code_at(code, each) for each in births]
        if all(each is None or each.hash != now.hash for each in earlier):
            change = next(self._timeline.changes(code), None)
            commit = self._timeline.commit_of(change) if change else None
            diff = diff_of(earlier[0].shown(), now.shown()) if earlier[0] else None
            message = _said(f"{short_name(code)} changed", commit, births[0])
            yield Suspect(*link.pair, "declared", code, now.hash, commit, message, diff)

    def _code_at(self, code: Ref, birth: Birth) -> Version | None:
        """Return the code as it was when its link was declared. Only a marker knows the name that it had then."""
        today, history = self._snapshot.artifacts.versions_in(code.label, code.path), self._snapshot.history
        was = Ref(birth.end) if birth.end.startswith("CodeElement:") else code
        for end in (was, code) if was.fragment or not code.fragment else (code,):
            earlier = (each.old_path for each in self._timeline.edits_of(end.path))
            for path in dict.fromkeys([end.path, *earlier]):
                held = history.versions(code.label, path, f"{birth.commit}:{path}")
                key = end.fragment if end.fragment in held else successor(code.fragment, today, held)
                # A marker on a prototype links the body too, which is in another file.
                if key is not None and held[key].kind == today[code.fragment].kind:
                    return held[key]
        return None

    def _untracked_source(self, link: DeclaredLink) -> str | None:
        rows = [self._dating.rows[end.id] for end in link.pair if end.label == "Requirement"]
        paths = [
            *(row["path"] for row in rows),
            link.table and portable(Path(link.table), self._snapshot.history.folder),
        ]
        if not link.table and link.target.label == "CodeElement" and is_code(link.target.path):
            paths.append(link.target.path)
        if path := next((each for each in paths if each and each not in self._tracked), None):
            return f"git does not track {path}, so its links have no date."
        if row := next((each for each in rows if each["id"] in self._misread), None):
            return f"The files in git do not give the requirements of {row['path']}, so their links have no date."
        return None

    def _gap(self, link: DeclaredLink, end: Ref, slots: list[Slot]) -> str | None:
        """Say why the history of a tracked requirement does not show when its link was declared."""
        if not slots:
            where = "a test report" if link.is_from_report else "a source"
            return f"Links that only {where} outside git's history declares have no date."
        first = next(iter(self._dating.timelines.versions[end.id].values()))
        if first.first_read_in and any(each.commit == first.first_read_in for slot in slots for each in slot.births):
            return f"The versions of {first.row['path']} before {first.first_read_in[:10]} cannot be read."
        return None

    @cached_property
    def _timeline(self) -> Timeline:
        return Timeline(self._snapshot)


def _said(change: str, commit: str | None, birth: Birth) -> str:
    return f"{change} {_where(commit)}, after the link was declared {_where(birth.commit)}."


def _where(commit: str | None) -> str:
    return f"in {commit[:10]}" if commit else "in the working tree"
