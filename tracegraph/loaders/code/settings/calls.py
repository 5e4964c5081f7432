"""Settings that a call, a subscript or an annotation names, as in `os.getenv("HOME")` and `conf["port"]`.

One table says what each way of calling means. It matches the callee in plain words, so that `os.Getenv`,
`System.getenv` and `std::getenv` need one row, and a project's own `getEnvOrDefault` fits as well.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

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
_WRITES = re.compile(r"^(\w_)?(set|unset|put|remove|clear|delete|with|add|append|write|save)(env)?(_|$)")
_ANY, _NONE = "", "^"
_TABLE = (
    # The receiver's last name, the callee, and what reads the arguments.
    (r"env", r"var|var_os", getters.getter(VARIABLE)),
    (r"env|environ|environment", rf"{_GET}|setdefault", getters.environment),
    (_ANY, r"(\w+_)?w?getenv(_s)?|lookup_env|get_environment_variable", getters.getter(VARIABLE)),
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
_CALLEE = re.compile(rb"\((?:>[\w?\[\] ]{1,40}<)?\w{2,60}+|\[[\w\])]|\{galF\w{1,40}")
_RECEIVER = re.compile(rb"\s*+(?:\.\??|>-|::)?\s*+(?:\][^\[\n]{0,80}\[|\)[^(\n]{0,80}\()*+(\w{0,60})")
_SUBSCRIPT = re.compile(rb"""\[\s*(?:["'`]|:\w|(?:\w+\.)*[A-Z][A-Z_])""")
_LITERAL = re.compile(rb"""[(\[]\s*["'`:]""")
_DECLARED_AS = re.compile(r"\b(\w++)[>?*& ]* $")
_DECLARED_WITH = re.compile(r"\s*(?::?=|:| )\s*([\w.*&=: ]+)")


def reads(source: Source) -> Iterator[Found]:
    backwards, size = source.text[::-1], len(source.text)
    for found in _CALLEE.finditer(backwards):
        callee, is_known = _callee(found[0] if found[0][0] != ord("[") else b"[")
        if not is_known:
            continue
        bracket, end = size - 1 - found.start(), found.end()
        if callee == "[]":
            if not _SUBSCRIPT.match(source.text, bracket):
                continue
            end = found.start() + 1
        owner = _RECEIVER.match(backwards, end)
        assert owner is not None
        is_bare = callee != "[]" and not owner[0][: owner.start(1) - end].strip()
        name = "" if is_bare else owner[1][::-1].decode()
        read = _reader(callee, words_of(name))
        if not read and _reader(callee, "config") and _holds_configuration(source, name, bracket):
            read = getters.configuration
        if read and (arguments := source.arguments(bracket)):
            yield from read(getters.Call(source, callee, bracket, *arguments))


@lru_cache(1 << 16)
def _callee(backwards: bytes) -> tuple[str, bool]:
    """Return a callee in plain words, and whether any row of the table has it."""
    name = backwards[:0:-1].decode().partition("<")[0]
    callee = {ord("["): "[]", ord("{"): f"{words_of(name)}{{"}.get(backwards[0]) or words_of(name)
    is_write = _WRITES.search(callee) and re.search("env|prop|conf|setting", callee)
    return callee, not is_write and _ANY_CALLEE.fullmatch(callee) is not None


@lru_cache(1 << 16)
def _reader(callee: str, receiver: str) -> getters.Reader | None:
    for owner, name, read in _RULES:
        if (owner is None or owner.fullmatch(receiver)) and name.fullmatch(callee):
            return read
    return None


def _holds_configuration(source: Source, name: str, bracket: int) -> bool:
    """Judge a receiver by its declaration, as in `Properties p` and `c = load_config()`, and `this` by its class."""
    if name in ("", "this", "self"):
        owner = source.element(bracket).container if is_about_configuration(source.file.name) else None
        return bool(owner and owner.kind == "class" and is_about_configuration(owner.name))
    if not _LITERAL.match(source.text, bracket):
        return False
    node = source.nodes.get(source.element(bracket))
    at, word = max(node.start_byte if node else 0, bracket - 20_000), name.encode()
    while (at := source.text.find(word, at + 1, bracket)) > 0:
        end = at + len(word)
        if not re.search(rb"[\w.]", source.text[at - 1 : at]) and not re.match(rb"\w", source.text[end : end + 1]):
            declaration = _DECLARED_WITH.match(source.after(end)), _DECLARED_AS.search(source.before(at)[-80:])
            return any(each and is_about_configuration(each[1]) for each in declaration)
    return False
