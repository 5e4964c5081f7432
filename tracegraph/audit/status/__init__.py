"""Works out what each requirement needs and has, and which code serves no requirement."""

from collections.abc import Iterator

from tracegraph.audit.findings import Finding
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.status.integrity import BROKEN, EMPTY, UNREAD
from tracegraph.audit.status.needs import fits
from tracegraph.audit.status.statuses import Statuses
from tracegraph.audit.status.verdicts import Verdicts
from tracegraph.graph.refs import Ref
from tracegraph.loaders.formats.places import portable
from tracegraph.settings import FILE_NAME
from tracegraph.versions.fingerprints import hash_of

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
            if exemption(rule, each):
                continue
            if rule == "stale":
                yield Finding(rule, each.id, reason, each, _state_of_the_code(snapshot, verdicts, each))
            else:
                yield Finding(rule, each.id, reason, each, lacks=tuple(verdicts.of[each].lacks.get(rule, ())))
    for file in statuses.way_back.files.values():
        for name in file.untraced:
            if not exemption("untraced", code := Ref.of("CodeElement", name)):
                yield Finding("untraced", name, "No requirement leads to it.", code)
    yield from _notes_on_settings(snapshot, statuses)


def _state_of_the_code(snapshot: Snapshot, verdicts: Verdicts, requirement: Ref) -> str:
    """Hash a requirement's code and tests, so that a baseline which accepts a stale result accepts no later change."""
    ends = (*verdicts.code_of(requirement), *verdicts.parts[requirement].tests)
    reach = snapshot.dependencies.reach_of_all((each.id for each in ends if each.label == "CodeElement"), ())
    return hash_of(sorted(snapshot.dependencies.hashes((*reach.own, *reach.dependencies)).values()))[:16]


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
