"""`tracegraph.toml`, and the folder that it governs."""

import difflib
import json
import tomllib
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self, get_args, get_origin

from tracegraph.errors import TracegraphError

FILE_NAME = "tracegraph.toml"
GRAPH_FOLDER = ".tracegraph"
SOURCE_KINDS = ("repos", "issues", "requirements", "docs", "links", "tests")


@dataclass(frozen=True)
class Exemption:
    """The artifacts that `ids` match are excused from `rules`, or from all if it names none."""

    ids: tuple[str, ...]
    reason: str
    rules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rule:
    """Each row that `cypher` returns fails `check`."""

    name: str
    cypher: str
    message: str | None = None


@dataclass(frozen=True)
class Settings:
    """Every key of the file, after the `folder` that holds it and that its paths start from."""

    folder: Path
    project: str | None = None
    encoder: str | None = None
    repos: tuple[str, ...] = ()
    issues: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    docs: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    exempt: tuple[Exemption, ...] = ()
    rules: tuple[Rule, ...] = ()

    @property
    def encoder_location(self) -> str | None:
        is_folder = self.encoder and (self.folder / self.encoder).is_dir()
        return str(self.folder / str(self.encoder)) if is_folder else self.encoder

    def shaping(self) -> dict[str, Any]:
        """The values that a build depends on, as JSON gives them back. The reports read the others afresh."""
        names = (*SOURCE_KINDS, "encoder", "exclude", "columns")
        return dict(json.loads(json.dumps({name: getattr(self, name) for name in names if getattr(self, name)})))

    def seen_from(self, top: Path) -> Self:
        """Make the patterns of a project in a folder of its own match ids, which start at the repository's top."""
        if self.folder == top or not self.folder.is_relative_to(top):
            return self
        under = self.folder.relative_to(top).as_posix()
        exclude = []
        for pattern in self.exclude:
            sign, path = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
            exclude += [pattern, f"{sign}{under}/{path.lstrip('/')}"] if "/" in path.rstrip("/") else [pattern]
        exempt = (replace(each, ids=(*each.ids, *(f"{under}/{name}" for name in each.ids))) for each in self.exempt)
        return replace(self, exclude=tuple(exclude), exempt=tuple(exempt))


def find_root(start: Path) -> Path:
    """The nearest folder at or above `start` with settings, a graph or a git checkout; else `start`."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if any((folder / marker).exists() for marker in (FILE_NAME, GRAPH_FOLDER, ".git")):
            return folder
    return start


def settings_folder(start: Path, top: Path) -> Path:
    """The nearest folder from `start` up to `top` that has settings; else `top`."""
    folders = (folder for folder in (start, *start.parents) if folder.is_relative_to(top))
    return next((folder for folder in folders if (folder / FILE_NAME).is_file()), top)


def read_settings(folder: Path) -> Settings:
    path = folder / FILE_NAME
    if not path.is_file():
        return Settings(folder)
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise TracegraphError(f"{path} is not valid TOML: {error}.") from error
    return Settings(folder, **_table(str(path), Settings, values))


def _table(place: str, shape: Any, values: Mapping[str, object]) -> dict[str, Any]:
    """The arguments of a dataclass, from a TOML table."""
    known = {each.name: each for each in fields(shape) if each.type is not Path}
    for key in values:
        if key not in known:
            close = difflib.get_close_matches(key, known, n=1) or known
            raise TracegraphError(f"{place}: there is no setting '{key}'. Use {' or '.join(close)}.")
    checked = {key: _checked(place, key, known[key].type, value) for key, value in values.items()}
    for key, each in known.items():
        if each.default is each.default_factory is MISSING and not "".join(checked.get(key, "")).strip():
            raise TracegraphError(f"{place}: '{key}' is missing or empty. Add it.")
    return checked


def _checked(place: str, key: str, shape: Any, value: object) -> Any:
    if get_origin(shape) is Mapping:
        if not isinstance(value, dict):
            raise TracegraphError(f"{place}: '{key}' must be a table, under [{key}], not {value!r}.")
        return {name: _checked(place, f"{key}.{name}", get_args(shape)[1], each) for name, each in value.items()}
    if get_origin(shape) is not tuple:
        if not isinstance(value, str):
            raise TracegraphError(f"{place}: '{key}' must be text in quotes, not {value!r}.")
        if "\0" in value:
            raise TracegraphError(f"{place}: '{key}' holds a NUL character. Remove it.")
        return value
    item, items = get_args(shape)[0], value if isinstance(value, list) else [value]
    if item is str:
        return tuple(_checked(place, key, str, each) for each in items)
    tables = [each for each in items if isinstance(each, dict)]
    if tables != items:
        raise TracegraphError(f"{place}: each '{key}' must be a table, under [[{key}]], not {value!r}.")
    return tuple(item(**_table(f"{place}, [[{key}]] {number}", item, each)) for number, each in enumerate(tables, 1))
