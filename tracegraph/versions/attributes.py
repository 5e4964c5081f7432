"""Chooses the attributes of a requirement that its links rest on, and says how two versions of them differ."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from tracegraph.graph.attributes import attributes_in
from tracegraph.identifiers import spaced
from tracegraph.settings import Settings
from tracegraph.versions.fingerprints import hash_of, text_tokens

COLUMNS = ("path", "status", "type", "needs", "derived", "revision", "attributes")
"""These are the columns of a requirement's row that `watched_attributes` reads."""
_EDITED = r"(last )?(created|modified|updated|changed|edited|saved|exported|imported|synced|locked)"
_EDIT = r"(last )?(creation|modification|update|change|edit|export|import|activity)"
_WHEN_OR_WHO = r"(by|on|at|thru|date|time|date time|timestamp|user)"
_BOOKKEEPING = re.compile(
    "|".join(
        (
            # The time and author of an edit.
            rf"{_EDITED}( {_WHEN_OR_WHO})?|{_EDIT} {_WHEN_OR_WHO}|last {_EDIT}|(date|time)( of)? ({_EDITED}|{_EDIT})",
            r"author|creator|modifier|contributor|last (author|editor)|reporter|assignee|assigned( to)?|timestamp",
            r"(erstellt|geändert|zuletzt geändert)( (am|von))?",
            # What a tool counts up or computes at each edit or review.
            r"((current|item|object) )?(revision|rev)|(current|item|object) version|version number|baseline",
            r"reviewed|(review|content) (hash|stamp)|fingerprint|suspect|watchers|watches|votes",
            r"(number )?of (comments|attachments|(up|down)stream relationships)|connected users",
            # The place of a row.
            r"(row|line|object|outline|absolute|section|paragraph|heading) (number|no|level)|row|sort order|sequence",
            r"(s|sr|sl|serial) no|no|id in the document|parent (document|binding)|folder",
            # A tool's own ids.
            r"mid|(element )?(uuid|guid)|(global|internal|api|database|object|issue) id|uri|url|document key",
            # How a tool draws the item.
            r"table (type|\w+ border|cell \w+|show \w+|link indicators|change bars)|picture (name|num)",
            r"collapse|hide|layout|style|((pre|post) )?template|prefix",
        )
    )
)
_TOOL = re.compile(r"^(req ?if( foreign)?|ie|custom field|dcterms|polarion|jama) ")
_OUTLINE_NUMBER = re.compile(r"\d+(\.\d+)*")
_UNORDERED = ("needs", "tags", "labels")
_LONGEST_SHOWN = 60
_HASHED = re.compile("#[0-9a-f]{16}")


def watched_attributes(row: Mapping[str, Any], settings: Settings) -> dict[str, str]:
    """Return a requirement's status, type, needs and attributes by name, without empty and bookkeeping ones."""
    own = {name: row.get(name) for name in ("status", "type", "revision")}
    own |= {"needs": ", ".join(row.get("needs") or ()), "derived": "yes" if row.get("derived") else None}
    found: dict[str, str] = {}
    for name, value in (*own.items(), *attributes_in(row.get("attributes")).items()):
        if value:
            found[name] = f"{found[name]}\n{value}" if name in found else value
    return only_watched(found, row.get("path"), settings)


def only_watched(attributes: Mapping[str, str], path: str | None, settings: Settings) -> dict[str, str]:
    """Drop the attributes that are not watched. `path` is the file of their requirement."""
    choices = (settings.watch_attributes, settings.ignore_attributes)
    return {
        name: value
        for name, value in attributes.items()
        if _is_watched(name, name in ("level", "LEVEL", "Level") and _is_position(value, path or ""), *choices)
    }


def shortened(attributes: Mapping[str, str]) -> dict[str, str]:
    """Put a hash in place of each long value, for storing. `attribute_changes` takes either form."""
    return {name: value if len(value) <= _LONGEST_SHOWN else _hashed(name, value) for name, value in attributes.items()}


def attribute_tokens(attributes: Mapping[str, str]) -> list[str]:
    """Return tokens that are the same for two versions between which `attribute_changes` finds no change."""
    return sorted(f"{_TOOL.sub('', _plain(name))}{_hashed(name, value)}" for name, value in attributes.items())


def attribute_changes(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    """Say how each attribute changed, by its name: `ASIL changed from A to D`. Layout and order do not count."""
    if before == after:
        return {}
    old, new = (
        {_TOOL.sub("", _plain(name)): (name, value) for name, value in each.items()} for each in (before, after)
    )
    changes = {}
    for key, (name, _) in (old | new).items():
        was, now = (each[key][1] if key in each else "" for each in (old, new))
        if was != now and _hashed(name, was) != _hashed(name, now):
            changes[name] = f"{name} {_change(was, now)}"
    # A new name is still a change, since `Timeout (s)` for `Timeout (ms)` means something else.
    gained = {_hashed(*new[key]): new[key][0] for key in sorted(new.keys() - old.keys())}
    for name, value in (old[key] for key in sorted(old.keys() - new.keys())):
        if heir := gained.pop(_hashed(name, value), None):
            changes.pop(heir, None)
            changes[name] = f"{name} became {heir}, with the same value"
    return changes


def _change(was: str, now: str) -> str:
    is_short = all(len(each) <= _LONGEST_SHOWN and not _HASHED.fullmatch(each) for each in (was, now))
    was, now = " ".join(was.split()), " ".join(now.split())
    if not now:
        return f"lost its value {was}" if is_short else "lost its value"
    if not was:
        return f"was set to {now}" if is_short else "was set"
    return f"changed from {was} to {now}" if is_short else "changed"


def _hashed(name: str, value: str) -> str:
    if _HASHED.fullmatch(value):
        return value
    if _plain(name) in _UNORDERED:
        value = ",".join(sorted(map(str.strip, re.split(r"[,;\n]", value))))
    return f"#{hash_of(text_tokens(value.casefold() if _plain(name) in ('status', 'type') else value))}"


@cache
def _plain(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", spaced(name))).casefold()


@cache
def _is_watched(name: str, is_position: bool, watch: Iterable[str], ignore: Iterable[str]) -> bool:
    def is_among(patterns: Iterable[str]) -> bool:
        return any(fnmatchcase(name.casefold(), each.casefold()) or name == each for each in patterns)

    if is_among(watch) or is_among(ignore):
        return is_among(watch)
    return not (is_position or name == "#" or _BOOKKEEPING.fullmatch(_TOOL.sub("", _plain(name))))


def _is_position(level: str, path: str) -> bool:
    """Tell a place in the outline, as Doorstop and StrictDoc give it, from a level of safety such as `2` or `B`."""
    is_outlined = "." in level or path.endswith((".yml", ".yaml", ".sdoc", ".md"))
    return is_outlined and bool(_OUTLINE_NUMBER.fullmatch(level))
