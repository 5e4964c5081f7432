import pytest

from tests.loaders.code.graphs import Code

LIBRARY = {
    "src/geo/__init__.py": "from .shapes import Circle\nfrom .tools import *\n",
    "src/geo/tools.py": "def scale(x): ...\n",
    "src/geo/shapes.py": '''from typing import Protocol
PI = 3
class Shape(Protocol):
    def area(self): ...
class Base(Shape):
    def __init__(self): ...
    def grow(self): ...
class Circle(Base):
    """A round shape."""
    def area(self):
        return PI
    def grow(self):
        super().grow()
    def copy(self) -> "Circle | None": ...
    @property
    def twin(self) -> "Circle": ...
''',
    "src/other/__init__.py": "def scale(x): ...\nclass Square:\n    def area(self): ...\n",
}


def test_elements_and_all_seven_relationships(tmp_path):
    code = Code(tmp_path, LIBRARY)
    circle = code.elements["src/geo/shapes.py::Circle"]
    assert (circle["kind"], circle["qualified_name"], circle["doc"]) == (
        "class",
        "geo.shapes.Circle",
        "A round shape.",
    )
    assert {
        ("src/geo", "src/geo/shapes.py"),
        ("Circle", "Circle.area"),
        ("src/geo/shapes.py", "PI"),
    } <= code.pairs("CONTAINS")
    assert code.pairs("INHERITS") == {("Circle", "Base")}
    assert code.pairs("IMPLEMENTS") == {("Base", "Shape")}
    assert code.pairs("CALLS") == {("Circle.grow", "Base.grow")}
    assert code.pairs("RETURNS") == {("Circle.copy", "Circle"), ("Circle.twin", "Circle")}
    assert code.pairs("USES") == {("Circle.area", "PI")}
    assert code.targets("src/geo/__init__.py", "IMPORTS") == {
        "src/geo/shapes.py",
        "src/geo/tools.py",
        "Circle",
    }


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("geo.Circle().area()", {"Base.__init__", "Circle.area"}),
        ("geo.scale(1)", {"scale"}),
        ("c.copy().twin.grow()", {"Circle.copy", "Circle.grow"}),
        ("self.held.area()", {"Circle.area"}),
        ("[each.area() for each in many]", {"Circle.area"}),
        ("x = Square(); x.area(); x = c; x.grow()", {"Square.area", "Circle.grow"}),
        ("unknown.area()", set()),
        ("return lambda c: c.area()", set()),
        ("x = c if unknown else Square(); x.area()", set()),
        ("x = c\n        if unknown:\n            x = unknown\n        x.area()", set()),
        ("x = c\n        for _ in many:\n            x.area()\n            x = unknown", set()),
    ],
)
def test_calls_go_by_evident_types_and_an_unsure_one_is_left_out(tmp_path, body, expected):
    main = f"""import geo
from geo import Circle as Round
from other import Square
class Main:
    def __init__(self, c: Round):
        self.held = c
    def run(self, c: Round, many: list[Round], unknown):
        {body}
"""
    assert Code(tmp_path, LIBRARY | {"main.py": main}).targets("Main.run") == expected


def test_namesakes_keep_ids_of_their_own_that_no_line_number_moves(tmp_path):
    source = "if x:\n    def f(): ...\nelse:\n    def f(): ...\n"
    assert set(Code(tmp_path, {"a.py": source}).elements) == {"a.py", "a.py::f", "a.py::f#2"}
    assert set(Code(tmp_path, {"a.py": "\n\n" + source}).elements) == {"a.py", "a.py::f", "a.py::f#2"}


def test_imports_and_bases_that_go_in_circles_end(tmp_path):
    files = {
        "a.py": "from b import *\nfrom b import B\nclass A(B): ...\nA().x()\nlost()",
        "b.py": "from a import *\nclass B(A): ...",
    }
    assert Code(tmp_path, files).pairs("INHERITS") == {("A", "B"), ("B", "A")}
