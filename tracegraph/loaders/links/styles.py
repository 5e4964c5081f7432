"""The styles in which a marker names requirements: those of the tools, and the user's own."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from tracegraph.settings import Patterns

OPENFASTTRACE_ID = r"(?<![A-Za-z])[A-Za-z]++~\w[\w.-]*+[~#]\d+"
_NUMBERED = r"[A-Z][\w.-]*\d"
_WORD = r"\w(?:[\w.~/-]{0,200}\w)?"
# After "and", or on a comment's next line, only a word with a digit goes on with a list.
_SEPARATOR = r"(?:,? (?:and|&) +|,[ \t]*\n[ \t]*(?:[/*#!-]++[ \t]*)?)(?=\S{0,200}\d)|[ \t]*,[ \t]*"
_SCOPES = ("file", "class", "component", "function", "line", "range_start", "range_end")


@dataclass
class Marker:
    """A marker as it is written.

    `is_certain` is false if the text could also be something else, as `@implements {Base64}` is. A marker that could
    not be parsed has no names. `defines` has the ids that OpenFastTrace gives to the marker itself.
    """

    names: list[str]
    role: str = ""
    scope: str = ""
    is_certain: bool = True
    defines: list[str] = field(default_factory=list)
    covers_as: str = ""
    """This is the type in one of OpenFastTrace's tags, and `needs` has the types after its `>>`."""
    needs: list[str] = field(default_factory=list)
    words: set[str] = field(default_factory=set)
    """These of the names have no form that tells an id from any other word, as `Brake` has not."""
    is_short: bool = False
    """OpenFastTrace's `[[name:1]]` leaves the type to that tool's settings. In other projects, it is no marker."""
    written: str = ""
    line: int = 0
    last_line: int = 0
    in_docstring: bool = False
    is_example: bool = False
    is_dead: bool = False

    def own_id(self, name: str) -> str:
        """Return the id under which the marker covers one of its names, or an empty text if it has none."""
        return self.defines[self.names.index(name) % len(self.defines)] if self.defines else ""


class Style(NamedTuple):
    """`hint` is a pattern for Polars, which is much quicker than Python, and finds the files that are worth reading."""

    hint: str
    pattern: re.Pattern[str]
    parse: Callable[[re.Match[str]], Marker]
    is_users: bool = False


def openfasttrace_ids(text: str) -> list[str]:
    """Return the ids in a text. OpenFastTrace also allows `#` before the revision, and means the same id."""
    return [name.replace("#", "~") for name in re.findall(OPENFASTTRACE_ID, text)]


def _strictdoc(found: re.Match[str]) -> Marker:
    if not (listed := found["listed"]):
        return Marker([])
    options = dict(re.findall(r"\b(scope|role) *= *(\w+)", listed))
    names = re.findall(_WORD, re.sub(r"\b\w++ *=[^,]*", "", listed))
    scope = options.get("scope", "range_end" if listed.startswith("/") else "")
    if not scope and found[0].startswith("@sdoc["):
        scope = "range_start"
    # Prisma and WatermelonDB have a @relation too, whose arguments are quoted or named.
    is_certain = "scope" in options or not re.search(r"[\"':]", listed)
    # StrictDoc reads a marker only at the start of a comment's line, so one within a sentence may be an example.
    is_certain &= not re.search(r"[\w.,:] +[\"']?$", found.string[max(0, found.start() - 4) : found.start()])
    return Marker(names if scope in ("", *_SCOPES) else [], options.get("role", ""), scope, is_certain)


def _openfasttrace(found: re.Match[str]) -> Marker:
    names, kind, revision = openfasttrace_ids(found["listed"] or ""), found["kind"], found["revision"] or "0"
    own = [found["name"]] if found["name"] else [name.split("~")[1] for name in names if found["needs"]]
    defines, needs = [f"{kind}~{name}~{revision}" for name in own], re.findall(r"\w+", found["needs"] or "")
    return Marker(names, kind, defines=defines, covers_as=kind, needs=needs)


def _listed(found: re.Match[str]) -> list[str]:
    return [name.strip("\"' \t\n") for name in re.split(_SEPARATOR, found["listed"])]


def _tag(sure: str, found: re.Match[str]) -> Marker:
    names, tag = _listed(found), found["word"]
    words = {name for name in names if not re.fullmatch(sure, name)}
    is_type = any(re.fullmatch(r"[A-Za-z\d.]*[a-z][A-Za-z\d.]*", name) for name in set(names) - words)
    return Marker(names, "" if tag.lower().startswith("req") else tag, is_certain=not is_type, words=words)


def _lobster(found: re.Match[str]) -> Marker:
    """A name may end in `@` and a version, which is not compared."""
    return Marker([name.partition("@")[0] for name in _listed(found)] if found["listed"] else [])


_STRICTDOC = Style(
    "@(relation|sdoc)",
    re.compile(r"@(?:relation|sdoc)[({\[](?:(?P<listed>[^(){}\[\]@]{1,2000}+)[)}\]]|[^\n]{0,200})"),
    _strictdoc,
)
_OPENFASTTRACE = Style(
    r"->\s*[A-Za-z]+~",
    re.compile(
        r"\[[ \t]*(?P<kind>[A-Za-z]++)(?:~(?P<name>[\w.-]*+)[~#](?P<revision>\d+))?[ \t]*->[ \t]*(?=[A-Za-z]+~)"
        rf"(?:(?P<listed>{OPENFASTTRACE_ID}(?:[ \t]*,[ \t]*{OPENFASTTRACE_ID})*+)[ \t]*"
        r"(?:>>(?P<needs>[\w \t,]++))?\]|[^\n\]]{0,200}\]?)"
    ),
    _openfasttrace,
)
_OPENFASTTRACE_SHORT = Style(
    r"\[\[[\w.-]+:\d+\]\]",
    re.compile(r"\[\[([^\W\d_][\w.-]*+):(\d+)\]\]"),
    lambda found: Marker([f"~{found[1]}~{found[2]}"], is_certain=False, is_short=True),
)
_SPHINX_NEEDS = Style(
    "req-(Id|traceability):|@need-ids:",
    re.compile(rf"(?:\breq-(?:Id|traceability)|@need-ids):[ \t]*(?P<listed>{_WORD}(?:(?:{_SEPARATOR}){_WORD})*)?"),
    lambda found: Marker(_listed(found) if found["listed"] else []),
)
_VERSIONED = rf"{_WORD}(?:@\w+)?"
_LOBSTER = Style(
    "lobster-trace:|LOBSTER_TRACE",
    re.compile(
        r"(?:\blobster-trace:|\bLOBSTER_TRACE\(\s*\")[ \t]*"
        rf"(?P<listed>{_VERSIONED}(?:[ \t]*,[ \t]*{_VERSIONED})*)?(?:\"\))?"
    ),
    _lobster,
)


@cache
def styles(patterns: Patterns) -> list[Style]:
    own = patterns.id and rf"{patterns.id.pattern}(?![^\W_])"
    known = f"{own}|{OPENFASTTRACE_ID}" if own else OPENFASTTRACE_ID
    name = rf"[\"']?(?:{known}|\w(?:[\w./-]{{0,200}}\w)?)[\"']?"
    # Doxygen's and Javadoc's tags, annotations and pytest's marks.
    tags = Style(
        r"(?i)[@\\.](req|satisfies|verifies|implements)",
        re.compile(
            r"(?:@?pytest\.mark\.|[@\\])(?P<word>(?i:req|requirements?|satisfies|verifies|implements))\b[ \t:({]++"
            rf"(?P<listed>{name}(?:(?:{_SEPARATOR}){name})*)[)}}]*"
        ),
        partial(_tag, f"{known}|{_NUMBERED}"),
    )
    users = [_users(marker, own) for marker in patterns.markers]
    return [*users, _STRICTDOC, _OPENFASTTRACE, _OPENFASTTRACE_SHORT, _SPHINX_NEEDS, _LOBSTER, tags]


def _users(marker: str, ids: str | None) -> Style:
    """Compile literal text around `{id}`. Spaces beside its punctuation are free, since formatters move them."""
    before, after = (re.findall(r"\w+|\S", part) for part in marker.split("{id}"))
    listed = rf"(?P<listed>(?:{ids or _WORD})(?:[\"']?\s*,\s*[\"']?(?:{ids or _WORD}))*)"
    gap = r"[ \t]+" if marker.partition("{id}")[0].endswith(" ") and "".join(before[-1:]).isalnum() else r"[ \t]*"
    opening, closing = (r"\s*".join(map(re.escape, part)) for part in (before, after))
    if not before:
        opening, gap = r"(?<![^\W_])", ""
    elif before[0][0].isalnum():
        # Python searches much faster for a pattern that starts with literal text than for one that looks behind first.
        opening = opening.replace(before[0], rf"{before[0]}(?<![^\W_]{before[0]})", 1)
    pattern = rf"{opening}{gap}{listed}[ \t]*{closing}"
    role = "".join(re.findall(r"[^\W\d_]+", marker.replace("{id}", " "))[:1])

    def parse(found: re.Match[str]) -> Marker:
        names = [name.strip().strip("\"'") for name in _listed(found)]
        # Without a pattern for ids, only a digit tells the next id of a list from the next word of a sentence.
        words = {name for name in names[1:] if not ids and not re.search(r"\d", name)}
        return Marker(names, role, is_certain=bool(ids or re.search(r"\d", names[0])), words=words)

    hint = "".join(rf"\x{{{ord(letter):x}}}" for letter in max([*before, *after], key=len))
    return Style(hint, re.compile(pattern), parse, is_users=True)
