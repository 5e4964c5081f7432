import json

from junitparser import JUnitXml

from tests.repositories import write


def new(incubator, *rules):
    return [(row["rule"], row["subject"]) for row in incubator.project.check(rules).rows if row["new"]]


def test_with_a_baseline_only_new_debt_fails(stored_incubator, run):
    incubator, graph = stored_incubator, stored_incubator.graph
    assert "spec/software.csv:5: unverified: SW-4: No test verifies it." in run("check", graph=graph, status=1).stdout
    incubator.change("incubator/alarms.py", ">= 30", ">= 40")
    incubator.build()
    assert "SW-3" in run("impact", "--diff", "HEAD^!", graph=graph).stdout
    run("check", "--update-baseline", graph=graph)
    incubator.project.confirm("SW-2", "incubator/sensors.py")
    assert "Settled since the baseline: 3" in run("check", graph=graph).stdout
    incubator.edit("spec/software.csv", "SYS-3,Approved", "SYS-3,Draft")
    incubator.change("incubator/alarms.py", ">= 40", ">= 50")
    incubator.build()
    outdated = ("outdated", "docs/manual.md#the-door-alarm -> incubator/alarms.py::door_alarm")
    links = ("SW-5 -> incubator/run_log.py", "SW-5 -> tests/test_run_log.py", "SYS-3 -> SW-5")
    assert new(incubator) == [*(("suspect", each) for each in links), outdated, ("draft-has-code", "SW-5")]
    run("check", "--rule", "outdated", "--rule", "suspect", "--update-baseline", graph=graph)
    assert new(incubator) == [("draft-has-code", "SW-5")]


def test_junit_and_sarif_tell_new_findings_from_old(incubator, run):
    run("check", "--rule", "untraced", "--update-baseline")
    run("check", "-o", "out/check.xml", "-o", "out/check.sarif", status=1)
    suites = {suite.name: suite for suite in JUnitXml.fromfile("out/check.xml")}
    counts = [
        (suites[name].tests, suites[name].failures, suites[name].skipped)
        for name in ("unverified", "untraced", "failing")
    ]
    assert counts == [(2, 2, 0), (2, 0, 2), (1, 0, 0)]
    assert run("check", "--format", "sarif", status=1).stdout == (incubator.path / "out/check.sarif").read_text()
    [report] = json.loads((incubator.path / "out/check.sarif").read_text())["runs"]
    assert {each["ruleId"] for each in report["results"]} <= {rule["id"] for rule in report["tool"]["driver"]["rules"]}
    assert {(each["ruleId"], each["baselineState"]) for each in report["results"]} == {
        *(("unimplemented", "new"), ("unverified", "new"), ("untraced", "unchanged"))
    }
    place = {"artifactLocation": {"uri": "spec/system.csv"}, "region": {"startLine": 2}}
    assert report["results"][0]["locations"] == [{"physicalLocation": place}]


def test_an_exemption_covers_a_folder_and_only_its_rules(incubator):
    exempt = (
        '[[exempt]]\nids = ["incubator/", "SW-[4", "S*-2"]\nrules = ["untraced", "unverified"]\nreason = "Later."\n'
    )
    incubator.edit("tracegraph.toml", "[[rules]]", f"{exempt}[[rules]]")
    assert new(incubator, "untraced", "unverified") == [("unverified", "SW-4")]
    assert ("unimplemented", "SYS-2") in new(incubator)


def test_what_cannot_be_checked_exits_2(incubator, run):
    assert "no rule spelling" in run("check", "--rule", "spelling", status=2).output
    assert "does not exist" in run("check", "--baseline", "none.json", status=2).output
    for content, message in (("<<<<<<<", "is no baseline"), ('{"format": 2}', "Upgrade")):
        write(incubator.path, {"other.json": content})
        assert message in run("check", "--baseline", "other.json", status=2).output
    incubator.edit("tracegraph.toml", "RETURN DISTINCT", "DETACH DELETE r RETURN")
    assert "Rule draft-has-code" in run("check", status=2).output


def test_a_graph_that_is_out_of_date_is_refused_by_check_and_marked_in_the_matrix(incubator, run, caplog):
    incubator.commit("Nothing that is read", {"notes.txt": "", "vendor/a.py": "a = 1"})
    run("check", "--rule", "failing")
    incubator.edit("docs/manual.md", "30", "45")
    incubator.edit("reports/junit.xml", "test_one", "test_two")
    incubator.commit("More", {"incubator/fan.py": "speed = 1", "incubator/sensors.py": None})
    incubator.edit("incubator/alarms.py", "30", "45")
    assert "changed since the last build: 5" in run("check", status=2).output
    assert incubator.project.matrix().stamp["changed since the build"].split(", ") == [
        *("docs/manual.md", "incubator/alarms.py", "incubator/fan.py", "incubator/sensors.py", "reports/junit.xml")
    ]
    assert "Run `tracegraph build`" in caplog.text


def test_a_rule_of_ones_own_sees_suggestions_only_if_it_asks(incubator):
    links = "MATCH (r:Requirement {id: 'SW-2'})-[t:TRACES]->(c:CodeElement {id: 'incubator/sensors.py'})"
    queries = {"plain": links, "asks": f"{links} WHERE t.origin = 'predicted'"}
    rules = "".join(f'[[rules]]\nname = "{name}"\ncypher = "{text} RETURN r.id"\n' for name, text in queries.items())
    incubator.edit("tracegraph.toml", "[[rules]]", f"{rules}[[rules]]")
    assert new(incubator, "plain", "asks") == [("asks", "SW-2")]
