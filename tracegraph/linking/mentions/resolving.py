"""Resolves each name in a text to the code element that it means, using the rest of the text as context."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from tracegraph.identifiers import COMPOUND
from tracegraph.linking.mentions.context import Context
from tracegraph.linking.mentions.index import CodeIndex, Entry, class_named_after
from tracegraph.linking.mentions.scanning import Name, Place, names_in

CODE_LIKE = re.compile(rf"{COMPOUND}|[a-z]\d+_[a-z]|^__\w+__$")
_LOCALE = re.compile(r"[a-z]{2}_[A-Z]{2}")
_CALLED_A_TYPE = re.compile(r" (class|interface|object|instance|subclass|exception)(es|s)?\b")
_DECLARED = re.compile(
    r"\b(?P<type>[A-Z]\w*)(?:<[^;=()\n]*>|\[\])? (?P<name>[a-z_]\w*) ?[=;,):]"
    r"|\b(?P<variable>[a-z_]\w*)(?: = (?:new )?|: )(?:\w+\.)*(?P<made>[A-Z]\w*)"
)
_IMPORTED = re.compile(r"^[ \t>]*(?:from ([\w.]+) import ([\w, ]+)|import (?:static )?([\w.]+)\.(\w+);)", re.MULTILINE)
_DEFINED = re.compile(r"\b(class|interface|def|func|fn|function) $")
# If the two best elements' scores are closer than this, the name is ambiguous and neither is taken.
_CLEAR_LEAD = 0.25
# Every Java object has these methods, so the bare name does not tell which class is meant.
_UNIVERSAL = {"equals", "hashCode", "toString", "getClass", "clone"}


class MentionResolver:
    """Reads one text twice: first for the names that need no context, and then for the rest, using those."""

    def __init__(self, index: CodeIndex, text: str) -> None:
        self._index = index
        self._text = text
        names = list(names_in(text, index.words))
        self._marked = {name.parts[0] for name in names if name.place is not Place.PROSE or len(name.parts) > 1}
        self._names = [
            name._replace(parts=tuple(index.aliases.get(part, part) for part in name.parts)) if index.aliases else name
            for name in names
            if not _DEFINED.search(text, max(0, name.start - 10), name.start)
        ]
        self._imported = {
            name.split()[0]: tuple(filter(None, (found[1] or found[3]).split(".")))
            for found in (_IMPORTED.finditer(text) if "import " in text else ())
            for name in (found[2] or found[4]).split(",")
            if name.strip()
        }

    def mentions(self, topic: Counter[Entry]) -> list[tuple[Name, Entry]]:
        """Return each name with its element. `Type.member` mentions both. `topic` counts the document's types."""
        self._context = Context(self._index, topic)
        found = self._read()
        sure = [
            (entry, name.start)
            for name, entry in found
            # A guess among elements with the same name must not become the context that confirms it.
            if len(name.parts) > 1 or entry.is_type or len(self._index.named[entry.name]) == 1
        ]
        self._context = Context(self._index, topic, sure)
        return self._read() if sure else found

    @cached_property
    def _variables(self) -> dict[str, str]:
        return {m["name"] or m["variable"]: m["type"] or m["made"] for m in _DECLARED.finditer(self._text)}

    def _read(self) -> list[tuple[Name, Entry]]:
        found: list[tuple[Name, Entry]] = []
        for name in self._names:
            receiver = found[-1][1] if name.chained and found else None
            entries = self._chain(name, receiver)
            # `Response.json` is a file's name, unless Response has such a member.
            if not name.like_a_file or (len(entries) > 1 and entries[-1].name == name.parts[-1]):
                found += [(name, entry) for entry in entries]
        return found

    def _chain(self, name: Name, receiver: Entry | None) -> list[Entry]:
        parts = name.parts
        if name.chained and receiver and (members := self._members(receiver.types or [receiver], parts, name)):
            return members
        if parts[0] in self._imported:
            parts = (*self._imported[parts[0]], *parts)
        if len(parts) == 1:
            return self._bare(name)
        # Find the longest start of the chain that is a qualified name. The parts after it are members.
        for length in range(len(parts), 0 if parts[0] in self._index.type_names else 1, -1):
            named = self._index.qualified(parts[:length])
            head = self._best(named, name) if named else None
            if head is not None and (length > 1 or head.is_type):
                members = self._members([head], parts[length:], name)
                if length == len(parts) and head.owner and head.owner.is_type and head.owner.name == parts[-2]:
                    return [head.owner, head]
                return [head, *members] if head.is_type or length == len(parts) else members
        return self._through_variable(name)

    def _members(self, owners: Sequence[Entry], parts: Sequence[str], name: Name) -> list[Entry]:
        found = []
        for part in parts:
            member = self._best([each for owner in owners for each in self._index.member(owner, part)], name)
            if member is None:
                break
            found.append(member)
            owners = [member] if member.is_type else member.types
        return found

    def _through_variable(self, name: Name) -> list[Entry]:
        """Resolve `searcher.search()` by the variable's declared type, or by the class that it is named after."""
        parts = name.parts[name.parts[0] in ("self", "this", "cls", "super") :]
        declared = self._variables.get(parts[0])
        guessed = declared or class_named_after(parts[0])
        owners = [
            each for each in self._index.named.get(guessed, []) if each.is_type and (declared or not each.peripheral)
        ]
        if len(parts) > 1 and (members := self._members(owners, parts[1:], name)):
            return members
        if declared or parts[0][0].isupper() or len(parts) > 2:
            return []
        return self._bare(name._replace(parts=parts[-1:], chained=True))

    def _bare(self, name: Name) -> list[Entry]:
        word = name.parts[0]
        may_be_member = self._reads_as_member(name)
        if not (may_be_member or word in self._index.type_names) or _LOCALE.fullmatch(word):
            return []
        code_like = bool(CODE_LIKE.search(word))
        plausible = [
            entry
            for entry in self._context.contenders(word)
            if entry.kind not in ("file", "package")
            and (
                self._could_be_type(name, entry, code_like)
                if entry.is_type
                else may_be_member and self._could_be_member(name, entry, code_like)
            )
        ]
        best = self._best(plausible, name)
        return [best] if best else []

    def _reads_as_member(self, name: Name) -> bool:
        word = name.parts[0]
        if word in _UNIVERSAL:
            return False
        if name.place is Place.PROSE:
            return name.chained or self._text.startswith("()", name.end) or bool(CODE_LIKE.search(word))
        return name.place is Place.INLINE_CODE or (name.arguments is not None and word not in self._variables)

    def _could_be_type(self, name: Name, entry: Entry, code_like: bool) -> bool:
        """Tell whether the name can mean this type.

        The index's `favourites` must keep apart any two entries that this or `_could_be_member` treats differently.
        """
        if code_like and entry.name.lower() in entry.parts[:3] and name.arguments is None:
            # This is the product's name, which a class also has. In prose it usually means the product.
            return name.place is Place.INLINE_CODE or bool(_CALLED_A_TYPE.match(self._text, name.end))
        if code_like:
            return not (entry.peripheral and name.place is Place.CODE_BLOCK) or entry.name.endswith("Test")
        if (
            entry.peripheral
            or name.chained
            or (entry.is_nested and not self._context.has(entry))
            or len(entry.name) < 3
        ):
            return False
        if name.place is not Place.PROSE or name.arguments is not None:
            return True
        capitalised = entry.name[0].isupper() and not entry.name.isupper()
        mid_sentence = re.search(r"[a-z,] $", self._text[max(0, name.start - 2) : name.start])
        known = entry.name in self._marked or entry in self._context.topic
        return capitalised and bool(_CALLED_A_TYPE.match(self._text, name.end) or (known and mid_sentence))

    def _could_be_member(self, name: Name, entry: Entry, code_like: bool) -> bool:
        called = name.arguments is not None
        if called and entry.kind == "field":
            return False
        if self._context.has(entry):
            return True
        if entry.peripheral:
            return code_like and entry.name.startswith("test")
        if name.chained:
            return code_like and entry.is_well_used
        well_known = entry.is_well_used and entry.library in self._context.libraries
        return code_like or (
            name.place is Place.INLINE_CODE and (well_known or (entry.is_top_level_function and called))
        )

    def _best(self, entries: Sequence[Entry], name: Name) -> Entry | None:
        """Return the likeliest entry, if it clearly beats all others except its own overloads and overrides."""
        if len(entries) < 2:
            return entries[0] if entries else None
        context = self._context
        scores = [
            self._index.prior(entry)
            + context.closeness(entry, name.start)
            + 1.5 * (entry.arity is not None and entry.arity == name.arguments)
            + 1.5 * (entry.library in context.libraries)
            for entry in entries
        ]
        best = entries[scores.index(top := max(scores))]
        others = [score for score, entry in zip(scores, entries, strict=True) if entry.parts != best.parts]
        return best if top - max(others, default=-math.inf) >= _CLEAR_LEAD else None
