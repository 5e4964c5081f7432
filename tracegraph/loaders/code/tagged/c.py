"""The grammar of C."""

import re
from collections.abc import Sequence
from posixpath import dirname, join, normpath

import tree_sitter_c

from tracegraph.loaders.code.tagged.facts import Rules, Symbol
from tracegraph.loaders.code.tagged.grammar import Grammar
from tracegraph.loaders.code.tagged.resolving.project import Project, shared_folders
from tracegraph.loaders.code.tagged.walkers.c import CWalker
from tracegraph.paths import is_test_file

_STUBS = re.compile(r"(^|[/_.-])(stub|mock|fake)s?[/_.-]|(^|/)unit_?tests?/", re.IGNORECASE)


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
"""


def _locate(source: str, scope: Symbol, project: Project) -> Sequence[Symbol]:
    """Find an included file beside the one that includes it, or else the nearest whose path ends that way.

    The compiler's include path is not known.
    """
    unit = scope.unit
    namesakes = project.by_name.get(source.rpartition("/")[2], ())
    if not namesakes or (beside := project.first([normpath(join(dirname(unit.path), source))])):
        return beside if namesakes else ()
    ranks = {
        each: (not each.unit.is_test, shared_folders(unit, each.unit))
        for each in namesakes
        if f"/{each.unit.path}".endswith(f"/{source}") and (unit.is_test or not each.unit.is_test)
    }
    nearest = [each for each, rank in ranks.items() if rank == max(ranks.values())]
    return nearest if len(nearest) == 1 else ()


RULES = Rules(_locate, is_test=lambda path: is_test_file(path) or bool(_STUBS.search(path)), includes=True)
GRAMMAR = Grammar(
    tree_sitter_c.language,
    PATTERNS + functions("(function_declarator declarator: (identifier) @name)"),
    CWalker,
    RULES,
)
