"""What a fetch need not ask for again."""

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
    """When each issue that the graph holds last changed, by its key.

    Every fetch lists the latest change first. An issue that changes meanwhile then moves to a page already read, and
    is newer than all that was seen, so the next fetch finds it.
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
        """`identify` gives an item's key and the time of its last change."""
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
