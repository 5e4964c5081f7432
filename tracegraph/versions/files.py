"""Splits one version of a file into the versions of the artifacts in it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import Any

from tracegraph.errors import TracegraphError
from tracegraph.loaders.code.elements import Definitions, Element
from tracegraph.loaders.code.languages import BY_SUFFIX, is_code, language_of
from tracegraph.loaders.docs import FORMATS, sections_of
from tracegraph.loaders.files import FILE_MEGABYTES
from tracegraph.loaders.formats.text import decoded
from tracegraph.loaders.secrets import masked, syntax_of
from tracegraph.versions.fingerprints import (
    Tokens,
    code_tokens,
    hash_of,
    indented_tokens,
    plain_code_tokens,
    text_tokens,
)

_ALIKE = 0.7
_FEWEST_WORDS = 4


@dataclass(frozen=True)
class Version:
    """An artifact's content at one time. Its tokens leave out its own name, so a rename does not change them."""

    kind: str
    name: str
    read: Callable[[], Tokens]
    source: Callable[[], bytes] | None = None
    """Returns the part of the file that holds the artifact. A file with that part has it unchanged, without parsing."""
    shown: Callable[[], str] = str
    """Returns its text as a diff shows it, with secrets masked."""

    @cached_property
    def tokens(self) -> Tokens:
        return self.read()

    @cached_property
    def hash(self) -> str:
        return hash_of(self.tokens)

    def is_surely_in(self, content: bytes) -> bool:
        return self.source is not None and self._excerpt in b"\0" + content.replace(b"\r\n", b"\n") + b"\n\0"

    @cached_property
    def _excerpt(self) -> bytes:
        return self.source() if self.source else b""

    @property
    def words(self) -> Tokens:
        return [token for token in self.tokens if any(map(str.isalnum, token))]

    @property
    def is_distinctive(self) -> bool:
        """Return whether there is enough content to recognise it by. An empty file or `return None` is too common."""
        return len(self.words) >= _FEWEST_WORDS


def label_for(path: str) -> str | None:
    """Return the label of the artifacts that a file of this name holds, if any."""
    suffix = PurePosixPath(path).suffix.lower()
    return "CodeElement" if suffix in BY_SUFFIX else "Doc" if suffix in FORMATS else None


def versions_of(label: str, path: str, content: bytes) -> dict[str, Version]:
    """Return the versions in a file by fragment. There are none if the file cannot be read as that label.

    Any file but a document may be a code element, since one that holds a marker is loaded.
    """
    if (label_for(path) or "CodeElement") != label or len(content) > FILE_MEGABYTES << 20:
        return {}
    try:
        text = decoded(content, path)
    except TracegraphError:
        return {}
    return code_versions(path, text) if label == "CodeElement" else doc_versions(path, text)


def file_version(path: str, text: str) -> Version:
    language = language_of(path)

    def tokens() -> Tokens:
        if not is_code(path):
            return indented_tokens(text)
        if language.parser is None or not language.hashes_tree:
            return plain_code_tokens(text)
        return code_tokens(language.parser().parse(text.encode()).root_node, language.name)

    return Version(
        "file", PurePosixPath(path).name, tokens, _framed(text).encode, partial(masked, text, syntax_of(path))
    )


def _framed(text: str) -> str:
    """Mark the start and the end of a file with NUL."""
    return f"\0{text}\n\0"


def code_versions(path: str, text: str) -> dict[str, Version]:
    """Return the versions in a source file by fragment: empty for the file, `::Class.method()` for a definition."""
    language, definitions = language_of(path), Definitions(path, text)
    with suppress(RecursionError):
        language.parse(definitions, text.encode())

    def part(element: Element) -> Tokens:
        return [
            "" if token == element.name else token for token in code_tokens(definitions.nodes[element], language.name)
        ]

    def excerpt(element: Element) -> bytes:
        """Return a definition with the nearest line on each side, so that a deleted decorator or last line shows."""
        start, end = element.start_line - 1, element.end_line
        start = next((n for n in reversed(range(start)) if lines[n].strip()), 0)
        end = next((n + 1 for n in range(end, len(lines)) if lines[n].strip()), len(lines))
        return "\n".join(lines[start:end]).encode()

    def shown(element: Element) -> str:
        return "\n".join(masked(text, syntax_of(path)).split("\n")[element.start_line - 1 : element.end_line])

    def version(element: Element) -> Version:
        return Version(
            element.kind, element.name, partial(part, element), partial(excerpt, element), partial(shown, element)
        )

    lines, inside = _framed(text).split("\n"), definitions.elements[1:]
    return {"": file_version(path, text)} | {each.id.removeprefix(path): version(each) for each in inside}


def doc_versions(path: str, text: str) -> dict[str, Version]:
    """Return the versions of a document's sections by fragment, such as `#install`."""
    try:
        return {row["id"].removeprefix(path): text_version("Doc", row) for row in sections_of(path, text)}
    except RecursionError:
        return {}


def text_version(label: str, row: Mapping[str, Any]) -> Version:
    """Return the version of an artifact that is not code.

    A section's heading is its name, and so is left out. Of a commit, only what a rebase keeps is used.
    """
    if label == "Commit":
        parts = [row["title"], row["author_email"], row["authored_at"] and row["authored_at"].timestamp()]
    else:
        parts = [row["text"] or row["title"]] if label == "Doc" else [row["title"], row["text"]]
    text = "\n".join(str(part) for part in parts if part)
    return Version(label, row["title"] or "", partial(text_tokens, text), shown=partial(masked, text))


def successor(key: str, before: Mapping[str, Version], after: Mapping[str, Version]) -> str | None:
    """Return the key that an artifact has in another version of its file, or None if it has none there.

    That is the same key, or else the key of a new artifact with the same name or a similar body.
    """
    if key in after or key not in before:
        return key if key in after else None
    old = before[key]
    new = {name: each for name, each in after.items() if name not in before and each.kind == old.kind}
    namesakes = {name: each for name, each in new.items() if each.name == old.name}
    if len(namesakes) == 1:
        return next(iter(namesakes))
    new = (namesakes or new) if old.is_distinctive else {}
    if same := [name for name, each in new.items() if each.hash == old.hash]:
        return same[0] if len(same) == 1 else None
    scores = {name: _likeness(old.words, each.words) for name, each in new.items()}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best is not None and len(old.words) >= 3 * _FEWEST_WORDS and scores[best] >= _ALIKE else None


def _likeness(one: Tokens, other: Tokens) -> float:
    matcher = SequenceMatcher(None, one, other)
    return matcher.ratio() if matcher.quick_ratio() >= _ALIKE else 0
