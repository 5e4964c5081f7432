"""Finds when an artifact's content changed in git's history. Reformatting and renames do not count."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from tracegraph.audit.snapshot import Snapshot
from tracegraph.git.diffs import Edit, edits_along
from tracegraph.graph.refs import Ref
from tracegraph.versions.files import Version, successor

_READ_AHEAD = 40


@dataclass(frozen=True)
class Change:
    """An edit that changed the artifact at `key` in its file. `before` is None if the edit added the artifact."""

    label: str
    edit: Edit
    key: str
    before: Version | None


class Timeline:
    """The edits on the main line, where a merge stands for its branch. Uncommitted changes are the newest edit."""

    def __init__(self, snapshot: Snapshot, revisions: str | None = None) -> None:
        # The package of `Documents` imports this module.
        from tracegraph.audit.drift.documents import Documents

        self._snapshot = snapshot
        self._history = snapshot.history
        self._revisions = revisions or snapshot.history.head
        self._requirements = snapshot.old_requirements
        documents = Documents(snapshot)
        self._holds = cache(lambda doc, blob: documents.holds(self._document(doc, blob), doc))
        self._branches: dict[str, Timeline] = {}

    @cached_property
    def edits(self) -> list[Edit]:
        return edits_along(self._history.folder, self._revisions) if self._revisions else []

    def edits_of(self, path: str) -> list[Edit]:
        """Return the edits of the file that has this path today, the newest first."""
        return self._by_file.get(path, [])

    def age(self, commit: str | None) -> int:
        """Return a number that is larger for older commits."""
        return self._ages.get(commit, len(self.edits)) if commit else -1

    def changes(self, artifact: Ref, docs: Sequence[Ref] = ()) -> Iterator[Change]:
        """Yield an artifact's changes, the newest first. There are none if git does not track the artifact.

        With `docs`, stop at the first change after which all those sections were certainly edited.
        """
        label, artifacts = artifact.label, self._snapshot.artifacts
        if label == "Requirement":
            path, key = artifacts[artifact]["path"] or "", artifact.id
            now = {key: artifacts.version(artifact)}
        else:
            path, key = artifact.path, artifact.fragment
            now = artifacts.versions_in(label, path)
        if label not in ("Requirement", "Doc", "CodeElement") or not (edits := self._by_file.get(path)):
            return
        is_unread = label == "Requirement" and key not in self._versions(label, path, edits[0].blob)
        if is_unread and self._history.content(edits[0].blob) == self._history.content(
            self._history.working_file(path)
        ):
            # Some formats cannot be read a file at a time. The file's last edit is then the best answer.
            yield Change(label, edits[0], key, None)
        else:
            yield from self._walk(label, [Edit(None, path, path, edits[0].blob, None), *edits], key, now, docs)

    def removal(self, artifact: Ref) -> Change | None:
        """Return the edit that removed an artifact which the graph lacks."""
        label, path, key = artifact.label, artifact.path, artifact.fragment
        if label == "Requirement":
            paths, key = self._requirements.files_that_may_have_held(artifact.id), artifact.id
        else:
            paths = [path if self._snapshot.artifacts.versions_in(label, path) else self._history.renamed(path) or path]
        for path in paths:
            edits = self._by_file.get(path, [])
            for edit in [Edit(None, path, path, edits[0].blob, None), *edits] if edits else []:
                if before := self._versions(label, edit.old_path, edit.old_blob).get(key):
                    return Change(label, edit, key, before)
        return None

    def untouched_since(self, doc: Ref, commit: str | None) -> bool:
        """Return whether a section already had its present text before that commit."""
        path, blob = self._file_before(doc, commit)
        if (answer := self._holds(doc, blob)) is not None:
            return answer
        now = self._snapshot.artifacts.version(doc)
        return any(each.hash == now.hash for each in self._versions("Doc", path, blob).values())

    def document_before(self, doc: Ref, commit: str | None) -> bytes:
        """Return the whole file of a section as it was before that commit."""
        return self._document(doc, self._file_before(doc, commit)[1])

    def _document(self, doc: Ref, blob: str | None) -> bytes:
        """Read a version of a section's file. Its neighbours are read too, since starting git is what costs time."""
        blobs = [edit.old_blob for edit in self._by_file.get(doc.path, [])]
        first = blobs.index(blob) // _READ_AHEAD * _READ_AHEAD if blob in blobs else 0
        return self._history.content(blob, blobs[first : first + _READ_AHEAD])

    def _file_before(self, artifact: Ref, commit: str | None) -> tuple[str, str | None]:
        path = artifact.path
        edits = self._by_file.get(path, [])
        if since := [edit for edit in edits if self.age(edit.commit) <= self.age(commit)]:
            return since[-1].old_path, since[-1].old_blob
        return path, edits[0].blob if edits else None

    def commit_of(self, change: Change) -> str | None:
        """Return the commit that made a change. For a merge, that is the commit on the merged branch."""
        edit = change.edit
        parents = self._snapshot.artifacts.of("Commit").get(edit.commit or "", {}).get("parents") or []
        if len(parents) < 2:
            return edit.commit
        revisions = f"{parents[0]}..{parents[1]}"
        branch = self._branches.setdefault(revisions, Timeline(self._snapshot, revisions))
        for each in branch._by_file.get(edit.path, []):
            old, new = (
                self._versions(change.label, *side).get(change.key)
                for side in ((each.old_path, each.old_blob), (each.path, each.blob))
            )
            if (old and old.hash) != (new and new.hash) and not branch._is_sync(each.commit, parents[0]):
                return branch.commit_of(Change(change.label, each, change.key, old))
        return edit.commit

    def _is_sync(self, commit: str | None, main: str) -> bool:
        """Return whether a commit on a branch only merged the main line into it."""
        parents = self._snapshot.artifacts.of("Commit").get(commit or "", {}).get("parents") or []
        return len(parents) > 1 and not edits_along(self._history.folder, f"{main}..{parents[1]}")

    def _walk(
        self, label: str, edits: list[Edit], key: str, after: dict[str, Version], docs: Sequence[Ref]
    ) -> Iterator[Change]:
        for number, edit in enumerate(edits):
            ahead = [each.old_blob for each in edits[number + 1 : number + _READ_AHEAD]]
            if after[key].is_surely_in(self._history.content(edit.old_blob, ahead)):
                continue
            if docs and all(self._holds(doc, self._file_before(doc, edit.commit)[1]) is False for doc in docs):
                return
            before = self._versions(label, edit.old_path, edit.old_blob)
            if key not in before and edit.commit and label != "Requirement":
                # Skipped edits may have changed its neighbours, among which its old name is sought.
                after = self._versions(label, edit.path, edit.blob) | {key: after[key]}
            old_key = key if label == "Requirement" else successor(key, after, before)
            if old_key not in before or old_key is None:
                yield Change(label, edit, key, None)
                return
            if before[old_key].hash != after[key].hash:
                yield Change(label, edit, key, before[old_key])
            key, after = old_key, before

    def _versions(self, label: str, path: str, blob: str | None) -> dict[str, Version]:
        if label == "Requirement":
            return self._requirements.versions(path, blob)
        return self._history.versions(label, path, blob)

    @cached_property
    def _ages(self) -> dict[str | None, int]:
        return {edit.commit: age for age, edit in enumerate(self.edits)}

    @cached_property
    def _by_file(self) -> dict[str, list[Edit]]:
        """Return the edits of each file, under the latest name that the file had."""
        edits: dict[str, list[Edit]] = defaultdict(list)
        moved = self._history.uncommitted_renames if self._revisions == self._history.head else {}
        last_name = dict.fromkeys(moved.values(), "") | moved
        for edit in self.edits:
            name = last_name.get(edit.path, edit.path)
            edits[name].append(edit)
            if edit.old_path != edit.path:
                last_name |= {edit.path: "", edit.old_path: name}
        return {name: some for name, some in edits.items() if name}
