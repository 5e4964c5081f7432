"""Reads earlier versions of a repository's files, and follows their renames."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

from tracegraph.git import GitError, is_shallow
from tracegraph.git.diffs import edits_along, edits_between
from tracegraph.git.revisions import commit_named, contents, count_present, deleting_commit, is_ancestor, paths_in
from tracegraph.versions.files import Version, versions_of

_PARSED_KEPT = 200
_COMMITS_TRIED = 20
_BYTES_KEPT = 200 << 20


class FileHistory:
    """The history up to HEAD, or up to `built` if that is no ancestor of HEAD. Without git, every answer is empty."""

    def __init__(self, folder: Path | None, built: str | None = None) -> None:
        self.folder = folder or Path()
        built, head = (commit_named(folder, name) if folder else None for name in (built, "HEAD"))
        self.head = built if built and built != head and not is_ancestor(self.folder, built, "HEAD") else head
        self.versions: Callable[[str, str, str | None], dict[str, Version]] = lru_cache(_PARSED_KEPT)(self._parsed)
        self._top, self._resolved = self.folder.resolve(), cache(Path.resolve)
        self._contents: dict[str, bytes] = {}
        self._on_disk: dict[str | None, Path] = {}
        self._went_to: dict[str, str | None] = {}

    def has(self, commit: str | None) -> bool:
        return bool(self.head and commit_named(self.folder, commit))

    def content(self, blob: str | None, next_needed: Sequence[str | None] = ()) -> bytes:
        """Return the content of a blob, named by hash or `commit:path`. It is empty if there is no such blob."""
        if blob in self._on_disk:
            return self._on_disk[blob].read_bytes()
        if blob is None or self.head is None:
            return b""
        if blob not in self._contents:
            if sum(map(len, self._contents.values())) > _BYTES_KEPT:
                self._contents.clear()
            names = [blob, *filter(None, next_needed)]
            self._contents |= zip(names, contents(self.folder, names), strict=True)
        return self._contents[blob]

    def contents(self, blobs: Sequence[str]) -> list[bytes]:
        """Return the content of each blob, starting git once."""
        missing = [each for each in blobs if each not in self._contents and each not in self._on_disk]
        self.content(next(iter(missing), None), missing[1:])
        return [self.content(each) for each in blobs]

    @property
    def is_incomplete(self) -> bool:
        """Return whether the clone lacks the changes of most recent commits, as a CI server's clone often does."""
        if self.head is None:
            return False
        if commit_named(self.folder, f"{self.head}^") is None:
            return is_shallow(self.folder)
        blobs = [edit.old_blob for edit in edits_along(self.folder, self.head, _COMMITS_TRIED) if edit.old_blob]
        return 2 * count_present(self.folder, blobs) < len(set(blobs))

    def working_file(self, path: str) -> str | None:
        """Return a name under which `content` reads the file from disk, or None if it is no plain file."""
        file = self._top / path
        if not file.is_file() or file.is_symlink() or self._resolved(file.parent) != file.parent:
            return None
        self._on_disk[f"./{path}"] = file
        return f"./{path}"

    def renamed(self, path: str) -> str | None:
        """Return today's path of a file that is gone, through any number of renames, or None if it was deleted."""
        seen = set[str]()
        while path not in seen and not (seen and (self.folder / path).exists()):
            seen.add(path)
            if (later := self._next_name(path)) is None:
                return None
            path = later
        return path

    @cached_property
    def uncommitted_renames(self) -> dict[str, str]:
        """The new path of each file that was moved since `head`, as `git mv` leaves it before a commit."""
        edits = edits_between(self.folder, self.head) if self.head else []
        return {edit.old_path: edit.path for edit in edits if edit.old_path != edit.path}

    def files_under(self, folder: str, commit: str) -> list[str]:
        try:
            return [f"{folder}/{name}" for name in paths_in(self.folder, f"{commit}:{folder}")] if self.head else []
        except GitError:
            return []

    def _parsed(self, label: str, path: str, blob: str | None) -> dict[str, Version]:
        return versions_of(label, path, self.content(blob)) if blob else {}

    def _next_name(self, path: str) -> str | None:
        if path in self.uncommitted_renames:
            return self.uncommitted_renames[path]
        is_new = path not in self._went_to and not path.startswith(("/", "../"))
        if is_new and self.head and (commit := deleting_commit(self.folder, path, self.head)):
            # A move of many files is one commit, so this answers for its other files too.
            edits = edits_along(self.folder, f"{commit}^!")
            self._went_to = {e.old_path: e.path for e in edits if e.old_path != e.path} | self._went_to
        return self._went_to.setdefault(path, None)
