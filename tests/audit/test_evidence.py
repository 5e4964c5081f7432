"""What a test's results prove: every run counts, and only for the code that it ran on."""

import os
import random
from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.repositories import Repository, write
from tracegraph import Project
from tracegraph.audit.evidence import Evidence
from tracegraph.audit.evidence.hashes import hashes_of
from tracegraph.decisions.decided_graph import DecidedGraph
from tracegraph.errors import TracegraphError
from tracegraph.graph import Graph, Layer, edges, table_of
from tracegraph.graph.refs import Ref
from tracegraph.jobs.draft import Draft
from tracegraph.jobs.reading import read_sources
from tracegraph.loaders.results.names import TestNames as Names
from tracegraph.settings import read_settings

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
CAR = """from limits import LIMIT


def _scaled(speed):
    return speed * LIMIT


def brake(speed):
    return _scaled(speed)


def horn():
    return 90
"""
TESTS = """import pytest

from car import brake, horn


@pytest.fixture
def speed():
    return 5


def expected():
    return 15


def test_brake(speed):
    assert brake(speed) == expected()


def test_horn():
    assert horn() == 90
"""
CONFTEST = "import pytest\n\n\n@pytest.fixture(autouse=True)\ndef rig():\n    yield 1\n"
FILES = {
    "tracegraph.toml": 'tests = "reports"\n',
    ".gitignore": "reports/\n",
    "limits.py": "LIMIT = 3\n",
    "racing.py": "LIMIT = 300\n",
    "car.py": CAR,
    "tests/conftest.py": CONFTEST,
    "tests/test_car.py": TESTS,
}
BRAKE, HORN = "tests.test_car.test_brake", "tests.test_car.test_horn"


def report(*cases, time=None):
    """A case is a test's full name, and perhaps after a space the tag of its outcome."""
    listed = ""
    for name, _, outcome in (each.partition(" ") for each in cases):
        owner, _, name = name.rpartition(".")
        listed += f'<testcase classname="{owner}" name="{name}">{outcome and f"<{outcome}/>"}</testcase>'
    stamp = f' timestamp="{time.isoformat()}"' if time else ""
    return f'<testsuite name="s"{stamp}>{listed}</testsuite>'


def code(name):
    return Ref.of("CodeElement", name)


def evidence_in(path, *layers):
    draft = Draft(Graph(), read_settings(path))
    read_sources(draft, path, dict.fromkeys(("issues", "requirements", "docs", "links", "tests"), ()))
    return Evidence(DecidedGraph(draft.graph.replacing(layers), path))


class Car(Repository):
    def edit(self, path, old, new):
        text = (self.path / path).read_text()
        assert old in text
        write(self.path, {path: text.replace(old, new)})

    def test(self, time=None, name="junit"):
        write(self.path, {f"reports/{name}.xml": report(BRAKE, HORN, time=time)})

    def stamp(self, *reports, **options):
        with Project() as project:
            return project.stamp(*reports, **options)

    def outcomes(self):
        evidence = evidence_in(self.path)
        return [
            evidence.of(code(f"tests/test_car.py::test_{each}"), [code(f"car.py::{each}")])
            for each in ("brake", "horn")
        ]

    def statuses(self):
        return [each.status for each in self.outcomes()]


@pytest.fixture
def car(tmp_path, monkeypatch):
    made = Car(tmp_path / "car")
    made.commit("Begin", FILES, NOON - 10 * DAY)
    monkeypatch.chdir(made.path)
    return made


@pytest.mark.parametrize(
    ("path", "old", "new", "brake", "horn"),
    [
        ("limits.py", "3", "4", "limits.py::LIMIT changed", None),
        ("car.py", "from limits", "from racing", "car.py::_scaled changed", None),
        ("car.py", "def _scaled(speed):\n    return speed * LIMIT\n", "", "names _scaled, which was removed", None),
        ("tests/test_car.py", "return 5", "return 0", "::speed changed", None),
        ("tests/test_car.py", "return 15", "return 0", "::expected changed", None),
        ("tests/test_car.py", "== 90", "!= 0", None, "::test_horn changed"),
        ("tests/conftest.py", "yield 1", "yield 2", "::rig changed", "::rig changed"),
        ("car.py", "    return 90", "    # Loud.\n    return (90)\n\n\nimport os\ndef wiper(): os.sync()", None, None),
    ],
)
def test_a_stamped_result_is_stale_only_if_its_test_or_its_code_changed(car, path, old, new, brake, horn):
    car.test()
    car.stamp()
    car.edit(path, old, new)
    for outcome, change in zip(car.outcomes(), (brake, horn), strict=True):
        assert outcome.status == ("stale" if change else "passed")
        assert (change or "stamp") in outcome.reason


@pytest.mark.parametrize(
    ("path", "old", "new", "status"),
    [
        ("src/Pump.java", "rate = 1", "rate = 2", "stale"),
        ("tests/PumpTest.java", "@BeforeEach ", "", "stale"),
        ("tests/pump.test.js", "let n = 1", "let n = 2", "stale"),
    ],
)
def test_what_is_set_up_around_a_test_or_a_method_counts(car, path, old, new, status):
    files = {
        "src/Pump.java": "class Pump { int rate; Pump() { rate = 1; } int flow() { return rate; } }",
        "tests/PumpTest.java": "import org.junit.jupiter.api.*;\n"
        "class PumpTest { @BeforeEach void prime() {} @Test void flows() {} @Test void idles() {} }",
        "tests/pump.test.js": "describe('pump', () => {let n = 1; it('flows', () => n); it('idles', () => check(2))})",
        "reports/a.xml": report("PumpTest.flows"),
        "reports/b.xml": report("NAME.NAME").replace("NAME", "pump flows"),
    }
    write(car.path, files)
    car.stamp(force=True)
    car.edit(path, old, new)
    car.git("add", "--all")
    test = "tests/pump.test.js::pump.flows" if path.endswith(".js") else "tests/PumpTest.java::PumpTest.flows()"
    assert evidence_in(car.path).of(code(test), [code("src/Pump.java::Pump.flow()")]).status == status


def test_a_stamp_covers_uncommitted_code_and_only_the_report_that_it_was_made_for(car):
    write(car.path, {"tuning.py": "GAIN = 2\n", "limits.py": "from tuning import GAIN\nLIMIT = 3 * GAIN\n"})
    car.test()
    assert [each.name for each in car.stamp("reports/junit.xml")] == ["junit.xml.stamp"]
    car.commit("Tune", at=NOON + 30 * DAY)
    assert car.statuses() == ["passed", "passed"]
    write(car.path, {"reports/junit.xml": report(HORN, BRAKE)})
    assert car.statuses() == ["undated", "undated"]


def test_an_old_report_is_not_stamped_by_accident(car):
    def age(path, seconds):
        os.utime(path, (path.stat().st_mtime - seconds,) * 2)

    for each in FILES:
        age(car.path / each, 60)
    car.test()
    age(car.path / "reports/junit.xml", 30)
    car.edit("limits.py", "3", "4")
    with pytest.raises(TracegraphError, match=r"limits\.py changed after reports/junit\.xml"):
        car.stamp()
    car.stamp(force=True)
    car.edit("limits.py", "4", "5")
    age(car.path / "limits.py", 60)
    with pytest.raises(TracegraphError, match=r"limits\.py changed"):
        car.stamp()
    age(car.path / "reports/reports.stamp", 10)
    car.test()
    assert car.stamp() == [car.path / "reports/reports.stamp"]


def test_a_new_checkout_stamps_only_a_report_that_is_later_than_its_commits(car):
    car.commit("Raise", {"limits.py": "LIMIT = 4\n"}, NOON)
    car.test(NOON - DAY)
    with pytest.raises(TracegraphError, match=r"limits\.py changed"):
        car.stamp()
    car.test(NOON + DAY)
    [stamp] = car.stamp()
    stamp.write_text(stamp.read_text()[:200])
    with pytest.raises(TracegraphError, match=r"reports\.stamp is damaged"):
        car.statuses()


def test_without_a_stamp_only_the_commit_right_after_a_run_counts_as_tested(car):
    car.test(NOON)
    car.commit("Raise", {"limits.py": "LIMIT = 4\n"}, NOON + HOUR / 6)
    assert car.statuses() == ["passed", "passed"]
    car.commit("Louder", {"car.py": CAR.replace("90", "120")}, NOON + HOUR / 5)
    assert car.statuses() == ["passed", "stale"]
    car.test(NOON - DAY)
    assert car.statuses() == ["stale", "stale"]


def test_an_uncommitted_change_and_an_old_second_report_are_stale(car):
    car.test(NOON)
    car.edit("car.py", "90", "120")
    assert car.statuses() == ["passed", "stale"]
    car.commit("Louder", at=NOON + DAY)
    car.test(NOON + 2 * DAY, "second-board")
    _, horn = car.outcomes()
    assert (horn.status, horn.ran_at) == ("stale", NOON)
    assert "reports/junit.xml" in horn.reason


def test_a_rebased_commit_counts_from_when_it_arrived(car):
    car.git("checkout", "-qb", "topic")
    picked = car.commit("Raise", {"limits.py": "LIMIT = 4\n"}, NOON - DAY)
    car.git("checkout", "-q", "main")
    car.test(NOON)
    car.time = NOON + HOUR / 60
    car.git("cherry-pick", picked)
    assert car.statuses() == ["stale", "passed"]


def test_a_time_without_a_zone_decides_only_if_both_readings_agree(car):
    car.commit("Raise", {"limits.py": "LIMIT = 4\n"}, NOON.astimezone(timezone(-8 * HOUR)))
    for time, status in ((NOON - DAY, "stale"), (NOON - 7 * HOUR, "undated"), (NOON + HOUR, "passed")):
        car.test(time.replace(tzinfo=None))
        assert car.statuses() == [status, "passed"]


@pytest.mark.parametrize(("time", "unchanged"), [(None, "undated"), (NOON + 900 * DAY, "passed")])
def test_a_committed_report_is_no_later_than_its_commit(car, time, unchanged):
    car.test(time)
    car.commit("Keep the report", {".gitignore": ""}, NOON)
    car.commit("Raise", {"limits.py": "LIMIT = 4\n"}, NOON + HOUR / 60)
    car.git("mv", "reports/junit.xml", "reports/moved.xml")
    car.commit("Move the report")
    assert car.statuses() == ["stale", unchanged]


def test_a_shallow_clone_does_not_vouch_for_a_committed_report(car, tmp_path):
    car.test(NOON - 20 * DAY)
    car.git("add", "--force", "reports")
    car.git("commit", "-q", "--amend", "--no-edit")
    assert car.statuses() == ["passed", "passed"]
    car.commit("Raise", {"limits.py": "LIMIT = 4\n"}, NOON)
    car.git("clone", "-q", "--depth=1", car.path.as_uri(), str(tmp_path / "shallow"))
    outcome = evidence_in(tmp_path / "shallow").of(code("tests/test_car.py::test_brake"), [code("car.py::brake")])
    assert (outcome.status, "shallow" in outcome.reason) == ("stale", True)


def test_every_test_and_every_run_counts(tmp_path):
    seal = "class Base:\n    def test_seal(self): pass\n" + "".join(f"class Test{each}(Base): pass\n" for each in "ABC")
    java = "package p; import org.junit.Test;\n"
    files = {
        "tracegraph.toml": 'tests = "reports"\n',
        "tests/test_seal.py": seal,
        "tests/test_lamp.py": "def test_on(): pass\ndef test_off(): pass\ndef test_dim(): pass\ndef helper(): pass\n",
        "tests/test_fan.py": "def rows(): pass\ndef test_on(): rows()\ndef test_off(): pass\n",
        "tests/p/Door.java": java + "abstract class Door { @Test public void locks() {} }",
        "tests/p/FrontTest.java": java + "class FrontTest extends Door {}",
        "tests/p/BackTest.java": java + "class BackTest extends Door {}",
        "reports/a.xml": report(
            *("tests.test_seal.TestA.test_seal", "tests.test_seal.TestB.test_seal", "tests.test_fan.test_on"),
            *("tests.test_lamp.test_on", "tests.test_lamp.test_off skipped", "tests.test_lamp.test_dim[1]"),
            *("tests.test_lamp.test_dim[2] skipped", "p.FrontTest.locks", "p.BackTest.locks failure"),
        ),
        "reports/b.xml": report("tests.test_lamp.test_on failure", "tests.test_lamp.test_off"),
    }
    evidence = evidence_in(write(tmp_path, files))
    expected = {
        "test_seal.py::Base.test_seal": "not run",
        "test_seal.py::TestA": "undated",
        "test_seal.py::TestC": "not run",
        "test_lamp.py::test_on": "failed",
        "test_lamp.py::test_off": "undated",
        "test_lamp.py::test_dim": "not run",
        "test_lamp.py::helper": "not run",
        "test_fan.py": "not run",
        "test_fan.py::rows": "undated",
        "p/Door.java::Door.locks()": "failed",
        "p/FrontTest.java": "undated",
    }
    assert {name: evidence.of(code(f"tests/{name}")).status for name in expected} == expected
    assert evidence.of(code("tests/test_fan.py")).reason == "No report has a result of tests/test_fan.py::test_off."


def test_coverage_shows_whether_a_test_ran_the_code(car):
    car.test()
    ran = table_of("RUNS", [{"source": "tests/test_car.py::test_brake", "target": "car.py::brake"}])
    runs = edges("CodeElement", "CodeElement", ran.select("source", "target"))
    evidence = evidence_in(car.path, Layer("coverage:x", {"RUNS": runs}))
    pairs = [("brake", "car.py::brake"), ("brake", "car.py"), ("brake", "car.py::horn"), ("horn", "car.py::horn")]
    found = [evidence.of(code(f"tests/test_car.py::test_{test}"), [code(each)]).ran_code for test, each in pairs]
    assert found == [True, True, False, None]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("tests.test_car.test_tc_12_brakes", ["TC-12"]),
        ("CarTest.testBrakesTc12", ["TC-12"]),
        ("test_tc_12_and_sw_12_brake", ["TC-12", "SW-12"]),
        ("the car meets SW-12 on ice", ["SW-12"]),
        ("tests.test_car.test_reboot_by_sw_12_times", []),
        ("CarTest.rebootsBySW12Times", []),
        ("test_sw_12_1_brakes", []),
    ],
)
def test_an_id_in_the_middle_of_a_name_is_chance(name, meant):
    names = Names(Graph({"Requirement": table_of("Requirement", [{"id": "TC-12"}, {"id": "SW-12"}])}))
    assert [each.id for each, is_sure in names.requirements_in(name) if is_sure] == meant


@pytest.mark.parametrize("path", ["a.c", "A.java", "a.js"])
def test_comments_and_layout_change_no_hash(path, tmp_path):
    words = {
        "a.c": "#include <a.h>\n static int n = 3 ; struct s { int a ; } ; int f ( int a ) { return a * n ; }",
        "A.java": "import p.B ; class A { int n = 3 ; static { g ( ) ; } B f ( int a ) { return new B ( a ) ; } }",
        "a.js": "import { g } from 'b' ; g ( 1 ) ; export function f ( a ) { g ( a * 3 ) ; }",
    }[path].split(" ")
    chance = random.Random(0)
    texts = ["".join(word + chance.choice([" ", "  ", " /* note */ "]) for word in words) for _ in range(5)]
    plain, *others = (hashes_of({path: each}, tmp_path) for each in (" ".join(words), *texts))
    assert others == [plain] * 5
    assert hashes_of({path: " ".join(words).replace("3", "4")}, tmp_path) != plain
