"""Tells whether a definition or one of its parameters is deprecated, and what the code advises instead."""

import re
from collections import defaultdict
from collections.abc import Sequence

from tracegraph.audit.drift.code.sources import CALLABLE_KINDS, Definition

_WARNS = re.compile(r"@?[\w.:]*(warn|deprecat|trigger_error|log)\w*!?[( ]", re.IGNORECASE)
_DEPRECATED = re.compile(r"deprecat|obsolete", re.IGNORECASE)
_ONLY_IF_GIVEN = (
    r"(?:el)?if \(?(?:\$?{0}(?: (?:is not|!==?) [\w.'\"]+)?|['\"]{0}['\"] in \w+|!\w+\.{0}\.nil\?)\)?\s*[:{{]?"
)
_ADVICE = re.compile(r"\b(?:[Uu]se|in favou?r of|replaced by) +(?:the )?(?:\{@link |[`'\"\[])*#?([\w.:#\\]+\w)")


def are_deprecated(definitions: Sequence[Definition]) -> bool:
    """All overloads and all owners must be deprecated, but one file's word is enough, such as a header's."""
    by_owner: dict[str, dict[str, bool]] = defaultdict(dict)
    for each in definitions:
        files = by_owner[each.owner]
        files[each.path] = files.get(each.path, True) and _is_deprecated(each)
    verdicts = (
        (
            all
            if len({path.rpartition(".")[2] for path in files}) == 1 and not any(e.kind == "alias" for e in definitions)
            else any
        )(files.values())
        for files in by_owner.values()
    )
    return bool(definitions) and all(verdicts)


def is_deprecated_parameter(function: Definition, name: str) -> bool:
    """Return whether passing a parameter at all brings a warning, or its description calls it deprecated."""
    element = function.element
    if not _DEPRECATED.search(f"{element.doc} {function.code}"):
        return False
    described = rf"^\W*(?:param (?:\{{.*\}} )?)?\[?{re.escape(name)}\b[^\w\n]*(?:\(.*?\)\W*)?(?:optional\W*)?deprecated"
    if re.search(described, element.doc, re.IGNORECASE | re.MULTILINE):
        return True
    lines, guard = function.code.split("\n"), re.compile(_ONLY_IF_GIVEN.format(re.escape(name)))
    for number, line in enumerate(lines):
        if guard.fullmatch(line.strip()):
            inner = _statements(lines[number + 1 :], _indent(line))
            if any(_DEPRECATED.search(each) and _WARNS.match(each) for each in inner):
                return True
    return False


def advice_on(definition: Definition) -> str:
    element = definition.element
    text = "\n".join([element.doc, *definition.source.text.split("\n")[element.start_line - 1 : element.end_line]])
    marked = _DEPRECATED.search(text)
    found = marked and _ADVICE.search(text, max(marked.start() - 100, 0), marked.end() + 200)
    return (
        f"The code says to use `{found[1]}`."
        if (found and not found[1].isalpha()) or (found and not found[1].islower())
        else ""
    )


def _is_deprecated(definition: Definition) -> bool:
    source, element = definition.source, definition.element
    if "eprecat" not in source.text and "EPRECAT" not in source.text and "Obsolete" not in source.text:
        return False
    if "deprecated" in element.contract.traits or re.match(r"(\W|<\w+>)*deprecated\b", element.doc, re.IGNORECASE):
        return True
    if definition.kind == "alias":
        line = source.text.split("\n")[element.start_line - 1]
        return bool(re.search(r"(//|#)\W*deprecated", line, re.IGNORECASE)) and definition.name in line
    if definition.is_type and (
        made := [each for each in source.members.get(definition.name, ()) if each.is_constructor]
    ):
        return source.family in ("Python", "JavaScript", "Ruby", "PHP") and all(map(_is_deprecated, made))
    return definition.kind in CALLABLE_KINDS and _always_warns(definition)


def _always_warns(function: Definition) -> bool:
    header, *lines = function.code.split("\n")
    opening = next(
        (
            at
            for at, line in enumerate([header, *lines])
            if line.rstrip().endswith((":", "{"))
            or (line.strip().startswith("def ") and function.source.family == "Ruby")
        ),
        len(lines),
    )
    for statement in _statements(lines[opening:], _indent(header)):
        if _WARNS.match(statement) and _DEPRECATED.search(statement):
            return not re.search(r"[\"')] (if|unless) ", statement)
        if re.match(r"(?!def |function ).*\breturn\b", statement):
            break
    return False


def _statements(lines: Sequence[str], outer: int) -> list[str]:
    """Return the statements of the block that the lines start with, each with what is indented under it."""
    statements: list[str] = []
    depth = None
    for line in filter(str.strip, lines):
        if _indent(line) <= outer:
            break
        depth = depth or _indent(line)
        if _indent(line) <= depth:
            statements.append(line.strip())
        else:
            statements[-1] += f" {line.strip()}"
    return statements


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
