"""Compares what a doc passes to a function, or lists as its parameters, with the function's header."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracegraph.audit.drift.claims.deprecations import is_deprecated_parameter
from tracegraph.audit.drift.code.sources import Definition
from tracegraph.audit.drift.code.syntax import Listed, listed_at
from tracegraph.audit.drift.docs.mentions import Mention, Setting

_KEYWORD = {
    **dict.fromkeys(("Python", "Kotlin"), re.compile(r"(\w+) ?=(?!=)")),
    **dict.fromkeys(("C#", "PHP", "Swift", "Ruby"), re.compile(r":?(\w+)(?::(?!:)| =>)")),
}
_LISTED_NAME = re.compile(r"\$?([a-z_]\w*)\??(?: ?[=:].*)?")
_RECEIVER = re.compile(r"(&(mut )?)?(self|cls)\b.*")
_NAME_FIRST = ("Go", "Rust", "Kotlin", "Swift")
_NAME_LAST = ("Java", "C#", "C", "C++")
_NO_TYPE = re.compile(
    r"\b(final|const|mut|this|struct|public|private|static|virtual|override|abstract)\b|@\w+|\w+(\.|::)(?=\w)"
)
_CLASHES = (
    (re.compile(r'".*"'), re.compile(r"(?i)(^|[ :])(u?int\d*|[iuf]\d+|long|double|float\d*|bool(ean)?|duration)( |$)")),
    (re.compile(r"[1-9][\d.]*|true|false"), re.compile(r"(?i)(^|[ :&])(str(ing)?|duration|timespan)( |$)")),
)


class Misfit(NamedTuple):
    """`kind` is `lost`, `deprecated` or `moved` for the parameter `name`, or else `count` or `types`."""

    kind: str
    name: str = ""


class Parameters(NamedTuple):
    positional: list[str]
    names: list[str]
    required: list[str]
    has_rest: bool
    has_any_keyword: bool

    @classmethod
    def of(cls, function: Definition) -> "Parameters":
        positional, names, required, is_keyword_only = [], [], [], False
        written = function.contract.parameters or ()
        for each in written:
            is_keyword_only |= each.startswith("*")
            if not each.startswith(("*", "/")):
                name = each if each.startswith("{") else each.partition("=")[0].rstrip("?")
                names.append(name)
                positional += [name] * (not is_keyword_only)
                required += [name] * (name == each and not each.endswith("={}"))
        has_rest = any(re.match(r"\*\w", each) for each in written) or bool(
            re.search(r"\barguments\b|func_get_args", function.code)
        )
        return cls(positional, names, required, has_rest, any(each.startswith("**") for each in written))


def misfits(mention: Mention, function: Definition) -> set[Misfit]:
    """Return all that does not fit. What did not fit when the doc was true is the doc's own shorthand."""
    if (arguments := arguments_of(mention)) is None or function.contract.parameters is None:
        return set()
    items = [each for each in arguments.items if not (mention.is_declaration and _RECEIVER.fullmatch(each))]
    parameters = Parameters.of(function)
    if mention.is_declaration:
        found = {*_of_count(items, function, parameters, mention), *_of_types(mention, arguments, function)}
        return found if mention.setting is Setting.SAMPLE else found | set(_of_listing(items, function, parameters))
    if is_listing(mention):
        return set(_of_listing(items, function, parameters))
    return {
        *_of_keywords(items, function, parameters),
        *_of_order(items, function, parameters),
        *_of_count(items, function, parameters, mention),
    }


def is_listing(mention: Mention) -> bool:
    """Return whether the parentheses list the parameters, as a reference does, and are not a call."""
    return mention.setting is Setting.API or (mention.leads and mention.setting is not Setting.SAMPLE)


def arguments_of(mention: Mention) -> Listed | None:
    if is_listing(mention):
        return listed_at(mention.page.text, mention.end, mention.block.end, optional=True)
    return mention.arguments if mention.setting is not Setting.PROSE else None


def _of_keywords(items: Sequence[str], function: Definition, parameters: Parameters) -> Iterator[Misfit]:
    pattern = _KEYWORD.get(function.source.language.name)
    takes_a_hash = function.source.family == "Ruby" and len(parameters.names) == len(parameters.positional)
    for name in (found[1] for each in items if pattern and (found := pattern.match(each))):
        if is_deprecated_parameter(function, name):
            yield Misfit("deprecated", name)
        elif name not in parameters.names and not parameters.has_any_keyword and not takes_a_hash:
            yield Misfit("lost", name)
    for item, parameter in zip(items, parameters.positional, strict=False):
        if item.startswith("{") and parameter.startswith("{") and "*" not in parameter:
            keys = listed_at(f"({item[1:-1]})", 0)
            for key in (re.split(r"\W", each.strip("'\""))[0] for each in (keys.items if keys else ())):
                if key and not re.search(rf"[{{ ]{key}\b", parameter):
                    yield Misfit("lost", key)


def _of_order(items: Sequence[str], function: Definition, parameters: Parameters) -> Iterator[Misfit]:
    """A variable with a parameter's name is meant for that parameter, and a text is not meant for a number."""
    own = _own_list(function)
    declared = [each for each in own[1].items if not _RECEIVER.fullmatch(each)] if own else []
    for place, item in enumerate(items[: len(parameters.positional)]):
        if (name := item.lstrip("$&")) in parameters.positional and parameters.positional.index(name) != place:
            yield Misfit("moved", name)
        elif place < len(declared) and function.source.language.name in (*_NAME_FIRST, *_NAME_LAST):
            written = declared[place].partition("=")[0]
            if any(literal.fullmatch(item) and other.search(written) for literal, other in _CLASHES):
                yield Misfit("types", str(place))


def _own_list(function: Definition) -> tuple[int, Listed] | None:
    """Return where the name starts in a function's signature, and the parameters as they are written."""
    signature = function.contract.signature or ""
    name = re.search(rf"\b{re.escape(function.name)}(?=[<(])", signature)
    listed = name and listed_at(signature, name.end())
    return (name.start(), listed) if name and listed else None


def _of_count(items: Sequence[str], function: Definition, parameters: Parameters, mention: Mention) -> Iterator[Misfit]:
    language, pattern = function.source.language.name, _KEYWORD.get(function.source.language.name)
    if any(each.startswith(("*", "...", "…")) or each.endswith(("...", "…")) for each in items):
        return
    if mention.is_declaration:
        # An override must take all that its base is called with. In JavaScript it may ignore some.
        is_short = len(items) < len(parameters.required) and function.source.family != "JavaScript"
        is_long = sum("=" not in each for each in items) > len(parameters.names) and not parameters.has_rest
        yield from [Misfit("count")] * (is_short or is_long)
        return
    keywords = [found[1] for each in items if pattern and (found := pattern.match(each))]
    count = len(items) - len(keywords)
    is_long = count > len(parameters.positional) and not parameters.has_rest
    missing = [each for each in parameters.required[count:] if each not in keywords]
    # Prose leaves arguments out, and in these languages a block may stand after the parentheses.
    may_omit = mention.setting is not Setting.SAMPLE or language == "JavaScript" or (language == "Ruby" and keywords)
    has_block = (
        language in ("Kotlin", "Swift")
        and len(missing) == 1
        and re.match(r" *\{", mention.page.text[mention.arguments.end :][:9])
        if mention.arguments
        else False
    )
    yield from [Misfit("count")] * bool(is_long or (missing and not may_omit and not has_block))


def _of_listing(items: Sequence[str], function: Definition, parameters: Parameters) -> Iterator[Misfit]:
    has_keywords = function.source.has_keywords
    names = [
        found[1] if (found := _LISTED_NAME.fullmatch(each)) else "" for each in items if not _RECEIVER.fullmatch(each)
    ]
    is_long = len(names) > len(parameters.names) and not parameters.has_rest and not parameters.has_any_keyword
    for place, name in enumerate(names):
        if name in parameters.names:
            if is_deprecated_parameter(function, name):
                yield Misfit("deprecated", name)
            elif name in parameters.positional and parameters.positional.index(name) != place:
                yield Misfit("moved", name)
        elif name and (is_long or (has_keywords and not parameters.has_any_keyword)):
            yield Misfit("lost", name)
    if items and not any("..." in each or "*" in each for each in items):
        yield from [Misfit("count")] * (
            len(items) < len(parameters.required) and function.source.language.name != "JavaScript"
        )


def _of_types(mention: Mention, arguments: Listed, function: Definition) -> Iterator[Misfit]:
    language, signature = function.source.language.name, function.contract.signature or ""
    if language not in (*_NAME_FIRST, *_NAME_LAST) or not (found := _own_list(function)):
        return
    start, own = found
    page = mention.page
    before, after = page.line_around(mention.start)[0], re.split(r"[{;`]", page.line_around(arguments.end)[1])[0]
    theirs = _types(before, arguments.items, after, language)
    ours = _types(signature[:start], own.items, signature[own.end :], language)
    if len(theirs) == len(ours):
        yield from (Misfit("types", str(place)) for place, words in enumerate(ours) if words != theirs[place])
    else:
        yield Misfit("count")


def _types(before: str, items: Sequence[str], after: str, language: str) -> list[list[str]]:
    """Return the words of each parameter's type, and then of the result's."""

    def words(text: str) -> list[str]:
        return re.findall(r"\w+|\[\]|\.\.\.", _NO_TYPE.sub("", re.sub(r"<.*>", "", text.partition("=")[0])))

    if language in _NAME_LAST:
        return [*(words(each)[:-1] for each in items), words(before)[-1:]]
    return [*(words(each.partition(":")[2]) if ":" in each else words(each)[1:] for each in items), words(after)]
