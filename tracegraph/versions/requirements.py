"""Reads earlier versions of requirements, as `build` would have read them."""

import re
from collections import ChainMap
from functools import cache, lru_cache
from pathlib import PurePosixPath
from typing import Any

from tracegraph.git.revisions import blobs_in
from tracegraph.settings import Settings
from tracegraph.versions.artifacts import Artifacts
from tracegraph.versions.files import Version, text_version
from tracegraph.versions.history import FileHistory

_FEW_FILES = 20
_TREES_KEPT = 8


class OldRequirements:
    def __init__(self, artifacts: Artifacts, history: FileHistory, settings: Settings) -> None:
        self._artifacts, self._history, self._settings = artifacts, history, settings
        self._tree = lru_cache(_TREES_KEPT)(self._files_in)
        self.rows = cache(self._read)
        self.versions = cache(self._versions)

    def files_that_may_have_held(self, name: str) -> list[str]:
        """Return the files that may have held a removed requirement: files named after it, then today's files."""
        paths = sorted({row["path"] for row in self._artifacts.of("Requirement").values() if row["path"]})
        stem = re.split(r"[:/]", name)[-1] or "-"
        own = sorted({str(PurePosixPath(path).with_stem(stem)) for path in paths})
        return own + paths[:_FEW_FILES]

    def _versions(self, path: str, blob: str | None) -> dict[str, Version]:
        return {name: text_version("Requirement", row) for name, row in self.rows(path, blob).items()}

    def _read(self, path: str, blob: str | None) -> dict[str, dict[str, Any]]:
        """Return the rows of a file's requirements by id, with secrets as written. There are none if it is unreadable.

        A blob that is named `commit:path` is read with that commit's other files, and any other with those of HEAD.
        """
        from tracegraph.versions.old_sources import OldSource, old_sources

        if not blob or not self._history.content(blob):
            return {}
        commit = blob.removesuffix(f":{path}") if blob.endswith(f":{path}") else self._history.head
        tree = ChainMap({path: blob}, self._tree(commit))
        sources = old_sources(self._artifacts.graph, self._history.folder).values()
        source = next((each for each in sources if each.contains(path)), OldSource(path, "", is_folder=False))
        reading = source.read([path], tree, self._history, self._settings)
        if source.is_folder and (reading.is_entangled or any(map(source.holds, reading.asked & tree.keys()))):
            whole = source.read(sorted({path, *filter(source.holds, tree)}), tree, self._history, self._settings)
            return {name: whole.rows.get(name, row) for name, row in reading.rows.items()}
        return reading.rows

    def _files_in(self, commit: str | None) -> dict[str, str]:
        return blobs_in(self._history.folder, commit) if commit else {}
