"""Limits what a repository's own files can make us read, since anybody who opens a pull request can write them."""

import os
from collections.abc import Sequence
from pathlib import Path

from tracegraph.errors import TracegraphError
from tracegraph.git import in_checkout, is_untracked, repository_of, tracked_files
from tracegraph.settings import FILE_NAME, GRAPH_FOLDER

VARIABLE = "TRACEGRAPH_ALLOW_OUTSIDE"


def check_setting(path: Path, settings_folder: Path, allowed: Sequence[Path]) -> None:
    """Refuse a path from the settings that leads out of their repository, unless the user has allowed it."""
    repository = repository_of(settings_folder)
    objection = _objection(path.resolve(), repository or settings_folder.resolve(), allowed)
    # Settings that git does not track are the user's own.
    if objection and not (repository and is_untracked(settings_folder / FILE_NAME)):
        raise TracegraphError(f"{settings_folder / FILE_NAME} names {objection}")


def check_link(written: Path, top: Path, allowed: Sequence[Path]) -> None:
    """Refuse a path that the user named, if a checked-in symbolic link takes it out of the repository."""
    links = [
        each for each in (written, *written.parents) if each.is_symlink() and each.parent.resolve().is_relative_to(top)
    ]
    if links and in_checkout(top) and (objection := _objection(written.resolve(), top, allowed)):
        for link in (each for each in links if tracked_files(each.parent, f":(literal){each.name}")):
            raise TracegraphError(f"{link} is a checked-in link to {objection}")


def _objection(path: Path, top: Path, allowed: Sequence[Path]) -> str | None:
    """Return why a path must not be read and how to allow it, or None if it may be read."""
    # Every command imports this module, and only a build needs those patterns compiled.
    from tracegraph.loaders.secrets import SECRET_FILE

    inner = path.relative_to(top) if path.is_relative_to(top) else None
    if inner and ".git" not in inner.parts and not (path.is_file() and SECRET_FILE.search(inner.as_posix())):
        return None
    from_environment = map(Path, filter(None, os.environ.get(VARIABLE, "").split(os.pathsep)))
    if any(path.is_relative_to(each.expanduser().resolve()) for each in (*allowed, *from_environment)):
        return None
    return (
        f"{path}, which {'may hold secrets' if inner else 'is outside the repository'}. If you want it read, "
        f"run `tracegraph --allow-outside {path} build`, or set {VARIABLE}={path}."
    )


def check_not_checked_in(root: Path) -> None:
    """Refuse a graph that came with the repository, since a build would trust its rows and read its sources."""
    may_be = os.path.lexists(root / GRAPH_FOLDER) and in_checkout(root)
    if may_be and tracked_files(root, f":(icase){GRAPH_FOLDER}"):
        raise TracegraphError(
            f"{root / GRAPH_FOLDER} is checked in, so anybody who can commit can change it. "
            f"Run `git rm -r --cached {GRAPH_FOLDER}`, or if you trust it, pass --graph {root / GRAPH_FOLDER}."
        )
