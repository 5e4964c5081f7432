"""The project that a decision or a baseline belongs to, in a repository that holds several."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Self


@dataclass(frozen=True)
class Scope:
    """A scope tells one project of a repository from the others.

    `folder` is the one that was built, and `sources` hold its requirements or test results. Both are relative to the
    repository's top. `name` is the one that the user chose, if any. A different name alone does not prove a different
    project, since CI may use one name for each branch.
    """

    name: str = ""
    folder: str = "."
    sources: tuple[str, ...] = ()

    @classmethod
    def of(cls, values: Any) -> Self:
        """Read a scope from JSON. Baselines hold scopes too, and reading one should not have to load pydantic."""
        match values:
            case {"name": str(name), "folder": str(folder), "sources": list(sources)}:
                return cls(name, folder, tuple(map(str, sources)))
        raise ValueError("'project' needs a name, a folder and a list of sources")

    def is_apart_from(self, ours: "Scope", top: Path) -> bool:
        """Return whether this is another project. A folder or source that is gone may be ours, under its old name."""
        if not _overlap(self.folder, ours.folder):
            return (top / self.folder).is_dir() and any((top / self.folder).glob("[!.]*"))
        unread = (each for each in self.sources if not any(_overlap(each, own) for own in ours.sources))
        return self.name != ours.name and any((top / each).exists() for each in unread)


def _overlap(one: str, other: str) -> bool:
    return PurePosixPath(one).is_relative_to(other) or PurePosixPath(other).is_relative_to(one)
