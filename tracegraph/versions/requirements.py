"""Reads earlier versions of a file of requirements, as `build` would have read them."""

import re
from functools import cache
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from tracegraph.errors import TracegraphError
from tracegraph.loaders.sources import layers_of
from tracegraph.settings import Settings
from tracegraph.versions.artifacts import Artifacts, Row
from tracegraph.versions.files import Version, text_version
from tracegraph.versions.history import FileHistory

_FEW_FILES = 20


class OldRequirements:
    def __init__(self, artifacts: Artifacts, history: FileHistory, settings: Settings) -> None:
        self._artifacts, self._history, self._settings = artifacts, history, settings
        self.rows, self.versions = cache(self._read), cache(self._versions)

    def files_that_may_have_held(self, name: str) -> list[str]:
        """Return the files that may have held a removed requirement: files named after it, then today's files."""
        paths = sorted({row["path"] for row in self._artifacts.of("Requirement").values() if row["path"]})
        stem = re.split(r"[:/]", name)[-1] or "-"
        own = sorted({str(PurePosixPath(path).with_stem(stem)) for path in paths})
        return own + paths[:_FEW_FILES]

    def _versions(self, path: str, blob: str | None) -> dict[str, Version]:
        return {name: text_version("Requirement", row) for name, row in self.rows(path, blob).items()}

    def _read(self, path: str, blob: str | None) -> dict[str, Row]:
        """Return the requirements' rows by id. There are none if the file cannot be read by itself."""
        from tracegraph.loaders.requirements import load_requirements
        from tracegraph.loaders.requirements.items import ReadContext

        if not (content := self._history.content(blob)):
            return {}
        graph = self._artifacts.graph
        sources = (graph.sources[layer].rpartition("=") for layer in layers_of(graph, "requirements"))
        prefix = next((prefix for prefix, _, source in sources if PurePosixPath(path).is_relative_to(source)), "")
        with TemporaryDirectory() as folder:
            # This ends the search for a tool's settings, which would go on among other people's temporary files.
            Path(folder, ".git").mkdir()
            file = Path(folder, PurePosixPath(path).name)
            file.write_bytes(content)
            try:
                table = load_requirements(file, prefix, context=ReadContext.of(self._settings))
            except TracegraphError:
                return {}
        return {row["id"]: row | {"path": path} for row in table.iter_rows(named=True)}
