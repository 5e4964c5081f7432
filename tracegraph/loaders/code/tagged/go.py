"""The grammar of Go. A type satisfies an interface without declaring it, so that gives no edge."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname

import tree_sitter_go
from tree_sitter import Node

from tracegraph.loaders.code.elements import field_text
from tracegraph.loaders.code.tagged.grammar import EVERYTHING, Files, Grammar, Import, Tagged

_PATTERNS = """
(package_clause (_) @name) @namespace
(type_spec name: (_) @name type: (interface_type)) @interface
((type_spec name: (_) @name type: (_) @_type) @class (#not-match? @_type "^interface"))
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @function
(method_elem name: (_) @name) @function
(field_declaration name: (_) @name @field)
(source_file (var_declaration [(var_spec name: (_) @name) @field (_ (var_spec name: (_) @name) @field)]))
(const_spec name: (identifier) @name) @field
(field_declaration !name type: (_) @base)
(interface_type (type_elem . (_) @base .))
(parameter_declaration name: (_) @local type: (_) @type)
(var_spec name: (_) @local type: (_)? @type)
(short_var_declaration left: (expression_list (identifier) @local))
(short_var_declaration left: (expression_list . (identifier) @local .)
  right: (expression_list [(composite_literal type: (_) @type) (_ (composite_literal type: (_) @type))]))
(range_clause left: (expression_list (identifier) @local))
(call_expression function: (_) @call)
(composite_literal type: (_) @new)
(import_spec) @import
"""


def _imports(node: Node) -> Iterator[Import]:
    path = re.sub(r"/v\d+(?=/|$)", "", field_text(node, "path").strip('"`'))
    alias = field_text(node, "name") or path.rpartition("/")[2]
    yield Import(path, EVERYTHING if alias == "." else alias)


def _locate(source: str, file: Tagged, files: Files) -> Sequence[Tagged]:
    """Return the files of the folder that ends an import's path, after the module's host and at least one part."""
    parts = source.split("/")
    for start in range(1 + ("." in parts[0]), len(parts) + 1):
        found = [
            each for each in files.by_folder.get("/".join(parts[start:]), []) if not each.name.endswith("_test.go")
        ]
        if len(parts) > 1 and found and (start < len(parts) or parts[-1] in found[0].namespaces):
            return found
    return []


def _neighbours(file: Tagged, files: Files) -> Sequence[Tagged]:
    return [each for each in files.by_folder[dirname(file.path)] if each.namespaces == file.namespaces]


GRAMMAR = Grammar(tree_sitter_go.language, _PATTERNS, _imports, _locate, _neighbours)
