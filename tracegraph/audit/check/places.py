"""Finds the file and the line at which to report a finding about an artifact."""

import re
from pathlib import PurePosixPath

from tracegraph.audit.drift.documents import Documents
from tracegraph.audit.snapshot import Snapshot
from tracegraph.graph.refs import Ref


class Places:
    def __init__(self, snapshot: Snapshot) -> None:
        self._artifacts = snapshot.artifacts
        self._documents = Documents(snapshot)
        self._lines: dict[str, int | None] = dict(snapshot.graph.select("Requirement", "id", "line").iter_rows())

    def of(self, artifact: Ref | None) -> tuple[str | None, int | None]:
        """Return an artifact's file and line, where known. Where the graph has no line, it is sought in the file."""
        row = self._artifacts[artifact] if artifact and artifact in self._artifacts else {}
        if artifact is None or not (path := row.get("path")) or PurePosixPath(path).is_absolute():
            return None, None
        if artifact.label == "CodeElement":
            return path, row["start_line"]
        if artifact.label == "Doc":
            return path, self._documents.line_of(artifact)
        if artifact.label == "Requirement" and (line := self._lines.get(artifact.id)):
            return path, line
        text, name = self._documents.text(path), row["id"].rpartition(":")[2]
        # An id at the start of a line defines the requirement, and one elsewhere may only refer to it.
        starts = [
            (bool(re.search(r"\w", text[text.rfind("\n", 0, found.start()) + 1 : found.start()])), found.start())
            for found in re.finditer(rf"{re.escape(name)}(?![\w-]|\.\d)", text)
        ]
        return path, text.count("\n", 0, min(starts)[1]) + 1 if starts else None
