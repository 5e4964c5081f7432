"""The result of a suite or an executable reaches the tests in it, and the requirements that those concern."""

from collections import defaultdict
from html import escape

import pytest

from tests.repositories import write
from tests.sources.test_result_outcomes import case, suite
from tracegraph import Project
from tracegraph.graph import Layer
from tracegraph.loaders.formats.skipped import Skipped
from tracegraph.loaders.links.declared import DeclaredLinks
from tracegraph.loaders.results import load_results
from tracegraph.loaders.results.owners import result_edges

BRAKE = """
TEST(Brake, Stops) { /* never SKIP this */ }
TEST(Brake, Holds) {}
TEST(Brake, Waits) { if (cold) GTEST_SKIP(); }
TEST(Brake, DISABLED_Locks) {}
TEST_P(Wheels, Turn) {}
#ifdef RIG
TEST(Brake, Heats) {}
#endif
TYPED_TEST(Typed, Fits) {}
"""
FILES = {
    "src/test/java/org/CarTest.java": "package org; class CarTest { void stops() {} void tc_1_goes() {} }",
    "src/test/java/org/CarTestMore.java": "package org; class CarTestMore { void rolls() {} }",
    "tests/test_van.py": "def test_parks(): ...\nclass TestDoor:\n    def test_opens(self): ...",
    "bus/bus_test.go": "package bus\nfunc TestStop(t *testing.T) {}",
    "tram/tram_test.go": "package tram\nfunc TestStop(t *testing.T) {}",
    "tests/brake_test.cc": BRAKE,
    "tests/rig_test.cc": "struct Rig : Test { void SetUp() { GTEST_SKIP(); } };\nTEST_F(Rig, Runs) {}",
    "tests/test_pump.c": "void test_on(void) {}\nvoid test_off(void) {}\n"
    "int main(void) {\n  RUN_TEST(test_on);\n  // RUN_TEST(test_off);\n}",
    "r.csv": "id,text,type\nR-1,Stop.,\nR-2,Go.,\nTC-1,Go.,test",
}
CUT = "[ RUN      ] Brake.Hol...\n[The test output was removed since it exceeds the threshold of 1024 bytes.]"
STOPS = "[ RUN      ] Brake.Stops\n[       OK ] Brake.Stops (0 ms)\n"


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    write(folder := tmp_path_factory.mktemp("car"), FILES)
    with Project(folder / ".tracegraph", "car") as project:
        project.ingest("code", folder)
        project.ingest("requirements", folder / "r.csv")
        return project.tables().in_memory()


@pytest.fixture
def reached(graph, tmp_path):
    """Gives the statuses that reach each function and requirement."""

    def load(*reports):
        write(tmp_path, {f"{number}.xml": each for number, each in enumerate(reports)})
        results = load_results(tmp_path, "", Skipped())
        loaded = graph.replacing([Layer("tests:out", {"TestResult": results})])
        edges = result_edges(DeclaredLinks(loaded), loaded)
        statuses, found = dict(results.select("id", "status").rows()), defaultdict(set)
        functions = graph.select("CodeElement", "id", kind=["function", "method"])
        wanted = {*graph["Requirement"]["id"], *functions["id"]}
        for result, owner in edges.select("source", "target").rows():
            if owner in wanted:
                found[owner if ".go" in owner else owner.rpartition("::")[2]].add(statuses[result])
        return {owner: " ".join(sorted(each)) for owner, each in found.items()}

    return load


def ctest(name, output, status="run"):
    return suite(case(name, f"<system-out>{escape(output)}</system-out>", f'status="{status}"', owner=name))


def naming(requirement):
    return f'<properties><property name="requirement" value="{requirement}"/></properties>'


@pytest.mark.parametrize("name", ["", "initializationError", "org.CarTest"])
def test_a_failed_set_up_reaches_its_class_past_a_passing_namesake(reached, name):
    passes = suite(case("stops", naming("R-1"), owner="org.CarTest"), case("rolls", owner="org.CarTestMore"))
    assert reached(suite(case(name, "<error/>", owner="org.CarTest")), passes) == {
        **{"CarTest.stops()": "failed passed", "R-1": "failed passed"},
        **{"CarTest.tc_1_goes()": "failed", "TC-1": "failed", "CarTestMore.rolls()": "passed"},
    }


@pytest.mark.parametrize(
    ("owner", "name", "failed"),
    [
        ("", "tests.test_van", ["test_parks", "TestDoor.test_opens"]),
        ("", "tests/test_van.py", ["test_parks", "TestDoor.test_opens"]),
        ("", "setUpClass (tests.test_van.TestDoor)", ["TestDoor.test_opens"]),
        ("example.org/app/bus", "[build failed]", ["bus/bus_test.go::TestStop"]),
        ("example.org/app/tram", "TestStop", ["tram/tram_test.go::TestStop"]),
        ("org.CarTest", "a display name", []),
    ],
)
def test_a_failure_reaches_what_its_runner_means_and_no_more(reached, owner, name, failed):
    assert reached(suite(case(name, "<error/>", owner=owner))) == dict.fromkeys(failed, "failed")


def test_a_suite_gives_its_properties_and_its_error_to_the_tests_in_it(reached):
    inner = suite(case("test_parks", naming("R-2"), owner="tests.test_van"), "<error/>", name="Inner")
    found = reached(suite(naming("R-1"), inner, case("rolls", owner="org.CarTestMore")))
    assert found == {**dict.fromkeys(["test_parks", "R-1", "R-2"], "failed passed"), "CarTestMore.rolls()": "passed"}


@pytest.mark.parametrize(
    ("name", "status", "output", "expected"),
    [
        (
            "all",
            "fail",
            f"{STOPS}[ RUN      ] Brake.Waits\n[  SKIPPED ] Brake.Waits (0 ms)\nnoise[  FAILED  ] Typed/1.Fits, where",
            {"TEST(Brake,Stops)": "passed", "TEST(Brake,Waits)": "skipped", "TYPED_TEST(Typed,Fits)": "failed"},
        ),
        (
            "brake_test",
            "fail",
            f"{STOPS}[ RUN      ] Brake.Holds\nSegmentation fault",
            {"TEST(Brake,Stops)": "passed", "TEST(Brake,Holds)": "failed"},
        ),
        ("all", "fail", f"{STOPS}LeakSanitizer: detected memory leaks", {"TEST(Brake,Stops)": "failed passed"}),
        ("brake_test", "run", STOPS, {"TEST(Brake,Stops)": "passed"}),
        ("brake_test", "run", f"Note: Google Test filter = *s\n{STOPS}{CUT}", {"TEST(Brake,Stops)": "passed"}),
        ("brake_test", "run", "[==========] Running 0 tests from 0 test suites.", {}),
        ("brake_test", "notrun", "", {}),
        ("Brake.Waits", "run", "[ RUN      ] Brake.Waits\n[  SKIPPED ] Brake.Waits", {"TEST(Brake,Waits)": "skipped"}),
        ("rig_test", "run", "", {}),
        ("test_pump", "run", "", {"test_on": "passed"}),
        ("test_pump", "fail", "", dict.fromkeys(["test_on", "test_off", "main"], "failed")),
        (
            "pump",
            "run",
            "/ci/tests/test_pump.c:1:test_on:PASS\n/ci/tests/test_pump.c:2:test_off:IGNORE: later",
            {"test_on": "passed", "test_off": "skipped"},
        ),
        (
            "pump",
            "fail",
            "Func:RunTests Test test_on result = Succeeded.\nFunc:RunTests Test test_off result = !!! FAILED !!!",
            {"test_on": "passed", "test_off": "failed"},
        ),
    ],
    ids=range(13),
)
def test_an_executable_gives_each_test_the_outcome_that_it_had(reached, name, status, output, expected):
    assert reached(ctest(name, output, status)) == expected


@pytest.mark.parametrize(("name", "output"), [("brake_test", ""), ("all", STOPS + CUT)])
def test_without_the_whole_output_a_pass_reaches_only_the_tests_that_must_have_run(reached, name, output):
    passed = ["TEST(Brake,Stops)", "TEST(Brake,Holds)", "TYPED_TEST(Typed,Fits)"]
    assert reached(ctest(name, output)) == dict.fromkeys(passed, "passed")
