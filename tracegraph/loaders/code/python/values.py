"""Works out what a Python expression evaluates to, where the source makes that clear."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tracegraph.loaders.code.elements import TYPE_KINDS
from tracegraph.loaders.code.python.facts import Expression, PythonElement, scope_of
from tracegraph.loaders.code.python.modules import Modules, stem_of


class Value(NamedTuple):
    """A value has a `shape`, which says what `of` holds.

    For `definition`, `instance` and `super` it holds an element, and for `module` a stem. For `items` and `mapping` it
    holds the value of an item, and for `result` the value that a call gives. For `none` it holds nothing.
    """

    shape: str
    of: PythonElement | Value | str | None = None


class Meaning(NamedTuple):
    """A meaning is an expression's value, and the definition that the expression names."""

    value: Value | None = None
    target: PythonElement | None = None


_NONE, _UNKNOWN = Value("none"), Meaning()
_WRAPPERS = {"Optional", "Union", "ClassVar", "Final", "Awaitable"}
_MAPPINGS = {"dict", "Dict", "Mapping", "MutableMapping", "defaultdict", "OrderedDict", "WeakKeyDictionary"}
_CONTAINERS = {
    *("list", "List", "set", "Set", "frozenset", "deque", "Sequence", "Collection", "Iterable", "Iterator"),
    *("AsyncIterator", "AsyncIterable", "Generator", "AsyncGenerator"),
}
_PROPERTIES = {"property", "cached_property"}


class Values:
    """This evaluates expressions. One of the kind `call` goes to the method `_call`, and likewise for the others."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._known: dict[int, Meaning] = {}
        self._orders: dict[PythonElement, list[PythonElement]] = {}
        self._searching: set[tuple[str, str]] = set()

    def meaning(self, expression: Expression) -> Meaning:
        if expression is None:
            return _UNKNOWN
        key = id(expression)
        if (meaning := self._known.get(key)) is None:
            # A value that is defined by itself is unknown.
            self._known[key] = _UNKNOWN
            meaning = self._known[key] = getattr(self, f"_{expression[0]}")(*expression[1:])
        return meaning

    def classes(self, expressions: Iterable[Expression]) -> list[PythonElement]:
        found = (_element_of(self.meaning(each).value, "definition") for each in expressions)
        return [each for each in found if each and each.kind in TYPE_KINDS]

    def file_of(self, value: Value | None) -> PythonElement | None:
        return self._modules.file(str(value.of)) if value and value.shape == "module" else None

    def _value(self, expression: Expression) -> Value | None:
        return self.meaning(expression).value

    def _none(self) -> Meaning:
        return Meaning(_NONE)

    def _early(self, call: Expression) -> Meaning:
        return self.meaning(call)

    def _dynamic(self, name: str) -> Meaning:
        return _UNKNOWN

    def _self(self, owner: PythonElement) -> Meaning:
        return Meaning(Value("instance", owner))

    def _super(self, scope: PythonElement) -> Meaning:
        owner = _class_around(scope)
        return Meaning(Value("super", owner) if owner else None)

    def _declared(self, annotation: Expression) -> Meaning:
        return Meaning(self._value(annotation))

    def _local(self, assigned: Expression, name: str, scope: PythonElement) -> Meaning:
        declared = [each for each in scope.bindings[name] if each and each[0] == "declared"]
        return Meaning(self._value(assigned) or (self._value(declared[0]) if declared else None))

    def _element(self, element: PythonElement) -> Meaning:
        if element.kind == "field":
            return Meaning(self._value(element.annotation) or self._agreed(element.assigned), element)
        if _PROPERTIES & set(element.decorators):
            return Meaning(self._result(element, None), element)
        return Meaning(Value("definition", element), element)

    def _module(self, name: str, importer: PythonElement) -> Meaning:
        stem = self._modules.find(name, importer)
        return Meaning(None if stem is None else Value("module", stem))

    def _name(self, name: str, scope: PythonElement) -> Meaning:
        holder = scope_of(name, scope)
        return self._bound(holder.bindings[name]) if holder.outer else self._in_file(holder, name) or _UNKNOWN

    def _attribute(self, owner: Expression, name: str) -> Meaning:
        match self._value(owner):
            case Value("module", str(stem)):
                file = self._modules.file(stem)
                found = self._in_file(file, name) if file else None
                submodule = f"{stem}/{name}".lstrip("/")
                if (found is None or found == _UNKNOWN) and self._modules.exists(submodule):
                    return Meaning(Value("module", submodule))
                return found or _UNKNOWN
            case Value("instance", PythonElement() as cls) if name == "__class__":
                return Meaning(Value("definition", cls))
            case Value("definition" | "instance" | "super" as shape, PythonElement() as cls) if cls.kind in TYPE_KINDS:
                return self._member(cls, name, inherited=shape == "super")
            case Value("mapping" | "items", Value() as item) if name in ("get", "pop", "popleft", "setdefault"):
                return Meaning(Value("result", item))
            case Value("mapping", Value() as item) if name == "values":
                return Meaning(Value("result", Value("items", item)))
        return _UNKNOWN

    def _call(self, callee: Expression) -> Meaning:
        match self._value(callee):
            case Value("definition", PythonElement() as cls) if cls.kind in TYPE_KINDS:
                return Meaning(Value("instance", cls), self._member(cls, "__init__").target)
            case Value("definition", PythonElement() as function):
                receiver = self._value(callee[1]) if callee and callee[0] == "attribute" else None
                return Meaning(self._result(function, receiver), function)
            case Value("instance", PythonElement() as cls) if method := self._member(cls, "__call__").target:
                return Meaning(self._result(method, None), method)
            case Value("result", Value() as result):
                return Meaning(result)
        return _UNKNOWN

    def _entered(self, manager: Expression) -> Meaning:
        value = self._value(manager)
        if cls := _element_of(value, "instance"):
            method = self._member(cls, "__enter__").target or self._member(cls, "__aenter__").target
            return Meaning(self._result(method, value) if method else None)
        # A function under @contextmanager is annotated as an iterator of what it gives.
        return self._item(manager, False)

    def _item(self, container: Expression, by_key: bool) -> Meaning:
        match self._value(container):
            case Value(shape, Value() as item) if shape == "items" or (shape == "mapping" and by_key):
                return Meaning(item)
            case Value("definition", _) as generic_class if by_key:
                return Meaning(generic_class)
        return _UNKNOWN

    def _items(self, item: Expression) -> Meaning:
        value = self._value(item)
        return Meaning(value and Value("items", value))

    def _either(self, options: Sequence[Expression]) -> Meaning:
        return Meaning(self._agreed(options))

    def _instance(self, named: Expression, written: str, scope: PythonElement) -> Meaning:
        cls = _class_around(scope) if written == "Self" else next(iter(self.classes([named])), None)
        return Meaning(Value("instance", cls) if cls else None)

    def _generic(self, name: str, base: Expression, arguments: Sequence[Expression]) -> Meaning:
        if own := self.classes([base]):
            return Meaning(Value("instance", own[0]))
        if name in _WRAPPERS:
            return self._either(arguments)
        value = self._value(arguments[-1 if name in _MAPPINGS else 0]) if arguments else None
        if value is None or name == "Annotated":
            return Meaning(value)
        if name in ("type", "Type"):
            return Meaning(Value("definition", value.of) if value.shape == "instance" else None)
        return Meaning(
            Value("mapping", value) if name in _MAPPINGS else Value("items", value) if name in _CONTAINERS else None
        )

    def _agreed(self, options: Iterable[Expression]) -> Value | None:
        """Return the one value that all the options have, ignoring those that are `None`."""
        values = {self._value(each) for each in options}
        return _NONE if values == {_NONE} else next(iter(rest)) if len(rest := values - {_NONE}) == 1 else None

    def _bound(self, bindings: Sequence[Expression]) -> Meaning:
        if declared := [each for each in bindings if each and each[0] == "declared"]:
            return self.meaning(declared[0])
        if len(bindings) == 1:
            # A variable that holds a call's result does not name the function that was called.
            found = self.meaning(bindings[0])
            return Meaning(found.value) if bindings[0] and bindings[0][0] == "call" else found
        targets = {self.meaning(each).target for each in bindings if each and each[0] != "call"}
        # A constant is often assigned only where importing it from a library fails.
        targets = {each for each in targets if each and each.kind == "field"} or targets
        return Meaning(self._agreed(bindings), targets.pop() if len(targets) == 1 else None)

    def _in_file(self, file: PythonElement, name: str) -> Meaning | None:
        if name in file.bindings:
            return self._bound(file.bindings[name])
        key = (stem_of(file), name)
        if name.startswith("_") or key in self._searching:
            return None
        self._searching.add(key)
        sources = filter(None, (self.file_of(self._value(each)) for each in reversed(file.star_imports)))
        found = next(filter(None, (self._in_file(source, name) for source in sources)), None)
        self._searching.discard(key)
        return found

    def _member(self, cls: PythonElement, name: str, inherited: bool = False) -> Meaning:
        """Look up a class's member. A subclass that only assigns an attribute again keeps the type from its base."""
        owners = [each for each in self.order(cls)[inherited:] if name in each.bindings]
        found = [self._bound(each.bindings[name]) for each in owners]
        if found and found[0].value in (None, _NONE):
            declared = (each.value for each in found[1:] if each.target and each.target.annotation)
            return Meaning(
                next(declared, None) if found[0].target and found[0].target.kind == "field" else None, found[0].target
            )
        return found[0] if found else _UNKNOWN

    def order(self, cls: PythonElement) -> list[PythonElement]:
        """Return the method resolution order: depth first, with a shared base at its last position."""
        if cls not in self._orders:
            self._orders[cls] = [cls]
            above = [each for base in self.classes(cls.bases) for each in self.order(base) if each is not cls]
            self._orders[cls] = [cls, *reversed(dict.fromkeys(reversed(above)))]
        return self._orders[cls]

    def _result(self, function: PythonElement, receiver: Value | None) -> Value | None:
        result = self._value(function.annotation) if function.annotation else self._agreed(function.assigned)
        returns_self = function.annotation is None or function.annotation[2:3] == ("Self",)
        actual = _element_of(receiver, "instance") or _element_of(receiver, "definition")
        if returns_self and actual and result == Value("instance", function.outer):
            return Value("instance", actual)
        return result


def _element_of(value: Value | None, shape: str) -> PythonElement | None:
    return value.of if value and value.shape == shape and isinstance(value.of, PythonElement) else None


def _class_around(scope: PythonElement | None) -> PythonElement | None:
    while scope is not None and scope.kind not in TYPE_KINDS:
        scope = scope.outer
    return scope
