"""The settings in `tracegraph.toml`, and how to find the folder that they apply to."""

import difflib
import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import MISSING, asdict, dataclass, field, fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args, get_origin

from tracegraph.errors import TracegraphError

if TYPE_CHECKING:
    from pydantic_core import CoreSchema, ErrorDetails, SchemaValidator

FILE_NAME = "tracegraph.toml"
GRAPH_FOLDER = ".tracegraph"
SOURCE_KINDS = ("repos", "issues", "requirements", "docs", "links", "tests", "coverage")


@dataclass(frozen=True)
class Exemption:
    """An exemption excuses the artifacts that match `ids` from `rules`, or from every rule if it names none."""

    ids: tuple[str, ...]
    reason: str
    rules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rule:
    """A rule that the user wrote. Each row that `cypher` returns makes `check` fail."""

    name: str
    cypher: str
    message: str | None = None


@dataclass(frozen=True)
class Policy:
    """A policy says what the requirements need that meet all of its other keys."""

    needs: tuple[str, ...]
    level: tuple[int, ...] = ()
    type: tuple[str, ...] = ()
    status: tuple[str, ...] = ()
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Patterns:
    """The user's own conventions.

    Each of `ids` is a regular expression for a requirement's id. Each of `markers` is literal text in which `{id}`
    stands for one id or a list of them, such as `REQUIREMENT("{id}")`.
    """

    ids: tuple[str, ...] = ()
    markers: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for marker in self.markers:
            if marker.count("{id}") != 1 or not marker.replace("{id}", "").strip():
                raise ValueError(
                    f"the marker {marker!r} needs {{id}} once, beside other text. Write it as Codes_{{id}}"
                )
        for pattern in self.ids:
            try:
                if re.compile(f"({pattern})").groups and re.fullmatch(pattern, ""):
                    raise re.error("it matches an empty text")
            except (re.error, OverflowError, RecursionError) as error:
                raise ValueError(f"{pattern!r} is no regular expression for ids ({error}). Mend it") from error

    @property
    def id(self) -> re.Pattern[str] | None:
        """One pattern for all of `ids`, without anchors, so that it can be part of another."""
        inner = (f"(?:{each.removeprefix('^').removesuffix('$')})" for each in self.ids)
        return re.compile(f"(?:{'|'.join(inner)})") if self.ids else None


@dataclass(frozen=True)
class Settings:
    """The keys of the settings file. `folder` is not a key: it holds the file, and paths are relative to it."""

    folder: Path
    project: str | None = None
    encoder: str | None = None
    repos: tuple[str, ...] = ()
    issues: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    docs: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    coverage: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    patterns: Patterns = Patterns()
    watch_attributes: tuple[str, ...] = ()
    ignore_attributes: tuple[str, ...] = ()
    watch_tagged_code: bool = False
    policy: tuple[Policy, ...] = ()
    exempt: tuple[Exemption, ...] = ()
    rules: tuple[Rule, ...] = ()

    @property
    def encoder_location(self) -> str | None:
        is_folder = self.encoder and (self.folder / self.encoder).is_dir()
        return str(self.folder / str(self.encoder)) if is_folder else self.encoder

    def build_inputs(self) -> dict[str, Any]:
        """Return the values that a build depends on, as they read back from JSON. Reports read the others afresh."""
        names, unset = (*SOURCE_KINDS, "encoder", "exclude", "columns", "patterns"), Settings(self.folder)
        values = {name: getattr(self, name) for name in names if getattr(self, name) not in (getattr(unset, name), "")}
        return dict(json.loads(json.dumps(values, default=asdict)))

    def seen_from(self, top: Path) -> Self:
        """Adapt the patterns of a project in a subfolder to match ids, which start at the repository's top."""
        if self.folder == top or not self.folder.is_relative_to(top):
            return self
        under = self.folder.relative_to(top).as_posix()
        exclude = []
        for pattern in self.exclude:
            sign, path = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
            exclude += [pattern, f"{sign}{under}/{path.lstrip('/')}"] if "/" in path.rstrip("/") else [pattern]
        exempt = (replace(each, ids=(*each.ids, *(f"{under}/{name}" for name in each.ids))) for each in self.exempt)
        return replace(self, exclude=tuple(exclude), exempt=tuple(exempt))


_TABLES = {"exempt": Exemption, "rules": Rule, "policy": Policy}


def find_root(start: Path) -> Path:
    """Return the nearest folder at or above `start` that has settings, a graph or a git checkout, or else `start`."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if any((folder / marker).exists() for marker in (FILE_NAME, GRAPH_FOLDER, ".git")):
            return folder
    return start


def settings_folder(start: Path, top: Path) -> Path:
    """Return the nearest folder from `start` up to `top` that has settings, or else `top`."""
    folders = (folder for folder in (start, *start.parents) if folder.is_relative_to(top))
    return next((folder for folder in folders if (folder / FILE_NAME).is_file()), top)


def read_settings(folder: Path) -> Settings:
    path = folder / FILE_NAME
    if not (values := _read_toml(path)):
        return Settings(folder)
    from pydantic_core import ValidationError

    try:
        return Settings(folder, **_validator().validate_python(values))
    except ValidationError as error:
        # A misspelt key also leaves one missing, and the spelling is what to correct.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise TracegraphError(_message(path, first)) from None


def project_setting(folder: Path) -> str | None:
    """Return the `project` setting. Quick commands such as `query` need no other, so the rest is not validated."""
    values = _read_toml(folder / FILE_NAME)
    name = values.get("project")
    is_plain = values.keys() <= set(_keys(Settings)) and (
        name is None or (isinstance(name, str) and name.isprintable())
    )
    return name if is_plain else read_settings(folder).project


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
    except (ValueError, RecursionError) as error:
        raise TracegraphError(f"{path} is not valid TOML: {error}.") from error


def _keys(table: Any) -> list[str]:
    return [each.name for each in fields(table) if each.type is not Path]


@cache
def _validator() -> "SchemaValidator":
    """Build a validator from the dataclasses. pydantic's core loads in a fifth of the time that its models take."""
    from pydantic_core import SchemaValidator
    from pydantic_core import core_schema as core

    def schema(shape: Any) -> "CoreSchema":
        if is_dataclass(shape) and isinstance(shape, type):
            return core.no_info_after_validator_function(lambda values: shape(**values), table(shape))
        if get_origin(shape) is Mapping:
            return core.dict_schema(values_schema=schema(get_args(shape)[1]))
        if get_origin(shape) is tuple:
            items = core.tuple_schema([schema(get_args(shape)[0])], variadic_item_index=0)
            return core.no_info_before_validator_function(_as_list, items)
        if shape is int:
            return core.int_schema(strict=True, ge=1, le=1_000_000)
        if shape is bool:
            return core.bool_schema(strict=True)
        return core.str_schema(strict=True, pattern=r"^[^\x00]*$")

    def table(shape: Any) -> "CoreSchema":
        keys = {}
        for key in (each for each in fields(shape) if each.name in _keys(shape)):
            value, required = schema(key.type), key.default is key.default_factory is MISSING
            value = core.no_info_after_validator_function(_not_blank, value) if required else value
            keys[key.name] = core.typed_dict_field(value, required=required)
        return core.typed_dict_schema(keys, extra_behavior="forbid")

    return SchemaValidator(table(Settings))


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _not_blank(value: str | tuple[str, ...]) -> object:
    if not "".join(value).strip():
        raise ValueError("it is empty")
    return value


def _message(path: Path, error: "ErrorDetails") -> str:
    """Word one of pydantic's errors so that it names the key, the fault and the remedy."""
    place, value = str(path), error["input"]
    table: type = Settings
    match error["loc"]:
        case ("exempt" | "rules" | "policy" as name, int(index), *steps) if steps:
            place, table = f"{path}, [[{name}]] {index + 1}", _TABLES[name]
        case ("patterns",) if error["type"] == "value_error":
            return f"{path}, [patterns]: {error['ctx']['error']}."
        case ("patterns", *steps) if steps:
            place, table = f"{path}, [patterns]", Patterns
        case location:
            steps = list(location)
    key = ".".join(step for step in steps if isinstance(step, str))
    close = difflib.get_close_matches(key, _keys(table), n=1) or _keys(table)
    faults = {
        "extra_forbidden": f"there is no setting '{key}'. Use {' or '.join(close)}.",
        "string_type": f"'{key}' must be text in quotes, not {value!r}.",
        **dict.fromkeys(("int_type", "greater_than_equal", "less_than_equal"), f"'{key}' must be a number from 1."),
        "bool_type": f"'{key}' must be true or false, without quotes, not {value!r}.",
        "string_pattern_mismatch": f"'{key}' holds a NUL character. Remove it.",
        "dict_type": f"'{key}' must be a table, under [{key}], not {value!r}."
        if len(steps) == 1
        else f"each '{key}' must be a table, under [[{key}]], not {value!r}.",
    }
    return f"{place}: " + faults.get(error["type"], f"'{key}' is missing or empty. Add it.")
