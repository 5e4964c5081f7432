"""The claim that a name which a doc uses exists, is not deprecated, and takes what the doc passes to it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tracegraph.audit.drift.claims import OUTDATED, REMOVED, UNPROVEN, Clue, Fault
from tracegraph.audit.drift.claims.deprecations import advice_on, are_deprecated, is_admitted
from tracegraph.audit.drift.claims.evidence import is_distinctive, is_output, is_stated, is_used_directly, may_be_meant
from tracegraph.audit.drift.claims.meanings import WITH_NAMESPACES, Meaning, functions_of, meaning_of
from tracegraph.audit.drift.claims.mentioned import MentionClaim
from tracegraph.audit.drift.claims.parameters import Misfit, Parameters, arguments_of, misfits
from tracegraph.audit.drift.claims.renames import new_name, new_parameter
from tracegraph.audit.drift.code.sources import CALLABLE_KINDS, CONSTRUCTORS, Definition
from tracegraph.audit.drift.code.types import lineage, moved_to_a_library, unseen_members
from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.docs.mentions import Setting

_EVERY_OBJECT_HAS = re.compile(
    r"__\w+__|[Tt]oString|[Ee]quals|(get)?[Hh]ashCode|clone|default|fmt|new|to_s|inspect|name|length"
)
_OVERRIDES = re.compile(r"@Override|\boverride\b|\bsuper\b")
_GIVEN_TO_A_MACRO = r"(?m:^)[ \t]*([A-Z][A-Z\d]*_[A-Z\d_]+|\w+!)\((\w+, )*"
_SHORTEST_NAME = 3
_WORST_FIRST = ("lost", "deprecated", "count", "moved", "types")


class NameClaim(MentionClaim):
    def doubt(self, today: Version) -> Clue | None:
        mention, now = self.mention, meaning_of(self.mention, today)
        name = mention.name.rstrip("?!")
        if now.is_unsure or (mention.is_declaration and name in CONSTRUCTORS):
            return None
        if now.definitions and (now.is_scoped or not now.types):
            functions = functions_of(now, today)
            is_misfit = functions and all(misfits(mention, each) for each in functions)
            if not (is_misfit or are_deprecated(self._called(now, today)) or _is_hidden(now.definitions)):
                return None
            if not (self._is_certain(now) or self._names_only_deprecated(now)):
                return None
            concerned = [*functions, *now.definitions]
            return Clue(name=concerned[0].name, headers=frozenset(each.path for each in concerned))
        files = frozenset(each.path for each in lineage(now.types, today))
        if now.is_member or (now.definitions and not now.is_scoped):
            # Where a member has moved to another type of its file, git may show that type's header moving instead.
            namesakes = (
                each for path in files if (source := today.source(path)) for each in source.named.get(name, ())
            )
            return Clue((name, *sorted({each.owner for each in namesakes} - {""})), files)
        is_elsewhere = any(
            each.source.family in WITH_NAMESPACES and not each.owner for each in today.namesakes(name) or ()
        )
        if now.module or (mention.qualifier and not mention.is_member and is_elsewhere):
            return Clue((name,))
        return Clue((name,), files) if self._is_used(today) else Clue((name,))

    def fault(self, then: Version, today: Version) -> Fault | None:
        before, now = meaning_of(self.mention, then), meaning_of(self.mention, today)
        own = [each for each in before.definitions if before.is_scoped or may_be_meant(self.mention, each)]
        if not own or now.is_unsure:
            return None
        if self._is_gone(before, now, then, today):
            gone = next((each for each in own if each.kind != "alias"), own[0])
            fault, name = self._removal(gone, before, then, today), self.mention.name.rstrip("?!")
            if is_stated(self.mention, before):
                return replace(fault, is_firm=True, word="" if before.module or today.namesakes(name) else name)
            return replace(
                fault, is_firm=is_distinctive(self.mention, gone) and not today.product_uses(name), word=name
            )
        if not now.definitions:
            return UNPROVEN
        if self._is_certain(now):
            changed = self._misfit(before, now, then, today) or self._withdrawal(before, now, then, today)
        else:
            changed = self._withdrawal(before, now, then, today) if self._names_only_deprecated(now) else None
        is_firm = is_stated(self.mention, now) or all(
            is_distinctive(self.mention, each) and is_used_directly(self.mention, each) for each in own
        )
        return changed and replace(changed, is_firm=is_firm)

    def _is_certain(self, meaning: Meaning) -> bool:
        """Return whether the doc could hardly mean anything but these definitions."""
        mention = self.mention
        if meaning.is_scoped or mention.is_imported or mention.setting is Setting.API:
            return True
        is_top_level = all(not each.owner for each in meaning.definitions) and not mention.is_member
        if mention.setting is Setting.PROSE or mention.is_declaration:
            return mention.is_compound and (is_top_level or mention.arguments is not None)
        if mention.arguments is not None:
            return mention.is_compound or is_top_level
        return is_top_level and (mention.is_compound or all(each.is_type for each in meaning.definitions))

    def _names_only_deprecated(self, meaning: Meaning) -> bool:
        """It does not matter which owner an unusual name has, if the name is deprecated in all of them."""
        mention = self.mention
        return mention.is_compound and mention.setting is not Setting.PROSE and are_deprecated(meaning.definitions)

    def _is_gone(self, before: Meaning, now: Meaning, then: Version, today: Version) -> bool:
        mention = self.mention
        if before.module and not now.module and before.definitions[0].source.family in ("JavaScript", "Rust"):
            before = before._replace(module="")
        if before.module:
            return not now.definitions or (not now.is_scoped and bool(mention.qualifier))
        if before.is_member and now.types:
            is_same_owner = {each.name for each in before.types} == {each.name for each in now.types}
            is_hinted = not before.is_stated and mention.qualifier and mention.samples.is_yielded(mention.qualifier[-1])
            has_it = (now.is_member or is_hinted) and now.definitions
            return is_same_owner and not has_it and not self._may_remain(before, now, then, today)
        if now.definitions or (before.is_member and mention.qualifier and mention.qualifier[-1][0].isupper()):
            return False
        is_elsewhere = any(not each.owner and each.is_type for each in today.namesakes(mention.name) or ())
        if (is_elsewhere and not mention.is_imported) or any(
            moved_to_a_library(each.source, then, today)
            for each in before.definitions
            if each.owner or each.kind != "function"
        ):
            return False
        functions = functions_of(before, then) if mention.is_declaration or not mention.is_compound else []
        if functions and all(misfits(mention, each) for each in functions):
            return False
        library = rf"^\s*import {re.escape(mention.name)}$"
        if any(re.search(library, each.source.code, re.MULTILINE) for each in before.definitions):
            return False
        if len(mention.name) < _SHORTEST_NAME and not before.is_scoped:
            return False
        # A header in Go that fitted the project's is a copy of it, since its types had to agree too.
        is_called = mention.arguments is not None and (not mention.is_declaration or mention.language == "Go")
        is_marked = mention.setting in (Setting.INLINE, Setting.API) and any(map(_is_public, before.definitions))
        is_marked &= not re.match(r"=| [a-z]", mention.page.text[mention.end : mention.end + 2])
        is_type = mention.setting is Setting.SAMPLE and any(each.is_type for each in before.definitions)
        if not (mention.is_compound or mention.is_imported or before.is_member or is_called or is_marked or is_type):
            return False
        is_function = all(not each.owner for each in before.definitions) and not mention.is_member
        return not self._is_used(today, is_function) and not all(
            each.kind == "alias" and each.source.family == "Python" for each in before.definitions
        )

    def _is_used(self, today: Version, is_function: bool = True) -> bool:
        """Return whether the code still has the name in a way that the doc may mean, as a library's or a setting's."""
        mention, name = self.mention, self.mention.name
        if mention.arguments is None and today.uses(name, '"', '"'):
            return True
        if today.product_uses(name, _GIVEN_TO_A_MACRO, "[,)]"):
            return True
        if mention.arguments is None:
            return today.product_uses(name, r"\.|->|['\":]" if mention.is_member and not mention.is_compound else "")
        if is_function and not mention.qualifier and not mention.is_member:
            return today.product_uses(name, r"(?<![.\w])(?<!def )(?<!func )", r"\(") or today.product_uses(
                name, "['\"]", "['\"]"
            )
        return today.product_uses(name, after=r"[('\"]|: (async |function|\()") or today.product_uses(
            name, r"\.|->|(?<!\w):"
        )

    def _may_remain(self, before: Meaning, now: Meaning, then: Version, today: Version) -> bool:
        """Return whether a type may still have a member that it no longer defines."""
        mention, unseen = self.mention, unseen_members(now.types, today)
        if _EVERY_OBJECT_HAS.fullmatch(mention.name) and any(each.kind != "field" for each in before.definitions):
            return True
        if unseen - unseen_members(before.types, then):
            return True
        if unseen and any(_OVERRIDES.search(each.code) for each in before.definitions):
            return True
        if mention.is_declaration and today.product_uses(mention.name, r"\.|['\"]"):
            return True
        name = re.escape(mention.name)
        is_plain = (
            mention.arguments is None
            and not mention.qualifier
            and not mention.is_member
            and mention.setting is not Setting.API
        )
        pattern = (
            rf"(?<![\w.]){name}\b" if is_plain else rf"\b(self|this)\.{name}\b|['\"]{name}['\"]|(?<![\w:]):{name}\b"
        )
        types = lineage(now.types, today)
        # JavaScript adds properties to a class from outside it, and its constructor hands options to other functions.
        outside = rf"{pattern}|\bopt\w*\.{name}\b" if is_plain else rf"['\"]{name}['\"]"
        scripts = (each.source.code for each in types if each.source.family == "JavaScript")
        return any(re.search(pattern, each.code) for each in types) or any(re.search(outside, each) for each in scripts)

    def _removal(self, gone: Definition, before: Meaning, then: Version, today: Version) -> Fault:
        mention, later = self.mention, then.later(gone.path)
        renamed = new_name(gone, then, today)
        elsewhere = [each for each in today.namesakes(gone.name) or () if not each.owner and each.kind != "alias"]
        if gone.kind == "file" and (path := then.moved.get(gone.path)) and today.has_path(path):
            change, now = "moved", f"It is now `{path}`."
        elif before.module and len(elsewhere) == 1:
            change, now = f"left `{before.module}`", f"It is now in `{elsewhere[0].path}`."
        elif renamed:
            change, now = "was renamed", f"It is now `{renamed}`."
        else:
            change, now = f"`{gone.owner}` lost" if gone.owner and later else "was removed", ""
        is_deleted = later is None and gone.kind != "alias"
        fate = "was renamed" if renamed else "moved" if now else "was removed"
        cause = f"{gone.path} {fate}" if is_deleted else f"{gone.path}::{gone.title} {fate}"
        said = f"The doc names `{mention.written}`, which {change}"
        return Fault(
            REMOVED,
            mention.start,
            mention.end,
            gone.element.id,
            said,
            now,
            cause,
            renamed,
            not (before.is_scoped and mention.qualifier),
        )

    def _withdrawal(self, before: Meaning, now: Meaning, then: Version, today: Version) -> Fault | None:
        mention, definitions = self.mention, self._called(now, today)
        if are_deprecated(definitions) and not are_deprecated(self._called(before, then)):
            if is_admitted(mention, definitions) or is_output(mention):
                return None
            change, advice = "was deprecated", next(filter(None, map(advice_on, definitions)), "")
        elif _is_hidden(now.definitions) and any(each.contract.visibility == "public" for each in before.definitions):
            if mention.setting is not Setting.SAMPLE:
                return None
            change, advice = "became private", ""
        else:
            return None
        first = next((each for each in definitions if each.kind != "alias"), definitions[0])
        said, cause = f"The doc uses `{mention.written}`, which {change}", f"{first.path}::{first.title} {change}"
        return Fault(
            OUTDATED, mention.start, mention.end, first.element.id, said, advice, cause, None, not now.is_scoped
        )

    def _called(self, meaning: Meaning, version: Version) -> Sequence[Definition]:
        """Return the overloads that fit the doc's arguments, or else all the definitions."""
        fitting = [
            each for each in meaning.definitions if each.kind in CALLABLE_KINDS and not misfits(self.mention, each)
        ]
        return fitting if fitting and len({each.path for each in meaning.definitions}) == 1 else meaning.definitions

    def _misfit(self, before: Meaning, now: Meaning, then: Version, today: Version) -> Fault | None:
        mention, old, new = self.mention, functions_of(before, then), functions_of(now, today)
        if not old or not new or (arguments := arguments_of(mention)) is None:
            return None
        was = min(old, key=lambda each: len(misfits(mention, each)))
        excused = misfits(mention, was)
        is_sure = len(old) == 1 and (before.is_scoped or mention.is_compound)
        if excused and (not is_sure or (Misfit("count") in excused and mention.is_declaration)):
            return None
        function = min(
            new, key=lambda each: (len(misfits(mention, each) - excused), each.path != was.path, _distance(was, each))
        )
        if not (found := misfits(mention, function) - excused):
            return None
        misfit = min(found, key=lambda each: (_WORST_FIRST.index(each.kind), each.name))
        start, end, replacement = mention.start, mention.end, None
        if (
            word := misfit.kind != "types"
            and misfit.name
            and re.compile(rf"\b{misfit.name}\b").search(
                mention.page.text, _start_of(misfit, arguments.items, arguments.starts), arguments.end
            )
        ):
            start, end = word.span()
        title, state = f"`{function.title}`", f"It is now `{function.contract.signature}`."
        passes = "lists" if mention.is_declaration or mention.leads else "passes"
        if misfit.kind == "lost":
            gained = [each for each in Parameters.of(function).names if each not in Parameters.of(was).names]
            said, replacement = (
                f"The doc {passes} `{misfit.name}`, which {title} lost",
                new_parameter(misfit.name, was, function),
            )
            state = f"It now has `{'`, `'.join(gained)}`." if gained else state
        elif misfit.kind == "deprecated":
            said, state = f"The doc {passes} `{misfit.name}`, which {title} deprecated", ""
        else:
            written = " ".join(mention.page.text[mention.start : arguments.end].split())
            said = (
                f"The doc has `{written if len(written) < 80 else mention.name + '(…)'}`, which stopped fitting {title}"
            )
        change = f"{misfit.kind} {misfit.name}" if misfit.kind in ("lost", "deprecated") else "has other parameters"
        cause = f"{function.path}::{function.title} {change}"
        return Fault(OUTDATED, start, end, was.element.id, said, state, cause, replacement, not before.is_scoped)


def _distance(old: Definition, new: Definition) -> int:
    """Among overloads, the one that took another's place has the most names of parameters in common with it."""
    return len(set(Parameters.of(old).names) ^ set(Parameters.of(new).names))


def _is_public(definition: Definition) -> bool:
    return definition.contract.visibility in ("public", None)


def _is_hidden(definitions: Sequence[Definition]) -> bool:
    return all(
        each.contract.visibility == "private" and each.source.family not in ("Python", "C") for each in definitions
    )


def _start_of(misfit: Misfit, items: Sequence[str], starts: Sequence[int]) -> int:
    named = (start for item, start in zip(items, starts, strict=True) if re.match(rf"\W*{misfit.name}\b", item))
    return next(named, starts[0])
