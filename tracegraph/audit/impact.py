"""Finds the artifacts that a change affects, and the path to each."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cache, cached_property, partial
from itertools import count
from typing import NamedTuple

from tracegraph.audit.affected_tests import AffectedTests
from tracegraph.audit.affected_tests.arguments import arguments_for
from tracegraph.audit.affected_tests.checkout import Checkout
from tracegraph.audit.affected_tests.elements import NAMED_AS_TEST
from tracegraph.audit.records import is_record
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.status.traces import Traces
from tracegraph.graph.adjacency import Adjacency
from tracegraph.graph.refs import Ref, in_natural_order
from tracegraph.graph_schema import TRUSTED
from tracegraph.loaders.formats.skipped import skip_note
from tracegraph.paths import is_test_file
from tracegraph.store import Rows

COLUMNS = ("role", "label", "id", "title", "distance", "origin", "path")
ROLES = ("requirement", "doc", "test", "issue", "code", "setting")
_ROLES_OF_LABELS = {
    "Requirement": "requirement",
    "Doc": "doc",
    "Issue": "issue",
    "TestResult": "test",
    "Setting": "setting",
}
_DEPENDENCIES = ("CALLS", "USES", "INHERITS", "IMPLEMENTS", "RETURNS")
_STRONGEST_FIRST = (None, "confirmed", "declared", "augmented", "predicted", "salient", "mention")
_AFTER_THE_FACTS = 10_000
_Found = dict[Ref, tuple[str | None, list[str]]]
"""The origin of the weakest link on the path to each artifact, and that path."""


class Effect(Enum):
    """How a change affects a node. It limits which edges are followed next, or else a walk would reach everything."""

    CHANGED = auto()
    """The node changes as a whole, which affects its parts and the more concrete artifacts that it links to."""
    EDITED = auto()
    """The node's own lines changed, but its parts may not have."""
    READER = auto()
    """The node is code that reads a changed setting. It counts as edited, but its other settings do not change."""
    DEPENDENT = auto()
    """The node is code that relies on changed code."""
    ABOVE = auto()
    """The node contains an affected artifact, or is the reason for one."""
    END = auto()
    """The node is reported, and none of its edges is followed."""


_CHANGING = (Effect.CHANGED, Effect.EDITED, Effect.READER)


class Step(NamedTuple):
    edge: str
    to: Ref
    effect: Effect
    origin: str | None = None


class Change(NamedTuple):
    """`lost` gives the steps from the starts that the graph has lost. `other_files` changed, and are not in the graph.

    `moved_or_new` has the ids of renamed files, and of code that is newer than the graph. Only tests follow from those.
    `is_committed` says that the change lies between two commits, so that untracked files are no part of it.
    """

    starts: Mapping[Ref, Effect]
    lost: Mapping[Ref, list[Step]] = {}
    other_files: Sequence[str] = ()
    moved_or_new: Sequence[str] = ()
    is_committed: bool = False


class Impact:
    def __init__(self, snapshot: Snapshot, change: Change, depth: int) -> None:
        """Follow at most `depth` calls or other uses back from changed code. Tests are found at any depth."""
        self._snapshot, self._change, self._depth, self._traces = snapshot, change, depth, Traces(snapshot.graph)
        self._adjacency = cache(partial(Adjacency, snapshot.graph))
        self._loaded: set[tuple[Ref, Effect, int]] = set()
        self._found: _Found = {}
        self._changed_code: _Found = {}
        self._walk(change.starts, change.lost)

    @cached_property
    def tests(self) -> AffectedTests:
        return AffectedTests(self._snapshot.graph, self._checkout.read)

    def arguments(self, runner: str) -> tuple[list[str], list[str]]:
        """Return the arguments with which a runner runs the affected tests, and notes on what they leave out."""
        rows = self.rows()
        ids = [row["id"] for row in rows if (row["role"], row["label"]) == ("test", "CodeElement")]
        new = (Ref.of("CodeElement", each).path for each in self._change.moved_or_new if each not in self.tests)
        files = sorted({*self._untracked, *self._change.other_files, *new})
        unread = [each for each in files if re.search(NAMED_AS_TEST, each) and self._checkout.may_run(each)]
        found, notes = arguments_for(runner, ids, self.tests.elements, self._checkout.read, unread)
        return found, [*rows.notes, *notes]

    @cached_property
    def _checkout(self) -> Checkout:
        location = self._snapshot.location
        return Checkout(location.code if location else None, self._snapshot.settings.exclude)

    @cached_property
    def _untracked(self) -> list[str]:
        return [] if self._change.is_committed else self._checkout.untracked()

    def rows(self) -> Rows:
        """Return a row for each affected artifact, with notes on what could not be seen."""
        artifacts, tests = self._snapshot.artifacts, self._affected_tests()
        artifacts.load(node for node in self._found if node.label != "CodeElement")
        # What a link says verifies the change comes before what only runs it.
        found = sorted(self._found.items(), key=lambda each: (len(each[1][1]), in_natural_order(each[0].id)))
        listed = [(self._role(node), node, *way) for node, way in found]
        taken = {
            node for role, node, origin, _ in listed if role == "test" and not (_is_guess(origin) and node in tests)
        }
        listed = [each for each in listed if each[1] in taken or each[1] not in tests]
        listed += [("test", node, *way) for node, way in tests.items() if node not in taken]

        def place(row: tuple[str, Ref, str | None, list[str]]) -> tuple[int, bool]:
            return ROLES.index(row[0]), row[0] == "test" and _is_guess(row[2])

        rows = Rows(
            COLUMNS,
            (
                (role, node.label, node.id, title, len(path) // 2, origin, path)
                for role, node, origin, path in sorted(listed, key=place)
                for title in [artifacts.title(node) if node.label != "CodeElement" and node in artifacts else ""]
            ),
        )
        if self._changed_code or self._change.other_files:
            rows.notes = self.tests.notes([each.id for each in self._changed_code], self._change.other_files)
        untracked = skip_note("Source files that the graph lacks until you `git add` them and build", self._untracked)
        rows.notes = [*rows.notes, *untracked]
        return rows

    def _affected_tests(self) -> _Found:
        """Return the tests that depend on the changed code, the likeliest first."""
        changed, found = self._changed_code, _Found()
        costs = {
            node.id: len(path) // 2 + _AFTER_THE_FACTS * _is_guess(origin) for node, (origin, path) in changed.items()
        }
        costs = dict.fromkeys(self._change.moved_or_new, 0) | costs
        for test in self.tests.of(costs, self._change.other_files) if costs or self._change.other_files else ():
            origin, before = changed.get(Ref(test.path[0]), (None, []))
            found[Ref.of("CodeElement", test.id)] = origin, [*before[:-1], *test.path]
        return found

    def _walk(self, starts: Mapping[Ref, Effect], lost: Mapping[Ref, list[Step]]) -> None:
        seen, order = dict[tuple[Ref, Effect], int](), count()
        # Paths of trusted links come first, however long, so that a guess never hides a fact.
        waiting = [(False, 0, next(order), node, effect, 0, 0, [str(node)]) for node, effect in sorted(starts.items())]
        while waiting:
            _, length, _, node, effect, uses, weakest, path = heapq.heappop(waiting)
            if seen.get((node, effect), self._depth + 1) <= uses:
                continue
            seen[node, effect] = uses
            if (node, effect, uses) not in self._loaded:
                self._load([(node, effect, uses), *(entry[3:6] for entry in waiting)])
            if node.label == "CodeElement" and effect in _CHANGING:
                self._changed_code.setdefault(node, (_STRONGEST_FIRST[weakest], path))
            # Of the code among the tests, `AffectedTests` finds all but what a link leads to.
            is_by_code = node.label == "CodeElement" and is_test_file(node.path) and path[-2:-1] != ["-TRACES->"]
            if not is_by_code and self._role(node, effect):
                self._found.setdefault(node, (_STRONGEST_FIRST[weakest], path))
            for step in (*self._steps(node, effect, uses), *lost.get(node, ())):
                weaker = max(weakest, _STRONGEST_FIRST.index(step.origin))
                rest = (
                    step.to,
                    step.effect,
                    uses + (step.effect is Effect.DEPENDENT),
                    weaker,
                    [*path, step.edge, step.to],
                )
                heapq.heappush(waiting, (_is_guess(_STRONGEST_FIRST[weaker]), length + 1, next(order), *rest))

    def _role(self, node: Ref, effect: Effect = Effect.CHANGED) -> str:
        """Return a node's role in the report, or an empty string if it only connects other nodes."""
        label = node.label
        if self._traces.is_test(node) and node in self._snapshot.artifacts:
            is_part = label == "CodeElement" and (
                effect is Effect.ABOVE or self._snapshot.artifacts[node]["kind"] == "field"
            )
            return "" if is_part else "test"
        if label == "CodeElement":
            return "code" if effect is not Effect.ABOVE else ""
        return _ROLES_OF_LABELS.get(label, "")

    def _steps(self, node: Ref, effect: Effect, uses: int) -> Iterator[Step]:
        if effect is Effect.END:
            return
        label, is_changed = node.label, effect in _CHANGING
        for link in self._traces.up[node]:
            is_passing = link.kind == "references" or link.source.label == "Doc"
            is_aside = link.source.label == "Issue" and label == "CodeElement" and not is_changed
            if not is_aside and not is_record(link.source):
                yield Step("<-TRACES-", link.source, Effect.END if is_passing else Effect.ABOVE, link.origin)
        for link in self._traces.down[node]:
            if is_changed and link.kind != "references":
                onward = Effect.END if label == "Doc" or link.kind == "documents" else Effect.CHANGED
                yield Step("-TRACES->", link.target, onward, link.origin)
            elif link.kind in ("verifies", "documents") and label == "Requirement":
                yield Step("-TRACES->", link.target, Effect.END, link.origin)
        for relationship, backwards, onward in self._edges_to_follow(node, effect, uses):
            edge = f"<-{relationship}-" if backwards else f"-{relationship}->"
            for other in self._adjacency(relationship, backwards).of(node):
                if relationship != "MENTIONS":
                    yield Step(edge, other, onward)
                elif other.label in ("Doc", "Requirement") and not is_record(other):
                    yield Step(edge, other, onward, "mention")

    def _edges_to_follow(self, node: Ref, effect: Effect, uses: int) -> Iterator[tuple[str, bool, Effect]]:
        """List the relationships other than links: each with whether it is followed backwards, and to what effect."""
        if node.label == "Requirement" and effect is not Effect.END:
            yield "RESULT_OF", True, Effect.END
        if node.label == "Commit" and effect in (Effect.CHANGED, Effect.EDITED):
            yield "CHANGES", False, Effect.EDITED
        if node.label == "Setting" and effect is not Effect.END:
            yield "MENTIONS", True, Effect.END
            if effect is Effect.CHANGED:
                yield "READS", True, Effect.READER
        if node.label != "CodeElement" or effect is Effect.END:
            return
        yield "CONTAINS", True, Effect.ABOVE
        if effect is Effect.CHANGED:
            yield "CONTAINS", False, Effect.CHANGED
        if effect is not Effect.ABOVE and uses < self._depth:
            yield from ((name, True, Effect.DEPENDENT) for name in _DEPENDENCIES)
        if effect in _CHANGING:
            yield "MENTIONS", True, Effect.END
            if effect is not Effect.READER:
                yield "READS", False, Effect.ABOVE
            # The past fixes of a file say little about an edit to one of its functions.
            if effect is Effect.CHANGED or node.fragment:
                yield "CHANGES", True, Effect.ABOVE

    def _load(self, visits: Iterable[tuple[Ref, Effect, int]]) -> None:
        """Read what the walk needs at all these nodes together."""
        visits, wanted = set(visits) - self._loaded, defaultdict(list)
        self._loaded |= visits
        self._snapshot.artifacts.load(node for node, _, _ in visits if is_test_file(node.path))
        for visit in visits:
            for relationship, backwards, _ in self._edges_to_follow(*visit):
                wanted[relationship, backwards].append(visit[0])
        for edges, nodes in wanted.items():
            self._adjacency(*edges).load(nodes)


def _is_guess(origin: str | None) -> bool:
    return origin not in (None, *TRUSTED)
