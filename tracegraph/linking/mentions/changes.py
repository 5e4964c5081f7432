"""Which texts can name other elements after the code has changed. All others keep their mentions exactly."""

from typing import NamedTuple

import polars as pl

from tracegraph.linking.mentions.index import CodeIndex, Entry
from tracegraph.linking.mentions.resolving import CODE_LIKE

# Wider than what `scanning` takes for code, for a chain or for a call.
_HAS_CODE = r"`|~~~|\{[{@]|\{code|\{noformat|(?m:^[ \t]+at )|import "
_CHAIN_OR_CALL = r"\w+(?:(?:[.#$]|::)\w+)+|\w+\(|\)\.\w+(?:(?:[.#$]|::)\w+)*"


class ChangedNames(NamedTuple):
    """`plain` are the members with names such as `size`, which count only in code, in a chain or in a call."""

    telling: set[str]
    plain: set[str]

    def are_in(self, texts: pl.Series) -> pl.Series:
        def has(text: pl.Expr, names: set[str]) -> pl.Expr:
            wanted = pl.lit(sorted(names), pl.List(pl.String))
            return text.str.extract_all(r"\w+").list.eval(pl.element().is_in(wanted)).list.any()

        text = pl.col("text")
        chains = text.str.extract_all(_CHAIN_OR_CALL).list.join(" ")
        code = pl.when(text.str.contains(_HAS_CODE)).then(text).otherwise(chains)
        return texts.to_frame("text").select(has(text, self.telling) | has(code, self.plain)).to_series()


def changed_names(before: CodeIndex, after: CodeIndex) -> ChangedNames:
    """A text reaches an element only through its name, so only the names of elements that differ can matter."""
    old, new = _traits(before), _traits(after)
    entries: list[Entry] = []
    for index, own, other in ((before, old, new), (after, new, old)):
        for identity in (identity for identity, traits in own.items() if traits != other.get(identity)):
            entries.append(entry := index.by_id[identity])
            # A variable can stand for a type that the text never names, and bring its members.
            if entry.is_type and (identity not in other or own[identity][0] != other[identity][0]):
                entries += [some[0] for each in index.lineage(entry) for some in each.members.values()]
    telling = {each.name for each in entries if each.is_type or CODE_LIKE.search(each.name)}
    aliases = {*before.aliases.items(), *after.aliases.items()}
    names = {each.name for each in entries}
    telling |= {alias for alias, _ in before.aliases.items() ^ after.aliases.items()}
    telling |= {alias for alias, name in aliases if name in names}
    return ChangedNames(telling, names - telling)


def _traits(index: CodeIndex) -> dict[str, tuple[object, ...]]:
    """All that resolving asks of each element, its ancestors first. How likely it is counts only among namesakes."""
    return {
        each.id: (
            [base.id for base in index.lineage(each)] if each.is_type else None,
            each.kind,
            each.parts,
            each.is_well_used,
            each.owner and (each.owner.id, each.owner.kind),
            [held.id for held in each.types],
            index.prior(each) if len(index.named.get(each.name, ())) > 1 or each.is_constructor else None,
        )
        for each in index.entries
        if not each.local
    }
