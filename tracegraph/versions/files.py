"""One version of a file, as the artifacts in it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import Any

from tree_sitter import Node

from tracegraph.errors import TracegraphError
from tracegraph.loaders.code.elements import Definitions, Element, Some
from tracegraph.loaders.code.languages import BY_SUFFIX
from tracegraph.loaders.docs import FORMATS, sections_of
from tracegraph.loaders.files import FILE_MEGABYTES
from tracegraph.loaders.formats.text import decoded
from tracegraph.versions.fingerprints import Tokens, code_tokens, hash_of, plain_code_tokens, text_tokens

_ALIKE = 0.7
_FEWEST_WORDS = 4


@dataclass(frozen=True)
class Version:
    """An artifact at one time. Its own name is not among its tokens, so a rename leaves them as they are."""

    kind: str
    name: str
    read: Callable[[], Tokens]
    source: Callable[[], bytes] | None = None
    """A stretch of its file that holds it. Any version with that stretch has it unchanged, and needs no parsing."""

    @cached_property
    def tokens(self) -> Tokens:
        return self.read()

    @cached_property
    def hash(self) -> str:
        return hash_of(self.tokens)

    def is_surely_in(self, content: bytes) -> bool:
        return self.source is not None and self._stretch in b"\0" + content.replace(b"\r\n", b"\n") + b"\n\0"

    @cached_property
    def _stretch(self) -> bytes:
        return self.source() if self.source else b""

    @property
    def words(self) -> Tokens:
        return [token for token in self.tokens if any(map(str.isalnum, token))]

    @property
    def is_telling(self) -> bool:
        """An empty file, or `return None`, has too many lookalikes to be recognised by its content."""
        return len(self.words) >= _FEWEST_WORDS


class _WithNodes(Definitions):
    def __init__(self, path: str, text: str) -> None:
        super().__init__(path, text)
        self.nodes: dict[str, Node] = {}

    def add(self, shape: type[Some], kind: str, name: str, node: Node, container: Element, signature: str = "") -> Some:
        element = super().add(shape, kind, name, node, container, signature)
        self.nodes[element.id] = node
        return element


def label_for(path: str) -> str | None:
    """What a file of this name holds."""
    suffix = PurePosixPath(path).suffix.lower()
    return "CodeElement" if suffix in BY_SUFFIX else "Doc" if suffix in FORMATS else None


def versions_of(label: str, path: str, content: bytes) -> dict[str, Version]:
    """Empty if the file cannot be read as that."""
    if label_for(path) != label or len(content) > FILE_MEGABYTES << 20:
        return {}
    try:
        text = decoded(content, path)
    except TracegraphError:
        return {}
    return code_versions(path, text) if label == "CodeElement" else doc_versions(path, text)


def file_version(path: str, text: str) -> Version:
    language = BY_SUFFIX[PurePosixPath(path).suffix.lower()]

    def tokens() -> Tokens:
        if language.parser is None:
            return plain_code_tokens(text)
        return code_tokens(language.parser().parse(text.encode()).root_node, language.name)

    return Version("file", PurePosixPath(path).name, tokens, _framed(text).encode)


def _framed(text: str) -> str:
    """NUL marks the two ends of a file."""
    return f"\0{text}\n\0"


def code_versions(path: str, text: str) -> dict[str, Version]:
    """By what follows the path in an id: nothing for the file, and `::Class.method()` for a definition."""
    language, definitions = BY_SUFFIX[PurePosixPath(path).suffix.lower()], _WithNodes(path, text)
    with suppress(RecursionError):
        language.parse(definitions, text.encode())

    def part(element: Element) -> Tokens:
        return [
            "" if token == element.name else token
            for token in code_tokens(definitions.nodes[element.id], language.name)
        ]

    def stretch(element: Element) -> bytes:
        """With the nearest line of code on each side, or else a deleted decorator or last line would not show."""
        start, end = element.start_line - 1, element.end_line
        start = next((n for n in reversed(range(start)) if lines[n].strip()), 0)
        end = next((n + 1 for n in range(end, len(lines)) if lines[n].strip()), len(lines))
        return "\n".join(lines[start:end]).encode()

    lines, inside = _framed(text).split("\n"), definitions.elements[1:]
    return {"": file_version(path, text)} | {
        each.id.removeprefix(path): Version(each.kind, each.name, partial(part, each), partial(stretch, each))
        for each in inside
    }


def doc_versions(path: str, text: str) -> dict[str, Version]:
    """By what follows the path in an id: `#anchor`."""
    try:
        return {row["id"].removeprefix(path): text_version("Doc", row) for row in sections_of(path, text)}
    except RecursionError:
        return {}


def text_version(label: str, row: Mapping[str, Any]) -> Version:
    """A heading is a section's name, and a commit is what a rebase keeps of it."""
    if label == "Commit":
        parts = [row["title"], row["author_email"], row["authored_at"] and row["authored_at"].timestamp()]
    else:
        parts = [row["text"] or row["title"]] if label == "Doc" else [row["title"], row["text"]]
    return Version(label, row["title"] or "", lambda: text_tokens(" ".join(str(part or "") for part in parts)))


def successor(key: str, before: Mapping[str, Version], after: Mapping[str, Version]) -> str | None:
    """What `key` is called in another version of its file: itself, or the newcomer with its name or its body."""
    if key in after or key not in before:
        return key if key in after else None
    old = before[key]
    new = {name: each for name, each in after.items() if name not in before and each.kind == old.kind}
    namesakes = {name: each for name, each in new.items() if each.name == old.name}
    if len(namesakes) == 1:
        return next(iter(namesakes))
    new = (namesakes or new) if old.is_telling else {}
    if same := [name for name, each in new.items() if each.hash == old.hash]:
        return same[0] if len(same) == 1 else None
    scores = {name: _likeness(old.words, each.words) for name, each in new.items()}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best is not None and len(old.words) >= 3 * _FEWEST_WORDS and scores[best] >= _ALIKE else None


def _likeness(one: Tokens, other: Tokens) -> float:
    matcher = SequenceMatcher(None, one, other)
    return matcher.ratio() if matcher.quick_ratio() >= _ALIKE else 0
