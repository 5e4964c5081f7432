"""The files that a test runner will find on disk, and the graph does not hold."""

import os
from collections.abc import Sequence
from pathlib import Path

from tracegraph.audit.affected_tests.unfollowed import is_test_data
from tracegraph.git import git
from tracegraph.loaders.code.languages import is_code
from tracegraph.loaders.files import Folder
from tracegraph.paths import is_test_file


class Checkout:
    def __init__(self, code: Path | None, exclude: Sequence[str]) -> None:
        """Without a folder of `code`, as for a graph on a server, there are no files."""
        self._folder = Folder(code, exclude) if code and code.exists() else None

    def read(self, path: str) -> str:
        """Return a file's text, which is empty if there is no such file."""
        folder = self._folder
        return folder.read(path) or "" if folder and (folder.base / path).is_file() else ""

    def untracked(self) -> list[str]:
        """Return the source files that a build would read if git tracked them."""
        folder = self._folder
        if not folder or not folder.repository or not folder.path.is_dir() or not (folder.base / ".git").exists():
            return []
        names = git(folder.path, "ls-files", "-z", "--full-name", "-o", "--exclude-standard").split(b"\0")
        return [each for each in map(os.fsdecode, names) if is_code(each) and folder.would_list(each)]

    def may_run(self, path: str) -> bool:
        """Say whether a file exists and is the project's own test code."""
        is_test_code = is_code(path) and is_test_file(path) and not is_test_data(path, True)
        return bool(is_test_code and self._folder and self._folder.would_list(path) and self.read(path))
