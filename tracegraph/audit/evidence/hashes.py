"""Hashes each definition in a file, so that a test's result can be tied to the code that it ran on."""

import json
import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path

from tree_sitter import Node

from tracegraph.loaders.cached import CachedParser
from tracegraph.loaders.code.elements import TYPE_KINDS
from tracegraph.loaders.code.parsing import PARSER
from tracegraph.versions.files import file_version
from tracegraph.versions.fingerprints import SHAPE, code_tokens, hash_of
from tracegraph.versions.parts import HASH_LENGTH, Part, parts_of

Hashes = dict[str, str]
"""The hashes in one file by fragment: `::Cart.total` for a definition, and empty for the code outside all of them."""
_IMPORT = re.compile(r"(future_)?import_\w+|use_declaration|using_directive|preproc_include|package_\w+")
_WORD = re.compile(r"\w+")


def text_digest(text: str) -> str:
    """Hash a file's whole text, which shows without parsing that nothing in it has changed."""
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def hashes_of(texts: Mapping[str, str], place: Path) -> dict[str, Hashes]:
    """Return the hashes in each file. The cache keeps one version of each file for each `place`."""
    return {path: json.loads(each) for path, each in _HASHER(place, texts).items()} if texts else {}


def _packed(path: str, text: str) -> bytes:
    """A definition's hash includes where its file imports the names that it uses from."""
    parts = [each for each in parts_of(path, text).values() if each.node]
    if not parts:
        return json.dumps({"": file_version(path, text).hash}).encode()
    loose, origins = list[str](), dict[str, str]()
    for node in _outside(parts):
        if _IMPORT.fullmatch(node.type):
            origins |= _origins(node, parts[0].language)
        elif node.is_named:
            loose += (each for each in code_tokens(node, parts[0].language) if each not in SHAPE)
    hashes = {"": hash_of(loose)}
    for part in parts:
        tokens = (
            code_tokens(part.node, part.language)
            if origins and part.node and part.element.kind not in TYPE_KINDS
            else ()
        )
        imported = sorted({origins[each] for each in tokens if each in origins})
        hashes[part.element.id.removeprefix(path)] = hash_of([part.hash, *imported])
    return json.dumps({name: each[:HASH_LENGTH] for name, each in hashes.items()}).encode()


def _outside(parts: list[Part]) -> Iterator[Node]:
    """Yield the largest nodes that hold no definition. Comments and docstrings are left out."""
    own, holders = {each.node for each in parts if each.node}, set[Node]()
    root = next(iter(own))
    for node in own:
        while node.parent and node.parent not in holders:
            holders.add(node := node.parent)
    while root.parent:
        root = root.parent
    waiting = [root]
    while waiting:
        node = waiting.pop()
        is_docstring = node.type == "expression_statement" and node.children[0].type == "string"
        if node in own or "comment" in node.type or is_docstring:
            continue
        if node in holders:
            waiting += reversed(node.children)
        else:
            yield node


def _origins(statement: Node, language: str) -> dict[str, str]:
    """Return where an import takes each name from. One without a separate module brings its last word."""
    module = statement.child_by_field_name("module_name") or statement.child_by_field_name("source")
    words, origin = (_WORD.findall(" ".join(code_tokens(each or statement, language))) for each in (statement, module))
    if module is None:
        return dict.fromkeys(words[-1:], " ".join(words))
    renamed = {new: old for old, word, new in zip(words, words[1:], words[2:], strict=False) if word == "as"}
    names = set(words) - {"from", "import", "as", "type"}
    return {name: " ".join([*origin, renamed.get(name, name)]) for name in names}


# The hashes depend on several of Tracegraph's packages, so a change to any of its files empties this cache.
_HASHER = CachedParser("Hashing code", _packed, "..", PARSER.libraries)
