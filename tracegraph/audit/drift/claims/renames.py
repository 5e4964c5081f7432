"""Finds the new name of a definition or a parameter, where the change leaves no doubt about it."""

import re

from tracegraph.audit.drift.claims.parameters import Parameters
from tracegraph.audit.drift.code.sources import Definition
from tracegraph.audit.drift.code.versions import Version


def new_name(gone: Definition, then: Version, today: Version) -> str | None:
    """One definition must have appeared in its place, with the same code but for the name, and must still be there."""
    later = then.later(gone.path)
    if later is None or gone.kind in ("alias", "file"):
        return None
    before, after = gone.source.members.get(gone.owner, []), later.members.get(gone.owner, [])
    old_names, new_names = ({each.name for each in side} for side in (before, after))
    body = _body(gone)
    left = {each.name for each in before if each.name not in new_names and _body(each) == body}
    came = {
        each.name for each in after if each.name not in old_names and each.kind == gone.kind and _body(each) == body
    }
    if len(left) != 1 or len(came) != 1:
        return None
    name = came.pop()
    # A field has so little code that an unrelated one may have the same.
    if gone.kind == "field" and not _words(name) & _words(gone.name):
        return None
    return (
        name
        if any(each.owner == gone.owner for each in today.namesakes(name) or later.named[name]) and today.uses(name)
        else None
    )


def new_parameter(name: str, before: Definition, after: Definition) -> str | None:
    """The header must be the same but for that name, and the function must use the new one as it used the old."""
    old, new = Parameters.of(before).names, Parameters.of(after).names
    if name not in old or len(old) != len(new) or (other := new[old.index(name)]) in old:
        return None
    renamed = re.sub(rf"\b{re.escape(name)}\b", other, before.code)
    return other if renamed.split() == re.sub(rf"\b{re.escape(name)}\b", other, after.code).split() else None


def _body(definition: Definition) -> list[str]:
    return re.sub(rf"\b{re.escape(definition.name)}(?!\w)", "", definition.code).split()


def _words(name: str) -> set[str]:
    return {each.lower() for each in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)}
