"""Finds the confirmed links that a change has put in doubt: to an end, or to what an end rests on."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property, partial

from tracegraph.audit.doubts import Suspect, short_name, where_changed
from tracegraph.audit.records import is_record
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.suspect.causes import Cause, Causes, diff_of
from tracegraph.audit.suspect.differences import Comparison, Difference
from tracegraph.audit.suspect.recorded import Records
from tracegraph.audit.timeline import Change, Timeline
from tracegraph.decisions.file import Decision
from tracegraph.decisions.layer import DecidedLink
from tracegraph.decisions.signing import ENDS, has_dependencies
from tracegraph.graph.refs import Ref
from tracegraph.graph.state import READER
from tracegraph.loaders.code.languages import language_of
from tracegraph.versions.attributes import attribute_changes
from tracegraph.versions.basis import Bases, last_name
from tracegraph.versions.fingerprints import hash_of, text_tokens

_CALLS_NAMED = 3


class ConfirmedLinks:
    """The confirmed links of a snapshot. Get it with `snapshot.once(ConfirmedLinks)`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._timeline = snapshot, Timeline(snapshot)
        self._records, self.causes = Records(snapshot, self._timeline), Causes(snapshot, self._timeline)
        confirmed = (each for each in snapshot.decided_links if each.latest.verdict == "confirm")
        self._links = [each for each in confirmed if not any(map(is_record, each.pair))]
        self._reach = cache(lambda code: snapshot.dependencies.reach(code, snapshot.linked_code))

    @cached_property
    def compare(self) -> Comparison:
        return Comparison(Bases(self._snapshot.dependencies, self._snapshot.linked_code), self._records.watched_by)

    @cached_property
    def suspects(self) -> list[Suspect]:
        """One suspect for each thing that differs from what was confirmed, for each link."""
        ends = {end for link in self._links for end in link.pair if end not in link.gone}
        hashes = self._snapshot.artifacts.hashes(ends)
        if reaches := [self._reach(each.id) for each in ends if has_dependencies(each)]:
            self._snapshot.dependencies.hashes({each for it in reaches for each in (*it.own, *it.dependencies)})
        return [
            Suspect(
                link.source, link.target, "confirmed", cause.changed or end, state, cause.commit, message, cause.diff
            )
            for link in self._links
            for name, end in zip(ENDS, (link.source, link.target), strict=True)
            for cause, state in self.changes(link.latest, name, end, hashes.get(end))
            for message in [f"{cause.words}, after {_confirmed(link.latest)}."]
        ]

    @cached_property
    def unwatched(self) -> dict[tuple[Ref, Ref], list[str]]:
        """For each link that has any, the sentences that say what it rests on but cannot watch."""
        found = {(link.source, link.target): list(self._unwatched(link)) for link in self._links if not link.gone}
        return {pair: sentences for pair, sentences in found.items() if sentences}

    def lacks_record(self, link: DecidedLink) -> bool:
        """Return whether a decision has only its ends' hashes, and git cannot tell what it rested on."""
        decision, records = link.latest, self._records
        return not decision.rests_on and any(
            (has_dependencies(end) and records.basis(decision, name) is None)
            or (end.label == "Requirement" and records.attributes(decision, name, end) is None)
            for name, end in zip(ENDS, (link.source, link.target), strict=True)
        )

    @cached_property
    def without_record(self) -> dict[tuple[Ref, Ref], str]:
        """For each link whose dependencies are unknown, the sentence that says so."""
        return {
            (link.source, link.target): (
                f"The link's dependencies are unwatched: {_confirmed(link.latest)} without a record of them, and "
                f"{self._why_unknown(link.latest.commit)}. Confirm it again."
            )
            for link in self._links
            if not link.gone and self.lacks_record(link)
        }

    def _why_unknown(self, commit: str | None) -> str:
        if not commit:
            return "outside git"
        lack = "does not have both ends" if self._snapshot.history.has(commit) else "is not in this clone"
        return f"its commit {commit[:10]} {lack}"

    def _unwatched(self, link: DecidedLink) -> Iterator[str]:
        if sentence := self.without_record.get((link.source, link.target)):
            yield sentence
        for end in filter(has_dependencies, (link.source, link.target)):
            if sentence := unfollowed_calls(self._snapshot, end):
                yield sentence

    def changes(self, decision: Decision, name: str, end: Ref, now: str | None) -> Iterator[tuple[Cause, str | None]]:
        """Yield each change to one end or to what it rests on, with its state."""
        snapshot = self._snapshot
        if now is None:
            yield self._of_end(end, self._timeline.removal(end)), None
            return
        then = getattr(decision, f"{name}_hash")
        is_changed = then not in (None, now) and not _is_only_read_anew(snapshot, end, decision)
        found = self._differences(decision, name, end) if has_dependencies(end) else []
        if is_changed and has_dependencies(end):
            own = set(self._reach(end.id).own)
            is_changed = not self._is_judged_by_record(decision, name, end) or any(
                each.element in own for each in found
            )
            found = [each for each in found if not is_changed or (each.kind == "changed" and each.element not in own)]
        if is_changed:
            yield self._of_end(end, _first_change(snapshot, self._timeline, end, then, decision.commit)), now
        if end.label == "Requirement" and (held := self._records.attributes(decision, name, end)) is not None:
            attributes = self._records.attributes_today(end)
            for each in attribute_changes(held, attributes):
                state = hash_of([each, *text_tokens(attributes.get(each, ""))])
                yield self.causes.of_attribute(end, held, each, decision.commit, attributes), state
        for difference in found:
            cause = self.causes.of_code(difference._replace(state=None), decision.commit)
            yield cause, difference.state and hash_of([difference.name, difference.state])

    def _differences(self, decision: Decision, name: str, end: Ref) -> list[Difference]:
        if (basis := self._records.basis(decision, name)) is None:
            return []
        recall = partial(self._records.recall, decision.commit, Ref(getattr(decision, name)).id)
        return self.compare([end.id], basis, recall, True, partial(self._records.names_in, decision.commit))

    def _is_judged_by_record(self, decision: Decision, name: str, end: Ref) -> bool:
        """Return whether the end may be tidied up without a new confirmation. A doc may quote any of its words."""
        is_function = self._snapshot.artifacts[end]["kind"] in ("function", "method")
        return is_function and Ref(decision.source).label == "Requirement" and self._records.is_exact(decision, name)

    def _of_end(self, end: Ref, change: Change | None) -> Cause:
        artifacts, commit = self._snapshot.artifacts, self._timeline.commit_of(change) if change else None
        what = f"{'changed' if end in artifacts else 'was removed'}{where_changed(change, commit)}"
        words = f"{short_name(end)} {'is untracked or excluded now' if _is_left_out(self._snapshot, end) else what}"
        if change is None or change.before is None or (end in artifacts and artifacts[end].get("kind") == "package"):
            return Cause(words, end, commit)
        now = artifacts.version(end).shown() if end in artifacts else ""
        return Cause(words, end, commit, diff_of(change.before.shown(), now))


def unfollowed_calls(snapshot: Snapshot, code: Ref) -> str | None:
    """Say which calls from some code, or from what it rests on, could not be followed. That holds for any link."""
    dependencies, language = snapshot.dependencies, language_of(code.path)
    if has_dependencies(code) and not language.has_calls:
        return f"Calls in {language.name} are not followed, so what {short_name(code)} reaches is not watched."
    if not (calls := dependencies.unfollowed(dependencies.reach(code.id, snapshot.linked_code))):
        return None
    named = [f"`{name}` in {caller.rpartition('::')[2].partition('(')[0]}" for caller, name in calls[:_CALLS_NAMED]]
    more = f" and {len(calls) - _CALLS_NAMED:,} more" * (len(calls) > _CALLS_NAMED)
    return f"Calls that could not be followed, and so are not watched: {', '.join(named)}{more}."


def _confirmed(decision: Decision) -> str:
    return f"{decision.by or 'somebody'} confirmed the link on {decision.time:%Y-%m-%d}"


def _is_only_read_anew(snapshot: Snapshot, end: Ref, decision: Decision) -> bool:
    """Return whether a requirement's hash differs only because an earlier release read the same source less exactly."""
    is_upgraded = decision.reader < READER and snapshot.is_read_by_this_release
    if end.label != "Requirement" or not is_upgraded or not decision.commit:
        return False
    history, path = snapshot.history, snapshot.artifacts[end]["path"] or ""
    blob = f"{decision.commit}:{path}"
    if (content := history.content(blob)) and content == history.content(history.working_file(path)):
        return True
    then = snapshot.old_requirements.versions(path, blob).get(end.id)
    return then is not None and then.hash == snapshot.artifacts.version(end).hash


def _is_left_out(snapshot: Snapshot, end: Ref) -> bool:
    """Return whether the artifact's file is still on disk, although the graph has nothing from it."""
    label, path = end.label, end.path
    is_gone = label in ("CodeElement", "Doc") and end not in snapshot.artifacts
    if not is_gone or snapshot.artifacts.versions_in(label, path):
        return False
    return bool(snapshot.history.content(snapshot.history.working_file(path)).strip())


def _first_change(
    snapshot: Snapshot, timeline: Timeline, end: Ref, then: str | None, since: str | None
) -> Change | None:
    """Return the change that ended the confirmed version, or the latest change if git never had that version."""
    if snapshot.artifacts[end].get("kind") == "package":
        latest = (next(timeline.changes(file), None) for file in snapshot.artifacts.files_under(end))
        return min(filter(None, latest), key=lambda each: timeline.age(each.edit.commit), default=None)
    changes: list[Change] = []
    for change in timeline.changes(end):
        changes.append(change)
        if change.before and change.before.hash == then:
            # A rename alone would have raised nothing, so the first edit after it is the one to name.
            while len(changes) > 1 and _only_renames(snapshot, changes[-1], changes[-2]):
                changes.pop()
            return replace(changes[-1], before=change.before)
        if since and timeline.age(change.edit.commit) >= timeline.age(since):
            break
    return next(iter(changes), None)


def _only_renames(snapshot: Snapshot, change: Change, following: Change) -> bool:
    """Return whether an edit of code only gave new names, each in place of one that nothing defines any more."""
    if change.label != "CodeElement" or not change.before or not following.before:
        return False
    old, new = change.before.tokens, following.before.tokens
    pairs = {(was, now) for was, now in zip(old, new, strict=False) if was != now}
    taken = {*new, *map(last_name, snapshot.dependencies.names)}
    is_renamed = (
        was.isidentifier() and now.isidentifier() and was not in taken and now not in old for was, now in pairs
    )
    return len(old) == len(new) and all(is_renamed)
