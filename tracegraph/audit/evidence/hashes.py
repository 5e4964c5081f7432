"""Hashes each definition in a file, so that a test's result can be tied to the code that it ran on."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path

from tree_sitter import Node

from tracegraph.loaders.cached import CachedParser
from tracegraph.loaders.code.elements import TYPE_KINDS, text_of
from tracegraph.loaders.code.languages import language_of
from tracegraph.loaders.code.parsing import PARSER
from tracegraph.loaders.code.tagged.walkers.c_tests import REGISTRARS
from tracegraph.paths import is_test_file
from tracegraph.versions.files import file_version
from tracegraph.versions.fingerprints import SHAPE, code_tokens, hash_of
from tracegraph.versions.parts import HASH_LENGTH, Part, parts_of

Hashes = dict[str, str]
"""The hashes in one file by fragment: `::Cart.total` for a definition, and empty for the code outside all of them."""
_IMPORT = re.compile(r"(future_)?import_\w+|use_declaration|using_directive|preproc_include|package_\w+")
_HOOK = re.compile(
    r"(?i:set_?up|tear_?down|autouse|(initialize|cleanup)\b)|(^|[@. ])([Bb]efore|[Aa]fter|pytest_|pytestmark)"
)
_WORD = re.compile(r"\w+")


def text_digest(text: str) -> str:
    """Hash a file's whole text, which shows without parsing that nothing in it has changed."""
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def hashes_of(texts: Mapping[str, str], place: Path) -> dict[str, Hashes]:
    """Return the hashes in each file. The cache keeps one version of each file for each `place`."""
    return {path: json.loads(each) for path, each in _HASHER(place, texts).items()} if texts else {}


def _packed(path: str, text: str) -> bytes:
    """A definition's hash includes where its file imports the names that it uses from.

    Among tests, the hash of a class or a file includes the names of its hooks, since losing one changes every test.
    """
    parts = [(part.node, part) for part in parts_of(path, text).values() if part.node]
    if not parts:
        return json.dumps({"": file_version(path, text).hash}).encode()
    root, nodes, language = parts[0][0], {node for node, _ in parts}, language_of(path).name
    while root.parent:
        root = root.parent
    outside, origins = list(_outside(root, nodes)), dict[str, str]()
    for statement in (each for each in outside if _IMPORT.fullmatch(each.type)):
        origins |= _origins(statement, language)
    tokens = {path: _tokens((each for each in outside if not _IMPORT.fullmatch(each.type)), language)}
    hooks = defaultdict[str, list[str]](list)
    for node, part in parts:
        element = part.element
        own = _tokens([node], language) if origins and element.kind not in TYPE_KINDS else []
        tokens[element.id] = [part.hash, *sorted({origins[each] for each in own if each in origins})]
        if element.container and is_test_file(path) and not element.name.startswith("test"):
            header = text_of(node).partition(element.name)[0] + element.name
            hooks[element.container.id] += [element.name] * bool(_HOOK.search(header))
    if language in ("C", "C++") and REGISTRARS.search(text):
        _add_registrations(tokens, path, [part for _, part in parts])
    hashes = {name.removeprefix(path): hash_of([*own, *sorted(hooks[name])]) for name, own in tokens.items()}
    return json.dumps({name: each[:HASH_LENGTH] for name, each in hashes.items()}).encode()


def _add_registrations(tokens: dict[str, list[str]], path: str, parts: Sequence[Part]) -> None:
    """Add to each test the calls that register it, and to the file the rest of the functions that make those calls."""
    functions = {each.element.name: each.element.id for each in parts if each.element.kind == "function"}
    for part in parts:
        if not part.node or "macro" in part.element.contract.traits or not REGISTRARS.search(text_of(part.node)):
            continue
        rest, written = list[str](), iter(code_tokens(part.node, part.language))
        for token in written:
            if not REGISTRARS.fullmatch(token):
                rest += [token] * (token not in SHAPE and token not in ",;")
                continue
            call, depth = [token], 0
            for each in written:
                call.append(each)
                if (depth := depth + (each == "(") - (each == ")")) == 0 and each == ")":
                    break
            if test := next(filter(None, map(functions.get, call[1:])), None):
                tokens[test] += call
        tokens[path] += rest


def _tokens(nodes: Iterable[Node], language: str) -> list[str]:
    return [token for node in nodes if node.is_named for token in code_tokens(node, language) if token not in SHAPE]


def _outside(root: Node, definitions: Collection[Node]) -> Iterator[Node]:
    """Yield the largest nodes under `root` that hold no definition. Comments and docstrings are left out."""
    holders = {root}
    for node in definitions:
        while node.parent and node.parent not in holders:
            holders.add(node := node.parent)
    waiting = list(reversed(root.children))
    while waiting:
        node = waiting.pop()
        is_docstring = node.type == "expression_statement" and node.children[0].type == "string"
        if node in definitions or "comment" in node.type or is_docstring:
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
