"""Reads and writes the baseline, the file of accepted findings. Projects that share one each have a part of it."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tracegraph.decisions.scope import Scope
from tracegraph.errors import TracegraphError
from tracegraph.loaders.formats.text import read_text
from tracegraph.saving import save

BASELINE = "tracegraph-baseline.json"
_FORMAT = 1
_MEGABYTES = 100

Part = tuple[Scope | None, set[str]]
"""A project and its findings. The first release recorded no project, and such findings count for every project."""


def baseline_files(home: Path, top: Path, named: Path | None, update: bool = False) -> tuple[Path, Path]:
    """Return the file to read and the file to write.

    A project in a folder of its own has its part of the repository's baseline, until it gets its own.
    """
    if named is not None:
        if not update and not named.is_file():
            raise TracegraphError(f"{named} does not exist. Make it with --update-baseline.")
        return named, named
    if (path := home / BASELINE).is_symlink():
        raise TracegraphError(f"{path} is a symbolic link, which is not followed. Name its target with --baseline.")
    return path if path.exists() else top / BASELINE, path


def read_baseline(path: Path, is_ours: Callable[[Scope], bool]) -> set[str]:
    parts = _parts(path)
    own = [keys for scope, keys in parts if scope and is_ours(scope)] or [keys for scope, keys in parts if not scope]
    return own[0] if own else set()


def write_baseline(path: Path, keys: set[str], ours: Scope, is_ours: Callable[[Scope], bool]) -> None:
    parts = _parts(path)
    place = next((number for number, (scope, _) in enumerate(parts) if scope and is_ours(scope)), len(parts))
    parts[place : place + 1] = [(ours, keys)]
    # Findings that name no project stay for the other projects, if this one is only a part of the repository.
    first, *others = (_values(*part) for part in parts if part[0] or ours.folder != ".")
    values = {"format": _FORMAT, **first} | ({"others": others} if others else {})
    save(path, [f"{json.dumps(values, indent=1, ensure_ascii=False)}\n".encode()])


def _values(scope: Scope | None, keys: set[str]) -> dict[str, Any]:
    return ({"project": asdict(scope)} if scope else {}) | {"findings": sorted(keys)}


def _parts(path: Path) -> list[Part]:
    if not path.exists():
        return []
    try:
        values = json.loads(read_text(path, _MEGABYTES))
        if values["format"] > _FORMAT:
            raise TracegraphError(
                f"{path} has format {values['format']}, and this Tracegraph reads up to {_FORMAT}. Upgrade Tracegraph."
            )
        return [
            (Scope.of(part["project"]) if "project" in part else None, set(map(str, part["findings"])))
            for part in (values, *values.get("others", ()))
        ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise TracegraphError(
            f"{path} is no baseline. Restore it from git, or delete it and make a new one."
        ) from error
