"""Reads the arguments of the calls that look up a key, an option or an environment variable."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tracegraph.loaders.code.settings.constants import template
from tracegraph.loaders.code.settings.source import KEY, VARIABLE, Found, Source, is_about_configuration

_DEFAULTS = ("default", "default_value", "default_value_t", "default_val", "fallback", "def")
_CAPITALS = re.compile(r"[A-Z][A-Z\d_]*|.*\{.*")
_OF_THE_PROCESS = re.compile(r"(os\.environ|ENV|process\.env|[iI]nfo\.environment)(\.\w+)?$")
_PLACEHOLDER = re.compile(r"\$\{([\w.-]+)(?::([^{}]*))?\}")
_GOES_DEEPER = re.compile(r"""\[\s*["':]|\.(get|as_|fetch)\w*\(\s*["':]""")


class Call(NamedTuple):
    """`callee` is in plain words, and `at` is the byte of the opening bracket. The rest are its `Arguments`."""

    source: Source
    callee: str
    at: int
    plain: list[str]
    named: dict[str, str]
    end: int

    def argument(self, position: int) -> str | None:
        return self.plain[position] if position < len(self.plain) else None

    def default(self, position: int | None = None) -> str | None:
        named = next((self.named[name] for name in _DEFAULTS if name in self.named), None)
        return named or (None if position is None else self.argument(position))


Reader = Callable[[Call], Iterable[Found]]


def looked_up(call: Call, kind: str, position: int = 0) -> Iterator[Found]:
    """Read a name that its default follows."""
    if (name := template(call.argument(position) or "")) and not call.source.is_assigned(call.end):
        is_last = len(call.plain) == position + 2
        yield Found(
            kind, name, call.at, call.default(position + 1 if is_last else None) or call.source.fallback(call.end)
        )


def getter(kind: str) -> Reader:
    return lambda call: looked_up(call, kind)


def configuration(call: Call) -> Iterable[Found]:
    """A section is no key. It comes first in Python's `configparser`, and in `conf["main"]["port"]`."""
    if _GOES_DEEPER.match(call.source.after(call.end)):
        return ()
    may_have_section = call.source.language == "Python" and template(call.argument(1) or "")
    has_section = may_have_section and ("fallback" in call.named or call.source.uses_configparser)
    is_in_section = re.search(r"\]\.\w+$", call.source.before(call.at))
    return looked_up(call, KEY, 1 if has_section and not is_in_section else 0)


def environment(call: Call) -> Iterator[Found]:
    """Many things are called `env`. Spring's holds keys, and a web server's holds the request."""
    is_certain = _OF_THE_PROCESS.search(call.source.before(call.at))
    for found in looked_up(call, VARIABLE):
        if call.callee == "get_property":
            yield found._replace(kind=KEY)
        elif is_certain or (call.source.language != "Ruby" and _CAPITALS.fullmatch(found.name)):
            yield found


def variable_in_capitals(call: Call) -> Iterable[Found]:
    """A method `env` that is given a name and a value sets the variable for a child process.

    That of yargs is given a prefix.
    """
    is_method = call.callee == "env" and call.source.before(call.at).endswith(".env")
    if is_method and (len(call.plain) > 1 or _is_of_yargs(call)):
        return ()
    return (found for found in looked_up(call, VARIABLE) if _CAPITALS.fullmatch(found.name))


def _is_of_yargs(call: Call) -> bool:
    listed = call.source.token(call.at).parent
    start = listed.parent.start_byte if listed and listed.parent else call.at
    return b"yargs" in call.source.text[start : call.at].partition(b".")[0]


def attribute(call: Call) -> Iterable[Found]:
    """This is Python's `getattr(settings, "DEBUG", False)`."""
    return looked_up(call, KEY, 1) if is_about_configuration((call.argument(0) or "").rpartition(".")[2]) else ()


def bound_variables(call: Call) -> Iterator[Found]:
    """Viper's `BindEnv` takes a key and then the variables that give it."""
    for position, name in enumerate(filter(None, map(template, call.plain))):
        yield Found(VARIABLE if position else KEY, name, call.at)


def placeholder(call: Call) -> Iterator[Found]:
    """Spring's `@Value("${port:80}")` names a key and its default."""
    for found in _PLACEHOLDER.finditer(call.argument(0) or ""):
        yield Found(KEY, found[1], call.at, found[2])
