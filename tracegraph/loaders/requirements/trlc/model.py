"""Finds and reads the `.rsl` files that declare the types of TRLC's objects. Their checks are not evaluated."""

import os
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

from tracegraph.errors import TracegraphError
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.text import SOURCE_MEGABYTES, read_text
from tracegraph.loaders.requirements.surroundings import Surroundings
from tracegraph.loaders.requirements.trlc.declarations import Field, Scope, Type
from tracegraph.loaders.requirements.trlc.scanner import Scanner
from tracegraph.loaders.requirements.trlc.values import read_preamble, read_value


class Model:
    """The packages of types that a source can use. A file's types are read when an object first needs them."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._files: dict[str, list[Path]] = defaultdict(list)
        self._types: dict[Path, dict[str, Type]] = {}
        self._nearest = cache(self._find)
        for file in model_files(surroundings):
            try:
                self._files[read_preamble(scanner_of(file))[0]].append(file)
            except TracegraphError:
                if file.is_relative_to(surroundings.source):
                    raise

    def scope(self, file: Path, package: str, imports: list[str]) -> Scope:
        return Scope(package, imports, partial(self._types_in, file.parent))

    def _find(self, folder: Path, package: str) -> Path | None:
        """Return the file that declares a package. A repository may hold several projects, so the nearest counts."""
        here = folder.resolve()
        return max(
            self._files.get(package, ()),
            key=lambda file: (len(os.path.commonpath([here, file])), -len(file.parts)),
            default=None,
        )

    def _types_in(self, folder: Path, package: str) -> dict[str, Type] | None:
        if (file := self._nearest(folder, package)) and file not in self._types:
            scanner, self._types[file] = scanner_of(file), {}
            _read_declarations(scanner, self.scope(file, *read_preamble(scanner)), self._types[file])
        return self._types[file] if file else None


def scanner_of(file: Path) -> Scanner:
    return Scanner(read_text(file, SOURCE_MEGABYTES), Place(file))


def model_files(surroundings: Surroundings) -> list[Path]:
    """Return the `.rsl` files of the source's repository, since each level's folder seldom has a model of its own."""
    return surroundings.files_ending_in(".rsl")


def _read_declarations(scanner: Scanner, scope: Scope, types: dict[str, Type]) -> None:
    while scanner.kind != "end":
        if scanner.word in ("abstract", "final"):
            scanner.take()
        if scanner.word not in ("type", "tuple", "enum", "checks"):
            scanner.fail("`type`, `tuple`, `enum` or `checks`")
        declared, name = Type(scanner.take(), scope), _described_name(scanner)
        if declared.form != "checks":
            types[name] = declared
        if scanner.accept("extends"):
            declared.extends = scanner.dotted_name("a type")
        scanner.expect("{")
        while not scanner.accept("}"):
            if declared.form in ("type", "tuple"):
                _read_member(scanner, declared)
            elif not scanner.take():
                scanner.fail("`}`")


def _described_name(scanner: Scanner) -> str:
    name = scanner.name()
    if scanner.kind == "string":
        scanner.take()
    return name


def _read_member(scanner: Scanner, declared: Type) -> None:
    scope = declared.scope
    if scanner.accept("separator"):
        declared.separators.add(scanner.take())
        return
    if scanner.accept("freeze"):
        name = scanner.name("a field's name")
    else:
        name = _described_name(scanner)
        declared.fields[name] = _read_field(scanner, scope)
    if scanner.accept("="):
        declared.preset[name] = read_value(scanner, scope, declared.field_named(name) or Field(scope, []))


def _read_field(scanner: Scanner, scope: Scope) -> Field:
    scanner.accept("optional")
    is_union = scanner.accept("[")
    field = Field(scope, [scanner.dotted_name("a type")])
    while is_union and not scanner.accept("]"):
        scanner.expect(",")
        field.types.append(scanner.dotted_name("a type"))
    field.is_array = scanner.accept("[")
    while field.is_array and not scanner.accept("]"):
        if scanner.kind != "number" and scanner.word not in (".", "*"):
            scanner.fail("the array's bounds and `]`")
        scanner.take()
    return field
