"""Settings that a library makes from the fields of a class, as its tags or attributes direct."""

import re
from collections.abc import Iterator

from tracegraph.loaders.code.settings.flags import with_variables
from tracegraph.loaders.code.settings.getters import Call
from tracegraph.loaders.code.settings.source import (
    FLAG,
    KEY,
    VARIABLE,
    Arguments,
    Found,
    Source,
    is_about_configuration,
    words_of,
)

_TAGS = re.compile(rb'`\w+:"[^`\n]*`')
_TAG = re.compile(r'([\w-]+):"([^"]*)"')
_TAG_KINDS = {
    **dict.fromkeys(("toml", "mapstructure", "ini", "koanf", "hcl", "config"), KEY),
    **dict.fromkeys(("env", "envconfig"), VARIABLE),
    **dict.fromkeys(("long", "short", "flag"), FLAG),
}
_ATTRIBUTES = {"Rust": re.compile(rb"#\[(?:arg|clap|structopt)(?=\()"), "Swift": re.compile(rb"@(?:Option|Flag)\b")}
_NEXT_FIELD = re.compile(
    rb"\]?(?:\s++|//[^\n]*+|#\[[^\]]*+\])*+(?:(?:pub(?:\(\w+\))?|public|private|var) )*(?:r#)?(\w+)"
    rb"(?:\s*:[^=\n]*)?(?:\s*=[ \t]*([^\n]+))?"
)
_NAMES_A_FLAG = re.compile(r"long|short|(visible_)?(short_)?alias(es)?")
_DERIVED = re.compile(rb"\bDeserialize\b[^{};]{0,500}?\bstruct (\w+)")
_RENAMED = re.compile(r'\brename(_all)?\s*=\s*"([\w.-]+)"')


def go_tags(source: Source) -> Iterator[Found]:
    """JSON and YAML hold all sorts of data, so their tags count only in a structure that is about configuration."""
    for found in _TAGS.finditer(source.text) if source.language == "Go" else ():
        if not source.is_code(found.start()):
            continue
        tags, element = dict(_TAG.findall(found[0].decode())), source.element(found.start())
        is_configuration = any(is_about_configuration(each.name) for each in (element, element.container or element))
        kinds = _TAG_KINDS | ({"yaml": KEY, "json": KEY} if is_configuration and "toml" not in tags else {})
        default = tags.get("default") or tags.get("envDefault") or tags.get("env-default")
        for tag in sorted(tags.keys() & kinds.keys()):
            yield Found(kinds[tag], tags[tag].partition(",")[0], found.start(), default)


def attributes(source: Source) -> Iterator[Found]:
    """Clap and Swift's ArgumentParser name a flag after its field, unless the attribute gives a name."""
    pattern = _ATTRIBUTES.get(source.language)
    for found in pattern.finditer(source.text) if pattern else ():
        call = Call(source, "", found.end(), *(source.arguments(found.end()) or Arguments([], {}, found.end())))
        if not source.is_code(found.start()) or not (field := _NEXT_FIELD.match(source.text, call.end)):
            continue
        own = words_of(field[1].decode()).replace("_", "-")
        if source.language == "Swift":
            given = call.named.get("name", ".long")
            wanted, names = re.findall("long|short", given.replace("AndLong", "long")), re.findall('"(.+?)"', given)
        else:
            given = " ".join(value for key, value in call.named.items() if _NAMES_A_FLAG.fullmatch(key))
            wanted, names = call.plain, re.findall(r"""["']([\w-]+)["']""", given)
        names += [name for word, name in (("long", own), ("short", own[:1])) if word in wanted]
        yield from with_variables(call, names, call.default() or (field[2] or b"").decode().strip() or None)


def deserialized(source: Source) -> Iterator[Found]:
    """Serde reads a key for each field of a structure that is about configuration."""
    is_wanted = source.language == "Rust" and b"Deserialize" in source.text
    for found in _DERIVED.finditer(source.text) if is_wanted else ():
        if not is_about_configuration(f"{found[1].decode()} {source.file.name}") or not source.is_code(found.start(1)):
            continue
        owner, last = source.element(found.start(1)), found.end()
        style = _RENAMED.search(
            source.text[max(found.start() - 100, 0) : found.end()].decode(errors="replace").rpartition("}")[2]
        )
        for element, node in source.nodes.items():
            if element.container is owner and element.kind == "field":
                above, last = re.sub(r"//.*", "", source.text[last : node.start_byte].decode()), node.end_byte
                if not re.search(r"\b(skip|flatten)\b", above):
                    renamed = _RENAMED.search(above)
                    name = renamed[2] if renamed else _in_style(element.name, style[2] if style else "")
                    yield Found(KEY, name, node.start_byte)


def _in_style(name: str, style: str) -> str:
    if style == "camelCase":
        return re.sub(r"_(\w)", lambda found: found[1].upper(), name)
    return name.replace("_", "-") if style == "kebab-case" else name
