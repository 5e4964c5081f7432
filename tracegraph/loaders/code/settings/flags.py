"""Reads the arguments of the calls that define command-line flags."""

import re
from collections.abc import Iterable, Iterator

from tracegraph.loaders.code.settings.constants import template
from tracegraph.loaders.code.settings.getters import Call
from tracegraph.loaders.code.settings.source import FLAG, SCRIPTS, VARIABLE, Found

_STRING = re.compile(r"""(["'`])([^"'`]*)\1""")
_USAGE = re.compile(r"--?[\w\[]")
_DASHED = re.compile(r"(?<![^\s,|/])(--?)(\[no-\])?(\w[\w.-]*)")
_NAMES = ("name", "names", "alias", "aliases", "flags", "short", "long")
_VARIABLES = ("env", "envvar", "env_var", "env_vars", "sources")
_CHAINED = re.compile(rb"\s*+\.\s*+(\w+)(?=\()")
_CHAINED_DEFAULTS = (b"default", b"Default", b"default_value", b"default_val", b"setDefault", b"defaultValue")
_NEXT_FLAG = re.compile(rb"[oO]ption$|rgument$")
_LONGEST_CHAIN = 20
_WITHOUT_DASHES = ("Java", "C#", "Kotlin", "PHP", "Go", "Ruby")


def declared(call: Call) -> Iterator[Found]:
    """Most libraries take flags as a user types them, as in `"-p, --port <n>"`. Some take them without dashes."""
    listed = [*call.plain, *(call.named[name] for name in _NAMES if name in call.named)]
    texts = [found[2] for each in listed if each.startswith(tuple("\"'`[{")) for found in _STRING.finditer(each)]
    names = [name for text in texts if _USAGE.match(text) for name in _dashed(text)]
    is_script = call.source.language in SCRIPTS
    if not names and call.callee in ("option", "add_option", "add_required_option", "flag", "method_option"):
        if is_script and call.named and not call.named.keys().isdisjoint(("alias", "describe", "description", "type")):
            names = [*texts[:1], *_strings(call.named.get("alias", ""))]
        elif call.source.language in _WITHOUT_DASHES and len(call.plain) + len(call.named) > 1:
            names = _leading_names(call)
    # Commander takes the default last, after the description and any function that parses the value.
    is_last = is_script and len(call.plain) > 2 and re.fullmatch(r"[^a-z(].*|true|false", call.plain[-1])
    default = call.default(len(call.plain) - 1 if is_last else None) or _chained_default(call)
    if names and not default and _is_annotation(call):
        default = call.source.element(call.at).contract.value
    yield from with_variables(call, names, default)


def typed(call: Call) -> Iterable[Found]:
    """Go's flags are defined as `Int(name, default, usage)`. `Var` adds a first argument, and `P` a short name."""
    words = call.callee.split("_")
    first, count = int("var" in words), 1 + (words[-1] == "p")
    if call.source.language != "Go" or len(call.plain) <= first + count:
        return ()
    has_default = len(call.plain) == first + count + 2 and "func" not in words
    names = filter(None, map(template, call.plain[first : first + count]))
    return with_variables(call, names, call.argument(first + count) if has_default else None)


def defined_by_macro(call: Call) -> Iterable[Found]:
    """These are `DEFINE_int32(name, default, help)` and `ABSL_FLAG(type, name, default, help)`."""
    first = int(call.callee == "absl_flag")
    if len(call.plain) < first + 3:
        return ()
    return with_variables(call, [call.plain[first].strip("\"'")], call.plain[first + 1])


def in_builder(call: Call) -> Iterable[Found]:
    """A builder is given one name at a time, as in `Arg::new("port").long("port").default_value("80")`."""
    if len(call.plain) != 1 or call.source.language not in ("Rust", "Java", "Kotlin"):
        return ()
    # A subcommand has aliases too.
    if "alias" in call.callee and not call.source.text.endswith(
        b"Arg", 0, call.source.text.rfind(b"::new(", 0, call.at)
    ):
        return ()
    return with_variables(call, filter(None, [template(call.plain[0])]), _chained_default(call))


def as_structure(call: Call) -> Iterable[Found]:
    """This is `cli.StringFlag{Name: "port", Aliases: []string{"p"}, Value: "80"}`."""
    name = call.named.get("name", "")
    names = [template(name) or "", *re.findall(r"[\w-]+", " ".join(_strings(name + call.named.get("aliases", ""))))]
    return with_variables(call, filter(None, names), call.named.get("value"))


def getopt(call: Call) -> Iterator[Found]:
    """Each letter of the first string is a flag. Python's `getopt` takes the long names in a list after it."""
    letters, *long = [text for each in call.plain for text in _strings(each)] or [""]
    for name in (*filter(str.isalnum, letters), *long):
        yield Found(FLAG, name.rstrip("=:"), call.at)


def with_variables(call: Call, names: Iterable[str], default: str | None) -> list[Found]:
    """Return flags, and with them the environment variables that their definition reads in their place."""
    flags = [Found(FLAG, name, call.at, default) for name in names]
    variables = (name for each in _VARIABLES if flags for name in _strings(call.named.get(each, "")))
    return [*flags, *(Found(VARIABLE, name, call.at, default) for name in variables)]


def _strings(text: str) -> list[str]:
    return [found[2] for found in _STRING.finditer(text)]


def _dashed(usage: str) -> Iterator[str]:
    for dashes, negated, name in _DASHED.findall(usage):
        yield dashes + (name[0] if dashes == "-" and name[1:].isupper() else name.rstrip("."))
        if negated:
            yield f"--no-{name}"


def _leading_names(call: Call) -> list[str]:
    """The names come before the description, as in `addOption("p", "port", true, "The port")`."""
    described = len(call.plain) > 1 and not call.named
    leading = (call.plain[:-1] if described else call.plain)[:2]
    return [name for each in leading if each != "null" and (name := template(each))]


def _is_annotation(call: Call) -> bool:
    return bool(re.search(r"@[\w.]+$", call.source.before(call.at)))


def _chained_default(call: Call) -> str | None:
    """Follow the calls that are chained to a definition, up to the one that defines the next flag."""
    end = call.end
    for _ in range(_LONGEST_CHAIN):
        found = _CHAINED.match(call.source.text, end)
        if not found or _NEXT_FLAG.search(found[1]) or not (arguments := call.source.arguments(found.end())):
            break
        if found[1] in _CHAINED_DEFAULTS:
            return next(iter(arguments.plain), None)
        end = arguments.end
    return None
