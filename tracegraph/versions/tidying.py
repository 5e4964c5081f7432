"""Finds what in a function cannot matter to its behaviour, so that tidying it up makes no link suspect."""

from tree_sitter import Node

# In these languages a local name is seen only below its declaration, and callers cannot name a parameter.
_WITH_PRIVATE_NAMES = ("C", "C++", "Java")
_WITH_EMPTY_STATEMENTS = (*_WITH_PRIVATE_NAMES, "C#", "JavaScript", "TypeScript", "Go")
_BLOCKS = ("compound_statement", "block", "statement_block", "statement_list")
_DECLARATIONS = {
    "declaration": "declarator",
    "parameter_declaration": "declarator",
    "formal_parameter": "name",
    "local_variable_declaration": "declarator",
}
_DECLARATORS = ("init_declarator", "pointer_declarator", "array_declarator", "variable_declarator")
_SCOPES = (*_BLOCKS, "for_statement", "function_definition", "method_declaration", "constructor_declaration")
_NOT_A_VARIABLE = {"field_access": "field", "method_invocation": "name", "qualified_identifier": "name"}
# A macro's body has no syntax tree, and an annotation may bind a parameter by its name.
_OPAQUE = ("preproc_arg", "annotation", "marker_annotation", "class_body", "ERROR")


def tidied(function: Node, language: str) -> dict[int, str | None]:
    """Return, by the id of its node, a number in place of each local name, and None for each idle statement."""
    if language not in _WITH_EMPTY_STATEMENTS or function.has_error:
        return {}
    nodes = [function]
    for each in nodes:
        nodes += each.children
    replaced: dict[int, str | None] = {each.id: None for each in nodes if _is_idle(each, function)}
    return replaced | (_numbered(nodes) if language in _WITH_PRIVATE_NAMES else {})


def _is_idle(node: Node, function: Node) -> bool:
    """Return whether a statement is a lone semicolon in a block, or a bare `return` at the function's end."""
    if node.type not in ("expression_statement", "empty_statement", "return_statement", ";"):
        return False
    if (block := node.parent) is None or block.type not in _BLOCKS or node.named_child_count:
        return False
    last = [each for each in block.named_children if not each.is_extra][-1:]
    return node.type != "return_statement" or (last == [node] and block.parent == function)


def _numbered(nodes: list[Node]) -> dict[int, str]:
    """Number the local variables in the order of their declarations. A use belongs to the innermost in scope."""
    if any(each.type in _OPAQUE and each.text != b"@Override" for each in nodes):
        return {}
    declared = sorted((name for each in nodes for name in _declared_by(each)), key=lambda name: name.start_byte)
    scopes: dict[bytes | None, list[tuple[int, int, str]]] = {}
    for number, name in enumerate(declared):
        scope = name
        while scope.type not in (*_SCOPES, "parameter_list") and scope.parent:
            scope = scope.parent
        if scope.type == "parameter_list" and scope == _parameters_of(nodes[0]):
            scope = nodes[0]
        scopes.setdefault(name.text, []).insert(0, (name.start_byte, scope.end_byte, f"\x05{number}"))
    uses = (each for each in nodes if each.type == "identifier" and each.text in scopes and _is_variable(each))
    found = {use.id: [n for start, end, n in scopes[use.text] if start <= use.start_byte < end] for use in uses}
    return {key: numbers[0] for key, numbers in found.items() if numbers}


def _parameters_of(function: Node) -> Node | None:
    node: Node | None = function
    while node and node.type != "function_declarator":
        node = node.child_by_field_name("declarator")
    return node.child_by_field_name("parameters") if node else None


def _declared_by(node: Node) -> list[Node]:
    if node.type not in _DECLARATIONS or any(each.text == b"extern" for each in node.children):
        return []
    names = []
    for each in node.children_by_field_name(_DECLARATIONS[node.type]):
        name: Node | None = each
        while name and name.type in _DECLARATORS:
            name = name.child_by_field_name("declarator") or name.child_by_field_name("name")
        names += [name] if name and name.type == "identifier" else []
    return names


def _is_variable(name: Node) -> bool:
    around = name.parent
    if around is None or around.type == "method_reference":
        return around is not None and around.children[0] == name
    return around.type not in _NOT_A_VARIABLE or around.child_by_field_name(_NOT_A_VARIABLE[around.type]) != name
