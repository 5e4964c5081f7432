"""Finds the artifacts whose content a range of commits changes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tracegraph.audit.affected_tests.unfollowed import is_test_data
from tracegraph.audit.impact import Change, Effect, Step
from tracegraph.audit.records import is_record
from tracegraph.audit.snapshot import Snapshot
from tracegraph.decisions.file import FILE_NAME as DECISIONS
from tracegraph.errors import TracegraphError
from tracegraph.git import GitError
from tracegraph.git.diffs import Edit, edits_between
from tracegraph.git.revisions import commits_in
from tracegraph.graph.refs import Ref
from tracegraph.settings import FILE_NAME as SETTINGS
from tracegraph.versions.files import Version, label_for


def touched_by(snapshot: Snapshot, revisions: str) -> Change:
    """Return the artifacts at which `impact` starts, and the edges that removed ones had. Reformatting is ignored."""
    history, artifacts, requirements = snapshot.history, snapshot.artifacts, snapshot.old_requirements
    if history.head is None:
        raise TracegraphError(f"--diff needs a git checkout of {snapshot.name}. Run this in one.")
    try:
        edits = edits_between(history.folder, revisions)
        is_committed = bool(re.search(r"\.\.|\^!$", revisions))
        span = revisions.replace("...", "..") if is_committed else f"{revisions}..HEAD"
        commits = commits_in(history.folder, span)
    except GitError as error:
        raise TracegraphError(f"{revisions} is no range of commits here, as main..HEAD would be. {error}") from error
    starts = {commit: Effect.ABOVE for commit in (Ref.of("Commit", sha) for sha in commits) if commit in artifacts}
    gone: dict[Ref, str] = {}
    other_files, moved_or_new = [], []
    requirement_files = {row["path"] for row in artifacts.of("Requirement").values()}
    for edit in edits:
        new = edit.blob or history.working_file(edit.path)
        if edit.path in requirement_files:
            sides = requirements.versions(edit.old_path, edit.old_blob), requirements.versions(edit.path, new)
            starts |= {Ref.of("Requirement", name): Effect.CHANGED for name in _differing(*sides)}
        elif label := "CodeElement" if Ref.of("CodeElement", edit.path) in artifacts else label_for(edit.path):
            before, after = (
                history.versions(label, edit.old_path, edit.old_blob),
                history.versions(label, edit.path, new),
            )
            keys = list(_differing(before, after))
            for key in keys:
                artifact = _today(snapshot, label, edit, key)
                if artifact in artifacts:
                    # What changed only through a part is reached from that part.
                    parts = [each for each in keys if each != key and each.startswith(f"{key}." if key else "::")]
                    is_own = not parts or _differs_outside(before, after, key, parts)
                    starts.setdefault(artifact, Effect.EDITED if is_own else Effect.ABOVE)
                elif key not in after:
                    starts[artifact] = Effect.EDITED
                    gone[artifact] = before[key].name if key and label == "CodeElement" else ""
                elif label == "CodeElement" and Ref.of(label, artifact.path) in artifacts:
                    moved_or_new.append(artifact.id)
            if label == "CodeElement" and edit.old_path != edit.path:
                moved_or_new += (edit.old_path, edit.path)
            is_unread = not (before or after) or ("" in after and _today(snapshot, label, edit, "") not in artifacts)
            other_files += [edit.path] * (is_unread if label == "CodeElement" else is_test_data(edit.path, True))
        elif edit.path.rpartition("/")[2] not in (DECISIONS, SETTINGS):
            other_files.append(edit.path)
    lost = _docs_naming(snapshot, gone)
    for link in (each for each in snapshot.decided_links if each.latest.verdict == "confirm"):
        if link.gone == (link.target,):
            lost[link.target].append(Step("<-TRACES-", link.source, Effect.ABOVE, "confirmed"))
        elif link.gone == (link.source,):
            lost[link.source].append(Step("-TRACES->", link.target, Effect.CHANGED, "confirmed"))
    return Change(starts, lost, other_files, moved_or_new, is_committed)


def _differs_outside(
    before: Mapping[str, Version], after: Mapping[str, Version], key: str, parts: Sequence[str]
) -> bool:
    """Say whether an element also changed outside these parts. A part's tokens lack its name, so names are dropped."""
    names = {"", ";", *(side[each].name for side in (before, after) for each in parts if each in side)}

    def joined(version: Version) -> str:
        return "".join(f"\0{token}\1" for token in version.tokens if token not in names)

    def own(side: Mapping[str, Version]) -> str:
        tokens = joined(side[key]) if key in side else ""
        for part in sorted((joined(side[each]) for each in parts if each in side), key=len, reverse=True):
            tokens = tokens.replace(part, "", 1)
        return tokens

    return own(before) != own(after)


def _differing(before: Mapping[str, Version], after: Mapping[str, Version]) -> Iterator[str]:
    for key in sorted({*before, *after}):
        if key not in before or key not in after or before[key].hash != after[key].hash:
            yield key


def _today(snapshot: Snapshot, label: str, edit: Edit, key: str) -> Ref:
    is_there = snapshot.artifacts.versions_in(label, edit.path)
    return Ref.of(label, (edit.path if is_there else snapshot.history.renamed(edit.path) or edit.path) + key)


def _docs_naming(snapshot: Snapshot, gone: Mapping[Ref, str]) -> dict[Ref, list[Step]]:
    """Return the docs that name each removed element, since the graph has no MENTIONS edges to those.

    A name that another element still has is taken to mean that element.
    """
    living, docs = set(snapshot.graph.select("CodeElement", "name")["name"]), defaultdict(list)
    names = {name: artifact for artifact, name in gone.items() if name and name not in living}
    for doc in snapshot.artifacts.refs("Doc") if names else ():
        code = " ".join(re.findall(r"```.*?```|`[^`]+`|\w+\(", snapshot.artifacts.text(doc), re.DOTALL))
        for name in sorted(names.keys() & re.findall(r"\w+", code)) if not is_record(doc) else ():
            docs[names[name]].append(Step("<-MENTIONS-", doc, Effect.END, "mention"))
    return docs
