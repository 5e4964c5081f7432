"""Tracks the elements that a text is known to name, which help to resolve its ambiguous names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter

from tracegraph.linking.mentions.index import CodeIndex, Entry


class Context:
    """The `mentions` resolved so far, as elements with offsets, and the `topic`: counts of the document's types."""

    def __init__(self, index: CodeIndex, topic: Counter[Entry], mentions: Iterable[tuple[Entry, int]] = ()) -> None:
        self._index = index
        self.topic = topic
        self._nearby: dict[Entry, list[int]] = {}
        for entry, start in mentions:
            self._nearby.setdefault(entry, []).append(start)
            if entry.owner and not entry.is_type:
                self._nearby.setdefault(entry.owner, []).append(start)
        self.libraries = {seen.library for seen in self._nearby}
        self._types = [seen for seen in self._nearby if seen.is_type]
        self._holders: dict[str, dict[Entry, list[Entry]]] = {}
        self._contenders: dict[str, Sequence[Entry]] = {}

    def contenders(self, name: str) -> Sequence[Entry]:
        """Return the elements of that name that could rank first or second: the index's favourites and nearby ones."""
        if name not in self._contenders:
            named, favourites = self._index.named.get(name, ()), self._index.favourites(name)
            if len(named) > len(favourites) + len(self._nearby) + len(self.topic):
                close = {each for seen in (*self._nearby, *self.topic) for each in seen.members.get(name, ())}
                close.update(self._holders_of(name), (e for e in (*self._nearby, *self.topic) if e.name == name))
                named = sorted({*favourites, *(e for e in close if not e.is_constructor)}, key=attrgetter("position"))
            self._contenders[name] = named
        return self._contenders[name]

    def has(self, entry: Entry) -> bool:
        return self.closeness(entry, 0) > 0

    def closeness(self, entry: Entry, position: int) -> float:
        """Score how near the text names the element or its owner, from 0 (never) to about 8.

        A mention just before `position` counts most.
        """
        best = 0.0
        for seen in (entry.owner, entry, *self._holders_of(entry.name).get(entry, ())) if self._nearby else ():
            if seen and (places := self._nearby.get(seen)):
                distance = min([(position - place) * (1 if place < position else -3) or 2000 for place in places])
                best = max(best, 2.0 + 1.2 * (seen is entry.owner) + 5 / (1 + distance / 200))
        if not best and entry.owner and entry.owner in self.topic:
            return 1 + min(self.topic[entry.owner], 10) / 10
        return best

    def _holders_of(self, name: str) -> dict[Entry, list[Entry]]:
        """Map each member of that name to the mentioned types that have or inherit it."""
        if name not in self._holders:
            holders = self._holders[name] = {}
            for seen in self._types:
                for member in self._index.member(seen, name):
                    holders.setdefault(member, []).append(seen)
        return self._holders[name]
