"""Chooses the overload that a Java call means (JLS 15.12.2), as far as the arguments' types are known."""

from collections.abc import Sequence

from tracegraph.loaders.code.java.facts import JavaElement
from tracegraph.loaders.code.java.types import Type, Types

WIDENING = ("byte", "short", "char", "int", "long", "float", "double")
_BOXES = {name: name.capitalize() for name in (*WIDENING, "boolean")} | {"int": "Integer", "char": "Character"}
UNBOXED = {box: name for name, box in _BOXES.items()}
_FINAL = {"String", "Class", *UNBOXED}
_ABOVE_FINAL = {"CharSequence", "Comparable", "Serializable", "Number", "Type"}
_NO, _BOXED, _PERHAPS, _YES = range(4)

Signature = list[Type | None]


def choose(types: Types, methods: Sequence[JavaElement], arguments: Sequence[Type | None]) -> JavaElement | None:
    """Return the overload that fits, or None if none does or several might. `methods` has the nearest class first."""
    signatures = {method: types.signature(method) for method in methods}
    fixed = {method: wanted for method, wanted in signatures.items() if len(wanted) == len(arguments)}
    spread = {
        method: _spread(wanted, len(arguments))
        for method, wanted in signatures.items()
        if method.variadic and len(wanted) - 1 <= len(arguments)
    }
    # Arguments of exactly the declared types fit, however a library's classes relate to each other.
    exact = [m for m, wanted in fixed.items() if all(map(_same, arguments, wanted))]
    if exact:
        return exact[0]
    fits = [_fits(types, arguments, wanted) for wanted in fixed.values()]
    if max(fits, default=_NO) == _PERHAPS and any(_fits(types, arguments, each) == _YES for each in spread.values()):
        return None
    for phase, least in ((fixed, _PERHAPS), (fixed, _BOXED), (spread, _BOXED)):
        fitting = {method: wanted for method, wanted in phase.items() if _fits(types, arguments, wanted) >= least}
        if fitting:
            return _most_specific(types, fitting, arguments)
    return None


def _same(one: Type | None, other: Type | None) -> bool:
    return one is not None and other is not None and (one.base, one.dimensions) == (other.base, other.dimensions)


def _spread(wanted: Signature, count: int) -> Signature:
    last = wanted[-1] and wanted[-1]._replace(dimensions=wanted[-1].dimensions - 1)
    return wanted[:-1] + [last] * (count - len(wanted) + 1)


def _most_specific(
    types: Types, fitting: dict[JavaElement, Signature], arguments: Sequence[Type | None]
) -> JavaElement | None:
    for method, wanted in fitting.items():
        if all(_beats(types, wanted, other, arguments) for other in fitting.values()):
            return method
    return None


def _beats(types: Types, ours: Signature, theirs: Signature, arguments: Sequence[Type | None]) -> bool:
    """Return whether our signature is the more specific.

    Wherever the two differ, the argument must be known to fit ours, and ours must be the narrower type.
    """
    for given, one, other in zip(arguments, ours, theirs, strict=True):
        if other is None or _same(one, other):
            continue
        if one is None or given is None or _fit(types, given, one) == _PERHAPS:
            return False
        if given.base != one.base and _fit(types, one, other) != _YES:
            return False
    return True


def _fits(types: Types, arguments: Sequence[Type | None], wanted: Signature) -> int:
    return min((_fit(types, given, each) for given, each in zip(arguments, wanted, strict=True)), default=_YES)


def _fit(types: Types, given: Type | None, wanted: Type | None) -> int:
    if given is None:
        return _PERHAPS
    primitive = given.base in _BOXES and not given.dimensions
    if wanted is None or (wanted.base == "Object" and wanted.dimensions <= given.dimensions):
        return _BOXED if primitive else _YES
    if wanted.base in _BOXES and not wanted.dimensions:
        return _fit_primitive(given, str(wanted.base))
    if given.base == "null":
        return _YES
    if given.dimensions != wanted.dimensions:
        return _NO
    if primitive:
        return _BOXED if wanted.base in (_BOXES[str(given.base)], *_ABOVE_FINAL - {"CharSequence"}) else _NO
    return _fit_class(types, given, wanted)


def _fit_primitive(given: Type, wanted: str) -> int:
    name = UNBOXED.get(str(given.base), given.base)
    widens = name in WIDENING and wanted in WIDENING[max(WIDENING.index(name), 1) :] and wanted != "char"
    if given.dimensions or not (name == wanted or widens):
        return _NO
    return _YES if name == given.base else _BOXED


def _fit_class(types: Types, given: Type, wanted: Type) -> int:
    if given.base == "->":
        return _NO if wanted.base in _FINAL or getattr(wanted.base, "kind", "") == "class" else _PERHAPS
    above = [each.base for each in types.ancestors(Type(given.base))]
    if wanted.base in above:
        return _YES
    if isinstance(wanted.base, JavaElement) or wanted.base in _FINAL or wanted.base in _BOXES:
        return _NO
    if given.base in _FINAL:
        return _YES if wanted.base in _ABOVE_FINAL else _NO
    # How a library's classes relate to each other is unknown.
    return _PERHAPS if any(isinstance(base, str) and base not in _BOXES and base != "Object" for base in above) else _NO
