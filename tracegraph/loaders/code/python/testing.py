"""Finds the tests and fixtures of pytest and unittest, and the fixtures that each of them asks for."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from tree_sitter import Node

from tracegraph.loaders.code.elements import Edge, text_of
from tracegraph.loaders.code.python.expressions import parameter_name
from tracegraph.loaders.code.python.facts import PythonElement
from tracegraph.loaders.code.python.modules import Modules
from tracegraph.loaders.code.python.values import Values
from tracegraph.paths import is_test_file

_SETS_UP = re.compile(r"(?i)(async)?(set_?up|tear_?down)_?(class|module|method|function|testdata)?")
_QUOTED = re.compile(r"""["']([\w.]+)["']""")
_RENAMED = re.compile(r"""\bname\s*=\s*["'](\w+)""")
_ASKED_BY_NAME = re.compile(r"(?:usefixtures|getfixturevalue)\(([^()]*)")


def note_fixtures(element: PythonElement, decorators: Sequence[Node], definition: Node) -> None:
    """Record which fixture a definition is, and which it asks for."""
    for name, decorator in zip(element.decorators, decorators, strict=True):
        if name in ("fixture", "yield_fixture"):
            renamed, is_automatic = (
                _RENAMED.search(written := text_of(decorator)),
                "autouse=True" in "".join(written.split()),
            )
            element.fixture = "" if is_automatic else renamed[1] if renamed else element.name
    if element.fixture is not None or element.name.startswith(("test", "Test")):
        listed = definition.child_by_field_name("parameters")
        written = " ".join(map(text_of, [*decorators, definition] if listed else decorators))
        element.requested = (*map(parameter_name, listed.named_children if listed else ()), *_asked_in(written))


def plugins_in(field: PythonElement, assignment: Node) -> list[str]:
    """Return the modules that `pytest_plugins` imports, and record the fixtures that `pytestmark` asks for."""
    if field.name == "pytestmark" and field.outer:
        field.outer.requested += _asked_in(text_of(assignment))
    return _QUOTED.findall(text_of(assignment)) if field.name == "pytest_plugins" else []


def _asked_in(source: str) -> tuple[str, ...]:
    return tuple(name for listed in _ASKED_BY_NAME.findall(source) for name in _QUOTED.findall(listed))


def mark_tests(elements: Sequence[PythonElement], values: Values) -> None:
    """Give tests and fixtures their traits. A class that can be run gets a `test_name` too, but no trait.

    A test's name is its id in pytest. An inherited test runs once in each subclass, so its name lists them all.
    """
    names: dict[PythonElement, list[str]] = defaultdict(list)
    for owner in elements:
        if owner.fixture is not None:
            owner.add_trait("fixture")
        with suppress(RecursionError):
            sources, runs = _test_sources(owner, values)
            for name, member in {name: each for one in reversed(sources) for name, each in _functions(one)}.items():
                if _SETS_UP.fullmatch(name):
                    member.add_trait("fixture")
                elif name.startswith("test") and member.fixture is None:
                    member.add_trait("test")
                    if runs:
                        names[member].append(f"{_node_id(owner)}::{name}")
                        names[owner] = [_node_id(owner)]
    for element, listed in names.items():
        if element.kind != "file":
            element.contract = element.contract._replace(test_name=",".join(sorted(listed)))


def _test_sources(owner: PythonElement, values: Values) -> tuple[list[PythonElement], bool]:
    """Return where the tests of a file or class are defined, the nearest first, and whether a runner collects it."""
    if owner.kind == "file":
        return [owner] * (is_test_file(owner.path) and owner.name != "conftest.py"), True
    if owner.kind != "class" or not _node_id(owner):
        return [], False
    classes = values.order(owner)
    bases = (base[2 if base[0] == "attribute" else 1] for each in classes for base in each.bases if base)
    is_unittest = any(str(name).endswith("TestCase") for name in bases if isinstance(name, str))
    if is_unittest or is_test_file(owner.path):
        return classes, is_unittest or owner.name.startswith("Test")
    return [], False


def _functions(owner: PythonElement) -> Iterator[tuple[str, PythonElement]]:
    for name, bound in owner.bindings.items():
        for each in bound:
            if each and each[0] == "element" and each[1].kind in ("method", "function"):
                yield name, each[1]


def _node_id(owner: PythonElement) -> str:
    """Return pytest's id of a file or a class. A class inside a function has none."""
    if owner.outer is None:
        return owner.path
    outer = _node_id(owner.outer) if owner.outer.kind in ("file", "class") else ""
    return outer and f"{outer}::{owner.name}"


def fixture_edges(elements: Sequence[PythonElement], modules: Modules, values: Values) -> Iterator[Edge]:
    """Yield a `USES` edge to each fixture that is asked for by name.

    It is looked for as pytest does: in the classes and the file around, and then in each `conftest.py` above. Failing
    that it was imported or is a plugin's, so each fixture of that name is taken.
    """
    fixtures: dict[str, dict[PythonElement | None, PythonElement]] = defaultdict(dict)
    for each in elements:
        if each.fixture:
            fixtures[each.fixture][each.outer] = each
    for element in elements if fixtures else ():
        for name in filter(fixtures.__contains__, element.requested):
            found = {scope: each for scope, each in fixtures[name].items() if each is not element}
            with suppress(RecursionError):
                nearest = next((found[each] for each in _scopes(element, modules, values) if each in found), None)
                yield from (("USES", element, each) for each in ([nearest] if nearest else found.values()))


def _scopes(element: PythonElement, modules: Modules, values: Values) -> Iterator[PythonElement]:
    scope: PythonElement | None = element
    while scope:
        yield from values.order(scope)
        scope = scope.outer
    yield from filter(None, (modules.file(str(folder / "conftest")) for folder in PurePosixPath(element.path).parents))
