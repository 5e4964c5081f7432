"""The edits of the past, in which a claim that is false today may have been true."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from heapq import merge
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tracegraph.audit.drift.claims import Clue
from tracegraph.audit.drift.claims.deprecations import SIGNS_OF_DEPRECATION
from tracegraph.audit.drift.code.checkout import Checkout, source_of, text_of
from tracegraph.audit.drift.code.sources import Source
from tracegraph.audit.drift.code.syntax import listed_at
from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.docs.pages import Page
from tracegraph.git.diffs import edits_between
from tracegraph.git.revisions import contents
from tracegraph.loaders.dropped import ANY_HEADER, HEADER
from tracegraph.paths import is_product_file

_MOST_TRIED = 8
_MOST_HEADERS = 6
_MOST_SKETCHED = 100
_BATCH = 20
_MOST_BYTES_OF_A_PAST = 20_000_000
_TYPE = re.compile(r"\n[ \t]*+(?:\w++ ){0,3}?(?:class|interface|impl|struct|module) \w+")
_IN_A_STATEMENT = re.compile(r"[=(,]|^\s*(\*|//|#|return\b)|(?<!prototype)(?<!exports)(?<!def self)\.$")


class Step(NamedTuple):
    """One commit's edit of one file. `path` is empty if it deleted the file. `commit` is None for uncommitted edits."""

    commit: str | None
    old_path: str
    path: str


class History:
    """`steps` run from the newest to the oldest, and `traces` gives the numbers of those that dropped each trace."""

    def __init__(
        self, checkout: Checkout, head: str, steps: Sequence[Step], traces: Mapping[str, Sequence[int]]
    ) -> None:
        self._checkout, self._head, self.steps = checkout, head, steps
        self.traces = defaultdict(list, {trace: list(numbers) for trace, numbers in traces.items()})
        self.todays_paths: list[str] = []
        """For each step, the name that its file has today or had last."""
        self._by_file: dict[str, list[int]] = defaultdict(list)
        last_names: dict[str, str] = {}
        for number, (_, old_path, path) in enumerate(steps):
            name = last_names.get(path, path) if path else old_path
            self.todays_paths.append(name)
            self._by_file[name].append(number)
            if old_path != path:
                last_names[old_path] = name
                for trace in path_traces(old_path):
                    self.traces[trace].append(number)
        self._contents: dict[str, bytes] = {}
        self._source = cache(lambda path, name: source_of(path, self._content(name)))
        self.before = lru_cache(_MOST_SKETCHED)(self._before)
        self._edits_read = cache(lambda path: edits_read(checkout.top / path))
        self._numbers = cache(self._find_numbers)
        self._note_edits = checkout.questions.noted(self._edits)
        self._names_of = checkout.questions.noted(self._names)
        self._sketch = cache(lambda number, name: _sketch(self._content(self._old_name(number)), name))

    def prefetch(self, clues: Iterable[Clue]) -> None:
        """Read the files that the clues lead to in one call of git, since starting it is what takes the time."""
        numbers = {each for clue in set(clues) for each in (*self._dropping(clue)[:2], *self._touching(clue)[:_BATCH])}
        self._fetch(
            self._old_name(each) for each in numbers if is_product_file(self.steps[each].old_path, examples=True)
        )

    def versions(self, clue: Clue, today: Version) -> Iterator[tuple[Step, Version]]:
        """Yield today's code with one file put back as it was before an edit, the newest edit first."""
        for number in merge(self._dropping(clue), islice(self._header_changes(clue), _MOST_HEADERS)):
            yield self.steps[number], self.before(number, today)

    def steps_of(self, path: str) -> list[int]:
        """Return the numbers of the steps that edited a file, which is named as it is today or was last."""
        return self._by_file.get(path, [])

    def had(self, page: Page, pattern: str, step: Step) -> bool:
        """Return whether a doc had such words when the edit was made, or got them in the same commit."""
        if step.commit is None:
            return True
        for path in self._names_of(page.path):
            if re.search(pattern, text_of(self._content(f"{step.commit}:{path}")) or ""):
                return True
        return False

    def _names(self, path: str) -> list[str]:
        return list(dict.fromkeys([path, *(self.steps[each].old_path for each in self.steps_of(path))]))

    def _dropping(self, clue: Clue) -> list[int]:
        return self._with_traces(clue.traces, clue.within, _MOST_TRIED)

    def _touching(self, clue: Clue) -> list[int]:
        traces = (clue.name, HEADER + clue.name, ANY_HEADER)
        return self._with_traces(traces, clue.headers, _MOST_SKETCHED) if clue.headers else []

    def _with_traces(self, traces: tuple[str, ...], within: Collection[str] | None, most: int) -> list[int]:
        files = None if within is None else tuple(sorted(within))
        self._note_edits(traces, files, most)
        return self._numbers(traces, files, most)

    def _edits(self, traces: tuple[str, ...], within: tuple[str, ...] | None, most: int) -> list[object]:
        """Describe some steps without their numbers, which every new commit changes."""
        numbers = self._numbers(traces, within, most)
        return [(self._old_name(each), self.steps[each].path, self.todays_paths[each]) for each in numbers]

    def _find_numbers(self, traces: tuple[str, ...], within: tuple[str, ...] | None, most: int) -> list[int]:
        numbers = {number for trace in traces for number in self.traces.get(trace, ())}
        if within is not None:
            numbers.intersection_update(number for path in within for number in self.steps_of(path))
        return list(islice(filter(self._is_recent_enough, sorted(numbers)), most))

    def _is_recent_enough(self, number: int) -> bool:
        path = self.todays_paths[number]
        return bisect_left(self.steps_of(path), number) < self._edits_read(path)

    def _header_changes(self, clue: Clue) -> Iterator[int]:
        numbers = self._touching(clue)
        later = {path: _sketch(self._checkout.content(path), clue.name) for path in clue.headers if numbers}
        for place, number in enumerate(numbers):
            if place % _BATCH == 0:
                self._fetch(map(self._old_name, numbers[place : place + _BATCH]))
            path, sketch = self.todays_paths[number], self._sketch(number, clue.name)
            if sketch != later[path]:
                later[path] = sketch
                yield number

    def _before(self, number: int, today: Version) -> Version:
        (commit, old_path, path), todays = self.steps[number], self.todays_paths[number]
        is_read = is_product_file(old_path, examples=True) and self._checkout.folder.would_list(old_path)
        source = self._source(old_path, self._old_name(number)) if is_read else None

        def later(_: str) -> Source | None:
            if commit is None or not path:
                return today.source(path)
            return self._source(path, f"{commit}:{path}")

        moved = {old_path: todays} if todays != old_path else {}
        return Version(self._checkout, today, {old_path: source}, moved, moved.values(), later)

    def _old_name(self, number: int) -> str:
        commit, old_path, _ = self.steps[number]
        return f"{commit}^:{old_path}" if commit else f"{self._head}:{old_path}"

    def _content(self, name: str) -> bytes:
        self._fetch([name])
        return self._contents[name]

    def _fetch(self, names: Iterable[str]) -> None:
        if wanted := [each for each in dict.fromkeys(names) if each not in self._contents]:
            self._contents |= zip(wanted, contents(self._checkout.top, wanted), strict=True)


def edits_read(file: Path) -> int:
    """Return how many of a file's latest edits are searched. Parsing all versions of a huge file takes many minutes."""
    return _MOST_BYTES_OF_A_PAST // max(1, file.stat().st_size if file.is_file() else 0)


def uncommitted_steps(today: Version) -> list[Step]:
    edits = (each for each in edits_between(today.checkout.top, "HEAD") if each.old_blob)
    return [Step(None, each.old_path, each.path if today.has_path(each.path) else "") for each in edits]


def path_traces(path: str) -> set[str]:
    """Return the traces of a file that was deleted or moved. Each part of its path may be a path's end or a name."""
    stems = {part.partition(".")[0] for part in path.split("/")}
    return stems | {f"/{each}" for each in stems}


@lru_cache(1 << 8)
def _sketch(content: bytes, name: str) -> object:
    """Return what a version of a file says where it defines a name, so that only versions which differ are parsed."""
    text, parts = content.decode(errors="replace"), []
    types = [(each.start(), each[0].split()) for each in _TYPE.finditer(text)]
    for found in re.finditer(rf"{re.escape(name)}\b(?<!\w{re.escape(name)})", text):
        line = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        if not _IN_A_STATEMENT.search(re.sub(r"^func \(.*?\)|<.*>", "", line[-200:])):
            listed = listed_at(text, found.end())
            end = listed.end if listed else found.end()
            owner = [words for start, words in types if start < found.start()][-1:]
            parts.append(
                (line.split(), listed and listed.items, text[end : end + 80].partition("\n")[0].split(), owner)
            )
    return parts, sum(map(text.count, SIGNS_OF_DEPRECATION))
