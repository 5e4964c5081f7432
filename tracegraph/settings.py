"""`tracegraph.toml`, and the folder that it governs."""

import difflib
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from tracegraph.errors import TracegraphError

FILE_NAME = "tracegraph.toml"
GRAPH_FOLDER = ".tracegraph"


@dataclass(frozen=True)
class Settings:
    """Every key of the file, after the `folder` that holds it and that its paths start from."""

    folder: Path
    project: str | None = None
    encoder: str | None = None
    issues: tuple[str, ...] = ()
    docs: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    @property
    def encoder_location(self) -> str | None:
        is_folder = self.encoder and (self.folder / self.encoder).is_dir()
        return str(self.folder / str(self.encoder)) if is_folder else self.encoder


def find_root(start: Path) -> Path:
    """The nearest folder at or above `start` with settings, a graph or a git checkout; else `start`."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if any((folder / marker).exists() for marker in (FILE_NAME, GRAPH_FOLDER, ".git")):
            return folder
    return start


def read_settings(folder: Path) -> Settings:
    path = folder / FILE_NAME
    if not path.is_file():
        return Settings(folder)
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise TracegraphError(f"{path} is not valid TOML: {error}.") from error
    return Settings(folder, **{key: _checked(path, key, value) for key, value in values.items()})


def _checked(path: Path, key: str, value: object) -> Any:
    defaults = {field.name: field.default for field in fields(Settings)[1:]}
    if key not in defaults:
        known = difflib.get_close_matches(key, defaults, n=1) or defaults
        raise TracegraphError(f"{path}: there is no setting '{key}'. Use {' or '.join(known)}.")
    if defaults[key] == ():
        items = value if isinstance(value, list) else [value]
        if all(isinstance(item, str) for item in items):
            return tuple(items)
    elif isinstance(value, str):
        return value
    raise TracegraphError(f"{path}: '{key}' must be text in quotes, not {value!r}.")
