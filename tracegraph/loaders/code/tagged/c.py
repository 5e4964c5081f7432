"""The grammar of C."""

from collections.abc import Iterator, Sequence
from posixpath import dirname, join, normpath

import tree_sitter_c
from tree_sitter import Node

from tracegraph.loaders.code.elements import nearest, text_of
from tracegraph.loaders.code.tagged.grammar import EVERYTHING, Files, Grammar, Import, Tagged


def functions(declarator: str) -> str:
    """Return the query for function definitions. Each `*` in the result's type wraps the declarator in a node."""
    wrapped = f"[{declarator} (_ {declarator}) (pointer_declarator (pointer_declarator {declarator}))]"
    return f"(function_definition declarator: {wrapped}) @function"


PATTERNS = """
(struct_specifier name: (_) @name body: (_)) @class
(union_specifier name: (_) @name body: (_)) @class
(enum_specifier name: (_) @name body: (_)) @class
(type_definition type: [(struct_specifier !name) (union_specifier !name) (enum_specifier !name)]
  declarator: (type_identifier) @name) @class
(field_declaration declarator: [(field_identifier) @name (pointer_declarator (field_identifier) @name)
  (array_declarator (field_identifier) @name)]) @field
(enumerator name: (_) @name) @field
(preproc_function_def name: (_) @name) @function
(parameter_declaration type: (_) @type declarator: [(identifier) @local (_ (identifier) @local)])
(declaration type: (_) @type declarator: [(identifier) @local (pointer_declarator (identifier) @local)
  (init_declarator declarator: [(identifier) @local (_ (identifier) @local)])])
(parenthesized_declarator (pointer_declarator (identifier) @local))
(call_expression function: (_) @call)
(preproc_include path: (_) @import)
"""


def includes(node: Node) -> Iterator[Import]:
    yield Import(text_of(node).strip('"<>'), EVERYTHING)


def locate(source: str, file: Tagged, files: Files) -> Sequence[Tagged]:
    """Find an included file beside the one that includes it, or else the nearest whose path ends that way.

    The compiler's include path is not known.
    """
    namesakes = files.by_name.get(source.rpartition("/")[2])
    if not namesakes:
        return []
    closest = nearest([each for each in namesakes if f"/{each.path}".endswith(f"/{source}")], file.path)
    return files.first([normpath(join(dirname(file.path), source))]) or ([closest] if closest else [])


GRAMMAR = Grammar(
    tree_sitter_c.language,
    PATTERNS + functions("(function_declarator declarator: (identifier) @name)"),
    includes,
    locate,
    one_namespace=True,
)
