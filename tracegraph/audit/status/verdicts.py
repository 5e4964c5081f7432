"""Works out whether each requirement is implemented and verified, from its own links and from those that refine it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from tracegraph.audit.evidence import Outcome
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.status.needs import OWN_TEST, RECORDED, TEST, VERIFICATION, Needs
from tracegraph.audit.status.parts import Parts, Sorter, is_test_type
from tracegraph.audit.status.traces import Traces
from tracegraph.audit.suspect.attested import attestations
from tracegraph.graph.refs import Ref, in_natural_order

NOT_NEEDED = "not needed"
_RULES = {"failed": "failing", "no test": "unverified", "not run": "unverified", "stale": "stale"}
_WORST_FIRST = (*_RULES, "undated", "passed")
_OF_CHILDREN = {
    "failed": "has a failed test",
    "no test": "is not verified",
    "not run": "has a test that did not run",
    "stale": "has a stale result",
    "undated": "has an undated result",
}
_MOST_NAMED = 3


@dataclass(slots=True)
class Verdict:
    """`gaps` has a sentence for each rule that the requirement breaks, and `outcomes` how each of its tests ended.

    `lacks` names, by rule, each test, child, method or type that makes the gap.
    """

    implemented: str | None = "no"
    verified: str = "no test"
    gaps: dict[str, str] = field(default_factory=dict)
    outcomes: dict[Ref, Outcome] = field(default_factory=dict)
    lacks: dict[str, list[str]] = field(default_factory=dict)


_Found = dict[str, dict[str, str]]
"""By outcome, the things that have it, each with a sentence."""


_IN_A_CYCLE = Verdict()


class Verdicts:
    def __init__(self, snapshot: Snapshot, traces: Traces, needs: dict[Ref, Needs]) -> None:
        self._snapshot, self._traces, self._needs = snapshot, traces, needs
        self._attested, self._has_reports = attestations(snapshot), bool(snapshot.graph.count("TestResult"))
        sorter = Sorter(snapshot.graph, traces, needs)
        self.parts = {each: sorter.parts_of(each) for each in needs}
        in_force = (parts for each, parts in self.parts.items() if needs[each].is_exact or not needs[each].excuse)
        self._with_parents = {below for parts in in_force for some in (parts.children, parts.cases) for below in some}
        self.of: dict[Ref, Verdict] = {}
        for each in _lowest_first(self.parts):
            self.of[each] = self._judged(each)

    def goes_by_tags(self, requirement: Ref) -> bool:
        """Say whether a test's tag is all that is asked, as in OpenFastTrace, because the project loads no report."""
        needs = self._needs[requirement]
        return needs.is_exact and not needs.methods and not self._has_reports

    def _judged(self, requirement: Ref) -> Verdict:
        verdict, needs, parts = Verdict(), self._needs[requirement], self.parts[requirement]
        if requirement in self._traces.test_cases and not needs.types:
            verdict.implemented = None
        else:
            self._add_implementation(verdict, needs, parts)
        self._add_verification(verdict, requirement, needs, parts)
        if needs.parent and requirement not in self._with_parents:
            verdict.gaps["untraced"] = "No requirement leads to it."
        if needs.excuse:
            verdict.gaps.clear()
        return verdict

    def _add_implementation(self, verdict: Verdict, needs: Needs, parts: Parts) -> None:
        """A refined requirement is implemented only if all its refinements are."""
        has_some, lacking = False, []
        for child in parts.children:
            state = self.of.get(child, _IN_A_CYCLE).implemented
            if state == "yes" or (state == NOT_NEEDED and needs.types):
                has_some = True
            elif state != NOT_NEEDED and not self._snapshot.exemptions.reason("unimplemented", child):
                has_some |= state == "partly"
                lacking.append(child)
        for each in parts.work:
            # A ticket is only a plan until a commit does the work.
            if each.startswith("Issue:") and not any(link.counts for link in self._traces.down[each]):
                lacking.append(each)
            else:
                has_some = True
        missing = [each for each in parts.missing if not is_test_type(each)]
        if not (lacking or missing) and (not parts.idle if has_some else not needs.implementation):
            verdict.implemented = "yes" if has_some else NOT_NEEDED
            return
        verdict.implemented = "partly" if has_some else "no"
        said = [_lack_of(missing)] if missing else []
        said += [f"Not all that refines it is implemented: {listed([each.id for each in lacking])}."] * bool(lacking)
        said = said or ["Nothing that implements it is declared or confirmed."] * (not has_some)
        verdict.gaps["unimplemented"] = " ".join([*said, *(reason for _, reason in parts.idle)])
        lacks = [*missing, *(each.id for each in lacking), *(each.id for each, _ in parts.idle)]
        verdict.lacks["unimplemented"] = lacks + ["implementation"] * (not has_some)

    def _add_verification(self, verdict: Verdict, requirement: Ref, needs: Needs, parts: Parts) -> None:
        evidence, found = self._snapshot.evidence, defaultdict[str, dict[str, str]](dict)
        if tests := [*evidence.results(requirement), *parts.tests]:
            code = self.code_of(requirement)
            verdict.outcomes = {each: evidence.of(each, code) for each in tests}
        for test, reason in () if self.goes_by_tags(requirement) else parts.idle_tests:
            verdict.outcomes[test] = Outcome("not run", reason)
        for case in parts.cases:
            verdict.outcomes[case] = self._outcome_of(case)
        for test, outcome in verdict.outcomes.items():
            found[outcome.status][test.id] = outcome.reason
            for result, status in outcome.unpassed if outcome.status in ("failed", "not run") else ():
                if status == "failed" or outcome.status == "not run":
                    found[outcome.status].setdefault(result, outcome.reason)
        recorded = {each.method for each in self._attested.get(requirement, ())}
        if recorded:
            found.setdefault("passed", {})
        has_test, methods = bool(verdict.outcomes), needs.methods
        lacks_own = not has_test and (TEST in methods or (VERIFICATION in methods and not recorded))
        has_verified_child = self._add_children(found, parts, lacks_own or needs.is_exact or not methods)
        if (lacks_own and not has_verified_child) or (OWN_TEST in methods and not has_test):
            is_case = requirement in self._traces.test_cases
            state, reason = ("not run", "It has no result.") if is_case else ("no test", "No test verifies it.")
            found[state] = {"test": reason} | found[state]
        for each in methods:
            if each in RECORDED and each not in recorded and not (each == "demonstration" and has_test):
                found["no test"][each] = f"It is to be verified by {each}, and none is recorded."
        if parts.missing and (missing := list(filter(is_test_type, parts.missing))):
            found["no test"] = dict.fromkeys(missing, _lack_of(missing)) | found["no test"]
        verdict.verified = next((each for each in _WORST_FIRST if each in found), NOT_NEEDED)
        # A worse outcome must not hide another, since a baseline may accept the worse one.
        for state, rule in _RULES.items():
            if state in found and not (state == "not run" and self.goes_by_tags(requirement)):
                reasons = list(dict.fromkeys(found[state].values()))
                verdict.gaps.setdefault(rule, " ".join(reasons[: _MOST_NAMED if state == "no test" else 1]))
                verdict.lacks.setdefault(rule, []).extend(found[state])

    def _add_children(self, found: _Found, parts: Parts, rests_on_them: bool) -> bool:
        """Add what counts of the children's outcomes, and say whether any child has one.

        A failure or a stale result below always counts. The rest does unless the requirement has evidence of its own.
        """
        has_any = False
        for child in parts.children:
            verdict = self.of.get(child, _IN_A_CYCLE)
            for state in (verdict.verified, "stale") if "stale" in verdict.gaps else (verdict.verified,):
                if state == NOT_NEEDED or not (rests_on_them or state in ("failed", "stale")):
                    continue
                if state not in _RULES or not self._snapshot.exemptions.reason(_RULES[state], child):
                    has_any = True
                    found[state][child.id] = f"{child.id}, which refines it, {_OF_CHILDREN.get(state)}."
        return has_any

    def _outcome_of(self, case: Ref) -> Outcome:
        """Return the outcome of a test case, which is the worst of its tests'."""
        verdict = self.of.get(case, _IN_A_CYCLE)
        has_no_result = verdict.verified in ("no test", NOT_NEEDED) and not self._needs[case].is_exact
        state = "not run" if has_no_result else verdict.verified
        outcomes = verdict.outcomes.values()
        reason = next((each.reason for each in outcomes if each.status == state), "It has no result.")
        ran = {each.ran_code for each in outcomes}
        return Outcome(
            state,
            f"{case.id}: {verdict.gaps.get(_RULES.get(state, ''), reason)}",
            min((each.ran_at for each in outcomes if each.ran_at), default=None),
            True if True in ran else False if ran == {False} else None,
        )

    def code_of(self, requirement: Ref) -> list[Ref]:
        """Return what implements a requirement and its refinements, or for a test case those that it verifies."""
        found = [requirement]
        if requirement in self._traces.test_cases:
            found += (link.source for link in self._traces.up[requirement] if link.counts and link.source in self.parts)
        elif not self.parts[requirement].children:
            return self.parts[requirement].work
        seen = set(found)
        for each in found:
            found += (new := [child for child in self.parts[each].children if child not in seen])
            seen.update(new)
        return list(dict.fromkeys(code for each in found for code in self.parts[each].work))


def listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(sorted(names, key=in_natural_order)[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _lack_of(types: Sequence[str]) -> str:
    return (
        f"It needs {' and '.join(types)}, and nothing of {'that type' if len(types) == 1 else 'those types'} covers it."
    )


def _lowest_first(parts: Mapping[Ref, Parts]) -> Iterator[Ref]:
    """Yield each requirement after those below it, without recursion, since a chain can exceed Python's stack."""
    seen: set[Ref] = set()
    stack = [(each, False) for each in reversed(list(parts))]
    while stack:
        each, is_ready = stack.pop()
        if is_ready:
            yield each
        elif each not in seen:
            seen.add(each)
            stack.append((each, True))
            stack += [(below, False) for below in (*parts[each].children, *parts[each].cases) if below not in seen]
