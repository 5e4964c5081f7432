"""Tells which of today's findings were known earlier, although files and functions may have other names now."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property

from tracegraph.audit.findings import BEFORE_LACK
from tracegraph.audit.snapshot import Snapshot

_UNTRACED = "untraced "


class Accepting:
    """`renamed` gives today's path of a file that is gone, and `snapshot` has today's code.

    `commit` is where the earlier entries were made. Its files show the renames that the graph's history lacks.
    """

    def __init__(self, snapshot: Snapshot, renamed: Callable[[str], str | None], commit: str | None) -> None:
        self._snapshot, self._graph, self._renamed, self._commit = snapshot, snapshot.stored, renamed, commit

    def matched(self, entries: set[str], earlier: set[str]) -> dict[str, str]:
        """Return, for each of the `entries` that an earlier one accepts, that earlier one."""
        found = {each: each for each in entries & earlier}
        if not (left := entries - earlier) or not earlier:
            return found
        namesakes = defaultdict(list)
        for each in left:
            namesakes[each.partition("::")[2]].append(each)
        known = {self._today(each, namesakes): each for each in sorted(earlier - entries)} | found
        for each in left:
            # The first release had one entry for all that a requirement lacks, and one for a whole untraced file.
            wider = each.partition("::" if each.startswith(_UNTRACED) else BEFORE_LACK)[0]
            if accepting := known.get(each) or known.get(wider):
                found[each] = accepting
        return found

    def _today(self, entry: str, namesakes: dict[str, list[str]]) -> str:
        """Follow an entry's files through renames, and an untraced function through renames and moves."""
        entry, name = self.with_todays_paths(entry), entry.removeprefix(_UNTRACED)
        if not entry.startswith(_UNTRACED) or "::" not in name or entry.removeprefix(_UNTRACED) in self._code:
            return entry
        for old, new in self._renames:
            name = new if old == name else name
        if self._commit:
            name = self._snapshot.renames.definition_today(name, self._commit) or name
        entry = self.with_todays_paths(_UNTRACED + name)
        moved = namesakes.get(name.partition("::")[2], ())
        return moved[0] if len(moved) == 1 else entry

    def with_todays_paths(self, entry: str) -> str:
        """Follow the files in an entry through renames. A path with a space in it is not followed."""
        paths = r"(?<= )[^\s#:]+\.[A-Za-z]\w*(?=::|#| |$)"
        return re.sub(paths, lambda path: self._renamed(path[0]) or path[0], entry)

    @cached_property
    def _code(self) -> Collection[str]:
        return set(self._graph.select("CodeElement", "id")["id"])

    @cached_property
    def _renames(self) -> list[tuple[str, str]]:
        """The old and the new name in each rename, the earliest first."""
        commits = self._graph.select("Commit", "committed_at", "old_names", "new_names").drop_nulls()
        rows = commits.sort("committed_at").iter_rows()
        return [(old, new) for _, olds, news in rows for old, new in zip(olds, news, strict=True) if new]
