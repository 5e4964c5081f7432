"""Checks a change: what the checkout has that its merge base with another revision does not.

Docs are checked from the diff alone. The table libraries are imported only if there are other rules to run.
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tracegraph.audit import drift
from tracegraph.audit.check.baseline import BASELINE, baseline_files, read_baseline
from tracegraph.audit.check.checkout import Checkout, check_is_whole
from tracegraph.audit.check.fixing import fixed
from tracegraph.audit.check.result import COLUMNS, Check, chosen_rules, row_of
from tracegraph.audit.findings import Finding
from tracegraph.decisions.dismissals import dismissals
from tracegraph.decisions.file import FILE_NAME as DECISIONS
from tracegraph.errors import TracegraphError
from tracegraph.git.comparing import check_has_changed_files, merge_base
from tracegraph.git.revisions import changed_paths, commit_named, contents
from tracegraph.loaders.formats.places import portable
from tracegraph.settings import FILE_NAME
from tracegraph.store import Rows

_DOC_RULES = ("removed", "outdated")
_NOTHING_TO_TRACE = "The settings name no requirements, and no link was decided."
_LOOSENS = re.compile(rb'"verdict":\s*"(reject|undo|dismiss)"')
Notes = Callable[[str, list[Finding]], list[Finding]]
"""Takes the base and the findings about docs, and names further sections that are worth reading."""


def check_since(
    checkout: Checkout, revision: str, only: Sequence[str], baseline: Path | None, fix: bool, notes: Notes
) -> Check:
    top, settings = checkout.top, checkout.settings
    rules, base = chosen_rules(settings, only), merge_base(top, revision)
    held = read_baseline(baseline_files(checkout.home, top, baseline)[0], checkout.is_ours)
    check_is_whole(checkout.code, settings.exclude)
    check_has_changed_files(top, base)
    decisions = checkout.decisions()
    others = [name for name in rules if name not in _DOC_RULES]
    if others and (checkout.has_requirements or settings.rules or any(e.verdict != "dismiss" for e in decisions)):
        from tracegraph.audit.check.compared import new_findings

        result = new_findings(checkout, base, others, baseline)
    else:
        result = Check({}, Rows(COLUMNS), not_run=dict.fromkeys(others, _NOTHING_TO_TRACE))
    docs = drift.Drift()
    if len(others) < len(rules):
        named = tuple(filter(None, checkout.named.get("docs", settings.docs)))
        docs = drift.since(top, checkout.code, base, replace(settings, docs=named))
    dismissed = dismissals(decisions)
    found, warnings = list(docs.findings), [*_edits_to_the_gate(checkout, base, baseline), *result.warnings]
    try:
        found += notes(base, docs.findings) if "suspect" in rules else []
    except TracegraphError as error:
        warnings.append(f"There are no notes on which docs are worth reading. {error}")
    kept = [each for each in found if each.rule in rules and each.group not in dismissed]
    not_run = {name: why for name, why in result.not_run.items() if all(each.rule != name for each in kept)}
    rows = Rows(COLUMNS, (row_of(each, each.place or (None, None), each.key in held) for each in kept))
    rows += result.rows
    if base == commit_named(top, "HEAD"):
        warnings.append(f"HEAD has no commit that {revision} lacks, so only uncommitted edits were checked.")
    result = replace(
        result,
        rules={name: about for name, about in rules.items() if name not in not_run},
        not_run=not_run,
        rows=rows,
        base=base,
        sections=docs.sections,
        claims=docs.claims,
        unseen=[*result.unseen, *docs.unseen],
        warnings=warnings,
    )
    return fixed(result, docs, top) if fix else result


def _edits_to_the_gate(checkout: Checkout, base: str, baseline: Path | None) -> Iterator[str]:
    """A change is checked under its own settings, baseline and decisions, so its reviewer must hear of edits there."""

    def edits(file: Path) -> Iterator[tuple[str, bytes, bytes]]:
        if file.is_relative_to(checkout.top) and (name := portable(file, checkout.top)) in changed:
            yield name, contents(checkout.top, [f"{base}:{name}"])[0], file.read_bytes() if file.is_file() else b""

    changed = changed_paths(checkout.top, base)
    for name, before, now in edits(checkout.settings.folder / FILE_NAME):
        old, new = _values(before), _values(now)
        if keys := [key for key in old | new if old.get(key) != new.get(key)]:
            yield f"This change edits {', '.join(keys)} in {name}, and was checked under the new settings."
    for name, *_ in edits(baseline.resolve() if baseline else checkout.home / BASELINE):
        yield f"This change edits the baseline {name}, and the findings in the new one do not fail."
    for name, before, now in edits(checkout.home / DECISIONS):
        if set(before.splitlines()) - set(now.splitlines()):
            yield f"This change removes or rewrites decisions in {name}, whose links are then no longer watched."
        held = {line.strip() for line in before.splitlines()}
        if count := sum(bool(_LOOSENS.search(line)) for line in now.splitlines() if line.strip() not in held):
            yield f"This change adds decisions to {name} that reject, undo or dismiss something: {count:,}."


def _values(settings: bytes) -> dict[str, object]:
    try:
        return tomllib.loads(settings.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return {}
