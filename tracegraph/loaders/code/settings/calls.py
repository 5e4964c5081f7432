"""Settings that a call, a subscript or an annotation names, as in `os.getenv("HOME")` and `conf["port"]`.

One table says what each way of calling means. It matches the callee in plain words, so that `os.Getenv`,
`System.getenv` and `std::getenv` need one row, and a project's own `getEnvOrDefault` fits as well.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from tracegraph.loaders.code.elements import Element
from tracegraph.loaders.code.settings import flags, getters
from tracegraph.loaders.code.settings.source import (
    CONFIGURATION,
    KEY,
    OPTION,
    VARIABLE,
    Found,
    Source,
    is_about_configuration,
    words_of,
)

_TYPE = r"(?:string|str|bool|boolean|u?int(?:eger)?\d*|long|float\d*|double|duration|list|dict|count|ip|text|func)"
_GET = r"(?:get\w*|as_\w+|has(?:_key|_path|_option|_own_property)?|contains(?:_key)?|is_set|fetch|pop|lookup|key|\[\])"
_READ = r"(?:get|read|lookup|load|parse|require|must|fetch|has|is)"
_WRITES = re.compile(r"(\w_)?(set|unset|put|remove|clear|delete|with|add|append|write|save)(?=\w*env)")
_ANY, _NONE = "", "^"
_TABLE = (
    # The receiver's last name, the callee, and what reads the arguments.
    (r"env", r"var|var_os", getters.getter(VARIABLE)),
    (r"env|environ|environment", rf"{_GET}|setdefault", getters.environment),
    (_ANY, r"(\w+_)?w?getenv(_s)?|lookup_env|get_environment_variable", getters.getter(VARIABLE)),
    (_NONE, r"getattr", getters.attribute),
    (_ANY, r"bind_env", getters.bound_variables),
    (_ANY, r"(\w+_)?(env|envvar|environment)(_\w+)?|get\w*env\w*", getters.variable_in_capitals),
    (r"integer|boolean|long", r"get_(integer|boolean|long)", getters.getter(KEY)),
    (rf"(\w+_)?{CONFIGURATION}", rf"{_GET}|set_default|bind_p_flag", getters.configuration),
    (r"(\w+_)?(options|opts|kwargs|kw|kwds)", rf"{_GET}|setdefault|delete", getters.getter(OPTION)),
    (_ANY, rf"{_READ}_(\w+_)?(property|prop|setting|config|conf)(_(value|or|as|{_TYPE})\w*)?", getters.getter(KEY)),
    (_NONE, r"config|setting", getters.getter(KEY)),
    (_NONE, r"value", getters.placeholder),
    (r"(\w+_)?(p?flags?|flag_?set|fs?|cmd_line|command_line)", rf"({_TYPE}\w*|var)(_p)?", flags.typed),
    (_ANY, rf"{_TYPE}(_\w+)?_var(_p)?", flags.typed),
    (_ANY, rf"define_({_TYPE}|enum)|absl_flag", flags.defined_by_macro),
    (_ANY, r"long|short|long_opt|with_long_opt|(visible_)?(short_)?alias", flags.in_builder),
    (r"option", r"builder", flags.in_builder),
    (_ANY, r"getopt(_long(_only)?)?", flags.getopt),
    (_ANY, r"(\w+_)?(option|opt|flag)|addoption|add_argument|on(_tail|_head)?|parameter", flags.declared),
    (_ANY, r"\w+_flag\{", flags.as_structure),
)
_RULES = [(re.compile(receiver) if receiver else None, re.compile(callee), read) for receiver, callee, read in _TABLE]
_ANY_CALLEE = re.compile("|".join(callee for _, callee, _ in _TABLE))

# These two match the reversed text, since a search can skip quickly to a bracket but not to the word before one.
_CALLEE = re.compile(rb"\((?<!\)\()(?:>[\w?\[\] ]{1,40}<)?\w{2,60}+|\{galF\w{1,40}")
_RECEIVER = re.compile(rb"(\.\??|>-|::)?\s*+(?:\][^\[\n]{0,80}\[|\)[^(\n]{0,80}\()*+(\w{0,60})")
_SUBSCRIPT = re.compile(rb"""\[(?<=[\w\])]\[)\s*(?:["'`]|:\w|(?:\w+\.)*[A-Z][A-Z_])""")
_LITERAL = re.compile(rb"""[(\[]\s*["'`:]""")
_WORD_BEGINS, _WORD_GOES_ON = re.compile(rb"(?<![\w.])"), re.compile(rb"\w")
_FARTHEST_DECLARATION = 20_000
_DECLARED_AS = re.compile(r"\b(\w++)[>?*& ]* $")
_DECLARED_WITH = re.compile(r"\s*(?::?=|:| )\s*([\w.*&=: ]+)")


def reads(source: Source) -> Iterator[Found]:
    backwards, size = source.text[::-1], len(source.text)
    # A place is a callee in plain words, its bracket, and where its receiver begins in the reversed text.
    places = [("[]", found.start(), size - found.start()) for found in _SUBSCRIPT.finditer(source.text)]
    places += [
        (callee, size - 1 - found.start(), found.end())
        for found in _CALLEE.finditer(backwards)
        if (callee := _known_callee(found[0]))
    ]
    for callee, bracket, end in places:
        owner = _RECEIVER.match(backwards, end)
        assert owner is not None
        name = owner[2][::-1].decode() if owner[1] or callee == "[]" else ""
        read = _reader(callee, name)
        if not read and _reader(callee, "config") and _holds_configuration(source, name, bracket):
            read = getters.configuration
        if read and (arguments := source.arguments(bracket)):
            yield from read(getters.Call(source, callee, bracket, *arguments))


@lru_cache(1 << 16)
def _known_callee(backwards: bytes) -> str | None:
    """Return a callee in plain words, if any row of the table has it."""
    callee = words_of(backwards[:0:-1].decode().partition("<")[0]) + "{" * backwards.startswith(b"{")
    return callee if _ANY_CALLEE.fullmatch(callee) and not _WRITES.match(callee) else None


@lru_cache(1 << 16)
def _reader(callee: str, receiver: str) -> getters.Reader | None:
    fitting = (read for owner, read in _rules_for(callee) if not owner or owner.fullmatch(words_of(receiver)))
    return next(fitting, None)


@lru_cache(1 << 14)
def _rules_for(callee: str) -> list[tuple[re.Pattern[str] | None, getters.Reader]]:
    return [(owner, read) for owner, name, read in _RULES if name.fullmatch(callee)]


def _holds_configuration(source: Source, name: str, bracket: int) -> bool:
    """Judge a receiver by its declaration, as in `Properties p` and `c = load_config()`, and `this` by its class."""
    if name in ("", "this", "self"):
        owner = source.element(bracket).container if is_about_configuration(source.file.name) else None
        return bool(owner and owner.kind == "class" and is_about_configuration(owner.name))
    if not _LITERAL.match(source.text, bracket):
        return False
    key = source.element(bracket), name
    if key not in source.declared_as_configuration:
        source.declared_as_configuration[key] = _is_declared_as_configuration(source, *key, bracket)
    return source.declared_as_configuration[key]


def _is_declared_as_configuration(source: Source, element: Element, name: str, bracket: int) -> bool:
    """The first place where a definition has the name is taken to declare it."""
    node = source.nodes.get(element)
    at, word = max(node.start_byte if node else 0, bracket - _FARTHEST_DECLARATION) - 1, name.encode()
    while (at := source.text.find(word, at + 1, bracket)) >= 0:
        end = at + len(word)
        if _WORD_BEGINS.match(source.text, at) and not _WORD_GOES_ON.match(source.text, end):
            declaration = _DECLARED_WITH.match(source.after(end)), _DECLARED_AS.search(source.before(at)[-80:])
            return any(each and is_about_configuration(each[1]) for each in declaration)
    return False
