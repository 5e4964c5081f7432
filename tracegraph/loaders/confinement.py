"""What a repository's own files may make us read. Whoever can open a pull request writes those files."""

import os
from collections.abc import Sequence
from pathlib import Path

from tracegraph.errors import TracegraphError
from tracegraph.loaders.git import git, in_checkout, repository_of
from tracegraph.loaders.secrets import SECRET_FILE
from tracegraph.settings import FILE_NAME, GRAPH_FOLDER

VARIABLE = "TRACEGRAPH_ALLOW_OUTSIDE"


def check_allowed(path: Path, settings_folder: Path, allowed: Sequence[Path]) -> None:
    """Refuse a path from the settings that leads out of their repository, unless the user has allowed it."""
    path, repository = path.resolve(), repository_of(settings_folder)
    top = repository or settings_folder.resolve()
    if path.is_relative_to(top):
        inner = path.relative_to(top)
        if ".git" not in inner.parts and not (path.is_file() and SECRET_FILE.search(inner.as_posix())):
            return
    from_environment = map(Path, filter(None, os.environ.get(VARIABLE, "").split(os.pathsep)))
    if any(path.is_relative_to(each.expanduser().resolve()) for each in (*allowed, *from_environment)):
        return
    # Settings that git does not track are the user's own.
    if repository and git(settings_folder, "ls-files", "--others", "--", FILE_NAME):
        return
    where = "may hold secrets" if path.is_relative_to(top) else "is outside the repository"
    raise TracegraphError(
        f"{settings_folder / FILE_NAME} names {path}, which {where}. If you want it read, "
        f"run `tracegraph --allow-outside {path} build`, or set {VARIABLE}={path}."
    )


def check_not_checked_in(root: Path) -> None:
    """A graph remembers sources, and a build trusts its rows, so one that came with the repository is not used."""
    may_be = os.path.lexists(root / GRAPH_FOLDER) and in_checkout(root)
    if may_be and git(root, "ls-files", "--", f":(icase){GRAPH_FOLDER}"):
        raise TracegraphError(
            f"{root / GRAPH_FOLDER} is checked in, so anybody who can commit can change it. "
            f"Run `git rm -r --cached {GRAPH_FOLDER}`, or if you trust it, pass --graph {root / GRAPH_FOLDER}."
        )
