"""Which files of a folder are the project's own."""

import hashlib
import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tracegraph.errors import TracegraphError
from tracegraph.git import git, repository_of
from tracegraph.loaders.formats.places import Place
from tracegraph.loaders.formats.skipped import Skipped, skip_note
from tracegraph.loaders.formats.text import read_bytes, read_text
from tracegraph.loaders.secrets import SECRET_FILE, masked, syntax_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

FILE_MEGABYTES = 5
# Under a JVM source root, a folder called `vendor` is a package of the project's own.
_VENDORED = re.compile(
    r"(^|/)(node_modules|bower_components|site-packages|\.?venv|\.tox)/"
    r"|^(?:(?!src/\w+/(java|kotlin|scala|groovy)/)[^/]+/)*?(vendor|vendored|_vendor|third[-_]?party|3rd[-_]?party)/"
)
_OPENING_COMMENTS = re.compile(r'\A(?:\s|(?://|#|--|;)[^\n]*|/\*.*?\*/|""".*?""")*+', re.DOTALL)
_GENERATED = re.compile(
    r"@generated\b|\bcode generated .*do not edit"
    r"|\b(auto-?generated|generated (by|from))\b.{0,200}do not (edit|modify)",
    re.IGNORECASE | re.DOTALL,
)


def file_digest(path: Path | str) -> str:
    """Return a file's SHA-256. Why one is unreadable is for its loader to report."""
    try:
        digest = hashlib.sha256()
        with open(path, "rb", buffering=0) as stream:  # noqa: PTH123
            while block := stream.read(1 << 16):
                digest.update(block)
        return digest.hexdigest()
    except OSError:
        return "unreadable"


def suffix_of(name: str) -> str:
    """Return a file's suffix in lower case. A Path for each file of a checkout would double the time of listing it."""
    return os.path.splitext(name)[1].lower()  # noqa: PTH122


def _mode_of(path: str) -> int:
    try:
        return os.lstat(path).st_mode
    except OSError:
        return 0


def made_by_machine(name: str, text: str) -> str | None:
    if ".min." in name.rpartition("/")[2] or (len(text) > 2000 and len(text) > 500 * (text.count("\n") + 1)):
        return "minified"
    return "generated" if any(map(_GENERATED.search, _OPENING_COMMENTS.findall(text[:3000]))) else None


def _patterns(lines: Sequence[str]) -> "GitIgnoreSpec":
    """Most checkouts exclude nothing, and are spared the import."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)


class Folder:
    """The files under a path. They are named from the checkout's top, as commits name them."""

    def __init__(
        self, path: Path, exclude: Sequence[str] = (), project: Path | None = None, *, named: bool = False
    ) -> None:
        """Outside a checkout, files are named from `project` if they are inside it, else from `path`.

        A folder that the user `named` as a source also gives the files that git does not track.
        """
        if not path.exists():
            raise TracegraphError(f"{path} does not exist. Check the path.")
        self.path = path.resolve()
        self.repository = repository_of(self.path)
        around = project if project and self.path.is_relative_to(project) else None
        self.base = self.repository or around or (self.path if self.path.is_dir() else self.path.parent)
        self._exclude = _patterns(exclude) if exclude else None
        self._is_linked: Callable[[str], bool] = cache(self._passes_a_link)
        self._inside = len(os.fspath(self.path).removeprefix(os.fspath(self.base)).lstrip("/"))
        self._named = named or self.path.is_file()
        self._tags: dict[str, str] = {}
        """git's letter for each file: `?` if it is untracked, and `S` if a sparse checkout may lack it."""
        self.absent: list[str] = []
        """The wanted files that a sparse checkout lacks."""
        self.skipped = Skipped()
        """The files that were left out of the listing."""
        self._unread = Skipped()
        self.masked: list[str] = []
        """The files in which a secret value was masked."""

    def afresh(self) -> "Folder":
        """Return the same folder without its notes, to list another kind of file in it."""
        other = copy(self)
        other.absent, other.skipped, other._unread, other.masked = [], Skipped(), Skipped(), []
        return other

    def names(self, wanted: Callable[[str], bool]) -> list[str]:
        """List the files whose names are `wanted`, and note those that are skipped."""
        kept = []
        for name in sorted(set(filter(wanted, self._listed()))):
            mode = _mode_of(f"{self.base}/{name}")
            if reason := self._reason_to_skip(name, mode):
                self.skip(name, reason)
            elif stat.S_ISREG(mode):
                kept.append(name)
            elif self._tags.get(name) == "S":
                self.skip(name, "lying outside the sparse checkout")
                self.absent.append(name)
        if self._named and self.absent:
            raise TracegraphError(f"The sparse checkout lacks {self.absent[0]}. Add it with `git sparse-checkout add`.")
        return kept

    def would_list(self, name: str) -> bool:
        """Say whether a file of the repository would be among the names, if it existed."""
        is_inside = not self._inside or (self.base / name).is_relative_to(self.path)
        return is_inside and self._reason_to_skip(name, stat.S_IFREG) is None

    def read(self, name: str) -> str | None:
        try:
            return read_text(self.base / name, FILE_MEGABYTES)
        except TracegraphError:
            self._unread.lost(f"unreadable, binary or over {FILE_MEGABYTES} MB", name, Place(self.base / name))
            return None

    def holds(self, name: str, text: str) -> bool:
        """Test quickly whether a file has just this text. The answer is no for any encoding but UTF-8."""
        try:
            return read_bytes(self.base / name, FILE_MEGABYTES).replace(b"\r\n", b"\n") == text.encode()
        except TracegraphError:
            return False

    def read_source(self, name: str) -> str | None:
        """Read a file of code and mask its secret values. Return None for one that a program wrote."""
        if (text := self.read(name)) is None:
            return None
        if not self._asked_for(name) and (reason := made_by_machine(name, text)):
            self._unread.excluded(reason, name, Place(self.base / name))
            return None
        clean = masked(text, syntax_of(name))
        self.masked += [name] * (clean != text)
        return clean

    def skip(self, name: str, reason: str) -> None:
        name = name.encode(errors="replace").decode()
        self.skipped.excluded(reason, name, Place(self.base / name))

    def unread_files(self, what: str) -> Skipped:
        """Return the files that were listed and then not read. Unlike the listing, they change only with a digest."""
        unread = Skipped()
        unread.include(self._unread, f"{what} skipped as ")
        return unread

    def notes(self, what: str) -> list[str]:
        return self.skipped.notes(f"{what} skipped as ") + skip_note(f"{what} with masked secret values", self.masked)

    def _passes_a_link(self, folder: str) -> bool:
        return bool(folder) and (
            self._is_linked(folder.rpartition("/")[0]) or stat.S_ISLNK(_mode_of(f"{self.base}/{folder}"))
        )

    def _asked_for(self, name: str) -> bool:
        """Say whether a `!pattern` in the `exclude` setting brings the file back."""
        return self._exclude is not None and self._exclude.check_file(name).include is False

    def _reason_to_skip(self, name: str, mode: int) -> str | None:
        if stat.S_ISLNK(mode) or self._is_linked(name.rpartition("/")[0]):
            return "symbolic links"
        if name != name.encode(errors="replace").decode():
            return "having a name that is not UTF-8"
        if self._exclude and self._exclude.match_file(name):
            return "excluded in the settings"
        if _VENDORED.search(name[self._inside :].lstrip("/")) and not self._asked_for(name):
            return "vendored"
        is_untracked, is_wanted = self._tags.get(name) == "?", self._named or self._asked_for(name)
        if SECRET_FILE.search(name) and (is_untracked or not is_wanted):
            return "secret files"
        return "untracked, until you `git add` them" if is_untracked and not self._named else None

    def _listed(self) -> Iterator[str]:
        if self.path.is_file():
            yield self.path.relative_to(self.base).as_posix()
        elif self.repository is None:
            yield from self._walked(self.path, [])
        elif (self.repository / ".git").exists():
            listing = git(self.path, "ls-files", "-z", "--full-name", "-tco", "--exclude-standard")
            names = self._tags = {each[2:]: each[0] for each in map(os.fsdecode, filter(None, listing.split(b"\0")))}
            # git lists a submodule as a file, and any other repository inside as a folder.
            has_submodules = (self.repository / ".gitmodules").exists()
            for name in names:
                if name.endswith("/") or (has_submodules and (self.base / name / ".git").exists()):
                    self.skip(name.rstrip("/"), "lying in a submodule or another repository")
            yield from names
        else:
            self.skip(self.path.name, "lying in a bare repository, of which only the history is read")

    def _walked(self, folder: Path, ignores: list[tuple[Path, "GitIgnoreSpec"]]) -> Iterator[str]:
        if (folder / ".gitignore").is_file():
            lines = read_text(folder / ".gitignore", FILE_MEGABYTES).splitlines()
            ignores = [*ignores, (folder, _patterns(lines))]
        for path in folder.iterdir():
            is_folder = path.is_dir() and not path.is_symlink()
            slash = "/" if is_folder else ""
            if path.name == ".git" or any(spec.match_file(f"{path.relative_to(at)}{slash}") for at, spec in ignores):
                continue
            if is_folder:
                yield from self._walked(path, ignores)
            else:
                yield path.relative_to(self.base).as_posix()
