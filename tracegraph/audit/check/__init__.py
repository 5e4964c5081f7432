"""Runs the rules of `check`, and marks the findings that the baseline does not excuse."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tracegraph.audit import drift, status, suspect
from tracegraph.audit.check import own_rules
from tracegraph.audit.check.baseline import BASELINE, read_baseline, write_baseline
from tracegraph.audit.check.formats import FORMATS
from tracegraph.audit.check.places import Places
from tracegraph.audit.findings import Finding
from tracegraph.audit.rules import RULES
from tracegraph.audit.snapshot import Snapshot
from tracegraph.decisions.dismissals import dismissals
from tracegraph.errors import TracegraphError
from tracegraph.graph_schema import LINK_TYPES
from tracegraph.loaders.code.unseen import unseen_notes
from tracegraph.loaders.docs import is_document
from tracegraph.loaders.files import Folder
from tracegraph.loaders.formats.skipped import skip_note
from tracegraph.loaders.location import Location
from tracegraph.saving import save
from tracegraph.store import Rows
from tracegraph.versions.files import label_for
from tracegraph.versions.history import FileHistory

COLUMNS = ("rule", "subject", "message", "path", "line", "new", "level", "group", "cause")


@dataclass(frozen=True)
class Check:
    """The result of a check. `rules` describes the rules that ran, and `settled` lists outdated baseline entries."""

    rules: dict[str, str]
    rows: Rows
    settled: list[str]
    unseen: list[str] = field(default_factory=list)
    """The languages that are not parsed, or whose calls are not resolved. They fail nothing."""

    @property
    def passed(self) -> bool:
        return not any(row["new"] for row in self.rows)

    def content(self, form: str) -> str:
        """Return the result in the format `junit` or `sarif`."""
        if form not in FORMATS:
            raise TracegraphError(f"A check cannot be written as {form}. Use a JUnit .xml file or a .sarif file.")
        return FORMATS[form](self.rules, self.rows)

    def write(self, path: str | Path, form: str | None = None) -> None:
        suffix = Path(path).suffix.lower().removeprefix(".")
        save(Path(path), [self.content(form or {"xml": "junit", "json": "sarif"}.get(suffix, suffix)).encode()])


def check(snapshot: Snapshot, only: Sequence[str], baseline: Path | None, update: bool) -> Check:
    own = snapshot.settings.rules
    known = RULES | {rule.name: rule.message or f"The query of {rule.name} returns a row." for rule in own}
    for name in (name for name in only if name not in known):
        raise TracegraphError(f"There is no rule {name}. Use {', '.join(known)}.")
    if baseline is not None and not update and not baseline.is_file():
        raise TracegraphError(f"{baseline} does not exist. Make it with --update-baseline.")
    location, ownership = snapshot.location, snapshot.ownership
    if location is None or ownership is None:
        raise TracegraphError(f"The settings and the history of {snapshot.name} are not here. Run this in a checkout.")
    if warning := snapshot.warning:
        raise TracegraphError(warning)
    _check_checkout_is_whole(snapshot, location)
    rules = {name: about for name, about in known.items() if name in only or not only}
    if any(rule.name in rules for rule in own):
        _check_stored_is_current(snapshot)
    path = baseline or location.home / BASELINE
    if baseline is None and path.is_symlink():
        raise TracegraphError(f"{path} is a symbolic link, which is not followed. Name its target with --baseline.")
    # A project in a folder of its own has its part of the repository's baseline, until it gets its own.
    held = read_baseline(path if baseline or path.exists() else location.top / BASELINE, ownership.is_ours)
    dismissed = dismissals(snapshot.decisions)
    findings = [each for each in _findings(snapshot, rules) if each.rule in rules and each.group not in dismissed]
    keys = {each.key for each in findings if not each.is_note}
    others = {key for key in held if only and not any(key.startswith(f"{name} ") for name in rules)}
    if keys - held:
        held = {key if key in keys or key in others else _with_todays_paths(key, snapshot.history) for key in held}
    if update:
        held = keys | others
        write_baseline(path, held, ownership.scope(), ownership.is_ours)
    places = Places(snapshot)

    def row(each: Finding) -> tuple[object, ...]:
        """`new` says that the finding fails the check, which a note never does."""
        is_new, level = not each.is_note and each.key not in held, "note" if each.is_note else "error"
        place = each.place or places.of(each.artifact)
        return each.rule, each.subject, each.message, *place, is_new, level, each.group, each.cause

    # A link that has changed again is a new finding, and its old entry is not settled.
    changed_again = tuple(f"{each.rule} {each.subject} " for each in findings if each.state)
    settled = sorted(key for key in held - keys - others if not key.startswith(changed_again))
    return Check(rules, Rows(COLUMNS, map(row, findings)), settled, unseen_notes(snapshot.graph))


def _with_todays_paths(key: str, history: FileHistory) -> str:
    """Follow the files in a baseline's entry through renames. A path with a space in it is not followed."""

    def today(path: re.Match[str]) -> str:
        return path[0] if os.path.lexists(history.folder / path[0]) else history.renamed(path[0]) or path[0]

    return re.sub(r"(?<= )[^\s#:]+\.[A-Za-z]\w*(?=::|#| |$)", today, key)


def _check_checkout_is_whole(snapshot: Snapshot, location: Location) -> None:
    """Refuse a sparse checkout, because the files that it leaves out would have no findings."""
    if "code" in snapshot.stored.sources:
        folder = Folder(location.code, snapshot.settings.exclude)
        folder.names(lambda path: label_for(path) == "CodeElement" or is_document(path))
        for note in skip_note("Files of code and docs that the sparse checkout lacks", folder.absent):
            raise TracegraphError(f"{note}. Check them out, or name them in the `exclude` setting, and build again.")


def _check_stored_is_current(snapshot: Snapshot) -> None:
    """Refuse a graph that lacks new commits or decisions. Built-in rules read those themselves, but Cypher cannot."""
    has_new_commits = "history" in snapshot.stored.sources and snapshot.history.head not in (None, snapshot.commit)
    has_new_decisions = snapshot.graph.differs(snapshot.stored, *LINK_TYPES)
    if has_new_commits or has_new_decisions:
        raise TracegraphError(
            f"The graph lacks the latest {'commits' if has_new_commits else 'decisions'}, "
            "which the rules in the settings may ask about. Run `tracegraph build`."
        )


def _findings(snapshot: Snapshot, rules: dict[str, str]) -> Iterator[Finding]:
    for part in (status, suspect, drift):
        if rules.keys() & part.RULES:
            yield from part.findings(snapshot)
    for own in (each for each in snapshot.settings.rules if each.name in rules):
        yield from own_rules.findings(snapshot, own, rules[own.name])
