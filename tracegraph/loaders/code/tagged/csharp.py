"""The grammar of C#."""

from collections.abc import Iterator, Sequence

import tree_sitter_c_sharp
from tree_sitter import Node

from tracegraph.loaders.code.elements import text_of
from tracegraph.loaders.code.tagged.grammar import EVERYTHING, Files, Grammar, Import, Tagged

_PATTERNS = """
(namespace_declaration name: (_) @name) @namespace
(file_scoped_namespace_declaration name: (_) @name) @namespace
(class_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(method_declaration name: (_) @name parameters: (_) @parameters) @function
(constructor_declaration name: (_) @name parameters: (_) @parameters) @function
(local_function_statement name: (_) @name parameters: (_) @parameters) @function
(property_declaration name: (_) @name) @field
(enum_member_declaration name: (_) @name) @field
(field_declaration (variable_declaration (variable_declarator name: (_) @name) @field))
(base_list [(identifier) (generic_name) (qualified_name)] @base)
(primary_constructor_base_type type: (_) @base)
(parameter type: (_)? @type name: (_) @local)
(local_declaration_statement (variable_declaration type: (_) @type (variable_declarator name: (_) @local)))
(invocation_expression function: (_) @call)
(object_creation_expression type: (_) @new)
(using_directive !name) @import
"""


def _usings(node: Node) -> Iterator[Import]:
    """Yield the import of a `using`. A global one is also yielded under an alias, so that other files can find it."""
    yield Import(text_of(node.named_children[-1]), EVERYTHING)
    if text_of(node).startswith("global"):
        yield Import(text_of(node.named_children[-1]), "global using")


def _locate(source: str, file: Tagged, files: Files) -> Sequence[Tagged]:
    return files.by_namespace.get(source.replace("::", "."), [])


def _neighbours(file: Tagged, files: Files) -> Sequence[Tagged]:
    """Return the files in a file's own and enclosing namespaces, and in the global usings of the folders above."""
    around = {".".join(name.split(".")[:depth]) for name in file.namespaces for depth in range(1, name.count(".") + 2)}
    folders = file.path.split("/")[:-1]
    above = (each for depth in range(len(folders) + 1) for each in files.by_folder.get("/".join(folders[:depth]), []))
    around |= {each.source for other in above for each in other.imports if each.alias == "global using"}
    return list(dict.fromkeys(each for name in sorted(around) for each in files.by_namespace.get(name, [])))


GRAMMAR = Grammar(tree_sitter_c_sharp.language, _PATTERNS, _usings, _locate, _neighbours, bare_members=True)
