"""Coverage and impact."""

import json

import pytest

from tests.repositories import write, write_lines
from tracegraph import TracegraphError

ALARMS = "incubator/alarms.py"


def coverage(incubator, *columns):
    return {row["id"]: tuple(row[name] for name in columns) for row in incubator.project.coverage()}


def touched(incubator, role, *artifact, **options):
    return {row["id"] for row in incubator.project.impact(*artifact, **options) if row["role"] == role}


def test_only_declared_and_confirmed_links_cover(incubator, run):
    rows = coverage(incubator, "status", "gaps", "implemented", "verified", "predicted")
    assert rows["SW-1"] == ("covered", [], "yes", "passed", [])
    assert rows["SW-2"] == ("gap", ["unimplemented"], "no", "passed", ["incubator/sensors.py"])
    assert rows["SYS-1"] == ("gap", ["unimplemented"], "partly", "passed", [])
    assert rows["SYS-2"] == ("gap", ["unimplemented", "unverified"], "no", "no test", [])
    assert rows["incubator/sensors.py"] == ("gap", ["untraced"], None, None, ["SW-2"])
    assert "report IR-7" in coverage(incubator, "status", "reason")["SYS-4"][1]
    incubator.project.confirm("SW-2", "chamber_temperature")
    gaps = json.loads(run("coverage", "--gaps", "--format", "json").stdout)
    assert [row["id"] for row in gaps] == ["SYS-2", "SW-3", "SW-4", ALARMS]
    assert "Requirements: 5 of 9 covered, 3 with gaps, 1 exempt" in run("coverage").stdout


def test_results_reach_requirements_through_test_cases_and_refinements(incubator):
    cases = [
        ("tests.test_thermostat", "test_heater_switches_only_outside_the_band", "<failure/>"),
        ("tests.test_sensors", "test_one_faulty_sensor_is_outvoted", "<skipped/>"),
        ("bench", "TC-1 door held open", ""),
    ]
    report = "".join(f'<testcase classname="{a}" name="{b}">{c}</testcase>' for a, b, c in cases)
    more = (
        "id,text,parent,type\nTC-1,Hold the door open.,SW-4,test case\nTC-2,Shake it.,,test case\nD-1,A fan.,,design\n"
    )
    write(incubator.path, {"reports/junit.xml": f"<testsuite>{report}</testsuite>", "spec/more.csv": more})
    incubator.edit("tracegraph.toml", '"spec/software.csv"', '"spec/software.csv", "spec/more.csv"')
    incubator.build()
    verified = {name: each for name, (each,) in coverage(incubator, "verified").items()}
    assert [verified[name] for name in ("SW-1", "SYS-1", "SW-2", "SW-5", "SW-4", "TC-1")] == [
        *("failed", "failed", "not run", "not run", "undated", "undated")
    ]
    gaps = coverage(incubator, "gaps")
    assert (gaps["TC-1"], gaps["TC-2"]) == (([],), (["unverified", "untraced"],))
    assert "untraced" in gaps["D-1"][0]


def test_a_test_with_one_skipped_parameter_has_not_passed(incubator):
    case = '<testcase classname="tests.test_sensors" name="test_one_faulty_sensor_is_outvoted[{}]">{}</testcase>'
    for second, expected in (("", "undated"), ("<skipped/>", "not run")):
        write(
            incubator.path,
            {"reports/junit.xml": f"<testsuite>{case.format(1, '')}{case.format(2, second)}</testsuite>"},
        )
        incubator.build()
        assert coverage(incubator, "verified")["SW-2"] == (expected,)


def test_requirements_that_refine_each_other_in_a_circle_cover_nothing(incubator):
    write(incubator.path, {"spec/software.csv": "id,text,parent\nA-1,One,A-3\nA-2,Two,A-1\nA-3,Three,A-2\n"})
    incubator.build()
    assert {coverage(incubator, "implemented")[f"A-{n}"] for n in (1, 2, 3)} == {("no",)}


def test_issues_and_commits_have_gaps_too(incubator):
    closed = {"closed_at": "2024-01-02T00:00:00Z"}
    issues = [
        {"id": "LAB-1", **closed},
        {"id": "LAB-2", **closed},
        {"id": "LAB-3", "resolution": "Duplicate"},
        {"id": "LAB-4"},
    ]
    write_lines(incubator.path / "issues.jsonl", [each | {"title": "Door"} for each in issues])
    incubator.edit("tracegraph.toml", "links =", 'issues = "issues.jsonl"\nlinks =')
    first, fix = incubator.git("rev-parse", "HEAD"), incubator.commit("LAB-1: mend the door")
    incubator.build()
    statuses = {row["id"]: row["status"] for row in incubator.project.coverage("issues")}
    assert statuses == {"LAB-1": "covered", "LAB-2": "gap", first: "gap", fix: "covered"}
    assert touched(incubator, "issue", diff="HEAD~1..HEAD") == {"LAB-1"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('reason = "', 'reason = " " #', "'reason' is missing or empty"),
        ('ids = "SYS-4"', 'ids = "SYS-4"\nrules = "untested"', "no rule 'untested'"),
        ('"draft-has-code"', '"suspect"', "already is a rule"),
    ],
)
def test_bad_exemptions_and_rules_are_refused(incubator, old, new, message):
    incubator.edit("tracegraph.toml", old, new)
    with pytest.raises(TracegraphError, match=message):
        incubator.project.coverage()


def test_impact_of_code_goes_up_to_requirements_and_not_down_again(incubator):
    rows = {row["id"]: row for row in incubator.project.impact("switch_heater")}
    assert {name for name, row in rows.items() if row["role"] == "requirement"} == {"SW-1", "SYS-1"}
    assert rows["SYS-1"]["path"][-5:] == [
        *("CodeElement:incubator/thermostat.py", "<-TRACES-", "Requirement:SW-1", "<-TRACES-", "Requirement:SYS-1")
    ]
    assert rows["tests/test_thermostat.py::test_heater_switches_only_outside_the_band"]["path"][1] == "<-CALLS-"
    assert not any("sensors" in name for name in rows)


def test_impact_of_a_requirement_says_which_paths_rest_on_a_guess(incubator, run):
    origins = {row["id"]: row["origin"] for row in incubator.project.impact("SYS-2")}
    assert [origins[name] for name in ("SW-3", ALARMS, "docs/manual.md#the-door-alarm")] == [
        *("declared", "predicted", "salient")
    ]
    assert "SYS-2 -TRACES-> SW-3 -TRACES-> incubator/alarms.py" in run("impact", "SYS-2").stdout


def test_impact_of_a_diff_starts_from_what_really_changed(incubator, run):
    incubator.change("incubator/thermostat.py", "band=0.3", "band = 0.3")
    assert incubator.project.impact(diff="HEAD~1..HEAD") == []
    incubator.change(ALARMS, "set_point + 2", "set_point + 3")
    assert touched(incubator, "requirement", diff="HEAD~2...HEAD") == {"SW-3", "SYS-2"}
    assert touched(incubator, "doc", diff="HEAD~2...HEAD") == set()
    incubator.edit("spec/software.csv", "as CSV", "as JSON")
    assert touched(incubator, "requirement", diff="HEAD") == {"SW-5", "SYS-3"}
    incubator.change("incubator/run_log.py", "export_csv", "export_json")
    incubator.build()
    assert touched(incubator, "doc", diff="HEAD^!") == {"docs/manual.md#saving-a-run"}
    for bad in ("nowhere..HEAD", "--output=x"):
        assert "no range of commits" in run("impact", f"--diff={bad}", status=2).output
    assert "either an id" in run("impact", status=2).output


def test_impact_of_a_removal_reaches_the_requirement_that_was_confirmed_on_it(incubator):
    incubator.project.confirm("SW-4", "door_alarm")
    incubator.commit("Drop", {ALARMS: (incubator.path / ALARMS).read_text().partition("\n\n\n")[0]})
    incubator.build()
    assert {"SW-4", "SYS-2"} <= touched(incubator, "requirement", diff="HEAD^!")
