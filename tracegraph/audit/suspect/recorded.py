"""Gives what each decision rested on: from its own record, or for an older one from the commit that it names."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from functools import cache, cached_property

from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.timeline import Timeline
from tracegraph.decisions.file import Decision
from tracegraph.decisions.signing import ENDS, has_dependencies, recorded_basis
from tracegraph.graph.refs import Ref
from tracegraph.graph.state import READER
from tracegraph.versions.attributes import attribute_changes, only_watched, watched_attributes
from tracegraph.versions.basis import ITSELF, Bases, Basis, Entry, RecordedStops, digest
from tracegraph.versions.earlier import Code, EarlierCode, family_of
from tracegraph.versions.parts import name_in_file

_Ends = list[tuple[Decision, str]]


class Records:
    """An `end` is `source` or `target`. A record is None if the decision lacks it and git cannot supply it."""

    def __init__(self, snapshot: Snapshot, timeline: Timeline) -> None:
        self._snapshot, self._timeline = snapshot, timeline
        self.watched_by = cache(self._watched_by)
        self.names_in = cache(self._names_in)

    def basis(self, decision: Decision, end: str) -> Basis | None:
        """Return what the code at one end rested on. A record that another release made yields to its commit."""
        held = recorded_basis(decision, end)
        return held if held and decision.reader == READER else self._worked_out.get((decision.id, end), held)

    def is_exact(self, decision: Decision, end: str) -> bool:
        """Return whether `basis` is certainly of the version that was confirmed, which a commit may not have."""
        if decision.rests_on and decision.reader == READER:
            return "code" in decision.rests_on.get(end, {})
        code = Ref(getattr(decision, end))
        commit = self._commit_with(decision, end, code)
        if commit is None or (decision.id, end) not in self._worked_out:
            return False
        then = self._snapshot.history.versions(code.label, code.path, f"{commit}:{code.path}").get(code.fragment)
        return then is not None and then.hash == getattr(decision, f"{end}_hash")

    def recall(self, commit: str | None, element: str, stops: Container[str]) -> set[Entry] | None:
        """Return all that an end rested on at a commit, up to the stops."""
        code = self._earlier.at(commit, Ref.of("CodeElement", element).path)
        if code is None or element not in code.dependencies:
            return None
        return set(Bases(code.dependencies, ()).entries(code.dependencies.reach(element, stops), is_end=True))

    def attributes(self, decision: Decision, end: str, requirement: Ref) -> Mapping[str, str] | None:
        """Return the watched attributes that the requirement had, which is known under that id today."""
        snapshot, row = self._snapshot, self._snapshot.artifacts[requirement]
        path, settings, history = row["path"] or "", snapshot.settings, snapshot.history
        if decision.rests_on and "attributes" in (record := decision.rests_on.get(end, {})):
            return only_watched(record["attributes"], path, settings)
        if not decision.commit or not self._earlier.has(decision.commit):
            return None
        now, today = self.attributes_today(requirement), history.working_file(path)
        names = dict.fromkeys([path, *(each.old_path for each in self._timeline.edits_of(path))])
        for name in names:
            blob = f"{decision.commit}:{name}"
            if (content := history.content(blob)) and content == history.content(today):
                return now
            if then := snapshot.old_requirements.rows(name, blob).get(Ref(getattr(decision, end)).id):
                # A file that is read by itself lacks what its neighbours add, so today's is read in that way too.
                alone = snapshot.old_requirements.rows(path, today).get(requirement.id) or row
                old, new = (watched_attributes(each, settings) for each in (then, alone))
                changed = attribute_changes(old, new)
                kept = {name: value for name, value in now.items() if name not in changed}
                return kept | {name: old[name] for name in changed if name in old}
        return None

    def attributes_today(self, requirement: Ref) -> dict[str, str]:
        """Return a requirement's watched attributes. The first release stored none, so its file then gives them."""
        snapshot, row = self._snapshot, self._snapshot.artifacts[requirement]
        if row["layer"] in snapshot.first_format_layers and (path := row["path"]):
            rows = snapshot.old_requirements.rows(path, snapshot.history.working_file(path))
            return watched_attributes(rows.get(requirement.id, row), snapshot.settings)
        return watched_attributes(row, snapshot.settings)

    def _watched_by(self, element: str) -> set[Entry]:
        """Return every version that somebody has confirmed of an element, and of what it rests on."""
        entries = set[Entry]()
        for decision, end in self._confirmations.get(element, ()):
            if basis := self.basis(decision, end):
                entries |= basis.entries | self._unnamed(decision, end, basis)
        return {(name_in_file(element) if name == ITSELF else name, value) for name, value in entries}

    def _names_in(self, commit: str | None, path: str) -> set[str]:
        """Return the names that a file defined at a commit."""
        versions = self._snapshot.history.versions("CodeElement", path, commit and f"{commit}:{path}")
        return set(map(name_in_file, versions))

    def _unnamed(self, decision: Decision, end: str, basis: Basis) -> set[Entry]:
        """Return the entries for which a record has only one hash, if its commit has just those."""
        element, stops = Ref(getattr(decision, end)).id, RecordedStops(basis, self._snapshot.linked_code)
        recalled = self.recall(decision.commit, element, stops) if basis.more else None
        farther = {each for each in recalled or () if each[0] not in basis.code}
        return farther if digest(farther) == basis.more else set()

    @cached_property
    def _earlier(self) -> EarlierCode:
        snapshot = self._snapshot
        return EarlierCode(snapshot.artifacts, snapshot.history, snapshot.dependencies)

    @cached_property
    def _confirmations(self) -> dict[str, _Ends]:
        """The confirmations of today's confirmed links to requirements, with those they replaced, by their code."""
        by_id, found = {each.id: each for each in self._snapshot.decisions}, defaultdict[str, _Ends](list)
        for link in self._snapshot.decided_links:
            if link.latest.verdict == "confirm" and link.source.label == "Requirement":
                chain = list(link.decisions)
                for each in chain:
                    chain += [by_id[name] for name in each.replaces if name in by_id and by_id[name] not in chain]
                found[link.target.id] += [(each, "target") for each in chain if each.verdict == "confirm"]
        return found

    @cached_property
    def _worked_out(self) -> dict[tuple[str, str], Basis]:
        """The bases that decisions do not hold, by decision and end. Each commit's code is resolved once."""
        snapshot, wanted = self._snapshot, defaultdict[tuple[str, str], _Ends](list)
        standing = [(link.latest, end) for link in snapshot.decided_links for end in ENDS]
        for decision, end in (*standing, *(each for some in self._confirmations.values() for each in some)):
            is_held = decision.rests_on and decision.reader == READER
            if decision.verdict != "confirm" or is_held or not has_dependencies(code := Ref(getattr(decision, end))):
                continue
            if commit := self._commit_with(decision, end, code):
                wanted[commit, family_of(code.path)].append((decision, end))
        found: dict[tuple[str, str], Basis] = {}
        for (commit, _), some in wanted.items():
            ends = {(decision.id, end): Ref(getattr(decision, end)) for decision, end in some}
            if then := self._earlier.at(commit, next(iter(ends.values())).path):
                bases = then.bases({each.id for each in ends.values()}, set(self._tagged_in(then)))
                found |= {key: bases[each.id] for key, each in ends.items() if each.id in bases}
        return found

    def _commit_with(self, decision: Decision, end: str, code: Ref) -> str | None:
        """Return the recorded commit, or the one that brought the confirmed version if it was not committed then."""
        history, commit, path = self._snapshot.history, decision.commit, code.path
        if not commit or not self._earlier.has(commit):
            return None
        age, hashed = self._timeline.age, getattr(decision, f"{end}_hash")
        edits = self._timeline.edits_of(path if path in self._snapshot.dependencies else history.renamed(path) or path)
        later = [each for each in reversed(edits) if age(each.commit) < age(commit)]
        if not later and history.content(f"{commit}:{path}"):
            return commit
        held = [(commit, f"{commit}:{path}"), *((each.commit, each.blob) for each in later)]
        versions = ((name, history.versions(code.label, path, blob).get(code.fragment)) for name, blob in held)
        return next((name for name, version in versions if version and version.hash == hashed), commit)

    def _tagged_in(self, then: Code) -> Iterable[str]:
        """Yield the code with a declared link today whose file named that requirement then too."""
        for requirement, element in self._declared:
            if requirement.rpartition(":")[2] in then.texts.get(element.partition("::")[0], ""):
                yield element

    @cached_property
    def _declared(self) -> list[tuple[str, str]]:
        ends = {"source_label": "Requirement", "target_label": "CodeElement"}
        links = self._snapshot.graph.select("TRACES", "source", "target", origin="declared", **ends).rows()
        return [(requirement, code) for requirement, code in links if code in self._snapshot.linked_code]
