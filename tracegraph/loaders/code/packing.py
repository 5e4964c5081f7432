"""Parsed code as JSON, for the cache and for other processes. Loading it runs nothing.

Elements refer to each other in circles, and expressions share their parts, so a packed value is a table. It lists the
elements, then the containers from the inside out, then the atoms. Each entry refers to others by their places. The
elements' fields are written column by column, without the values that are their defaults.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import MISSING, fields
from itertools import chain, compress, count, repeat
from operator import attrgetter, ne
from typing import Any

from tracegraph.loaders.code.elements import Contract, Element, Read

_CONSTANTS = (None, False, True)


def _dictionary(items: Iterable[Any]) -> dict[Any, Any]:
    keys_and_values = iter(items)
    return dict(zip(keys_and_values, keys_and_values, strict=True))


_CONTAINERS: dict[type, tuple[Callable[[Any], Iterable[Any]] | None, Callable[[Iterable[Any]], Any]]] = {
    tuple: (None, tuple),
    list: (None, list),
    set: (None, set),
    dict: (lambda each: chain.from_iterable(each.items()), _dictionary),
    range: (attrgetter("start", "stop"), lambda ends: range(*ends)),
}
"""This says how to take each apart, unless iterating does that, and how to put it together."""


class Packing:
    """Packs the built-in containers, one class of `Element`, and the given named tuples. It can make nothing else."""

    def __init__(self, element: type[Element] = Element, *named_tuples: Any) -> None:
        self._element = element
        self._required = [each.name for each in fields(Element) if each.default is MISSING]
        blank = element(*self._required)  # type: ignore[arg-type]
        self._defaults = {each.name: getattr(blank, each.name) for each in fields(element)[len(self._required) :]}
        named_tuples = (Contract, Read, *named_tuples)
        shapes = _CONTAINERS | {each: (None, each._make) for each in named_tuples}
        self._shapes = {shape: (number, parts) for number, (shape, (parts, _)) in enumerate(shapes.items())}
        self._makers = [make for _, make in shapes.values()]

    def packed(self, value: object, elements: Iterable[Element] = ()) -> str:
        """Write a value as JSON. `elements` must be all those that `value` leads to."""
        elements = list(elements)
        places = {id(each): place for place, each in enumerate((*_CONSTANTS, *elements))}
        atoms: dict[str | int, int] = {}
        shapes: list[int] = []
        containers: list[list[int]] = []
        first_container, known_shapes = len(places), self._shapes

        def places_of(items: Iterable[Any]) -> list[int]:
            """Atoms are counted from the table's end, since their number is not known yet."""
            found: list[int] = []
            place: int | None
            for item in items:
                kind = type(item)
                if kind is str or kind is int:
                    place = atoms.get(item) or atoms.setdefault(item, ~len(atoms))
                elif (place := places.get(id(item))) is None:
                    shape, parts = known_shapes[kind]
                    containers.append(places_of(parts(item) if parts else item))
                    place = places[id(item)] = first_container + len(shapes)
                    shapes.append(shape)
                found.append(place)
            return found

        required = [list(map(attrgetter(name), elements)) for name in self._required]
        columns = []
        for name, default in self._defaults.items():
            values = list(map(attrgetter(name), elements))
            differs = list(map(ne, values, repeat(default)))
            columns.append((list(compress(count(), differs)), places_of(compress(values, differs))))
        table = [*places_of([value]), required, columns, shapes, containers, list(atoms)[::-1]]
        return json.dumps(table, separators=(",", ":"), check_circular=False)

    def unpacked(self, packed: str | bytes) -> Any:
        root, required, columns, shapes, containers, atoms = json.loads(packed)
        elements = list(map(self._element, *required))
        table = [*_CONSTANTS, *elements, *containers, *atoms]
        entry, makers = table.__getitem__, self._makers
        for place, (shape, parts) in enumerate(zip(shapes, containers, strict=True), len(_CONSTANTS) + len(elements)):
            table[place] = makers[shape](map(entry, parts))
        for name, (rows, values) in zip(self._defaults, columns, strict=True):
            for row, value in zip(rows, values, strict=True):
                setattr(elements[row], name, table[value])
        return table[root]


PLAIN = Packing()
