"""The project's files as they are on disk, and a search for words in them."""

import os
import re
from collections.abc import Callable, Container, Sequence
from functools import cache, cached_property
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Protocol

from tracegraph.audit.drift.code.questions import Questions
from tracegraph.audit.drift.code.sources import Source
from tracegraph.audit.drift.code.tree import Tree
from tracegraph.errors import TracegraphError
from tracegraph.git import is_ignored, tracked_files
from tracegraph.loaders.code.elements import Element
from tracegraph.loaders.code.languages import is_code, language_of
from tracegraph.loaders.files import FILE_MEGABYTES, Folder, made_by_machine
from tracegraph.loaders.formats.text import decoded, raw_words, read_bytes
from tracegraph.loaders.glancing import may_define
from tracegraph.loaders.secrets import masked, syntax_of
from tracegraph.paths import is_product_file

ABOUT_A_WORD = ("holding", "definers", "user")
"""These questions start with a word, and their answers are files that have it."""
_SEARCHES_BEFORE_INDEX = 60
_PACKAGE_NAME = re.compile(rb"""^(?: {0,4}|\t)"?name"?\s*+[:=]\s*+"([^"\n]+)"|^module (\S+)""", re.MULTILINE)
_STRICT = (".java", ".cs", ".py", ".php", ".kt")
"""In these languages a keyword stands right before the name of each type."""
_BUNDLE_BYTES = 100_000
_MERGED = re.compile(rb"(?i)generated|amalgamat|merged from|bundle")
_MANIFESTS = ("package.json", "Cargo.toml", "go.mod")


class Parsed(Protocol):
    """What a graph knows of today's files, which saves parsing them."""

    digests: dict[str, int]

    @property
    def paths(self) -> dict[str, list[str]]: ...

    def has(self, path: str) -> bool: ...

    def elements(self, path: str) -> list[Element] | None: ...


class Checkout:
    """A claim learns about today's code only through `source`, `content` and the functions that `questions` notes."""

    def __init__(self, top: Path, code: Path, exclude: Sequence[str], parsed: Parsed | None = None) -> None:
        self.top, self._exclude, self._parsed = top, exclude, parsed
        self.folder = Folder(code, exclude, top)
        self.paths = self.folder.names(lambda _: True)
        self._own = set(self.paths)
        self._read, self._sources, self._with_word = cache(self._read_file), cache(self._source), cache(self._search)
        self._searches = 0
        self.questions = Questions()
        self.digest = self.questions.noted(self._digest)
        self.holding = self.questions.noted(self._holding)
        self.definers = self.questions.noted(self._definers)
        self.user = self.questions.noted(self._user)
        self.has_path = self.questions.noted(self._has_path)
        self.modules = self.questions.noted(self._modules)
        self.ignores = self.questions.noted(self._ignores)

    def content(self, path: str) -> bytes:
        self.questions.note(("digest", path))
        return self._read(path)

    def source(self, path: str) -> Source | None:
        self.questions.note(("digest", path))
        return self._sources(path)

    def narrowed(self, paths: Container[str]) -> "Checkout":
        """Return a checkout in which only these files are searched."""
        other = Checkout(self.top, self.folder.path, self._exclude, self._parsed)
        other.searched = [each for each in self.searched if each in paths]
        return other

    @cached_property
    def searched(self) -> list[str]:
        return [path for path in self.paths if is_product_file(path, examples=True)]

    @cached_property
    def tracked(self) -> set[str]:
        """All the repository's files, also those that are excluded or belong to another project."""
        listed = tracked_files(self.top)
        return {path for path in listed if path in self._own or os.path.lexists(f"{self.top}/{path}")}

    @cached_property
    def package_words(self) -> set[str]:
        """The words in the names under which the project's packages are installed."""
        manifests = (self.content(path) for path in self.paths if path.endswith(_MANIFESTS) and path.count("/") < 3)
        names = [
            b"".join(found[0]).decode(errors="replace") for each in manifests if (found := _PACKAGE_NAME.findall(each))
        ]
        return {
            word for name in names for each in re.findall(r"[\w-]+", name) for word in (each, each.replace("-", "_"))
        }

    @cached_property
    def repository_names(self) -> set[str]:
        """The names that the project's repository may have on a forge. They come from its files, not from a remote."""
        return {
            each.lower()
            for each in (*self.package_words, *(part for path in self.paths for part in path.split("/")[:-1][:7]))
        }

    def _read_file(self, path: str) -> bytes:
        try:
            return read_bytes(self.top / path, FILE_MEGABYTES)
        except TracegraphError:
            return b""

    def _digest(self, path: str) -> str:
        known = self._parsed.digests.get(path) if self._parsed else None
        return sha256(f"{path in self._own} {known} ".encode() + self._read(path)).hexdigest()[:24]

    def _has_path(self, path: str) -> bool:
        return path in self._tree

    def _modules(self, name: str) -> list[str]:
        return self._tree.named(name)

    def _ignores(self, path: str) -> bool:
        return is_ignored(self.top, path)

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self.tracked)

    def _user(self, word: str, before: str, after: str, examples: bool) -> list[str]:
        """Return the first file that has a word outside its comments and between those two patterns, if any does."""
        sources = (self._sources(each) for each in self._with_word(word) if examples or is_product_code(each))
        return list(islice((each.path for each in sources if each and each.uses(word, before, after)), 1))

    def _source(self, path: str) -> Source | None:
        known = self._parsed.elements if self._parsed else lambda _: None
        return source_of(path, self._read(path), known) if path in self._own else None

    def _definers(self, name: str, most: int, as_type: bool) -> list[str]:
        """Return up to `most` files that may define a name. Their bytes are searched, which spares decoding them."""
        known = self._parsed.paths.get(name, []) if self._parsed else []
        known = [each for each in known if each in self._contents and each not in self._unknown]
        others = [each for each in self._with_word(name) if each in self._unknown] if self._unknown else []
        if as_type:
            word = re.escape(name.encode())
            kinds = (
                b"class",
                b"interface",
                b"enum",
                b"struct",
                b"trait",
                b"type",
                b"record",
                b"module",
                b"object",
                b"protocol",
            )
            header = re.compile(word + rb"\b(?:%b)" % b"|".join(b"(?<=%b %b)" % (kind, word) for kind in kinds))
            found = (
                each
                for each in sorted((*known, *others))
                if header.search(self._contents[each])
                or (not each.endswith(_STRICT) and may_define(self._contents[each], each, name))
            )
        else:
            found = (
                each
                for each in sorted((*known, *others))
                if each in known or may_define(self._contents[each], each, name)
            )
        return list(islice(found, most))

    def holding_part(self, text: str) -> list[str]:
        wanted = text.encode(errors="replace")
        return [path for path, content in self._contents.items() if wanted in content]

    @cached_property
    def _unknown(self) -> set[str]:
        """The graph lacks generated files, and the names that JavaScript and Rust only assign or export."""
        parsed = (each for each in self._contents if language_of(each).parser)
        is_whole = re.compile(r"\.(?![cm]?[jt]sx?$|rs$)\w+$").search
        return {each for each in parsed if not (self._parsed and self._parsed.has(each) and is_whole(each))}

    def _holding(self, word: str, endings: tuple[str, ...]) -> list[str]:
        return [path for path in self._with_word(word) if path.endswith(endings)]

    def _search(self, word: str) -> list[str]:
        """Return the product's files that have a word. Indexing them pays only if many words are asked for."""
        wanted = word.encode(errors="replace")
        if (parts := raw_words(wanted)) != [wanted]:
            paths = self._with_word(max(parts, key=len).decode(errors="replace")) if parts else self._contents
            return [path for path in paths if wanted in self._contents[path]]
        self._searches += 1
        if self._searches > _SEARCHES_BEFORE_INDEX:
            return [path for path, words in self._words.items() if wanted in words]
        whole = re.compile(rb"%b(?<![\w\x80-\xff]%b)(?![\w\x80-\xff])" % (wanted, wanted)).search
        return [path for path, content in self._contents.items() if wanted in content and whole(content)]

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        contents = ((path, self._read(path)) for path in self.searched)
        return {
            path: content for path, content in contents if b"\0" not in content[:8000] and not _is_bundle(path, content)
        }

    @cached_property
    def _words(self) -> dict[str, set[bytes]]:
        return {path: set(raw_words(content)) for path, content in self._contents.items()}


def is_product_code(path: str) -> bool:
    return is_code(path) and is_product_file(path)


def _is_bundle(path: str, content: bytes) -> bool:
    """A library that is joined into one file is often rebuilt only for a release, so it keeps names that are gone."""
    is_large = len(content) > _BUNDLE_BYTES and path.endswith((".h", ".hpp", ".c", ".cpp", ".js"))
    return is_large and bool(_MERGED.search(content, 0, 2000))


def source_of(
    path: str, content: bytes, known: Callable[[str], list[Element] | None] = lambda _: None
) -> Source | None:
    """Return a file with its secrets masked, as the graph has it. It is None for a minified or a binary file."""
    if (text := text_of(content)) is None or made_by_machine(path, text) == "minified":
        return None
    return Source(path, masked(text, syntax_of(path)), known)


def text_of(content: bytes) -> str | None:
    """Decode a file. Nearly all are UTF-8, which spares loading the library that detects encodings."""
    try:
        if b"\0" not in content:
            return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        pass
    try:
        return decoded(content, "")
    except TracegraphError:
        return None
