"""The claim that a function has a parameter which the doc describes in words, away from any call."""

import re

from tracegraph.audit.drift.claims import OUTDATED, Clue, Fault
from tracegraph.audit.drift.claims.evidence import is_for_readers
from tracegraph.audit.drift.claims.meanings import functions_of, meaning_of
from tracegraph.audit.drift.claims.mentioned import MentionClaim
from tracegraph.audit.drift.claims.parameters import Parameters
from tracegraph.audit.drift.claims.renames import new_parameter
from tracegraph.audit.drift.code.sources import Definition
from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.docs.mentions import neighbours
from tracegraph.loaders.dropped import KEY

_MOST_FUNCTIONS = 6


class ParameterClaim(MentionClaim):
    def doubt(self, today: Version) -> Clue | None:
        name, functions = self.mention.name, self._functions(today)
        if not functions or any(_may_take(each, name, today) for each in functions):
            return None
        return Clue((KEY + name, name), frozenset(each.path for each in functions))

    def fault(self, then: Version, today: Version) -> Fault | None:
        mention, name = self.mention, self.mention.name
        was = next((each for each in self._functions(then) if _takes(each, name)), None)
        now = next((each for each in self._functions(today) if was and each.title == was.title), None)
        if was is None or now is None or self.doubt(today) is None:
            return None
        renamed = new_parameter(name, was, now)
        if renamed and not was.source.has_keywords:
            return None
        said, state = (
            f"The doc describes `{name}`, which `{now.title}` lost",
            f"It now has `{renamed}`." if renamed else "",
        )
        cause = f"{now.path}::{now.title} lost {name}"
        is_firm = is_for_readers(self.page, was.path) and name in Parameters.of(was).names and was.source.has_keywords
        is_firm &= not Parameters.of(now).has_any_keyword and (mention.leads or mention.is_compound)
        return Fault(OUTDATED, mention.start, mention.end, was.element.id, said, state, cause, renamed, True, is_firm)

    def _functions(self, version: Version) -> list[Definition]:
        """Return the functions that the sentence names, or else the one that its item or heading is about."""
        mention, page = self.mention, self.page
        places = [page.sentence(self.block, mention.start)]
        places += [(each.start, each.end) for each in (*page.parents(self.block), *page.above(self.block)[:1])]
        for start, end in places:
            others = [each for each in neighbours(mention, start, end) if each.name != mention.name]
            found = [
                each for other in others[:_MOST_FUNCTIONS] for each in functions_of(meaning_of(other, version), version)
            ]
            if found:
                return found
        return []


def _takes(function: Definition, name: str) -> bool:
    """An option that a function reads from an object of options counts as its parameter."""
    names = Parameters.of(function).names
    is_key = any(each.startswith("{") and re.search(rf"[{{ ]{name}\b", each) for each in names)
    return (
        name in names
        or is_key
        or bool(re.search(rf"\b(opt|conf)\w*(\??\.|\[[:'\"]|\.\w+\([:'\"]){name}\b", function.code))
    )


def _may_take(function: Definition, name: str, version: Version) -> bool:
    """What takes any keyword or an object of options may pass the name on to other code."""
    parameters = Parameters.of(function)
    passes_on = parameters.has_any_keyword or any(re.search("(?i)opt|conf|[*]", each) for each in parameters.names)
    is_nearby = re.search(rf"\b{name}\b", function.source.code if passes_on else function.contract.signature or "")
    return bool(is_nearby) or _takes(function, name) or (passes_on and version.uses(name, after=" ?[=:,]"))
