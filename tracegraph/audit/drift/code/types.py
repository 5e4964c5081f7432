"""The members of a type, its own and those that it inherits."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from posixpath import dirname

from tracegraph.audit.drift.code.sources import Definition, Source, family_of
from tracegraph.audit.drift.code.versions import Version
from tracegraph.loaders.code.languages import BY_SUFFIX

_MIXINS = {
    "Ruby": r"^\s*+(?:include|extend|prepend) ([\w:]+)",
    "PHP": r"^\s++use ([\w\\, ]+)",
    "Go": r"^\s++\*?([\w.]+)\s*$",
}
_NO_BASES = set(
    "Generic ABC Protocol Serializable Object object extends implements struct interface public final".split()
)
_BASE = re.compile(r"\w++(?:(?:\.|::|\\)\w++)*+")
_NOT_A_BASE = re.compile(r"\.(prototype|extend)\b|metaclass=[\w.]+|\b(where|permits)\b.*", re.DOTALL)
_GENERICS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_DYNAMIC = re.compile(
    r"\b(__getattr(?:ibute)?__|method_missing|__call|__get|setattr|define_method|def_delegators?|delegate|Proxy"
    r"|defineProperty|assign|Deref)\b|@(Data|Getter|Setter|Builder|Value|Delegate)\b"
)
_SPREAD_OUT = ("Go", "Rust", "C", "C#", "Swift", "Ruby", "Java", "JavaScript")


def lineage(types: Iterable[Definition], version: Version) -> list[Definition]:
    """Return the types, and then all of their bases that are the project's."""
    found = list(types)
    for each in found:
        for name in bases_of(each):
            found += [
                base for base in version.types(name) if base not in found and base.source.family == each.source.family
            ]
    return found


def members(types: Iterable[Definition], name: str, version: Version) -> list[Definition]:
    """Return the members of that name in each type, or else in its nearest base that has any."""
    found = []
    for start in types:
        for each in lineage([start], version):
            own = list(_own_members(each, name, version))
            found += own
            if own and each.source.family not in ("Java", "C#", "C"):
                break
    return list(dict.fromkeys(found))


def constructors(definition: Definition, version: Version) -> list[Definition]:
    """Return what a call of a type runs."""
    for each in lineage([definition], version):
        if found := [member for member in each.source.members.get(each.name, ()) if member.is_constructor]:
            return found
        if each.source.family != "Python" or re.match(r"\s*@", each.code):
            break
    return []


def unseen_members(types: Iterable[Definition], version: Version) -> set[str]:
    """Return what may give the types members that no definition shows: bases from elsewhere, and dynamic lookups."""
    found = set[str]()
    for each in lineage(types, version):
        found |= {name for name in bases_of(each) if not set(version.types(name)) - {each}}
        found |= {"".join(marks) for marks in _DYNAMIC.findall(each.source.code)}
    return found


def moved_to_a_library(source: Source, then: Version, today: Version) -> bool:
    """Return whether a type of a file has since gained a base from elsewhere, which may have all that the file lost."""
    later = today.source(then.moved.get(source.path, source.path)) if source.path in then.reverted else None
    for old in (each for each in source.definitions if later and each.kind == "class"):
        new = [each for each in later.named.get(old.name, ()) if each.is_type] if later else []
        gained = unseen_members(new, today) - unseen_members([old], then)
        # A trait in Rust brings no fields, and what it requires is defined in the file.
        if "Deref" in gained if source.family == "Rust" else gained:
            return True
    return False


@lru_cache(1 << 12)
def bases_of(definition: Definition) -> list[str]:
    name, source = re.escape(definition.name), definition.source
    end = r":[ \t]*(\n|pass|\.\.\.)" if source.family == "Python" else r"\n" if source.family == "Ruby" else r"[{;]|\Z"
    header = re.search(rf"(?<![@\w]){name}\b(?P<rest>.{{0,600}}?)(?:{end})", definition.code, re.DOTALL)
    written = [_GENERICS.sub("", _GENERICS.sub("", header["rest"]))] if header else []
    if source.language.name in ("Kotlin", "C#") or definition.kind == "function":
        written = [re.sub(r"\([^()]*\)", "", each) for each in written]
    if source.family in _MIXINS:
        written += re.findall(_MIXINS[source.family], definition.code, re.MULTILINE)
    elif source.family == "Rust":
        written += re.findall(rf"\bimpl(?:<[^\n]*?>)? ([\w:]+)\S* for {name}\b", source.code)
    elif source.family == "JavaScript":
        written += re.findall(
            rf"\b{name}(?:\.prototype(?:\.__proto__)? = (?:Object\.create\(|new )?|, (?=[\w.]+\);))([\w.]+)",
            source.code,
        )
    names = (re.split(r"\.|::|\\", each)[-1] for text in written for each in _BASE.findall(_NOT_A_BASE.sub("", text)))
    return [each for each in dict.fromkeys(names) if each not in _NO_BASES]


@lru_cache
def _endings(family: str) -> tuple[str, ...]:
    """Return the suffixes of the files that can add to a type. A file in Java cannot."""
    return tuple(suffix for suffix, each in BY_SUFFIX.items() if family_of(each) == family and each.name != "Java")


def _own_members(owner: Definition, name: str, version: Version) -> Iterator[Definition]:
    """Some languages let any file add to a type, as a method in Go or an extension in Kotlin does."""
    own = [each for each in owner.source.named.get(name, ()) if each.owner == owner.name]
    yield from own
    if (own and owner.source.family != "C#") or owner.source.family not in _SPREAD_OUT:
        return
    extension = re.compile(
        rf"\(this {re.escape(owner.name)}\b|\b{re.escape(owner.name)}(<.*>)?\??\.{re.escape(name)}\("
    )
    for source in version.holding(name.rstrip("?!"), _endings(owner.source.family)):
        is_near = source.family != "Go" or dirname(source.path) == dirname(owner.path)
        may_extend = source.family == owner.source.family and is_near
        if may_extend and source is not owner.source and owner.name in source.text and source.may_define(name):
            for each in source.named.get(name, ()):
                if each.owner == owner.name or extension.search(each.contract.signature or ""):
                    yield each
