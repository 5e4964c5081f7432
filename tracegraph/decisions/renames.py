"""Finds today's name for an artifact that was renamed or moved after somebody decided on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from posixpath import basename

import polars as pl

from tracegraph.decisions.file import Decision
from tracegraph.graph.refs import Ref
from tracegraph.versions.artifacts import Artifacts
from tracegraph.versions.files import successor
from tracegraph.versions.history import FileHistory


class Renames:
    def __init__(self, artifacts: Artifacts, history: FileHistory) -> None:
        self._artifacts = artifacts
        self._history = history
        self._today = cache(self._followed)
        self._texts_by_hash = cache(self._hashed_texts)

    def ends_today(self, decision: Decision) -> tuple[Ref, Ref]:
        """Return a decision's ends under today's names. An end that is gone keeps the name that it had."""
        source, target = Ref(decision.source), Ref(decision.target)
        if not decision.is_on_link:
            return source, target
        return (
            self._today(source, decision.source_hash, decision.commit) or source,
            self._today(target, decision.target_hash, decision.commit) or target,
        )

    def definition_today(self, name: str, commit: str) -> str | None:
        """Return today's id of a definition that a commit had, if it is known."""
        if (code := Ref.of("CodeElement", name)) in self._artifacts:
            return name
        then = self._history.versions(code.label, code.path, f"{commit}:{code.path}").get(code.fragment)
        today = self._today(code, then.hash, commit) if then else None
        return today.id if today else None

    def _followed(self, artifact: Ref, fingerprint: str | None, commit: str | None) -> Ref | None:
        """Return the artifact if it exists, else its new name in git, else the only artifact with the same content."""
        if artifact in self._artifacts:
            return artifact
        label = artifact.label
        found = self._through_history(artifact, commit) if label in ("CodeElement", "Doc") else None
        if found or fingerprint is None:
            return found
        if label == "CodeElement":
            same = [each for each in self._likely(artifact) if self._artifacts.version(each).hash == fingerprint]
        else:
            same = self._texts_by_hash(label)[fingerprint]
        return same[0] if len(same) == 1 else None

    def _through_history(self, artifact: Ref, commit: str | None) -> Ref | None:
        label, old_path, key = artifact.label, artifact.path, artifact.fragment
        path = old_path
        if not self._artifacts.versions_in(label, path):
            path = self._history.renamed(old_path) or path
        if not (after := self._artifacts.versions_in(label, path)):
            return self._moved_package(artifact, commit) if label == "CodeElement" and not key else None
        before = self._history.versions(label, old_path, f"{commit}:{old_path}") if commit and key not in after else {}
        now = successor(key, before, after)
        return None if now is None else Ref.of(label, path + now)

    def _moved_package(self, package: Ref, commit: str | None) -> Ref | None:
        """Return the folder that most of a package's files moved to."""
        folder = package.id
        files = self._history.files_under(folder, commit) if commit else []
        moves = ((path.removeprefix(folder).count("/"), self._history.renamed(path)) for path in files)
        homes = Counter(Ref.of("CodeElement", new.rsplit("/", depth)[0]) for depth, new in moves if new)
        return next((home for home, n in homes.most_common(1) if 2 * n > len(files) and home in self._artifacts), None)

    def _likely(self, code: Ref) -> Iterable[Ref]:
        """Return the elements that `code` may have become, because hashing all code is slow.

        A move keeps the element's name or its file, or ends in a file that is not committed yet.
        """
        path, key = code.path, code.fragment
        graph, name = self._artifacts.graph, key.partition("(")[0].replace(":", ".").rpartition(".")[2]
        uncommitted = ~pl.col("path").is_in(graph.select("CHANGES", "target")["target"].implode()) & (
            pl.col("kind") != "package"
        )
        near = (pl.col("name") == (name or basename(path))) | (pl.col("path") == path)
        whole = pl.col("kind").is_in(["file", "package"])
        elements = graph.select("CodeElement", "id", "kind", "name", "path")
        ids = elements.filter(~whole & near if key else whole & (near | uncommitted))["id"]
        return (each for each in (Ref.of("CodeElement", name) for name in ids) if self._is_distinctive(each))

    def _is_distinctive(self, code: Ref) -> bool:
        version = self._artifacts.version(code)
        return version.kind == "package" or version.is_distinctive

    def _hashed_texts(self, label: str) -> dict[str, list[Ref]]:
        found = defaultdict(list)
        for each in self._artifacts.refs(label):
            if "title" in self._artifacts[each]:
                found[self._artifacts.version(each).hash].append(each)
        return found
