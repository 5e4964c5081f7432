"""Works out what each requirement needs and has, and which code serves no requirement."""

from collections.abc import Iterator
from hashlib import sha256

from tracegraph.audit.findings import Finding
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.status.integrity import BROKEN, EMPTY, UNREAD
from tracegraph.audit.status.needs import fits
from tracegraph.audit.status.statuses import Statuses
from tracegraph.graph.refs import Ref
from tracegraph.loaders.formats.places import portable
from tracegraph.settings import FILE_NAME

RULES = {"unimplemented", "unverified", "failing", "stale", "untraced", BROKEN, UNREAD, EMPTY}


def findings(snapshot: Snapshot) -> Iterator[Finding]:
    """Yield the gaps of the statuses. A suspect or disputed link is reported once, by the package that finds it."""
    if not snapshot.graph.count("Requirement"):
        return
    statuses, exemption = snapshot.once(Statuses), snapshot.exemptions.reason
    verdicts = statuses.verdicts
    yield from (each.finding for each in statuses.faults if not each.exemption)
    for each in statuses.in_order([each for each, verdict in verdicts.of.items() if verdict.gaps]):
        for rule, reason in verdicts.of[each].gaps.items():
            # A baseline that accepts a stale result does not accept another change after it.
            state = sha256(reason.encode(errors="replace")).hexdigest()[:16] if rule == "stale" else None
            if not exemption(rule, each):
                yield Finding(rule, each.id, reason, each, state)
    for file in statuses.way_back.files.values():
        for name in file.untraced:
            if not exemption("untraced", code := Ref.of("CodeElement", name)):
                yield Finding("untraced", name, "No requirement leads to it.", code)
    yield from _notes_on_settings(snapshot, statuses)


def _notes_on_settings(snapshot: Snapshot, statuses: Statuses) -> Iterator[Finding]:
    verdicts, settings = statuses.verdicts, snapshot.settings
    place = (portable(settings.folder / FILE_NAME, snapshot.location and snapshot.location.top), None)
    if any(verdict.verified == "not run" and verdicts.goes_by_tags(each) for each, verdict in verdicts.of.items()):
        message = "No test report is loaded, so a test counts by its tag alone. Name the reports in `tests`."
        yield Finding("unverified", "tests", message, None, None, place, True, "No test report is loaded")
    for number, policy in enumerate(settings.policy, 1):
        table = snapshot.graph.select("Requirement", "id", "type", "status", "level", "attributes")
        if table.filter(fits(policy)).is_empty():
            message, cause = "It applies to no requirement. Check its spelling.", f"{policy} applies to nothing"
            yield Finding(UNREAD, f"[[policy]] {number}", message, None, None, place, True, cause)
