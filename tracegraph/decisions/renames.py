"""What an artifact is called today, given what it was when somebody decided on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from posixpath import basename

import polars as pl

from tracegraph.decisions.file import Decision
from tracegraph.versions.artifacts import Artifacts, id_of, label_of, place_of
from tracegraph.versions.files import successor
from tracegraph.versions.history import Past


class Renames:
    def __init__(self, artifacts: Artifacts, past: Past) -> None:
        self._artifacts = artifacts
        self._past = past
        self._today = cache(self._followed)
        self._texts_by_hash = cache(self._hashed_texts)

    def ends_today(self, decision: Decision) -> tuple[str, str]:
        """An end that is gone keeps the name that it had."""
        return (
            self._today(decision.source, decision.source_hash, decision.commit) or decision.source,
            self._today(decision.target, decision.target_hash, decision.commit) or decision.target,
        )

    def _followed(self, artifact: str, fingerprint: str | None, commit: str | None) -> str | None:
        """Itself, else what git saw it become, else the only artifact with the same content. None if it is gone."""
        if artifact in self._artifacts:
            return artifact
        label = label_of(artifact)
        found = self._through_history(artifact, commit) if label in ("CodeElement", "Doc") else None
        if found or fingerprint is None:
            return found
        if label == "CodeElement":
            same = [each for each in self._likely(artifact) if self._artifacts.version(each).hash == fingerprint]
        else:
            same = self._texts_by_hash(label)[fingerprint]
        return same[0] if len(same) == 1 else None

    def _through_history(self, artifact: str, commit: str | None) -> str | None:
        label, (old_path, key) = label_of(artifact), place_of(artifact)
        path = old_path
        if not self._artifacts.versions_in(label, path):
            path = self._past.renamed(old_path) or path
        if not (after := self._artifacts.versions_in(label, path)):
            return self._moved_package(artifact, commit) if label == "CodeElement" and not key else None
        before = self._past.versions(label, old_path, f"{commit}:{old_path}") if commit and key not in after else {}
        now = successor(key, before, after)
        return None if now is None else f"{label}:{path}{now}"

    def _moved_package(self, package: str, commit: str | None) -> str | None:
        """The folder that most of its files went to."""
        folder = id_of(package)
        files = self._past.files_under(folder, commit) if commit else []
        moves = ((path.removeprefix(folder).count("/"), self._past.renamed(path)) for path in files)
        homes = Counter(f"CodeElement:{new.rsplit('/', depth)[0]}" for depth, new in moves if new)
        return next((home for home, n in homes.most_common(1) if 2 * n > len(files) and home in self._artifacts), None)

    def _likely(self, code: str) -> Iterable[str]:
        """Hashing all code is slow. A move keeps the name or the file, or lands in a file that no commit knows."""
        path, key = place_of(code)
        graph, name = self._artifacts.graph, key.partition("(")[0].replace(":", ".").rpartition(".")[2]
        uncommitted = ~pl.col("path").is_in(graph["CHANGES"]["target"].implode()) & (pl.col("kind") != "package")
        near = (pl.col("name") == (name or basename(path))) | (pl.col("path") == path)
        whole = pl.col("kind").is_in(["file", "package"])
        ids = graph["CodeElement"].filter(~whole & near if key else whole & (near | uncommitted))["id"]
        return (each for each in (f"CodeElement:{name}" for name in ids) if self._is_telling(each))

    def _is_telling(self, code: str) -> bool:
        version = self._artifacts.version(code)
        return version.kind == "package" or version.is_telling

    def _hashed_texts(self, label: str) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name, row in self._artifacts.of(label).items():
            if "title" in row:
                found[self._artifacts.version(f"{label}:{name}").hash].append(f"{label}:{name}")
        return found
