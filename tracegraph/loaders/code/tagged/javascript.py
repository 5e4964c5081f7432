"""The grammar of JavaScript, with both `import` and `require`."""

from collections.abc import Iterator, Sequence
from posixpath import dirname, join, normpath, splitext

import tree_sitter_javascript
from tree_sitter import Node

from tracegraph.loaders.code.elements import field_text, text_of
from tracegraph.loaders.code.tagged.grammar import EVERYTHING, Files, Grammar, Import, Tagged

PATTERNS = """
(class_declaration name: (_) @name) @class
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_body (method_definition name: (_) @name) @function)
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @function
(assignment_expression left: (member_expression) @name right: [(arrow_function) (function_expression)]) @function
((assignment_expression left: (_) @_exports right: (object [(method_definition name: (_) @name)
  (pair key: (_) @name value: [(arrow_function) (function_expression)])] @function)) (#eq? @_exports "module.exports"))
((variable_declarator name: (identifier) @local value: (_) @_value) (#not-match? @_value "^require[(]"))
(variable_declarator name: (identifier) @local !value)
(variable_declarator name: (identifier) @local value: (new_expression constructor: (_) @type))
(arrow_function parameter: (_) @local)
(call_expression function: (_) @call)
(new_expression constructor: (_) @new)
[(import_statement) (export_statement source: (_))] @import
((call_expression function: (identifier) @_require arguments: (arguments . (string) .)) @import
  (#eq? @_require "require"))
"""
_OWN_PATTERNS = """
(class_heritage (_) @base)
(field_definition property: (_) @name) @field
(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @function
(formal_parameters [(identifier) @local (assignment_pattern left: (_) @local)
  (object_pattern (shorthand_property_identifier_pattern) @local)])
"""
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".d.ts")


def imports(node: Node) -> Iterator[Import]:
    required = node.type == "call_expression"
    source = field_text(node, "arguments" if required else "source").strip("()'\" ")
    yield Import(source, EVERYTHING if node.named_child_count == 1 and node.type == "export_statement" else "")
    bound = node.parent.child_by_field_name("name") if required and node.parent else None
    waiting = list(filter(None, [bound])) if required else node.named_children
    while waiting:
        each = waiting.pop()
        name = field_text(each, "name") or field_text(each, "key") or text_of(each)
        if each.type in (
            "import_specifier",
            "export_specifier",
            "pair_pattern",
            "shorthand_property_identifier_pattern",
        ):
            yield Import(source, field_text(each, "alias") or field_text(each, "value") or name, name)
        elif each.type == "identifier":
            # A default import is taken for the definition that has the same name.
            is_default = each.parent is not None and each.parent.type == "import_clause"
            yield Import(source, name, name if is_default else None)
        else:
            waiting += each.named_children


def locate(source: str, file: Tagged, files: Files) -> Sequence[Tagged]:
    """Find the file of a relative import, the only kind that is surely ours. TypeScript writes `.js` for `.ts`."""
    if not source.startswith("."):
        return []
    path = normpath(join(dirname(file.path), source))
    stems = (path, splitext(path)[0] if path.endswith("js") else path, normpath(join(path, "index")))
    return files.first([path, *(stem + suffix for stem in stems for suffix in _SUFFIXES)])


GRAMMAR = Grammar(tree_sitter_javascript.language, PATTERNS + _OWN_PATTERNS, imports, locate)
