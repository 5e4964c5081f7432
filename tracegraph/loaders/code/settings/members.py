"""Settings that are members of an object, as in `options.retries` and `const { PORT } = process.env`.

In a language with declared fields, an option is a field, and so a code element already.
"""

import re
from collections.abc import Iterator, Sequence

from tracegraph.loaders.code.settings.source import FLAG, KEY, OPTION, SCRIPTS, VARIABLE, Found, Source, words_of

_HOLDER = rb"(?:ptions|pts|onfig|ettings|env)"
_ACCESS = re.compile(_HOLDER + rb"(?:\??\.|->)([A-Za-z]\w*+)(?![(?!]\(|\(|`)")
_KINDS = (
    (re.compile(r"(?:process|meta|Bun)\.env$"), re.compile(r"\w+"), VARIABLE),
    (re.compile(r"(?<![\w.])env$"), re.compile(r"[A-Z][A-Z\d_]+"), VARIABLE),
    (re.compile(r"(?:(?<![a-zA-Z])[sc]|[a-z][SC])(?:ettings|onfig)$"), re.compile(r"[A-Z][A-Z\d_]+"), KEY),
    (re.compile(r"(?:(?<![a-zA-Z])[osc]|[a-z][OSC])(?:ptions|pts|onfig|ettings)$"), re.compile(r"[a-z]\w+"), OPTION),
)
"""The end of an object's name, the members that count, and their kind."""
_IMPORT = re.compile(r"\s*(?:from|import) [\w.]*$")
_DESTRUCTURED = re.compile(rb"\}(?:\s*:\s*\w+)?\s*=\s*([\w.]*" + _HOLDER + rb")\b(?![.(\[])")
_MERGED = re.compile(rb"\.\.\.(?:this\.)?_?(?:options|opts)\b|\},\s*(?:options|opts)\s*\)")
_DEFAULTS = re.compile(
    rb"(?:efault_?(?:[oO]ptions|[oO]pts|[cC]onfig|[sS]ettings)|efaults|EFAULT_(?:OPTIONS|CONFIG|SETTINGS)|EFAULTS)"
    rb"(?:\s*:\s*[\w<>]+)?\s*=\s*(?:Object\.freeze\()?\{"
)
_MEMBER = re.compile(r"""["':]?([A-Za-z]\w*)["']?(?:\s*(?:=>|:)\s*(.*)|\s*=\s*(.*))?""", re.DOTALL)
_FLAG_TABLE = re.compile(rb"(?:\.options?\(|parseArgs\(\{[^{}]{0,200}?options:)\s*+\{")
_FLAG_ROW = re.compile(rb"""["']?([\w-]+)["']?\s*+:\s*+\{""")
_PARSED = re.compile(
    rb"""\b(?:arg[sv]|flags|opts|options)(?:\(\))?(?:\??\.|\[["':])([A-Za-z](?:\w|-(?=[\w-]*+["']))*+)(?!\()"""
)
_LANGUAGES = (*SCRIPTS, "Python", "Ruby", "PHP")


def accesses(source: Source) -> Iterator[Found]:
    for found in _ACCESS.finditer(source.text) if source.language in _LANGUAGES else ():
        name, before = found[1].decode(), source.before(found.start(1))
        kind = _kind(before.rstrip("?.->")[-30:], name)
        if (
            kind
            and not source.is_assigned(found.end())
            and not _IMPORT.match(before)
            and source.is_code(found.start(1))
        ):
            yield Found(kind, name, found.start(1), source.fallback(found.end()))


def objects(source: Source) -> Iterator[Found]:
    """Find the options that are destructured, and those that an object of defaults lists."""
    if source.language not in _LANGUAGES:
        return
    for found in _DEFAULTS.finditer(source.text):
        yield from _members(source, found.end() - 1)
    if source.language not in SCRIPTS:
        return
    for found in _DESTRUCTURED.finditer(source.text):
        yield from _members(source, _opening(source, found.start()), found[1].decode())
    for opening, found in {_opening(source, each.start()): each for each in _MERGED.finditer(source.text)}.items():
        if found[0].startswith(b".") or source.before(opening).rstrip().endswith(("assign(", "extend(", "{},")):
            yield from (each for each in _members(source, opening) if each.at < found.start())
    for element, node in source.nodes.items():
        # A function with a capital letter is a component, and what it destructures are its properties.
        if any(each.startswith("{") for each in element.contract.parameters or ()) and not element.name[:1].isupper():
            braces = re.compile(rb"\{").finditer(source.text, node.start_byte, node.end_byte)
            patterns = (at for each in braces if _parent_type(source, at := each.start()) == "object_pattern")
            yield from _members(source, next(patterns, -1), "options")


def flag_tables(source: Source) -> Iterator[Found]:
    """Yargs and Node's `parseArgs` take an object with a member for each flag."""
    for found in _FLAG_TABLE.finditer(source.text) if source.language in SCRIPTS else ():
        for start, end in source.parts(found.end() - 1):
            row = _FLAG_ROW.match(source.text, start, end)
            if row and (about := source.arguments(row.end() - 1)):
                others = re.findall(r"[\w-]+", f"{about.named.get('alias', '')} {about.named.get('short', '')}")
                yield from (Found(FLAG, name, start, about.named.get("default")) for name in (row[1].decode(), *others))


def parsed_flags(source: Source, others: Sequence[Found]) -> Iterator[Found]:
    """Find where a file reads the flags that it has defined above, as `args.killTimeout` reads `--kill-timeout`."""
    defined = (each for each in others if each.kind == FLAG and len(each.name.lstrip("-")) > 1)
    flags = {
        words_of(each.name.lstrip("-").replace("-", "_")): each for each in sorted(defined, key=lambda each: -each.at)
    }
    for found in _PARSED.finditer(source.text) if flags and source.language in _LANGUAGES else ():
        flag, at = flags.get(words_of(found[1].decode().replace("-", "_"))), found.start(1)
        if flag and flag.at < at and source.is_code(found.start()) and not source.is_assigned(found.end()):
            yield Found(FLAG, flag.name, at)


def _kind(holder: str, name: str) -> str | None:
    kinds = (kind for ending, member, kind in _KINDS if ending.search(holder) and member.fullmatch(name))
    return next(kinds, None)


def _parent_type(source: Source, at: int) -> str | None:
    parent = source.token(at).parent
    return parent.type if parent else None


def _opening(source: Source, at: int) -> int:
    """Return the opening brace of the object that a closing brace or a spread belongs to."""
    parent = source.token(at).parent
    parent = parent.parent if parent and parent.type == "spread_element" else parent
    return parent.start_byte if parent and parent.type in ("object", "object_pattern") else -1


def _members(source: Source, brace: int, taken_from: str | None = None) -> Iterator[Found]:
    """Read an object's members. In a pattern, which is `taken_from` an object, a colon renames and gives no value."""
    for start, end in source.parts(brace) if brace >= 0 else ():
        if (member := _MEMBER.fullmatch(source.between(start, end))) and (
            kind := _kind(taken_from, member[1]) if taken_from else member[1][0].islower() and OPTION
        ):
            value = (member[2] or "").partition("=")[2].strip() if taken_from else member[2]
            yield Found(kind, member[1], start, value or member[3])
