"""A project as it lies in a checkout, which is all that the check of a change needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tracegraph.decisions.file import Decision, read_decisions
from tracegraph.decisions.scope import Scope
from tracegraph.errors import TracegraphError
from tracegraph.git import GitError, git
from tracegraph.loaders.formats.places import portable
from tracegraph.settings import Settings


@dataclass(frozen=True)
class Checkout:
    """`code` is the project's folder under `top`. `allowed` are the places outside that its settings may name."""

    top: Path
    code: Path
    settings: Settings
    name: str
    is_name_chosen: bool
    allowed: Sequence[Path]
    named: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The sources that were given to `build` as options, by kind, if there is a graph that remembers them."""
    built_as: str | None = None
    """The project's name in that graph."""

    @property
    def home(self) -> Path:
        """The folder with the project's decisions and its baseline."""
        return self.settings.folder if self.settings.folder.is_relative_to(self.top) else self.top

    @property
    def has_requirements(self) -> bool:
        return any(self.named.get("requirements", self.settings.requirements))

    @property
    def scope(self) -> Scope:
        name = self.name if self.is_name_chosen else portable(self.home, self.top).removeprefix(".")
        return Scope(name, portable(self.code, self.top))

    def is_ours(self, scope: Scope) -> bool:
        return not scope.is_apart_from(self.scope, self.top)

    def decisions(self) -> list[Decision]:
        """Read the decisions that are not plainly another project's."""
        every = {each.id: each for folder in {self.top, self.home} for each in read_decisions(folder)}
        return [each for each in every.values() if not each.project or self.is_ours(each.project)]


def check_is_whole(code: Path, exclude: Sequence[str]) -> None:
    """Refuse a sparse checkout, because the files that it leaves out would have no findings."""
    try:
        if b"\0S " not in b"\0" + git(code, "ls-files", "-tz"):
            return
    except GitError:
        return
    from tracegraph.loaders.docs import is_document
    from tracegraph.loaders.files import Folder
    from tracegraph.loaders.formats.skipped import skip_note
    from tracegraph.versions.files import label_for

    folder = Folder(code, exclude)
    folder.names(lambda path: label_for(path) == "CodeElement" or is_document(path))
    for note in skip_note("Files of code and docs that the sparse checkout lacks", folder.absent):
        raise TracegraphError(f"{note}. Check them out, or name them in the `exclude` setting, and build again.")
