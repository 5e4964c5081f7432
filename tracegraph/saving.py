"""Writes a report or an export safely over an older one."""

import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from tracegraph.errors import TracegraphError


def save(path: Path, parts: Iterable[bytes]) -> None:
    """Write a file so that the older one stays whole if the disk fills up or the process is killed.

    A symbolic link is followed, and a pipe or a device is written to. None of them is replaced.
    """
    try:
        if path.exists() and not path.is_file():
            _write(path, parts)
        else:
            _replace(path.resolve(), parts)
    except OSError as error:
        raise TracegraphError(f"Cannot write {path}: {error.strerror}.") from error


def _replace(path: Path, parts: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        _write(draft, parts)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write(path: Path, parts: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(parts)
