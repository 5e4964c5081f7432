"""The code at one time: today's files, or those with some of them put back as they were."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property

from tracegraph.audit.drift.code.checkout import Checkout, is_product_code
from tracegraph.audit.drift.code.sources import Definition, Source
from tracegraph.audit.drift.code.tree import Tree

_MOST_NAMESAKES = 12


class Version:
    """Without further arguments this is today's code. An earlier version is `today` with some files put back."""

    def __init__(
        self,
        checkout: Checkout,
        today: "Version | None" = None,
        reverted: Mapping[str, Source | None] | None = None,
        moved: Mapping[str, str] | None = None,
        added: Iterable[str] = (),
        later: Callable[[str], Source | None] = lambda _: None,
    ) -> None:
        self.checkout, self._today, self._added = checkout, today, set(added)
        self.reverted = reverted or {}
        """The files as they were. None stands for one that is not read, such as a test."""
        self.moved = moved or {}
        """Today's path of each reverted file that has moved."""
        self.later = later
        """This gives a reverted file as the change left it."""
        self.namesakes = cache(self._namesakes)
        self.types = cache(self._types)
        self.definers = cache(self._find_definers)
        self.uses = cache(self._uses)
        self.modules = cache(self._modules)

    def earlier_path(self, path: str) -> str:
        return next((old for old, new in self.moved.items() if new == path), path)

    def source(self, path: str) -> Source | None:
        if path in self.reverted:
            return self.reverted[path]
        return None if path in self._added else self.checkout.source(path)

    def has_path(self, path: str) -> bool:
        """Return whether there is such a file or folder."""
        return path in self._tree or (path not in self._added and self.checkout.has_path(path))

    def _modules(self, name: str) -> list[str]:
        """Return the files and folders that have this name, apart from a suffix."""
        return sorted({*self._tree.named(name), *self.checkout.modules(name)} - self._added)

    def holding(self, word: str, endings: tuple[str, ...] = ("",)) -> Iterator[Source]:
        """Yield the product's files that may have a word."""
        for path in dict.fromkeys([*self.reverted, *self.checkout.holding(word, endings)]):
            if path.endswith(endings) and (source := self.source(path)) and word in source.text:
                yield source

    def product_uses(self, word: str, before: str = "", after: str = "") -> bool:
        """Only the product's code counts. An example that still uses a name is as outdated as the doc."""
        return self.uses(word, before, after, examples=False)

    def _uses(self, word: str, before: str = "", after: str = "", examples: bool = True) -> bool:
        """Return whether the code has a word outside its comments, between those two patterns."""
        users = self.checkout.user(word, before, after, examples)
        if any(each not in self.reverted and each not in self._added for each in users):
            return True
        sources = self.holding(word) if users else filter(None, self.reverted.values())
        return any(each.uses(word, before, after) for each in sources if examples or is_product_code(each.path))

    def _namesakes(self, name: str) -> list[Definition] | None:
        """Return the definitions of a name, or None if it is so common that a doc could mean any of them."""
        if len(self.checkout.definers(name.rstrip("?!"), _MOST_NAMESAKES + 1, False)) > _MOST_NAMESAKES:
            return None
        sources = self.definers(name)
        return None if len(sources) > _MOST_NAMESAKES else _named(name, sources)

    def _types(self, name: str) -> list[Definition]:
        return [each for each in _named(name, self.definers(name, as_type=True)) if each.is_type]

    def _find_definers(self, name: str, as_type: bool = False) -> list[Source]:
        name = name.rstrip("?!")
        if self._today is None:
            paths = self.checkout.definers(name, _MOST_NAMESAKES + 1, as_type)
            return list(filter(None, map(self.source, paths)))
        kept = self._today.definers(name, as_type=True) if as_type else self._today.definers(name)
        if len(kept) > _MOST_NAMESAKES and not as_type:
            return kept
        own = (each for each in self.reverted.values() if each and each.may_define(name))
        return [*own, *(each for each in kept if each.path not in self.reverted and each.path not in self._added)]

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self.reverted)


def _named(name: str, sources: Iterable[Source]) -> list[Definition]:
    return [each for source in sources if not source.is_generated for each in source.named.get(name, ())]
