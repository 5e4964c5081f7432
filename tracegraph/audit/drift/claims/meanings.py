"""Works out which definitions a mention means, by its owner and its scope."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from posixpath import dirname
from typing import NamedTuple

from tracegraph.audit.drift.code.sources import Definition, Source
from tracegraph.audit.drift.code.types import constructors, members
from tracegraph.audit.drift.code.versions import Version
from tracegraph.audit.drift.docs.blocks import Kind
from tracegraph.audit.drift.docs.mentions import Mention, Setting
from tracegraph.paths import is_product_file

_SELF = ("self", "this", "super", "cls", "Self")
WITH_NAMESPACES = ("Java", "C#", "PHP", "Go")
_WITH_BARE_MEMBERS = ("Java", "C#", "Ruby", "Swift", "C")
_TYPE_NAME = re.compile(r"\b[A-Z]\w*")
_PASSES_ON = re.compile(r"(?<!_)getattr\(|import_module|__import__|return \w+\(name\b")
_ENTRIES = {
    "JavaScript": ("package.json", [f"{at}index.{end}" for at in ("", "src/", "lib/") for end in ("js", "mjs", "ts")]),
    "Rust": ("Cargo.toml", ["src/lib.rs"]),
}
_EXPORTS_MORE = re.compile(r"export \*|::\*|\bexports\b|export =|macro_use|\bmod \w*macro|include!")
_MOST_OWNERS_TRIED = 8


class Meaning(NamedTuple):
    """With neither a type nor a module in which they were found, `definitions` merely have the mention's name."""

    definitions: Sequence[Definition] = ()
    types: Sequence[Definition] = ()
    """These are the types that the doc gives as the owner, even if they lack the member."""
    is_member: bool = False
    module: str = ""
    """This is the module or namespace that the doc gives, if it could be the project's."""
    is_unsure: bool = False
    is_stated: bool = False
    """This is True if the owner is written out, or is the type that a sample gives a variable or extends."""

    @property
    def is_scoped(self) -> bool:
        return self.is_member or bool(self.module)


def meaning_of(mention: Mention, version: Version) -> Meaning:
    qualifier = mention.qualifier
    if mention.is_imported:
        return _in_module(mention, qualifier, version) or _by_name(mention, version)
    if owners := _stated_owners(mention, version):
        return Meaning(members(owners, mention.name, version), owners, True, is_stated=True)
    if owners is not None and not (qualifier and qualifier[-1][0].isupper()):
        return Meaning()
    is_variable = qualifier and mention.samples.type_of(qualifier[0], mention.start)
    if (module := qualifier or _current_module(mention)) and not mention.is_member and not is_variable:
        found = _in_module(mention, module, version)
        if found and (qualifier or found.definitions or mention.block.label.startswith("auto")):
            return found
    if owners is not None:
        is_a_value = any(each.kind == "field" for each in version.namesakes(qualifier[-1]) or ())
        return _by_name(mention, version) if is_a_value or _names_the_package(mention, version) else Meaning()
    owners = _likely_owners(mention, version)
    if definitions := members(owners, mention.name, version):
        return Meaning(definitions, owners, True)
    return _by_name(mention, version)._replace(types=owners)


def functions_of(meaning: Meaning, version: Version) -> list[Definition]:
    """Return the functions that a call runs. For a type those are its constructors, unless they are not all known."""
    made = [constructors(each, version) for each in meaning.definitions if each.is_type and each.kind != "function"]
    found = [each for each in meaning.definitions if each.contract.parameters is not None]
    return found + [each for some in made for each in some] if all(made) else []


def _stated_owners(mention: Mention, version: Version) -> list[Definition] | None:
    """Return None if the doc does not say whose member it is, and no type if that is not the project's."""
    qualifier, samples = mention.qualifier, mention.samples
    is_own = mention.is_declaration or (len(qualifier) == 1 and qualifier[0] in _SELF)
    if is_own and mention.setting is Setting.SAMPLE:
        names = samples.enclosing_types(mention.block, mention.start)
        if mention.name in (samples.defined if qualifier else names):
            return []
        return [each for name in names for each in _types(mention, (name,), version)] if names else None
    if qualifier and qualifier[-1][0].isupper():
        return [] if qualifier[-1] in samples.defined and len(qualifier) == 1 else _types(mention, qualifier, version)
    if len(qualifier) == 1 and not mention.is_member and (written := samples.type_of(qualifier[0], mention.start)):
        return None if written[-1] in samples.defined else _types(mention, written, version) or None
    return None


def _likely_owners(mention: Mention, version: Version) -> list[Definition]:
    """Return the type that a variable is named after, or that the heading, directive or list is about."""
    page, block = mention.page, mention.block
    titles = [
        _TYPE_NAME.findall(page.of(each).partition("(")[0]) for each in (*page.parents(block), *page.above(block))
    ]
    if mention.qualifier:
        variable = mention.qualifier[-1].replace("_", "").lower()
        alike = [name for title in titles for name in title if name.lower() == variable]
        titles = [alike[:1] or ["".join(each[:1].upper() + each[1:] for each in mention.qualifier[-1].split("_"))]]
    elif mention.setting in (Setting.SAMPLE, Setting.PROSE) and not mention.leads:
        return []
    elif mention.leads:
        passages = [each for each in page.before(block) if each.kind is Kind.PASSAGE and page.of(each)[:1].isalpha()]
        titles += [[name for each in passages[:2] for name in _TYPE_NAME.findall(page.of(each))[1:]]]
    elif mention.arguments is None and not (mention.is_member and mention.is_compound):
        return []
    for title in titles:
        names = [name for name in dict.fromkeys(title) if name != mention.name][:_MOST_OWNERS_TRIED]
        if owners := [each for name in names for each in _types(mention, (name,), version)]:
            return owners
    return []


def _types(mention: Mention, written: Sequence[str], version: Version) -> list[Definition]:
    return _fitting(mention, written, version.types(written[-1]), version) if written[-1] else []


def _fitting(
    mention: Mention, written: Sequence[str], found: Iterable[Definition], version: Version
) -> list[Definition]:
    """Keep the definitions in the sample's language that a dotted name and the page's imports allow."""
    imports = mention.samples.imports.get(written[0], ())
    homes = [each.module for each in imports if each.module] or [()]
    return [
        each
        for each in found
        if mention.language in (None, each.source.family)
        and any(_is_under(each, (*home, *written[bool(home) : -1]), version) for home in homes)
    ]


def _is_under(definition: Definition, qualifier: Sequence[str], version: Version) -> bool:
    if not qualifier:
        return True
    home = {*re.findall(r"\w+", f"{definition.path} {definition.element.qualified_name}".lower()), "crate"}
    is_exact = definition.source.family in WITH_NAMESPACES
    parts = {each.lower() for each in (qualifier if is_exact else qualifier[:1])}
    return parts <= home or parts - home <= {each.lower() for each in version.checkout.package_words}


def _names_the_package(mention: Mention, version: Version) -> bool:
    first = mention.qualifier[0]
    modules = [each.module for each in mention.samples.imports.get(first, ()) if each.module] or [(first,)]
    words = {each.lower() for each in version.checkout.package_words}
    return len(mention.qualifier) == 1 and any(module[-1].lower() in words for module in modules)


def _current_module(mention: Mention) -> tuple[str, ...]:
    """Return the module that an earlier directive has set for those that describe its classes and functions."""
    if mention.setting is Setting.API and mention.leads and not mention.block.depth:
        for each in reversed(mention.page.blocks):
            if each.start < mention.block.start and each.label.endswith("module"):
                return tuple(mention.page.of(each).strip().split("."))
    return ()


def _in_module(mention: Mention, qualifier: tuple[str, ...], version: Version) -> Meaning | None:
    name, module = mention.name, ".".join(qualifier)
    if mention.language in (None, "Python") and (files := _python_modules(qualifier, version)):
        sources = [source for path in files if (source := version.source(path))]
        found = [each for source in sources for each in source.named.get(name, ()) if not each.owner]
        found += [
            source.file for path in _python_modules((*qualifier, name), version) if (source := version.source(path))
        ]
        is_open = any(_is_open(source, name, version) for source in sources)
        if all(each.kind == "alias" for each in found) and (found or is_open):
            found += [
                each
                for each in version.namesakes(name) or version.types(name)
                if not each.owner and each.kind != "alias"
            ]
        is_folder = any(dirname(path).endswith("/".join(qualifier)) for path in version.modules(name))
        return Meaning(found, module=module, is_unsure=not found and (is_folder or (is_open and version.uses(name))))
    if mention.is_imported and (entries := _entries(mention, version)):
        is_exported = any(name in each.named or each.uses(name, "", "") for each in entries)
        meaning = _by_name(mention, version) if is_exported else Meaning()
        return meaning._replace(module=module) if meaning.definitions or not is_exported else None
    # A definition in a namespace has that namespace's last part in its file.
    spaces = (each for each in version.definers(name) if each.family in WITH_NAMESPACES) if name[0].islower() else None
    is_possible = spaces is None or any(qualifier[-1] in each.text for each in spaces)
    namesakes = version.namesakes(name) if is_possible else []
    if namesakes is None:
        namesakes = version.types(name) if name[0].isupper() else []
    spaced = [each for each in namesakes if each.source.family in WITH_NAMESPACES and not each.owner]
    if found := [each for each in spaced if f".{each.element.qualified_name}".endswith(f".{module}.{name}")]:
        return Meaning(found, module=module)
    return None


@lru_cache(1 << 8)
def _is_open(module: Source, name: str, version: Version) -> bool:
    """Return whether a Python module may have a name that it neither defines nor imports."""
    hooks = module.named.get("__getattr__", ())
    passes_on = any(each.kind != "function" or _PASSES_ON.search(each.code) for each in hooks)
    is_listed = bool(hooks) and version.product_uses(name, "['\"]", "['\"]:")
    return (
        "*" in module.named
        or "globals()" in module.code
        or passes_on
        or is_listed
        or (bool(hooks) and module.uses(name, "", ""))
    )


def _entries(mention: Mention, version: Version) -> list[Source]:
    """Return the file that lists all that the project's only package exports, if the import is from that package."""
    manifest, paths = _ENTRIES.get(mention.language or "", ("", ()))
    described = version.checkout.content(manifest) if manifest and len(mention.qualifier) == 1 else b""
    package = re.escape(mention.qualifier[0]).replace("_", "[-_]").encode() if described else b""
    if not re.search(rb'\bname"?\s*[:=]\s*"%b"' % package, described):
        return []
    sources = [source for path in paths if version.has_path(path) and (source := version.source(path))]
    return [] if any(_EXPORTS_MORE.search(each.code) for each in sources) else sources


def _python_modules(qualifier: tuple[str, ...], version: Version) -> list[str]:
    """Return the files that Python would import by that name, which starts at a folder that is no package."""
    found, ending = [], "/".join(qualifier)
    for path in (each for each in version.modules(qualifier[-1]) if ending in each):
        stem = path.removesuffix(".py").removesuffix(".pyi")
        file = path if stem != path else f"{path}/__init__.py"
        is_module = f"/{stem}".endswith(f"/{ending}") and version.has_path(file)
        if is_module and not _is_in_package(stem.removesuffix(ending), version):
            found += [file] * is_product_file(file, examples=len(qualifier) > 1)
    return found


def _is_in_package(folder: str, version: Version) -> bool:
    parts = folder.split("/")
    return any(version.has_path("/".join([*parts[:depth], "__init__.py"])) for depth in range(1, len(parts)))


def _by_name(mention: Mention, version: Version) -> Meaning:
    name, qualifier = mention.name, mention.qualifier
    is_bare = not qualifier and not mention.is_member
    if is_bare and name in mention.samples.defined and not (mention.leads or mention.is_declaration):
        return Meaning()
    if (namesakes := version.namesakes(name)) is None:
        return Meaning(is_unsure=True)
    namesakes = [each for each in namesakes if each.name != each.owner]
    if mention.is_imported:
        found = [each for each in namesakes if not each.owner and _is_under(each, qualifier, version)]
    elif is_bare:
        found = _fitting(mention, (name,), namesakes, version)
        if mention.setting is Setting.SAMPLE and mention.arguments and not mention.is_declaration:
            found = [each for each in found if not each.owner or each.source.family in _WITH_BARE_MEMBERS]
    else:
        found = _fitting(
            mention,
            (*qualifier[:1], name) if qualifier and qualifier[0] in mention.samples.imports else (name,),
            namesakes,
            version,
        )
        found = [each for each in found if each.owner or _may_be_in(each, mention, version)]
    return Meaning(found, is_unsure=any(each.is_generated for each in version.definers(name)))


def _may_be_in(definition: Definition, mention: Mention, version: Version) -> bool:
    """In these languages a qualifier says little, since any module may pass a name on or be called anything."""
    family, qualifier = definition.source.family, mention.qualifier
    is_extension = re.search(rf"\.{re.escape(definition.name)}\(", definition.contract.signature or "")
    if is_extension or family == "JavaScript":
        return bool(is_extension or (qualifier and definition.contract.visibility != "private"))
    return family in ("Rust", "C", "Swift", "Ruby") and bool(qualifier) and _is_under(definition, qualifier, version)
