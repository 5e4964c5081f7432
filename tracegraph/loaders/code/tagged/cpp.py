"""The grammar of C++, which also reads the headers that it shares with C."""

import tree_sitter_cpp

from tracegraph.loaders.code.tagged import c
from tracegraph.loaders.code.tagged.grammar import Grammar

_PATTERNS = """
(namespace_definition name: (_) @name) @namespace
(class_specifier name: (_) @name body: (_)) @class
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
(field_declaration declarator: (function_declarator declarator: (_) @name parameters: (_) @parameters)
  default_value: (_)) @function
(new_expression type: (_) @new)
"""

GRAMMAR = Grammar(
    tree_sitter_cpp.language,
    c.PATTERNS + _PATTERNS + c.functions("(function_declarator declarator: (_) @name parameters: (_) @parameters)"),
    c.includes,
    c.locate,
    bare_members=True,
    one_namespace=True,
)
