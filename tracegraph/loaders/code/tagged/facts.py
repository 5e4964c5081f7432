"""What is read from one file before any name in it is resolved: its symbols, and a table of its expressions.

An expression is the number of a row in that table. A row is a form and its parts, and equal rows are stored once:

    unknown                                     row 0
    name NAME SCOPE CONTEXT                     a name that is not a local variable
    member OWNER NAME CONTEXT                   `a.b` or `a::b`
    key TYPE NAME SCOPE                         a field of that type if it has one, or else a name
    macro NAME SCOPE                            a Rust macro, which is in scope wherever it was defined earlier
    pasted CALL SCOPE                           the names that a C macro's call, such as `LIMIT(SIZE)`, makes with `##`
    symbol INDEX                                a symbol of this file
    module SOURCE SCOPE                         what an import's source means
    this SCOPE, parent SCOPE                    the enclosing type, and its base
    library NAME ARGUMENTS...                   a type of the language, such as ARRAY, TUPLE or CALLABLE
    generic TYPE ARGUMENTS...                   a type or function with its type arguments
    instance TYPE                               a value of a type
    constant TYPE                               a value of a type that is `const`
    either ONE OTHER                            the first of two whose type is known
    part VALUE PLACE                            a part of a tuple
    operator VALUE NAME                         what an operator gives, such as ITEM or INDEX
    unwrap VALUE NAME                           the same, but the value itself if it has no such operator
    call CALLEE VARIABLE ARGUMENTS...           VARIABLE is the callee's name, if it is a local variable
    new TYPE ARGUMENTS...                       a constructor's call
    parameter CALLEE COUNT PLACE INDEX EARLIER...   a parameter of the lambda at PLACE among COUNT arguments

A local variable has no row. Each use of it stands for the expression that gave it its type.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from tracegraph.loaders.code.elements import Element
from tracegraph.paths import is_test_file

Expression = int
UNKNOWN = 0

# The kinds of symbol. A BLOCK adds methods to a type, as Rust's `impl` does. A GENERIC is a type parameter.
FILE, NAMESPACE, BLOCK, TYPE, ALIAS, GENERIC, IMPORT, FUNCTION, VARIABLE = range(9)
# The contexts of a name. A PATH is the start of an import, which the imports beside it cannot supply.
AS_VALUE, AS_TYPE, AS_EITHER, AS_PATH = range(4)

# The flags of a symbol.
PRIVATE = 1
"""Only its own file sees it, and the files that include that one."""
PROTOTYPE = 2
OPEN = 4
"""Its members are also those of the scope around it, like the members of a C enum."""
PARTIAL = 8
"""It is one with its namesakes in other files."""
LEXICAL = 16
"""Only the code inside its scope sees it."""
EXTENSION = 32
"""Its `owner` is the type of a first argument that may be written before the dot."""
SECONDARY = 64
"""A namesake that fits as well is preferred, as an inherent method is preferred to a trait's."""
IMPLEMENTING = 128
"""All of its bases after the first `least` are implemented, not extended."""
MACRO = 256
LITERAL = 512
"""It is the type of one object, to which assignments may add."""
POINTER = 1024
"""It is a pointer or a reference, which no constructor initialises, or a method that Rust implements for one."""
STATIC = 2048
WRITTEN = 4096
"""It is the last part of a namespace's dotted name, and so its file declares that namespace."""
PURE = 8192
"""It is a pure virtual method, so its prototype is what a call means."""

EVERYTHING, CONSTRUCTOR, SELF = "*", "<new>", "Self"
EXPORTED, WHOLE_MODULE = "export ", "export ="
"""These name what a module gives under a name that it does not bind itself, and what stands for the module."""
ADDED = "added "
"""This starts the name of a property that was assigned to an imported module. The module's own code does not see it."""
ARRAY, TUPLE, CALLABLE = "Array", "Tuple", "->"
"""The arguments of a CALLABLE are its result and then its parameters."""
ITEM, INDEX = "<item>", "operator[]"
MANY = 1000


@dataclass(eq=False, repr=False, slots=True)
class Tagged(Element):
    """A file holds the name of its grammar and its packed facts. Other elements leave them empty."""

    grammar_name: str = ""
    unparsed_line: int = 0
    facts: str = ""


@dataclass(eq=False, repr=False, slots=True)
class Symbol:
    """A symbol is anything that a name can mean. Some are elements of the graph, and others only lead to elements."""

    index: int
    outer: Symbol | None
    element: Element | None
    kind: int
    name: str
    flags: int = 0
    declared: Expression = UNKNOWN
    """This is a variable's type, a function's result, or what an alias or an import stands for."""
    inferred: Expression = UNKNOWN
    """This is the initial value or the returned value, which counts if nothing is declared."""
    owner: Expression = UNKNOWN
    """This is the type of a method that is defined outside its type's body."""
    least: int = 0
    most: int = MANY
    shape: str = ""
    """This tells apart overloads whose parameters differ only in what types leave out, such as `const` and `*`."""
    parameters: Sequence[Expression] = ()
    bases: Sequence[Expression] = ()
    generics: Sequence[str] = ()
    references: Sequence[Expression] = ()
    pastes: Sequence[str] = ()
    """These are the names that a macro makes, as in `MAX_{0}`, and the calls that it passes its arguments to."""
    # The remaining fields are set when the project is linked.
    unit: Unit = field(init=False)
    holder: Symbol | None = None
    """This is the type or the namespace that it is a member of."""
    members: dict[str, list[Symbol]] = field(default_factory=dict)
    lexical: dict[str, list[Symbol]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Rules:
    """The rules say how a language finds what a name means. `locate` and `fallback` also get the `Project`."""

    locate: Callable[[str, Symbol, Any], Sequence[Symbol]] = lambda source, scope, project: ()
    """This returns the files or the module that an import's source means in a scope."""
    space: Callable[[Unit], object] = lambda unit: ""
    """Files for which this gives the same key share their names, and their namespaces. None shares nothing."""
    fallback: Callable[[str, Symbol, Any], Sequence[Symbol]] = lambda name, scope, project: ()
    """This returns what the name of a type or module means if no scope has it."""
    is_test: Callable[[str], bool] = is_test_file
    library: Mapping[str, str] = field(default_factory=dict)
    """This gives the results of the standard library's functions, in the notation of `resolving.library`."""
    library_namespace: str | None = None
    """What this namespace lacks is the library's, even if the project adds to it."""
    transparent: Collection[str] = ()
    """These generic types of the library behave as their argument does."""
    target: str = ""
    """A type that has an alias of this name also has the members of the type that the alias means."""
    has_submodules: bool = False
    """This is True if `locate` finds the modules in a module, and they do not see the names around them."""
    bare_members: bool = False
    """This is True if a method may name the other members of its class without `this`."""
    includes: bool = False
    """This is True if an import takes in the text of a file, so that even its private names are seen."""
    keeps_to_itself: bool = False
    """This is True if a library's function cannot return a project's type unless it is given one."""
    overloads: bool = False
    """This is True if functions of one name differ by their parameters."""


@dataclass(eq=False, repr=False, slots=True)
class Unit:
    """A unit is the facts of one file, unpacked for linking. Its first symbol is the file."""

    path: str
    rules: Rules
    is_test: bool
    rows: list[Any]
    imports: list[Expression]
    symbols: list[Symbol]
    meanings: list[Any] = field(default_factory=list)


_STORED = attrgetter(
    *("kind", "name", "flags", "declared", "inferred", "owner", "least", "most", "shape"),
    *("parameters", "bases", "generics", "references", "pastes"),
)


def packed(
    elements: Sequence[Element], symbols: Sequence[Symbol], rows: Sequence[object], imports: Sequence[Expression]
) -> str:
    """Rows hold only numbers and strings, so JSON writes them many times faster than `Packing` could."""
    places: dict[Element | None, int] = {element: place for place, element in enumerate(elements)}
    stored = [(each.outer and each.outer.index, places.get(each.element), *_STORED(each)) for each in symbols]
    return json.dumps([stored, rows, imports], separators=(",", ":"))


def unpacked(facts: str, elements: Sequence[Element], rules: Rules) -> Unit:
    stored, rows, imports = json.loads(facts)
    symbols: list[Symbol] = []
    unit = Unit(elements[0].path, rules, rules.is_test(elements[0].path), rows, imports, symbols)
    for index, (outer, place, *rest) in enumerate(stored):
        symbol = Symbol(
            index, None if outer is None else symbols[outer], None if place is None else elements[place], *rest
        )
        symbol.unit = unit
        symbols.append(symbol)
    return unit


def traits_of(symbol: Symbol) -> tuple[str, ...]:
    return symbol.element.contract.traits if symbol.element else ()
