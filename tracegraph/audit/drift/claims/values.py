"""The claim that a default, a constant or a limit has the value that a doc states."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from tracegraph.audit.drift.claims import OUTDATED, Clue, Fault
from tracegraph.audit.drift.claims.evidence import is_for_readers
from tracegraph.audit.drift.claims.stated import Stated, is_unit, stated_in
from tracegraph.audit.drift.claims.topics import (
    SAYS_NOTHING,
    context_of,
    is_distinctive,
    is_in_header,
    names_code,
    stems_of,
    subject_of,
)
from tracegraph.audit.drift.code.sources import CALLABLE_KINDS, Definition, Source
from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.docs.blocks import ITEM, Block, Kind
from tracegraph.audit.drift.docs.pages import Page
from tracegraph.loaders.dropped import replaced_literal
from tracegraph.loaders.literals import SYMBOL, literals_on, value_of

_NOT_STATED = re.compile(r"version|release|year|copyright|revision", re.IGNORECASE)
_TRANSLATED = re.compile(r"(?i)(^|/)(i18n|l10n|locales?|translations?)/|messages[\w-]*\.properties$|\.(resx|ftl)$")
_MOST_FILES = 20
_WORDS_IN_A_PHRASE = 3


class Slot(NamedTuple):
    """A place in a file where a literal has given way to another."""

    trace: str
    path: str
    names: tuple[str, ...]
    value: str


class Held(NamedTuple):
    holder: Definition | None
    value: str
    is_assigned: bool


@dataclass(eq=False)
class ValueClaim:
    stated: Stated
    slot: Slot

    @property
    def page(self) -> Page:
        return self.stated.page

    @property
    def block(self) -> Block:
        return self.stated.block

    @property
    def subject(self) -> str:
        return self.slot.path

    @property
    def identity(self) -> object:
        return self.stated.start, self.stated.end, self.stated.values, self.slot

    def doubt(self, today: Version) -> Clue | None:
        source = today.source(self.slot.path)
        if (
            source is None
            or source.is_generated
            or not any(self._is_about(each, today) for each in self._others(source, today))
        ):
            return None
        return Clue((self.slot.trace,), frozenset([self.slot.path]))

    def fault(self, then: Version, today: Version) -> Fault | None:
        slot, stated = self.slot, self.stated
        old, source = then.source(then.earlier_path(slot.path)), today.source(slot.path)
        if old is None or source is None:
            return None
        holders = {_title(each) for each in _held(old, slot.names) if each.value == slot.value}
        now = next(
            (each for each in self._others(source, today) if _title(each) in holders and self._is_about(each, today)),
            None,
        )
        # Code uses null for a default that is worked out later, which may be the same as before.
        # A text in place of true or false stands for that too, as "auto" and "inherit" do.
        if now is None or now.value == "null" or (slot.value in ("true", "false") and now.value[0] == '"'):
            return None
        # "Set it to false" beside a default of true offers a choice, and does not state the new default.
        others = stated_in(stated.page, {now.value}, *stated.span)
        if any(not (stated.is_default and each.is_offered) for each in others):
            return None
        name, holder = slot.names[-1] if now.is_assigned else slot.names[0], now.holder
        is_own = holder is None or holder.name in slot.names
        subject = f"`{holder.title if holder and is_own else name}`" + (
            "" if holder is None or is_own else f" in `{holder.title}`"
        )
        unit = re.compile(rf"[`*]*([ \n-]?{re.escape(stated.unit)})", re.I).match(stated.page.text, stated.end)
        written = stated.page.text[stated.start : stated.end] + (unit[1] if unit and is_unit(stated.unit) else "")
        written = " ".join(written.split())
        said = f"The doc says `{written}`, but {subject} changed from {_shown(slot.value)} to {_shown(now.value)}"
        cause = f"{slot.path}: {subject.replace('`', '')} is no longer {_shown(slot.value)}"
        code, is_firm = holder.element.id if holder else slot.path, self._is_firm(now)
        return Fault(OUTDATED, stated.start, stated.end, code, said, "", cause, None, True, is_firm)

    def _is_firm(self, held: Held) -> bool:
        """The doc must name what holds the value, and call the value its default."""
        stated, holder = self.stated, held.holder
        is_local = holder is not None and holder.kind in CALLABLE_KINDS and not _is_parameter(self.slot.names, holder)
        names_holder = holder is not None and holder.kind in CALLABLE_KINDS and holder.title in context_of(stated)
        named = [name for name in self.slot.names if names_code(subject_of(stated), name)]
        is_named = any(names_holder or is_distinctive(name) for name in named)
        is_said = stated.is_default or is_in_header(stated) or any(map(str.isupper, named))
        return is_named and is_said and not is_local and is_for_readers(stated.page, self.slot.path)

    def _others(self, source: Source, today: Version) -> list[Held]:
        """Return what stands in the slot today, in each definition that no longer has the old value there."""
        held, old = _held(source, self.slot.names), self.slot.value
        if old[0] != SYMBOL:
            # A constant may only have given the old value a name, so one whose value is unknown counts as that.
            held = [each._replace(value=_constant(each.value, today) or old) for each in held]
        elif any(each.value[0] != SYMBOL for each in held):
            return []
        kept = {each.holder for each in held if each.value in (old, *self.stated.values)}
        return [each for each in held if each.holder not in kept]

    def _is_about(self, held: Held, today: Version) -> bool:
        stated, names, holder = self.stated, self.slot.names, held.holder
        if is_phrase(self.slot.value):
            return held.is_assigned and not today.uses(self.slot.value[1:])
        if stated.block.kind is Kind.SAMPLE and not (stated.is_default or is_in_header(stated)):
            return False
        is_amount = is_unit(stated.unit) and not stated.is_example
        context, subject = context_of(stated), subject_of(stated)
        is_local = holder is not None and holder.kind in CALLABLE_KINDS and not _is_parameter(names, holder)
        is_named = any(names_code(subject, name) for name in names if name.lower() not in SAYS_NOTHING)
        names_holder = holder is None or any(names_code(context, name) for name in _users(holder, today))
        if is_named and not names_holder and _is_given_elsewhere(self.slot, today):
            return False
        if is_named and stated.is_default and not is_local and _entry_name(stated) == names[-1]:
            return True
        if is_named and (names_holder or any(map(is_distinctive, names))):
            is_equated = re.search(
                r"(\bis|\bare|\bof|\bcurrently|[=:(]) ?[`*'\"]*$", stated.page.line_around(stated.start)[0]
            )
            is_constant = holder is not None and holder.kind == "field" and holder.name.isupper()
            is_header = is_in_header(stated) and re.search(
                rf"\b{re.escape(names[-1])}\b[^,=]*= ?['\"]?$", stated.page.line_around(stated.start)[0]
            )
            return bool(
                stated.is_default or is_amount or is_header or (is_constant and is_equated and not stated.is_example)
            )
        if stated.is_default and not is_local and "`" not in stated.sentence and not self.slot.value[0].isdigit():
            # "It is enabled by default" is about the one option that the section shows.
            shown = set(re.findall(r"\b(\w+)(?:: | ?= ?)(?i:true|false)\b", stated.page.section(stated.block)))
            if shown == {names[-1]} and is_distinctive(names[-1]):
                return True
        words = {each for name in names[:1] for each in stems_of(name)} - SAYS_NOTHING
        shared = words & stems_of(f"{subject} {stated.unit}")
        is_number = self.slot.value[0].isdigit()
        if _is_about_another(stated, holder, today):
            return False
        if holder is not None and names_holder:
            is_counted = is_number and bool(stems_of(stated.unit) & words) and not stated.is_example
            is_counted &= not is_local or self.slot.value not in ("0", "1")
            return (
                is_counted
                or (is_amount and (not is_local or float(self.slot.value) > 1))
                or (stated.is_default and not is_local and (bool(shared) or (is_number and float(self.slot.value) > 1)))
            )
        if holder is None and len(words) < 2:
            return False
        is_telling = len(words) > 1 or (is_number and float(self.slot.value) > 1) or self.slot.value[0] == '"'
        return stated.is_default and not is_local and bool(words) and shared == words and is_telling


def slots_by_value(traces: Iterable[tuple[str, str]]) -> dict[str, list[Slot]]:
    """Group the traces of replaced literals, each with today's path of its file."""
    slots = defaultdict(list)
    for trace, path in sorted(set(traces)):
        names, value = replaced_literal(trace)
        if not any(map(_NOT_STATED.search, names)) and not _TRANSLATED.search(path) and len(value) > (value[0] == '"'):
            slots[value].append(Slot(trace, path, names, value))
    return dict(slots)


def value_claims(page: Page, slots: Mapping[str, Sequence[Slot]]) -> Iterator[ValueClaim]:
    for stated in stated_in(page, slots) if slots else ():
        is_plain = not (
            stated.unit
            or stated.is_default
            or re.search(r"([=:(]|\bis|\bof) ?[`*'\"]*$", page.line_around(stated.start)[0])
        )
        if not is_plain and not page.is_in_address(stated.start):
            some = (slot for value in stated.values for slot in slots.get(value, ()))
            yield from (ValueClaim(stated, slot) for slot in some if _may_concern(stated, slot))
    for value in filter(is_phrase, slots):
        if (start := page.text.find(value[1:])) >= 0 and (block := page.block_at(start)):
            stated = Stated(page, block, start, start + len(value) - 1, (value,))
            if block.kind is Kind.SAMPLE or page.code_span(block, start):
                yield from (ValueClaim(stated, slot) for slot in slots[value])


def _may_concern(stated: Stated, slot: Slot) -> bool:
    """Most values have been replaced somewhere, so a slot needs a word in common unless the value is an amount."""
    if is_unit(stated.unit) or (stated.is_default and slot.value not in ("true", "false", "null", "0", "1")):
        return True
    text, stems = _around(stated)
    return any(name in text or not stems.isdisjoint(stems_of(name)) for name in slot.names)


@lru_cache(1)
def _around(stated: Stated) -> tuple[str, set[str]]:
    text = stated.page.section(stated.block) if stated.is_default else subject_of(stated)
    return text, stems_of(subject_of(stated)) - SAYS_NOTHING


def is_phrase(value: str) -> bool:
    return value.count(" ") >= _WORDS_IN_A_PHRASE - 1


@lru_cache(1 << 12)
def _held(source: Source, names: tuple[str, ...]) -> list[Held]:
    if names[0] not in source.text:
        return []
    lines = ((number, line) for number, line in enumerate(source.code_lines, 1) if names[0] in line)
    found = [(number, each) for number, line in lines for each in literals_on(line.strip()) if each.names == names]
    return [Held(source.holder(number), each.value, each.is_assigned) for number, each in found]


@lru_cache(1 << 10)
def _users(holder: Definition, today: Version) -> set[str]:
    """Return the names by which a doc may speak of a value: its holder's, and those of the functions that use it."""
    users = [holder]
    if holder.kind == "field":
        word = re.compile(rf"\b{re.escape(holder.name)}\b")
        is_shared = holder.name.isupper() or "default" in holder.name.lower()
        sources = [each for each in today.holding(holder.name) if is_shared and each.language.parser][:8] or [
            holder.source
        ]
        users += [
            each
            for source in sources
            for each in source.definitions
            if each.kind in CALLABLE_KINDS and word.search(each.code)
        ]
    return {each.owner if each.is_constructor else each.name for each in users} | (
        {holder.owner} - {""} if holder.kind == "field" else set()
    )


def _is_given_elsewhere(slot: Slot, today: Version) -> bool:
    """The changed place may only have overridden a default that another file still states."""
    name = slot.names[-1]
    lines = (line for source in islice(today.holding(name), _MOST_FILES) for line in source.code_lines if name in line)
    return any(each.value == slot.value and each.names[-1] == name for line in lines for each in literals_on(line))


def _constant(value: str, today: Version) -> str | None:
    if value[0] != SYMBOL:
        return value
    written = {
        each.contract.value or ""
        for each in today.namesakes(value[1:]) or ()
        if "enum member" not in each.contract.traits
    }
    only = written.pop() if len(written) == 1 else ""
    return value_of(only) if re.fullmatch(r"""\d[\d_]{0,20}(\.\d{1,20})?|["'].*["']|(?i:true|false)""", only) else None


def _is_about_another(stated: Stated, holder: Definition | None, today: Version) -> bool:
    """Return whether the value stands in the entry of an option, or in a sentence on one, that is not the holder."""
    name = _entry_name(stated)
    return bool(name) and name not in (_users(holder, today) if holder else ())


def _entry_name(stated: Stated) -> str:
    """Return the name of the option whose item or section the value stands in, or nothing."""
    page, block = stated.page, stated.block
    entry = block if ITEM.match(page.text, block.start) else next(iter(page.above(block)), block)
    opening = re.match(r"[\W\d]*(?:param )?([\w.-]+)(`|:|\s*$|\s*\n)", page.of(entry))
    is_named = opening and (entry.kind is Kind.API or opening[2] in ("`", ":") or is_distinctive(opening[1]))
    return opening[1].rpartition(".")[2] if opening and is_named else ""


def _is_parameter(names: Sequence[str], function: Definition) -> bool:
    parameters = " ".join(function.contract.parameters or ())
    is_setting = function.is_constructor or any(re.search("[.-]|^default$", name) or name.isupper() for name in names)
    return is_setting or any(re.search(rf"\b{re.escape(name)}\??=", parameters) for name in names)


def _title(held: Held) -> str:
    return held.holder.title if held.holder else ""


def _shown(value: str) -> str:
    return f'{value}"' if value[0] == '"' else value.removeprefix(SYMBOL)
