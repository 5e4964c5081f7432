"""Lets a fetch skip the issues that have not changed since the last one."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from tracegraph.progress import stage

JsonObject = dict[str, Any]
# Clocks differ, searches lag, and issues change while their pages are read.
_OVERLAP = timedelta(hours=1)
_AT_ONCE = 4


@dataclass(frozen=True)
class KnownIssues:
    """This holds the time at which each issue in the graph last changed, by the issue's key.

    Every fetch lists the latest change first. An issue that changes during a fetch moves to a page that was already
    read. It is then newer than all that was seen, so the next fetch finds it.
    """

    updated: Mapping[str, datetime]

    @property
    def since(self) -> datetime | None:
        return max(self.updated.values()) - _OVERLAP if self.updated else None

    @property
    def since_text(self) -> str | None:
        return self.since.strftime("%Y-%m-%dT%H:%M:%SZ") if self.since else None

    def changed(
        self, listed: Iterable[JsonObject], identify: Callable[[JsonObject], tuple[str, str]]
    ) -> list[JsonObject]:
        """Return the listed issues that are new or changed. `identify` gives an issue's key and its last change."""
        items: dict[str, JsonObject] = {}
        with stage("Fetching issues") as advance:
            for item in listed:
                key, time = identify(item)
                if self.updated.get(key) != datetime.fromisoformat(time):
                    items.setdefault(key, item)
                advance(1)
        return list(items.values())


def add_all_comments(
    items: list[JsonObject], fetch_comments: Callable[[JsonObject], None], at_once: int = _AT_ONCE
) -> None:
    with stage("Fetching comments", len(items)) as advance, ThreadPoolExecutor(at_once) as pool:
        for _ in pool.map(fetch_comments, items):
            advance(1)
