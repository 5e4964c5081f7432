"""Gives each requirement's status with its reasons. Every report and the gate show this one result."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tracegraph.audit.findings import Finding
from tracegraph.audit.rules import RULES
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.status.integrity import BROKEN, Fault, faults_in
from tracegraph.audit.status.needs import needs_of
from tracegraph.audit.status.traces import Traces
from tracegraph.audit.status.verdicts import NOT_NEEDED, Verdicts
from tracegraph.audit.status.way_back import WayBack
from tracegraph.audit.suspect import link_suspects, unwatched
from tracegraph.audit.suspect.attested import attestations
from tracegraph.audit.suspect.confirmed import unfollowed_calls
from tracegraph.audit.suspect.declared import lacking_history, undated
from tracegraph.audit.suspect.declared.dates import LACKS_HISTORY
from tracegraph.graph.refs import Ref, in_natural_order
from tracegraph.loaders.links.markers import DEAD_MARKERS


class Status(NamedTuple):
    """`word` is `covered`, `gap` or `exempt`. `gaps` names the rules that are broken and not exempt.

    `reasons` has a sentence for each gap, and then for whatever could not be seen.
    """

    word: str
    gaps: list[str]
    reasons: list[str]
    exemption: str | None = None
    implemented: str | None = None
    verified: str | None = None


def judged(snapshot: Snapshot, artifact: Ref, breaches: list[tuple[str, str]], excuse: str | None = None) -> Status:
    """Return the status of an artifact that breaks these rules, each with its sentence."""
    exemptions = {rule: snapshot.exemptions.reason(rule, artifact) for rule, _ in breaches}
    gaps = [rule for rule in RULES if rule in exemptions and exemptions[rule] is None] if breaches else []
    exemption = " ".join(dict.fromkeys(filter(None, (excuse, *exemptions.values())))) or None
    reasons = [reason for gap in gaps for rule, reason in breaches if rule == gap]
    return Status("gap" if gaps else "exempt" if exemption else "covered", gaps, reasons, exemption)


class Statuses:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self.traces = snapshot, Traces(snapshot.graph)
        self.needs = needs_of(snapshot.graph, snapshot.settings.policy, self.traces.test_cases)
        self.verdicts = Verdicts(snapshot, self.traces, self.needs)

    def of(self, requirement: Ref) -> Status:
        verdict = self.verdicts.of[requirement]
        breaches = [*verdict.gaps.items(), *self._faults[requirement], *self._doubts[requirement]]
        status = judged(self._snapshot, requirement, breaches, self.needs[requirement].excuse)
        reasons = list(dict.fromkeys([*status.reasons, *self._remarks(requirement)]))
        if self.needs[requirement].excuse:
            return status._replace(implemented=NOT_NEEDED, verified=NOT_NEEDED)
        return status._replace(reasons=reasons, implemented=verdict.implemented, verified=verdict.verified)

    def in_order(self, requirements: list[Ref] | None = None) -> list[Ref]:
        """Sort requirements, by default all, by their level and id."""
        levels = dict(self._snapshot.graph.select("Requirement", "id", "level").iter_rows())
        chosen = self.needs if requirements is None else requirements
        return sorted(chosen, key=lambda each: (levels[name := each.id] or 0, in_natural_order(name)))

    @cached_property
    def faults(self) -> list[Fault]:
        """Return the broken links, the losses and the requirements without text, and the notes about reading."""
        found = faults_in(self._snapshot, self.needs)
        for each, parts in self.verdicts.parts.items():
            for target, kind in () if self.needs[each].excuse else parts.unwanted:
                message = f"It is covered as {kind}, which it does not need. Mend the type, or add that to its needs."
                finding = Finding(BROKEN, f"{each.id} -> {target.id}", message, target, kind)
                exemption = self._snapshot.exemptions.reason(BROKEN, each, target)
                found.append(Fault(finding, [each, *[target] * (target in self.needs)], exemption))
        return found

    @cached_property
    def way_back(self) -> WayBack:
        """Only a requirement that is in force covers code. A result that names one links its test, too."""
        linked, evidence = defaultdict(list), self._snapshot.evidence
        owners = defaultdict(list)
        for result, code in (
            self._snapshot.graph.select("RESULT_OF", "source", "target", "target_label")
            .filter(target_label="CodeElement")
            .select("source", "target")
            .iter_rows()
        ):
            owners[result].append(code)
        for requirement, parts in self.verdicts.parts.items():
            if not self.needs[requirement].excuse:
                links = (link.target for link in self.traces.down[requirement] if link.counts)
                for each in {*links, *parts.work}:
                    if each.startswith("CodeElement:"):
                        linked[each[len("CodeElement:") :]].append(requirement)
                for result in evidence.results(requirement):
                    for code in owners[result.id]:
                        linked[code].append(requirement)
        return WayBack(self._snapshot, dict(sorted(linked.items())))

    @cached_property
    def _faults(self) -> dict[Ref, list[tuple[str, str]]]:
        found = defaultdict(list)
        for finding, requirements, exemption in self.faults:
            for each in requirements if not finding.is_note and not exemption else ():
                found[each].append((finding.rule, described(finding, each)))
        return found

    @cached_property
    def _doubts(self) -> dict[Ref, list[tuple[str, str]]]:
        """A doubt about a link is one about both its ends, and about every requirement above it."""
        snapshot, found = self._snapshot, defaultdict[Ref, list[tuple[str, str]]](list)
        doubts = [("suspect", each.source, each.target, each.message) for each in link_suspects(snapshot)]
        for requirement, some in attestations(snapshot).items():
            doubts += [("suspect", requirement, requirement, each.suspect) for each in some if each.suspect]
        doubts += [("suspect", *pair, LACKS_HISTORY) for pair in lacking_history(snapshot)]
        for link in snapshot.decided_links:
            if link.disputed and not snapshot.exemptions.reason("disputed", link.source, link.target):
                message = f"The link {link.source.id} -> {link.target.id} is disputed."
                doubts.append(("disputed", link.source, link.target, message))
        for rule, source, target, message in doubts:
            for each in {source, target} & self.needs.keys():
                found[each].append((rule, message))
        for rule in ("suspect", "disputed"):
            origins = {source: source for each, source, *_ in doubts if each == rule}
            waiting = [each for each in origins if not snapshot.exemptions.reason(rule, each)]
            for below in waiting:
                for above in (link.source for link in self.traces.up[below] if link.counts):
                    if above not in origins and below in self.needs and not self.needs[below].excuse:
                        origins[above] = origins[below]
                        found[above].append((rule, f"It rests on {origins[below].id}, which is {rule}."))
                        waiting.append(above)
        return found

    def _remarks(self, requirement: Ref) -> Iterator[str]:
        """Yield what the status could not see, or left out. None of it is a gap."""
        verdict = self.verdicts.of[requirement]
        if "unimplemented" not in verdict.gaps:
            yield from (reason for _, reason in self.verdicts.parts[requirement].idle)
        if self.verdicts.goes_by_tags(requirement):
            yield from (reason for _, reason in self.verdicts.parts[requirement].idle_tests)
        if verdict.verified == "not run" and self.verdicts.goes_by_tags(requirement):
            yield "No test report is loaded, so only the tags of its tests count."
        for test, outcome in verdict.outcomes.items():
            if outcome.status == "undated":
                yield outcome.reason
            if outcome.ran_code is False:
                yield f"{test.id} ran none of the code that implements it."
        for code in (each for each in self.verdicts.parts[requirement].work if each.label == "CodeElement"):
            yield from filter(None, [unfollowed_calls(self._snapshot, code)])
        yield from self._unseen[requirement]

    @cached_property
    def _unseen(self) -> dict[Ref, list[str]]:
        found, snapshot = defaultdict[Ref, list[str]](list), self._snapshot
        for (source, _), sentences in unwatched(snapshot).items():
            found[source] += sentences
        for (source, _), sentence in undated(snapshot).items():
            found[source].append(sentence)
        for finding, requirements, _ in self.faults:
            for each in requirements if finding.is_note and finding.message.startswith(DEAD_MARKERS) else ():
                found[each].append(f"The marker at {place_of(finding)} is in dead or commented-out code.")
        return found


def place_of(finding: Finding) -> str:
    return ":".join(str(part) for part in finding.place or () if part)


def described(finding: Finding, requirement: Ref | None = None) -> str:
    """Return a finding as a sentence. It names no line, so that it stays the same when lines move."""
    where = f" in {finding.place[0]}" if finding.place else ""
    is_own = requirement and finding.subject == requirement.id and not where
    return finding.message if is_own else f"{finding.subject}{where}: {finding.message}"
