"""The tests that `impact` lists, and their form as a runner's arguments."""

import shlex

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.repositories import write
from tracegraph import Project
from tracegraph.audit.affected_tests import AffectedTests
from tracegraph.audit.affected_tests.arguments import arguments_for
from tracegraph.audit.affected_tests.dependencies import CALLS
from tracegraph.audit.affected_tests.search import Search, Visit
from tracegraph.graph import Graph, Layer, edges
from tracegraph.loaders.code import load_code
from tracegraph.loaders.files import Folder

AUTH = """
class Auth:
    def flow(self): pass
class Basic(Auth):
    def flow(self): pass
class Digest(Auth):
    def flow(self): return self.header()
    def header(self): pass
    def __len__(self): pass
def send(auth: Auth): return auth.flow()
def connect(): pass
def reset(): pass
def register(function): return function
"""
FILES = {
    "web/__init__.py": "from web.auth import *\n",
    "web/auth.py": AUTH,
    "web/views.py": "from web import register\n@register\ndef home(): pass\n",
    "tests/conftest.py": "import pytest, web\n@pytest.fixture(scope='session')\ndef db(): web.connect()\n",
    "tests/test_auth.py": """import web
def test_basic(): web.send(web.Basic())
def test_digest(): web.send(web.Digest())
def test_header(): web.Digest().header()
def test_first(db): pass
def test_second(db): pass
""",
    "tests/views/conftest.py": "import pytest, web\n@pytest.fixture(autouse=True)\ndef clean(): web.reset()\n",
    "tests/views/test_views.py": "import web.views\ndef test_page(): open('page.html')\n",
    "src/main/Shape.java": "interface Shape { int area(); }\nclass Dot implements Shape { public int area() {} }",
    "src/test/ShapeTest.java": """import org.junit.*;
abstract class Base { Shape shape; @Test public void measures() { shape.area(); } }
class DotTest extends Base { @Before public void make() { shape = new Dot(); } }
class OtherTest { Shape shape; @Test public void other() { shape.area(); } }""",
    "db/db.h": "struct Db { virtual int get() = 0; };\nstruct Disk : Db { int get() override; };",
    "db/db.cc": '#include "db.h"\nint Disk::get() { return 1; }\nint read(Db* db) { return db->get(); }',
    "db/db_test.cc": '#include "db.h"\nTEST(Db, Reads) { read(new Disk); }\nTEST(Db, Null) { read(nullptr); }',
    "src/main/Sink.java": "class Sink extends java.io.Writer { @Override public void flush() {} }",
    "src/test/SinkTest.java": """class SinkTest { @Test void direct() { new Sink().flush(); }
@Test void wrapped() { new java.io.PrintWriter(new Sink()).println(); } }""",
    "src/test/ShapeSpec.scala": "class ShapeSpec",
}
HEADER = "web/auth.py::Digest.header"


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return Graph().replacing([load_code(Folder(write(tmp_path_factory.mktemp("code"), FILES)))])


@pytest.fixture(scope="module")
def tests(graph):
    return AffectedTests(graph)


def covered(graph, pairs):
    runs = edges("CodeElement", "CodeElement", pl.DataFrame(pairs, ["source", "target"], orient="row"))
    return AffectedTests(graph.replacing([Layer("coverage:a", {"RUNS": runs})]))


def listed(tests, change):
    return [each.id.rpartition("::")[2].rpartition("/")[2] for each in tests.of({change: 0})]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (HEADER, ["test_header", "test_digest"]),
        ("web/auth.py::Digest.__len__", ["test_digest", "test_header"]),
        ("web/auth.py::Basic.flow", ["test_basic"]),
        ("web/auth.py::connect", ["test_first", "test_second"]),
        ("web/auth.py::reset", ["test_views.py"]),
        ("web/auth.py::register", ["test_views.py"]),
        ("db/db.cc::Disk.get()", ["TEST(Db,Reads)"]),
        ("src/main/Sink.java::Sink.flush()", ["SinkTest.direct()", "SinkTest.wrapped()", "ShapeSpec.scala"]),
        ("web/views.py::removed", ["test_views.py"]),
        ("src/main/Shape.java::Dot.area()", ["Base.measures()", "DotTest", "ShapeSpec.scala"]),
    ],
)
def test_the_tests_that_can_reach_a_change_come_likeliest_first(tests, change, expected):
    assert listed(tests, change) == expected


def test_what_has_no_edges_is_found_by_name_and_reported(tests):
    [found] = tests.of({}, ["web/page.html"])
    assert found.path == ["web/page.html", "<-NAMES-", "CodeElement:tests/views/test_views.py"]
    assert [each.id for each in tests.of({}, ["db/CMakeLists.txt"])] == ["db/db_test.cc"]
    assert "not code" in tests.notes([], ["web/page.html"])[0]
    assert "ShapeSpec.scala" in " ".join(tests.notes(["src/main/Shape.java"], []))


def test_a_test_that_starts_a_program_may_run_anything(tmp_path):
    source = "import subprocess\ndef test_own(): subprocess.run(['web'])\ndef test_git(): subprocess.run(['git'])\n"
    graph = Graph().replacing([load_code(Folder(write(tmp_path, {"web/auth.py": AUTH, "test_a.py": source})))])
    assert listed(AffectedTests(graph), HEADER) == ["test_own"]


def test_coverage_narrows_the_list_only_where_it_can_be_trusted(graph):
    ran = [("test_basic", "Basic.flow"), ("test_digest", "Digest.flow"), ("test_first", "connect")]
    ran += [("test_second", "send"), ("test_basic", "Digest.header")]
    rows = [(f"tests/test_auth.py::{test}", f"web/auth.py::{code}") for test, code in ran]
    rows += [("web/auth.py", "web/auth.py::register"), ("tests/test_auth.py::test_basic", "web/auth.py::register")]
    tests = covered(graph, rows)
    assert listed(tests, HEADER) == ["test_header", "test_basic"]
    assert listed(tests, "web/auth.py::connect") == ["test_first", "test_second"]
    assert listed(tests, "web/auth.py::Digest.__len__") == ["test_digest", "test_header"]
    assert {"test_views.py", "test_auth.py"} <= set(listed(tests, "web/auth.py::register"))


def test_a_java_test_that_expects_an_exception_is_not_left_out_by_coverage(tmp_path):
    source = """class A { static void f() {} }
class ATest {
  @Test void ran() { A.f(); }
  @Test void skipped() { if (false) A.f(); }
  @Test void throwing() { assertThrows(Error.class, () -> A.f()); }
}"""
    graph = Graph().replacing([load_code(Folder(write(tmp_path, {"ATest.java": source})))])
    pairs = [("ATest.ran", "A.f"), ("ATest.skipped", "ATest.skipped"), ("ATest.throwing", "ATest.throwing")]
    tests = covered(graph, [[f"ATest.java::{each}()" for each in pair] for pair in pairs])
    assert listed(tests, "ATest.java::A.f()") == ["ATest.ran()", "ATest.throwing()"]


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), st.none() | st.integers(0, 7)), max_size=20))
def test_searching_for_all_tests_at_once_equals_searching_for_each(rows):
    def reaches(test):
        reached = {test}
        for _ in rows:
            reached |= {needed for needed, user, gate in rows if user in reached and gate in (None, *reached)}
        return 0 in reached

    table = pl.DataFrame(rows, dict.fromkeys(("needed", "user", "gate"), pl.UInt32), orient="row")
    bits = {5: 1, 6: 2, 7: 4}
    visits = Search(table.with_columns(step=pl.lit(CALLS)), bits).visits([Visit(0, -1, 0)])
    assert {each.node for each in visits if each.tests & bits.get(each.node, 0)} == set(filter(reaches, bits))


@pytest.mark.parametrize(
    ("runner", "language", "names", "expected"),
    [
        ("pytest", "Python", {"a.py": "a.py::A::t,b.py::B::t", "-x.py": None}, "a.py::A::t b.py::B::t ./-x.py"),
        ("maven", "Java", {"A.java": "a.A#one,a.B#one", "B.java": "a.B"}, "-Dtest=a.A#one*,a.B*"),
        ("go", "Go", {"a/x_test.go": "TestA", "y_test.go": "TestB"}, "-run ^(TestA|TestB)$ ./a ."),
        ("go", "Go", {"a/x_test.go": "TestA", "a/y_test.go": "/TestInSuite"}, "./a"),
        ("jest", "TypeScript", {"a.test.ts": "adds (1)"}, "--runTestsByPath a.test.ts"),
        ("gtest", "C++", {"a.cc": "A.b", "b.cc": "*/B.c/*"}, "--gtest_filter=A.b:*/B.c/*:B.c/*"),
        ("gtest", "Python", {"a.py": None}, ""),
    ],
)
def test_arguments_of_each_runner(runner, language, names, expected):
    columns = {"id": list(names), "path": list(names), "test_name": list(names.values())}
    elements = pl.DataFrame(columns, dict.fromkeys(columns, pl.String)).with_columns(language=pl.lit(language))
    lists = dict.fromkeys(("traits", "conditions", "parameters"), pl.lit([], pl.List(pl.String)))
    elements = elements.with_columns(**lists, **dict.fromkeys(("kind", "name", "value"), pl.lit("")))
    arguments, notes = arguments_for(runner, list(names), elements)
    assert [each for each in arguments if "surefire" not in each] == expected.split()
    assert bool(notes) == (not expected)


def test_from_a_report_and_an_edit_to_the_command_line(repository, run, monkeypatch):
    odd = "tests/test_$(a) b.py"
    code = "import os\ndef one():\n    return 1\ndef two():\n    return 2\n"
    report = "TN:test_one\nSF:/ci/lib.py\nDA:3,1\nend_of_record\nTN:test_two\nSF:/ci/lib.py\nDA:5,1\nend_of_record\n"
    tests = "from lib import *\ndef test_one(): one()\ndef test_two(): two() or one()\n"
    repository.commit("Begin", {"lib.py": code, odd: tests, "lcov.info": report})
    monkeypatch.chdir(repository.path)
    with Project() as project:
        project.ingest("coverage", "lcov.info")
        project.ingest("code", ".")
        assert run("impact", "--diff=HEAD", "--format=pytest", status=3).stdout == ""
        write(repository.path, {"lib.py": code.replace("1", "3")})
        assert shlex.split(run("impact", "--diff=HEAD", "--format=pytest").stdout) == [f"{odd}::test_one"]
        write(repository.path, {"lib.py": code + "def three():\n    pass\n"})
        assert project.impact_arguments("pytest", diff="HEAD") == [odd]
        write(repository.path, {"lib.py": code.replace("1", "3").replace("os", "re"), "lcov.info": report * 2})
        assert project.impact_arguments("pytest", diff="HEAD") == [odd]
        assert "lcov.info" in run("check", status=2).output
