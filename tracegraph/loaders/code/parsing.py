"""A source file's elements, as bytes that can cross processes and wait in the user's cache."""

from collections.abc import Sequence
from dataclasses import fields

from tracegraph.loaders.cached import CachedParser
from tracegraph.loaders.code.contracts import add_contracts
from tracegraph.loaders.code.elements import Definitions, Element
from tracegraph.loaders.code.languages import language_of
from tracegraph.loaders.code.packing import PLAIN
from tracegraph.loaders.code.settings import reads_in
from tracegraph.paths import is_test_file

_GRAMMARS = "c c-sharp cpp go java javascript kotlin php python ruby rust swift typescript".split()
_BARE = b"bare "


def unpacked(name: str, packed: bytes) -> tuple[list[Element], bool]:
    """Return a file's elements, and whether it could be read whole."""
    packing = PLAIN if packed.startswith(_BARE) else language_of(name).packing
    elements, whole = packing.unpacked(packed.removeprefix(_BARE))
    return elements, whole


def _packed(name: str, text: str) -> bytes:
    language, definitions, whole = language_of(name), Definitions(name, text), True
    try:
        language.parse(definitions, definitions.source)
    except RecursionError:
        whole = False
    definitions.add_terms()
    try:
        if language.parser:
            add_contracts(definitions, language.name, language.parser)
        if not is_test_file(name):
            definitions.elements[0].reads = tuple(reads_in(definitions, language.name))
        return language.packing.packed((definitions.elements, whole), definitions.elements).encode()
    except RecursionError:
        bare = _bare(definitions.elements)
        return _BARE + PLAIN.packed((bare, False), bare).encode()


def _bare(elements: Sequence[Element]) -> list[Element]:
    """Copy definitions without what their language's resolver would read."""
    bare: dict[Element | None, Element] = {}
    for element in elements:
        bare[element] = Element(*(getattr(element, each.name) for each in fields(Element)))
        bare[element].container = bare.get(element.container)
    return list(bare.values())


PARSER = CachedParser("Parsing code", _packed, "code", ("tree-sitter", *(f"tree-sitter-{each}" for each in _GRAMMARS)))
