import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.repositories import write
from tracegraph.graph import Graph, Layer, table_of
from tracegraph.jobs.derived import field_link_layer
from tracegraph.loaders.code import load_code
from tracegraph.loaders.files import Folder
from tracegraph.loaders.links.marked import MarkedFile
from tracegraph.loaders.links.styles import styles
from tracegraph.settings import Patterns

IDS = ("X-1", "X-2", "SRS_X_01_001", "SRS_X_01_002", "dsn~heat~2", "dsn~door.lock~1")
OVEN = "def heat():\n    return HOT\n\ndef heat_more():\n    pass\n\nLIMIT = 3\n"


@pytest.fixture
def stated(tmp_path):
    """Gives the links that the files and the links of X-1 state, and the records."""

    def derive(files, links=(), exclude=(), **patterns):
        rows = [{"id": each, "links": list(links) if each == "X-1" else [], "path": "r.csv", "line": 2} for each in IDS]
        code = load_code(folder := Folder(write(tmp_path, {"oven.py": OVEN} | files)))
        graph = Graph().replacing([code, Layer("requirements", {"Requirement": table_of("Requirement", rows)})])
        tables = field_link_layer(graph, Patterns(**patterns), folder.base, exclude).tables
        return tables["TRACES"].sort("source", "target"), tables["Unread"].sort("path", "line")

    return derive


def pairs(traces):
    return traces.select("source", "target", "kind").rows()


def test_users_markers_link_and_without_them_the_ids_are_guesses(stated):
    files = {
        "a.c": "/* Codes_SRS_X_01_001: [ It shall\n   heat. ] */\nvoid heat() {}\n"
        'void run() { REQUIREMENT ( "X-1", "X-2" ); }\n// Tests_SRS_X_01_002, and X-12 or X-1.5\nvoid check() {}\n'
    }
    traces, unread = stated(files, markers=("Codes_{id}", "Tests_{id}", 'REQUIREMENT("{id}")'))
    assert pairs(traces) == [
        ("SRS_X_01_001", "a.c::heat", "implements"),
        ("SRS_X_01_002", "a.c::check", "verifies"),
        ("X-1", "a.c::run", "implements"),
        ("X-2", "a.c::run", "implements"),
    ]
    assert unread.is_empty()
    traces, unread = stated(files)
    assert traces.is_empty()
    assert sorted(unread.select("kind", "line", "about").rows()) == [
        ("guess", line, f"Requirement:{name}")
        for line, name in ((1, "SRS_X_01_001"), (4, "X-1"), (4, "X-2"), (5, "SRS_X_01_002"))
    ]
    assert unread["cause"].str.contains("[patterns]", literal=True).all()


def test_a_pattern_for_ids_says_where_an_id_ends(stated):
    files = {"a.py": "def test_for_SRS_X_01_001_when_cold(): ...\n"}
    traces, unread = stated(files, markers=("for_{id}",), ids=(r"SRS_X_\d+_\d+",))
    assert (traces["target"].to_list(), unread.height) == (["a.py::test_for_SRS_X_01_001_when_cold"], 0)


@pytest.mark.parametrize(
    ("name", "line", "kind", "cause"),
    [
        ("a.c", "// @relation(X-9, scope=file)", "lost", "graph lacks"),
        ("a.c", "// @relation(X-1, scope=file", "lost", "malformed"),
        ("a.c", "// @relation(X-1, scope=fiel)", "lost", "malformed"),
        ("a.c", "// @relation(X-1, scope=range_end)", "lost", "Ranges"),
        ("a.c", "// [impl->dsn~heat]", "lost", "malformed"),
        ("a.c", "// [impl->dsn~heat~1]", "lost", "outdated"),
        ("a.c", 'char *s = "@relation(X-1, scope=file)";', "guess", "strings"),
        ("a.c", "// Write @relation(ID, scope=file) here.", "guess", "look like markers"),
        ("a.js", "/** @implements {Base64} */", "guess", "look like markers"),
        ("a.yml", "# [impl->dsn~heat~2]", "guess", "not loaded as code"),
        ("a.yml", "# [impl->dsn~cool~1]", "lost", "graph lacks"),
        ("a.md", "<!-- [doc->dsn~cool~1] -->", "guess", "look like markers"),
        ("a.feature", "# Covers: dsn~heat~2", "guess", "outside any marker"),
        ("testdata/a.c", "// [impl->dsn~cool~1]", "guess", "look like markers"),
    ],
)
def test_a_marker_that_gives_no_link_is_one_record(stated, name, line, kind, cause):
    traces, unread = stated({name: f"\n{line}\n"})
    assert traces.is_empty()
    assert unread.select("kind", "path", "line").rows() == [(kind, name, 2)]
    assert cause in unread["cause"][0]


def test_an_open_range_is_recorded_and_what_is_turned_off_gives_no_link(stated):
    skipping = "# @relation(skip, scope=range_start)\n# @relation(X-2, scope=line)\n# @relation(skip, scope=range_end)"
    files = {"a.py": f"# @relation(X-1, scope=range_start)\n{skipping}", "b.yml": "# @relation(X-9, scope=file)"}
    traces, unread = stated(files, exclude=("b.yml",))
    assert pairs(traces) == [("X-1", "a.py", "implements")]
    assert unread.select("kind", "line").rows() == [("lost", 1), ("excluded", 3)]


def test_openfasttraces_forms_and_strictdocs_roles(stated):
    files = {
        "a.c": "// [impl~coil~1 -> dsn~heat#2]",
        "b.c": "// [utest->impl~coil~1]",
        "c.c": "// [[lock:1]]",
        "d.c": "// @relation(X-1, scope=file, role=UnitTest)\n// @relation{X-2, scope=file, role=Attestation}",
    }
    traces, unread = stated(files)
    assert traces.select("source", "target", "kind", "role").rows() == [
        ("X-1", "d.c", "verifies", "UnitTest"),
        ("X-2", "d.c", "implements", "Attestation"),
        ("dsn~door.lock~1", "c.c", "implements", None),
        ("dsn~heat~2", "a.c", "implements", "impl"),
        ("dsn~heat~2", "b.c", "verifies", "utest"),
    ]
    assert unread.is_empty()


def test_a_marker_on_a_declaration_reaches_the_body(stated):
    header = "class Oven {\n  // @satisfies X-1\n  void heat(int degrees);\n};"
    traces, _ = stated({"o.hpp": header, "o.cpp": "void Oven::heat() {}\nvoid Oven::heat(int degrees) {}\n"})
    assert traces["target"].to_list() == ["o.cpp::Oven.heat(int)", "o.hpp::Oven.heat(int)"]


@pytest.mark.parametrize(
    ("link", "targets", "record"),
    [
        ("child oven.py:1-5", ["oven.py::heat", "oven.py::heat_more"], None),
        ("child oven.py:2-2", ["oven.py::heat"], None),
        ("child oven.py:7-7", ["oven.py"], None),
        ("child oven.py:70-80", [], "lost"),
        ("child oven.py::/_m.re$/", ["oven.py::heat_more"], None),
        ("child oven.py::cool", [], "lost"),
        ("child ci.yml", [], "guess"),
        ("keyword oven.py::HOT", ["oven.py::heat"], None),
        ("keyword oven.py::HO", [], "lost"),
        ("keyword gone.py::HOT", [], "lost"),
    ],
)
def test_a_requirement_points_into_a_file(stated, link, targets, record):
    traces, unread = stated({"ci.yml": "on: push"}, [link])
    assert traces["target"].to_list() == targets
    assert unread.select("kind", "path", "line").rows() == ([(record, "r.csv", 2)] if record else [])


def test_a_links_role_gives_its_kind_and_an_outdated_one_names_the_present_revision(stated):
    traces, unread = stated({}, ["child(Test) oven.py", "parent dsn~heat~1"])
    assert pairs(traces) == [("X-1", "oven.py", "verifies")]
    assert unread.select("kind", "text").rows() == [("lost", "dsn~heat~1 (the present revision is dsn~heat~2)")]


PIECES = [
    "@relation(",
    "X-1",
    ", scope=range_start",
    ")",
    "[a->b~c~1",
    "]",
    "\n",
    '"',
    "/*",
    "#",
    " ",
    "Codes_",
    "@req ",
]


@settings(derandomize=True, max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_every_marker_is_at_its_own_line(text):
    file, lines = MarkedFile("a.c", text, styles(Patterns(markers=("Codes_{id}",)))), text.split("\n")
    for marker in file.markers:
        assert marker.written.split()[0] in lines[marker.line - 1]
        assert file.marked(marker, []) == ["a.c"]


@pytest.mark.parametrize("listed", ["X-1 and X-2", "X-1, and X-2, which it needs", "X-1,\n#   X-2"])
def test_a_list_goes_on_after_and_and_on_the_next_line(stated, listed):
    traces, unread = stated({"a.py": f"# @satisfies {listed}\ndef run():\n    pass\n"})
    assert (traces.select("source", "target").rows(), unread.height) == (
        [("X-1", "a.py::run"), ("X-2", "a.py::run")],
        0,
    )


@pytest.mark.parametrize("typo", ["X-1O", "X-1/2"])
def test_a_mistyped_id_is_lost_and_costs_no_other(stated, typo):
    traces, unread = stated({"a.py": f"# @satisfies X-1, {typo}, X-2\ndef run():\n    pass\n"})
    assert (list(traces["source"]), unread.select("kind", "text").rows()) == (["X-1", "X-2"], [("lost", typo)])


@pytest.mark.parametrize(
    ("name", "text", "target"),
    [
        ("a.c", "/* @satisfies X-1 */\n#define LIMIT 5\nvoid run(void) {}\n", "::LIMIT"),
        ("a.py", "class A:\n    def y(self):\n        pass\n        # @satisfies X-1\n    def z(self): ...\n", "::A.y"),
        ("a.py", "class A:\n    def y(self):\n        pass\n    # @satisfies X-1\n    def z(self): ...\n", "::A.z"),
        ("a.py", "class A:\n    def y(self):\n        pass\n# @satisfies X-1\ndef z(): ...\n", "::z"),
        ("test_a.py", 'pytestmark = pytest.mark.requirement("X-1")\ndef test_a(): ...\n', ""),
        (
            "test_a.py",
            '@each([\n    param(1, marks=pytest.mark.requirement("X-1")),\n])\ndef test_a(): ...\n',
            "::test_a",
        ),
    ],
)
def test_a_marker_links_to_the_code_that_it_stands_at(stated, name, text, target):
    traces, unread = stated({name: text})
    assert (list(traces["target"]), unread.height) == ([name + target], 0)


DEAD = {
    "a.c": "#if 0\n/* @satisfies X-1 */\nint dim(void) { return 1; }\n#else\nint dim(void) { return 2; }\n#endif\n",
    "b.c": "int f(void) {\n#if 0\n  /* @satisfies X-1 */\n  stop();\n#endif\n  return 1;\n}\n",
    "c.c": "// @satisfies X-1\n// int pump(void) { return 0; }\nint next(void) { return 1; }\n",
    "d.c": "/* @satisfies X-1 */\n/* int pump(void)\n{\n  return 0;\n} */\n\nint next(void) { return 1; }\n",
    "e.c": "/*\n// @satisfies X-1\nint pump(void) {\n  return 0;\n}\n*/\nint next(void) { return 1; }\n",
    "f.c": "void f(void) {\n  // @satisfies X-1\n  // close_valve();\n}\n",
    "g.c": "void f(void) {\n  // close_valve(); // @satisfies X-1\n  go();\n}\n",
    "H.java": 'class H {\n  // @Requirement("X-1")\n  // public void stop() throws Fault {\n  // }\n  void go() {}\n}',
    "I.java": "class I {\n//  /**\n//   * @satisfies X-1\n//   */\n//  void stop() {}\n  void go() {}\n}",
    "J.java": "class J {\n  /** @satisfies X-1 */\n  // void stop() {}\n\n  void go() {}\n}",
    "k.py": "# # @satisfies X-1\n# def stop():\n#     pass\ndef go():\n    pass\n",
    "l.py": "# @satisfies X-1\n# Stops the pump.\n# def stop():\n#     pass\n\ndef go():\n    pass\n",
    "m.py": '# def stop():\n#     """@relation(X-1, scope=function)"""\n#     pass\ndef go():\n    pass\n',
    "n.rs": "/// @satisfies X-1\n// fn stop() -> u8 {\n//     1\n// }\nfn go() {}\n",
}
LIVE = {
    "o.c": "// @satisfies X-2\n// int go(void)\nint go(int speed) { return 1; }\n",
    "p.c": "/**\n * @satisfies X-2\n * void use(void) { go(); }\n */\nint go(void) { return 1; }\n",
    "q.c": "void go(void) {\n  // @satisfies X-2\n  // old();\n  new();\n}\n",
    "r.go": "package r\n\n// @satisfies X-2\n// Example:\n//\tfunc use() { go() }\nfunc go2() {}\n",
    "s.py": "## @satisfies X-2\n# @cache\n# Note: see stop() (or halt)\ndef go():\n    pass\n",
    "t.c": "#if 1\n// -- @satisfies X-2\n// Returns one of {1, 2}\nint go(void) { return 1; }\n#endif\n",
}


def test_a_marker_in_dead_or_commented_out_code_gives_no_link(stated):
    traces, unread = stated(DEAD | LIVE)
    assert [(a, b.rstrip("2")) for a, b, _ in pairs(traces)] == [("X-2", f"{name}::go") for name in LIVE]
    assert unread.select("kind", "path", "about").rows() == [("guess", x, "Requirement:X-1") for x in sorted(DEAD)]


def test_a_prototype_stands_for_each_platforms_body_and_never_for_a_stub(stated):
    files = {"io.h": "// @satisfies X-1\nvoid put(void);\n// @satisfies X-2\nvoid get(void);\n"}
    files |= dict.fromkeys(("arm/port.c", "x86/port.c"), "void put(void) {}\n")
    traces, _ = stated(files | {"stubs/io.c": "void put(void) {}\nvoid get(void) {}\n"})
    assert [(a, b.partition("::")[0]) for a, b, _ in pairs(traces)] == [
        *(("X-1", "arm/port.c"), ("X-1", "io.h"), ("X-1", "x86/port.c"), ("X-2", "io.h"))
    ]
