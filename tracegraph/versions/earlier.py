"""Resolves the names in the code as it was at an earlier commit, for a decision that does not record enough."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from hashlib import sha256
from pathlib import Path

from tracegraph.cache import open_cache
from tracegraph.errors import TracegraphError
from tracegraph.git.diffs import edits_between
from tracegraph.git.revisions import contents, count_present
from tracegraph.graph.state import READER
from tracegraph.loaders.code.languages import is_code, language_of
from tracegraph.loaders.code.parsing import PARSER
from tracegraph.loaders.files import FILE_MEGABYTES
from tracegraph.loaders.formats.text import decoded
from tracegraph.versions.artifacts import Artifacts
from tracegraph.versions.basis import Bases, Basis
from tracegraph.versions.dependencies import Dependencies
from tracegraph.versions.history import FileHistory

_KEPT = 4


class Code:
    """The source files of one family of languages at one commit, by path. They are parsed only when that is needed."""

    def __init__(self, texts: Mapping[str, str], top: Path, known: Dependencies | None) -> None:
        self.texts, self._top, self._known = texts, top, known

    @cached_property
    def dependencies(self) -> Dependencies:
        # The parser's cache keeps one version of each file of a checkout, and the next build needs today's.
        return self._known or Dependencies.of_texts(self.texts, self._top / ".git" / self._top.name)

    def bases(self, ends: Collection[str], linked: Collection[str]) -> dict[str, Basis]:
        """Return all that each of those ends of links rested on, leaving out an end that did not exist."""
        version = sha256(json.dumps([READER, self.texts]).encode()).hexdigest()
        stops, bases, found = sha256(json.dumps(sorted(linked)).encode()).hexdigest(), None, {}
        with open_cache("bases") as kept:
            new = []
            for end in ends:
                entry = PARSER.entry(self._top, f"{version} {end}", stops)
                if (held := kept.get(*entry)) is None:
                    bases = bases or Bases(self.dependencies, linked)
                    basis = bases.of([end], is_end=True, most=None) if end in self.dependencies else None
                    new.append((*entry, held := json.dumps(basis and vars(basis)).encode()))
                if values := json.loads(held):
                    found[end] = Basis(**values)
            kept.put(new)
        return found


class EarlierCode:
    """`today` is the code of the graph, which also answers for each commit whose source files are the same."""

    def __init__(self, artifacts: Artifacts, history: FileHistory, today: Dependencies) -> None:
        self._artifacts, self._history, self._today = artifacts, history, today
        self._changes, self._code = cache(self._changed_texts), lru_cache(_KEPT)(self._code_of)
        self.has = cache(history.has)

    def at(self, commit: str | None, path: str) -> Code | None:
        """Return the code that a file could reach at a commit, or None if the clone lacks that commit or its files."""
        return None if commit is None or self._changes(commit) is None else self._code(commit, family_of(path))

    def _code_of(self, commit: str, family: str) -> Code:
        changed = {path: text for path, text in (self._changes(commit) or {}).items() if family_of(path) == family}
        same = {path: self._artifacts.source(path) for path in self._paths if family_of(path) == family}
        texts = {path: text for path, text in sorted((same | changed).items()) if text is not None}
        return Code(texts, self._history.folder.resolve(), None if changed else self._today)

    def _changed_texts(self, commit: str) -> dict[str, str | None] | None:
        """Return each source file that the commit has otherwise than the graph, with None if it had no such file."""
        folder, paths = self._history.folder, self._paths
        if not self.has(commit):
            return None
        edits = [each for each in edits_between(folder, commit) if is_code(each.old_path) or is_code(each.path)]
        # A file that is still there but not in the graph is excluded, and so was its earlier version.
        edits = [each for each in edits if each.path in paths or not (folder / each.path).exists()]
        blobs = {each.old_blob for each in edits if each.old_blob}
        if blobs and count_present(folder, blobs) < len(blobs):
            return None
        names = sorted({name for each in edits for name in (each.old_path, each.path)} | self._unlike_disk)
        held = zip(names, contents(folder, [f"{commit}:{name}" for name in names]), strict=True)
        texts = {path: source_text(path, content) or None for path, content in held if is_code(path)}
        today = {path: self._artifacts.source(path) or None for path in names if path in paths}
        return {path: text for path, text in texts.items() if text != today.get(path)}

    @cached_property
    def _paths(self) -> set[str]:
        files = self._artifacts.graph.select("CodeElement", "id", kind="file")["id"]
        return set(filter(is_code, files))

    @cached_property
    def _unlike_disk(self) -> set[str]:
        """The files that have changed on disk since the build, which git's comparison with the disk could miss."""
        history, source = self._history, self._artifacts.source
        on_disk = {path: name for path in self._paths if (name := history.working_file(path))}
        return {path for path, name in on_disk.items() if source_text(path, history.content(name)) != source(path)}


@cache
def family_of(path: str) -> str:
    """Return the name that a file's language shares with the others whose code it can reach."""
    language = language_of(path)
    return language.family or language.name


def source_text(path: str, content: bytes) -> str:
    """Return the text of a source file. It is empty if a build would not have read the file."""
    with suppress(TracegraphError):
        return decoded(content, path) if len(content) <= FILE_MEGABYTES << 20 else ""
    return ""
