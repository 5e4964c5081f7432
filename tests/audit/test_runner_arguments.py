"""What a runner must be told so that it does not pass while it leaves out an affected test."""

import pytest

from tests.repositories import write
from tracegraph import Project
from tracegraph.audit.affected_tests import AffectedTests
from tracegraph.audit.affected_tests.arguments import arguments_for
from tracegraph.audit.affected_tests.checkout import Checkout
from tracegraph.graph import Graph
from tracegraph.loaders.code import load_code
from tracegraph.loaders.files import Folder


def go_test(name, call, tags=""):
    return f'{tags and "//go:build "}{tags}\n\npackage g\nimport "testing"\nfunc {name}(t *testing.T) {{ {call}() }}\n'


FILES = {
    "go.mod": "module m",
    "go.work": "use (\n\t.\n\t./used\n)",
    "g/a.go": "package g\nfunc A() {}\nfunc B() {}",
    "g/fast.go": "//go:build !pure\n\npackage g",
    "g/a_test.go": go_test("TestA", "A"),
    "g/slow_test.go": go_test("TestSlow", "A", "slow && !short"),
    "g/pure_test.go": go_test("TestPure", "A", "pure"),
    "g/b_windows_test.go": go_test("TestB", "B"),
    "inner/go.mod": "module inner",
    "inner/x/x_test.go": go_test("TestInner", "f") + "func f() {}",
    "used/go.mod": "module used",
    "used/u_test.go": go_test("TestUsed", "f") + "func f() {}",
    "c/cases.h": "int made();\n#define CASE(n) TEST(Gen, n) { made(); }\n#define TWO(a, b) CASE(a) CASE(b)\n",
    "c/made_test.cc": '#include "cases.h"\nTEST(Plain, A) { plain(); }\nTWO(One, Two)\n',
    "c/any_test.cc": "#define MY_TEST(a, b) TEST(a##Too, b)\nint any() {}\nMY_TEST(A, B) { any(); }\n",
    "c/typed_test.cc": "int typed() {}\nTYPED_TEST_P(T, A) { typed(); }\n",
    "js/package.json": '{"main": "other.js", "jest": {"globalSetup": "<rootDir>/start"}}',
    "js/start.js": "const lib = require('./lib'); module.exports = async function start() { lib.early(); };",
    "js/lib.js": "exports.early = function () {};",
    "js/other.js": "exports.other = function () {};",
    "js/api.js": "exports.get = function () {};",
    "js/__mocks__/api.js": "exports.get = function () {};",
    "js/api.test.js": "jest.mock('./api'); const api = require('./api'); test('a', () => {});",
    "js/view.test.js": "test('v', () => {});",
    "web/vitest.config.ts": "export default { test: { setupFiles: ['./prepare.ts'] } };",
    "web/prepare.ts": "export function prepare() {}",
    "web/page.test.ts": "test('p', () => {});",
    "pytest.ini": "[pytest]\naddopts = -p tools.hooks",
    "tools/hooks.py": "def pytest_configure(config): pass",
    "test_any.py": "def test_any(): pass",
}


@pytest.fixture(scope="module")
def arguments(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("code"), FILES)
    read = Checkout(folder, ()).read
    tests = AffectedTests(Graph().replacing([load_code(Folder(folder))]), read)

    def of(runner, change):
        found = tests.of({change: 0}) if change in tests else tests.of({}, [change])
        words, notes = arguments_for(runner, [each.id for each in found], tests.elements, read)
        return " ".join(words).removeprefix("--runTestsByPath "), " ".join(notes)

    return of


@pytest.mark.parametrize(
    ("runner", "change", "expected", "note"),
    [
        ("go", "g/a.go::A", "-tags slow -run ^(TestA|TestSlow)$ ./g", "go test -tags pure -run '^(TestPure)$' ./g"),
        ("go", "g/a.go::B", "-run ^(TestB)$ ./g", "only on some systems"),
        ("go", "inner/x/x_test.go::f", "-C ./inner -run ^(TestInner)$ ./x", ""),
        ("go", "used/u_test.go::f", "-run ^(TestUsed)$ ./used", ""),
        ("go", "used/testdata/1.golden", "-run ^(TestUsed)$ ./used", ""),
        ("gtest", "c/cases.h::made()", "--gtest_filter=Plain.A:*Gen*.*", ""),
        ("gtest", "c/any_test.cc::any()", "--gtest_filter=*", ""),
        ("gtest", "c/typed_test.cc::typed()", "--gtest_filter=*/T/*.A:T/*.A", ""),
        ("jest", "js/lib.js::early", "js/api.test.js js/view.test.js", ""),
        ("jest", "js/other.js::other", "", ""),
        ("jest", "js/__mocks__/api.js::get", "js/api.test.js", ""),
        ("jest", "js/__snapshots__/view.test.js.snap", "js/view.test.js", ""),
        ("jest", "web/prepare.ts::prepare", "web/page.test.ts", ""),
        ("jest", "web/vitest.config.ts", "web/page.test.ts", ""),
        ("pytest", "tools/hooks.py::pytest_configure", "test_any.py", ""),
    ],
)
def test_the_arguments_run_every_affected_test(arguments, runner, change, expected, note):
    found, notes = arguments(runner, change)
    assert found == expected
    assert note in notes if note else not notes


def test_an_untracked_test_is_run_and_a_flag_does_not_lead_to_its_siblings(repository, monkeypatch):
    code = "def define(p):\n    p.add_argument('--dry-run')\n    p.add_argument('--hide')\n"
    repository.commit("Begin", {"cli.py": code + "def run(args):\n    return args.dry_run\n"})
    write(repository.path, {"test_new.py": "def test_new(): pass\n"})
    monkeypatch.chdir(repository.path)
    with Project() as project:
        project.ingest("code", ".")
        rows = project.impact("Setting:-dry-run")
        assert [row["id"] for row in rows] == ["cli.py::define", "cli.py::run"]
        assert "test_new.py" in rows.notes[-1]
        assert project.impact_arguments("pytest", diff="HEAD") == ["test_new.py"]
        assert project.impact_arguments("pytest", diff="HEAD..HEAD") == []
