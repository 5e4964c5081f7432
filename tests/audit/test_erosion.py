"""Evidence that is lost bit by bit does not pass because some is left, or because another gap was once accepted."""

import json
from types import SimpleNamespace

import pytest

from tests.audit.test_declared import built
from tests.audit.test_evidence import report
from tests.repositories import Repository, write
from tracegraph.audit.evidence.hashes import hashes_of
from tracegraph.versions.attributes import attribute_changes, attribute_tokens

IN_PYTHON = {"two": 1, "policy": 2, "stale": 3, "shadowed": 4, "mended": 5, "called": 6}
SPARE = "def spare(a, b):\n    return a * b + b - a\n"
IDLE = "def idle(c, d):\n    return c / d - d + c\n"


def c_tests(*names, hook="NULL"):
    added = "".join(f"  UtTest_Add({each}_Test, {hook}, NULL, 0);\n" for each in names)
    tests = "".join(f"void {each}_Test(void) {{}}\n" for each in names)
    return f'#include "rig.h"\n{tests}void Stub(void) {{}}\nvoid UtTest_Setup(void) {{\n{added}}}\n'


FILES = {
    "tracegraph.toml": 'requirements = "spec.csv"\nlinks = "links.csv"\ntests = "reports"\n'
    '[[policy]]\ntype = "Safety"\nneeds = ["implementation", "own test", "analysis"]\n',
    ".gitignore": ".tracegraph/\nreports/\n",
    "spec.csv": "ID,Text,Type\n"
    + "".join(f"SW-{n},It shall do {n}.,{'Safety' * (n == 2)}\n" for n in range(1, 11))
    + "Bus.Stop,It shall stop.,\nBus.Stop_Fast,It shall hurry.,\n",
    "links.csv": "requirement,target\nSW-7,Fill\nSW-7,Fill_Test\nSW-8,Drain\nSW-8,Stop\n"
    "SW-9,Vent\nSW-9,Vent_Test\nSW-9,Purge_Test\nSW-10,Mix\nSW-10,tests/valve_tests.c\n",
    "pump.h": "int Stop(void);\n",
    "pump.c": "".join(f"int {each}(void) {{ return 1; }}\n" for each in ("Fill", "Drain", "Stop", "Vent", "Mix")),
    "tests/rig.h": "void Prepare(void);\n",
    "tests/rig.c": "void Prepare(void) { reset(1); }\n",
    "tests/fill_tests.c": c_tests("Fill", hook="Prepare"),
    "tests/vent_tests.c": c_tests("Vent", "Purge"),
    "tests/valve_tests.c": c_tests("Open", "Shut"),
    "unit.py": "".join(
        f"# @satisfies SW-{number}\ndef {name}(bus):\n    return bus.{name}_signal() + 1\n\n\n"
        for name, number in IN_PYTHON.items()
    )
    + SPARE
    + IDLE,
    "bus.py": "class Bus:\n    # @satisfies Bus.Stop_Fast\n    def called_signal(self):\n        return 1\n",
    "tests/test_unit.py": "".join(
        f"# @verifies SW-{IN_PYTHON[name.removesuffix('_more')]}\ndef test_{name}():\n    pass\n\n\n"
        for name in (*IN_PYTHON, "two_more", "mended_more")
    )
    + "def test_last():\n    pass\n",
}
EDITS = (
    ("unit.py", "stale_signal() + 2", "stale_signal() + 3"),
    ("unit.py", "def spare", "def extra"),
    ("unit.py", IDLE, ""),
    ("bus.py", "return 1\n", f"return 2\n\n\n{IDLE}"),
    ("tests/test_unit.py", "# @verifies SW-2\n", ""),
    ("tests/test_unit.py", "test_last", "test_shadowed"),
    ("tests/rig.c", "reset(1)", "reset(2)"),
    ("pump.c", "int Stop(void) { return 1; }\n", ""),
    ("tests/vent_tests.c", "void Purge_Test(void) {}\n", "#if 0\nvoid Purge_Test(void) {}\n#endif\n"),
    ("tests/vent_tests.c", "  UtTest_Add(Purge_Test, NULL, NULL, 0);\n", ""),
    ("tests/valve_tests.c", "  UtTest_Add(Shut", "  // UtTest_Add(Shut"),
)


def results(python, c):
    cases = [f"tests.test_unit.test_{each.replace('!', ' failure')}" for each in python.split()]
    return report(*cases, *(f"{each.replace('.', '_tests.')}_Test" for each in c.split()))


@pytest.fixture(scope="module")
def eroded(tmp_path_factory):
    """The report `kept.xml` stays as it was, and `latest.xml` is made anew after the edits."""
    made = Repository(tmp_path_factory.mktemp("erosion") / "plant")

    def edit(path, old, new):
        text = (made.path / path).read_text()
        assert old in text
        write(made.path, {path: text.replace(old, new)})

    made.commit("Begin", FILES)
    first = results("two! two_more policy shadowed mended! mended_more!", "vent.Vent vent.Purge valve.Open valve.Shut")
    write(made.path, {"reports/kept.xml": results("stale called", "fill.Fill"), "reports/latest.xml": first})
    with pytest.MonkeyPatch.context() as patch, built(made.path, patch) as project:
        project.stamp()
        edit("unit.py", "stale_signal() + 1", "stale_signal() + 2")
        project.build(facts_only=True)
        before = project.check(update_baseline=True)
        made.commit("Accept")
        for each in EDITS:
            edit(*each)
        second = results("two! two_more! policy shadowed mended! mended_more", "vent.Vent valve.Open")
        write(made.path, {"reports/latest.xml": second})
        project.stamp("reports/latest.xml")
        project.build(facts_only=True)
        check = project.check()
    new = {(row["rule"], row["subject"]): row["message"] for row in check.rows if row["new"]}
    return SimpleNamespace(path=made.path, before=before, new=new, settled=check.settled)


@pytest.mark.parametrize(
    ("rule", "subject", "message"),
    [
        ("failing", "SW-1", "failed"),
        ("unverified", "SW-2", "No test verifies it. It is to be verified by analysis"),
        ("stale", "SW-3", "unit.py::stale changed"),
    ],
)
def test_a_baseline_accepts_no_more_than_what_was_lacking(eroded, rule, subject, message):
    assert (rule, subject) in {(row["rule"], row["subject"]) for row in eroded.before.rows}
    assert message in eroded.new[rule, subject]


def test_a_baseline_accepts_less_and_follows_renamed_and_moved_functions(eroded):
    held = json.loads((eroded.path / "tracegraph-baseline.json").read_text())["findings"]
    assert {"untraced unit.py::spare", "untraced unit.py::idle"} <= set(held)
    assert not [each for each in eroded.new if each[0] == "untraced" or each[1] == "SW-5"]
    assert "failing SW-5 | tests/test_unit.py::test_mended_more" in eroded.settled


@pytest.mark.parametrize(
    ("rule", "subject", "message"),
    [
        ("unverified", "SW-4", "No report has a result of tests/test_unit.py::test_shadowed."),
        ("unimplemented", "SW-8", "pump.h::Stop(void) is declared and never defined."),
        ("unverified", "SW-9", "tests/vent_tests.c::Purge_Test is dead code."),
        ("unverified", "SW-10", "No report has a result of tests/valve_tests.c::Shut_Test."),
    ],
)
def test_a_test_or_function_that_is_switched_off_is_a_gap_though_others_are_left(eroded, rule, subject, message):
    assert eroded.new[rule, subject] == message


def test_a_hook_in_another_file_and_the_namesake_of_an_unfollowed_call_are_watched(eroded):
    assert eroded.new["stale", "SW-7"].startswith("tests/rig.c::Prepare changed")
    assert eroded.new["stale", "SW-6"].startswith("bus.py::Bus.called_signal changed")


def test_an_id_that_starts_another_is_not_found_in_the_others_marker(eroded):
    assert not [row for row in eroded.before.rows if row["rule"] == "unread"]


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("  UtTest_Add(Shut_Test, NULL, NULL, 0);\n", "", {"::Shut_Test"}),
        ("Shut_Test, NULL", "Shut_Test, Stub", {"::Shut_Test"}),
        ("  UtTest_Add(Shut", "  return;\n  UtTest_Add(Shut", {""}),
        ("  UtTest_Add(Shut", "  UtTest_Add(Stub, NULL, NULL, 0);\n  UtTest_Add(\n  Shut", {"::Stub"}),
    ],
)
def test_a_registration_is_part_of_its_test(tmp_path, old, new, changed):
    path, text = "tests/valve_tests.c", c_tests("Open", "Shut")
    before, after = (hashes_of({path: each}, tmp_path)[path] for each in (text, text.replace(old, new)))
    assert {name for name in before if before[name] != after[name]} == {"::UtTest_Setup", *changed}


def test_a_renamed_attribute_is_one_change_and_an_exporters_prefix_is_none():
    assert attribute_changes({"Why": "To stop."}, {"Rationale": "To stop."}) == {
        "Why": "Why became Rationale, with the same value"
    }
    assert attribute_tokens({"Custom field (Rationale)": "To stop."}) == attribute_tokens({"Rationale": "To stop."})
