"""Tells whether a definition or one of its parameters is deprecated, and what the code advises instead."""

import re
from collections import defaultdict
from collections.abc import Sequence

from tracegraph.audit.drift.code.sources import CALLABLE_KINDS, Definition
from tracegraph.audit.drift.docs.mentions import Mention

SIGNS_OF_DEPRECATION = ("eprecat", "EPRECAT", "Obsolete")
"""A file that has none of these deprecates nothing, which is quick to tell without parsing it."""
_WARNS = re.compile(r"@?[\w.:\\]*(warn|deprecat|trigger_error|log)\w*!?[( ]", re.IGNORECASE)
_DEPRECATED = re.compile(r"deprecat|obsolete", re.IGNORECASE)
_ONLY_IF_GIVEN = (
    r"(?:el)?if \(?(?:\$?{0}(?: (?:is not|!==?) [\w.'\"]+)?|['\"]{0}['\"] in \w+|!\w+\.{0}\.nil\?)\)?\s*[:{{]?"
)
_ADVICE = re.compile(
    r"\b(?:[Uu]se|in favou?r of|replaced by)\s+(?:the )?"
    r"(?P<mark>(?:\{@link |:(?:py:)?(?!doc|ref)\w+:(?=`)|[`'\"\[~])*)"
    r"#?(?P<name>[\w\\][\w.:#\\]*\w)(?P<instead>(?:\(\))? instead)?"
)
_OPENS_WITH_IT = re.compile(r"(\W|<\w+>)*deprecated(?! (?!since|in|as|use|alias|and|please|do)[a-z])\b", re.IGNORECASE)
_SAYS_SO = re.compile(
    r"\A[^\n]*(?<![\w`])(?<!is )(?<!are )(?<!NOT )DEPRECATED(?=[ ]*+([^\w\s`]|$|(?i:use|since|in)\b))"
    r"|(^|[.:>] ?)This (function|method|class|property|type|interface|macro) (is|has been) (now )?deprecated"
    r"(?! (for|on|when|if|with)\b)",
    re.MULTILINE,
)
_DIRECTIVE = re.compile(r"^\.\. deprecated::.*?(?=\n\S|\Z)", re.MULTILINE | re.DOTALL)
_ADVISES = re.compile(r"\b(use|in favou?r|replaced|instead|see|prefer)\b|\.\s", re.IGNORECASE)
_A_PART = re.compile(
    r"\b(param(eter)?|arg(ument)?|kwarg|keyword|attribute|option|value|support|passing|using|setting|calling)s?\b", re.I
)
_MARKED = re.compile(r"[*`]~?(?:\w+\.)*(\w+)")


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
    is_code = found and (found["mark"] or found["instead"] or not (found["name"].isalpha() and found["name"].islower()))
    return f"The code says to use `{found['name']}`." if found and is_code else ""


def is_admitted(mention: Mention, definitions: Sequence[Definition]) -> bool:
    """A section may call the code deprecated itself, or through the docstring that one of its directives shows."""
    section = mention.page.section(mention.block)
    shows = re.search(rf"(\bauto\w+::|\{{auto\w+\}}|:::) +[\w.]*\b{re.escape(mention.name)}\b", section)
    is_shown = shows or mention.block.label.startswith(("auto", ":::"))
    return bool(_DEPRECATED.search(" ".join([section, *(each.element.doc for each in definitions if is_shown)])))


def _is_deprecated(definition: Definition) -> bool:
    source, element = definition.source, definition.element
    if not any(each in source.text for each in SIGNS_OF_DEPRECATION):
        return False
    is_said = _OPENS_WITH_IT.match(element.doc) or _SAYS_SO.search(element.doc)
    if ("deprecated" in element.contract.traits or is_said) and not _is_partly(definition):
        return True
    if definition.kind == "alias":
        line = source.text.split("\n")[element.start_line - 1]
        return bool(re.search(r"(//|#)\W*deprecated", line, re.IGNORECASE)) and definition.name in line
    if definition.is_type and (
        made := [each for each in source.members.get(definition.name, ()) if each.is_constructor]
    ):
        return source.family in ("Python", "JavaScript", "Ruby", "PHP") and all(map(_is_deprecated, made))
    return definition.kind in CALLABLE_KINDS and _always_warns(definition)


def _is_partly(definition: Definition) -> bool:
    """Sphinx has one directive for a whole definition and for a parameter, an attribute or one way to use it."""
    subjects = [_ADVISES.split(each[3:])[0] for each in _DIRECTIVE.findall(definition.element.doc)]
    if not subjects or re.search(r"(?m)^\s*@[\w.]*deprecat", definition.code.partition(f" {definition.name}")[0]):
        return False
    own = {definition.name, definition.owner}
    return all(
        not re.search(r"\b[Tt]his (class|function|method|module|property|attribute)", each)
        and (_A_PART.search(each) or set(_MARKED.findall(each)[:1]) - own)
        for each in subjects
    )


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
