import json
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.repositories import Repository, write
from tracegraph import Project, TracegraphError
from tracegraph.decisions.file import FILE_NAME, Decision, append, digest_of, in_force, locked, read_decisions

ALARMS, SENSORS = "incubator/alarms.py", "incubator/sensors.py"


def line(number, verdict="confirm", **more):
    return Decision(f"d{number}", f"2024-01-01T00:00:{number:02}+00:00", verdict, "Issue:1", "Commit:c", **more)


def record(folder, *decisions):
    with locked(folder) as file:
        for each in decisions:
            append(file, each)


def standing(project):
    return sorted((row["verdict"], row["source"], row["by"]) for row in project.decisions() if row["standing"])


def test_a_decision_shows_in_the_next_query_and_undo_brings_back_what_it_displaced(stored_incubator, run):
    graph, links = stored_incubator.graph, stored_incubator.links
    run("confirm", SENSORS, "SW-2", "--by", "Ben", "--reason", "Read it.", graph=graph)
    cypher = (
        "MATCH (a {project: $project})-[t:TRACES {origin: 'confirmed'}]->() RETURN a.id, t.kind, t.decided_by, t.reason"
    )
    assert [list(row.values()) for row in stored_incubator.project.query(cypher)] == [
        ["SW-2", "implements", "Ben", "Read it."]
    ]
    run("reject", "SW-2", SENSORS, graph=graph)
    assert links("SW-2")[SENSORS] == "REJECTED"
    run("undo", graph=graph)
    assert links("SW-2")[SENSORS] == "confirmed"
    assert "No decision by Ada Park" in run("undo", graph=graph, status=2).output
    run("undo", "SW-2", SENSORS, graph=graph)
    assert links("SW-2")[SENSORS] == "predicted"
    assert [row["verdict"] for row in stored_incubator.project.decisions()] == ["confirm", "reject", "undo", "undo"]


def test_decisions_outlive_the_graph_and_outrank_the_sources(incubator):
    with incubator.project.reviewing() as review:
        review.reject("SW-1", "incubator/thermostat.py")
        review.confirm("test_door_alarm_sounds_after_thirty_seconds", "SW-4")
    shutil.rmtree(".tracegraph")
    incubator.build()
    assert incubator.links("SW-1")["incubator/thermostat.py"] == "REJECTED"
    assert {row["id"]: row["verified"] for row in incubator.project.coverage()}["SW-4"] == "passed"


def test_decisions_follow_renamed_files_functions_headings_and_ids(incubator):
    with incubator.project.reviewing() as review:
        review.confirm("SW-2", "chamber_temperature")
        review.confirm("SW-4", ALARMS)
        review.confirm("SYS-1", "CodeElement:incubator")
        review.reject("docs/manual.md#saving-a-run", "RunLog")
    incubator.git("mv", "incubator", "device")
    incubator.git("mv", "docs/manual.md", "docs/handbook.md")
    incubator.commit("Move")
    incubator.git("mv", "device/sensors.py", "device/probes.py")
    incubator.change("device/probes.py", "chamber_temperature", "voted_temperature")
    incubator.edit("docs/handbook.md", "Saving a run", "Logs")
    incubator.edit("spec/software.csv", "SW-4", "SW-40")
    incubator.git("mv", "device/alarms.py", "device/warnings.py")
    incubator.build()
    assert incubator.links("SW-2")["device/probes.py::voted_temperature"] == "confirmed"
    assert incubator.links("SW-40") == {"device/warnings.py": "confirmed"}
    assert incubator.links("SYS-1")["device"] == "confirmed"
    assert incubator.links("docs/handbook.md#logs") == {"device/run_log.py::RunLog": "REJECTED"}
    # A function under another name is a change only to what contains it.
    assert [row["target"] for row in incubator.project.suspect()] == ["device"]


def test_a_decision_follows_a_rebased_commit(incubator):
    old = incubator.commit("Add the door alarm")
    incubator.build()
    incubator.project.confirm("SW-4", old[:8])
    incubator.git("commit", "--amend", "--allow-empty", "-m", "Add the door alarm\n\nMore.")
    incubator.build()
    assert incubator.links("SW-4")[incubator.git("rev-parse", "HEAD")] == "confirmed"
    assert old not in incubator.links("SW-4")


def test_branches_merge_without_conflict_and_a_disagreement_is_reported(incubator):
    project = incubator.project
    incubator.git("checkout", "-qb", "ben")
    with project.reviewing() as review:
        review.confirm("SW-2", SENSORS, by="Ben")
        review.confirm("SW-3", ALARMS, by="Ben")
    incubator.commit("Ben's")
    incubator.git("checkout", "-q", "main")
    project.reject("SW-3", ALARMS)
    incubator.commit("Ada's")
    incubator.git("merge", "ben", "-m", "Merge")
    assert standing(project) == [("confirm", "Requirement:SW-2", "Ben"), ("reject", "Requirement:SW-3", "Ada Park")]
    assert {row["id"]: row["implemented"] for row in project.coverage()}["SW-2"] == "yes"
    [finding] = project.check(["disputed"]).rows
    assert "Ben said confirm and Ada Park said reject" in finding["message"]
    project.confirm("SW-3", ALARMS)
    assert project.check(["disputed"]).passed


def test_people_who_decide_at_once_lose_nothing(stored_incubator):
    def decide(number):
        with Project(*stored_incubator.graph) as project:
            project.confirm(f"SYS-{number}", ALARMS, by=f"Person {number}")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(decide, (1, 2, 3)))
    assert [stored_incubator.links(f"SYS-{number}")[ALARMS] for number in (1, 2, 3)] == ["confirmed"] * 3


@pytest.mark.parametrize("location", ["neo4j"], indirect=True)
def test_two_checkouts_on_one_server_keep_each_others_decisions(stored_incubator, tmp_path, monkeypatch):
    other = shutil.copytree(stored_incubator.path, tmp_path / "other")
    stored_incubator.project.confirm("SW-2", SENSORS)
    monkeypatch.chdir(other)
    with Project(*stored_incubator.graph) as project:
        assert "SW-2" not in [row["source"] for row in project.review()]
        project.confirm("SW-3", ALARMS, by="Ben")
    assert [each.by for each in read_decisions(other)] == ["Ben"]
    assert stored_incubator.links("SW-2")[SENSORS] == stored_incubator.links("SW-3")[ALARMS] == "confirmed"


def test_a_script_that_runs_twice_adds_no_line(incubator):
    with incubator.project.reviewing() as review:
        assert review.confirm("SW-2", SENSORS) == review.confirm("SW-2", SENSORS)
    assert len(read_decisions(incubator.path)) == 1


def test_decisions_go_to_the_repository_from_any_working_folder(incubator, tmp_path, monkeypatch):
    incubator.build()
    monkeypatch.chdir(write(tmp_path / "elsewhere", {"tracegraph.toml": ""}))
    with Project(*incubator.graph) as project:
        project.confirm("SW-2", SENSORS)
    assert len(read_decisions(incubator.path)) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("confirm", "SW-2", "nowhere.py"), "nothing called nowhere.py"),
        (("confirm", "SW-2", "SW-2"), "Both ends are"),
        (("confirm", "SW-2", SENSORS, "--kind", "likes"), "no kind of link"),
        (("undo", "SW-2", SENSORS), "No decision stands"),
        (("undo", "SW-2"), "Name both ends"),
    ],
)
def test_a_bad_decision_writes_nothing(incubator, run, arguments, message):
    assert message in run(*arguments, status=2).output
    assert incubator.git("status", "--short") == ""


def test_a_killed_review_keeps_every_decision_that_it_acknowledged(incubator):
    script = (
        "import os, tracegraph\n"
        "with tracegraph.Project().reviewing() as review:\n"
        f"    review.confirm('SW-2', '{SENSORS}')\n"
        "    os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -9
    incubator.build()
    assert incubator.links("SW-2")[SENSORS] == "confirmed"


@pytest.fixture
def fill_disk():
    """No file may grow past a size, which fails a write part of the way as a full disk does."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)

    def during(size, action):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            action()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return during


def test_a_full_disk_leaves_the_file_as_it_was(tmp_path, fill_disk):
    record(tmp_path, line(1))
    held = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(TracegraphError, match="not recorded; the earlier ones are safe"):
        fill_disk(len(held) + 20, lambda: record(tmp_path, line(2)))
    assert (tmp_path / FILE_NAME).read_bytes() == held


def test_a_decision_is_kept_when_the_graph_has_no_room(incubator, fill_disk):
    with pytest.raises(TracegraphError, match="decisions are safe"):
        fill_disk(2000, lambda: incubator.project.confirm("SW-2", SENSORS))
    assert incubator.links("SW-2")[SENSORS] == "predicted"
    assert standing(incubator.project) == [("confirm", "Requirement:SW-2", "Ada Park")]


def test_a_line_cut_off_anywhere_harms_no_other(tmp_path):
    record(tmp_path, line(1), line(2, reason="Geprüft"))
    whole = (tmp_path / FILE_NAME).read_bytes()
    for length in range(whole.index(b"\n"), len(whole) - 1):
        write(tmp_path, {FILE_NAME: whole[:length]})
        record(tmp_path, line(3))
        assert read_decisions(tmp_path) == [line(1), line(3)]


def test_a_file_name_that_is_not_utf8_and_a_key_of_a_later_release_are_read(tmp_path):
    values = {"format": 1, **vars(line(1)), "target": "CodeElement:caf\udce9.py", "by": "\udce9", "later": 1}
    write(tmp_path, {FILE_NAME: json.dumps(values) + "\n"})
    assert [(each.target, each.by) for each in read_decisions(tmp_path)] == [(values["target"], values["by"])]


def test_the_file_reads_the_same_after_editors_and_unresolved_merges(tmp_path):
    decisions = [line(1, reason="a\u2028b\nc"), line(2)]
    record(tmp_path, *decisions)
    one, two, _ = (tmp_path / FILE_NAME).read_text().split("\n")
    write(tmp_path, {FILE_NAME: f"\ufeff<<<<<<< HEAD\r\n{two}\r\n=======\r\n{one}\r\n>>>>>>> ben\r\n\r\n{two}"})
    assert read_decisions(tmp_path) == decisions
    assert digest_of(decisions) == digest_of(decisions[::-1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "has format 3, and this Tracegraph reads up to 2. Upgrade"),
        ({"verdict": "maybe"}, "line 2, is no decision: 'verdict' cannot be \"maybe\""),
        ({"source": "1"}, "line 2.*'source'"),
        ({"commit": "--output=x"}, "line 2.*'commit'"),
        ({"id": None}, "line 2.*'id' cannot be null"),
        ({"by": 7}, "line 2.*'by' cannot be 7"),
        ({"replaces": "1"}, "line 2.*'replaces' must be a list of ids"),
        ({"project": {"name": "a"}}, "line 2.*'project' needs a name"),
        ({"at": "2024-01-01"}, "line 2.*no time zone"),
        ({"by": "Eve"}, "line 2.*another line has the id"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(tmp_path, change, message):
    record(tmp_path, line(1))
    good = (tmp_path / FILE_NAME).read_text()
    write(tmp_path, {FILE_NAME: good + json.dumps(json.loads(good) | change) + "\n"})
    with pytest.raises(TracegraphError, match=message):
        read_decisions(tmp_path)


@given(st.lists(st.sampled_from(["confirm", "reject", "undo"]), max_size=12), st.randoms())
def test_undo_works_as_a_stack_whatever_the_clocks_and_the_order_of_lines(verdicts, chance):
    lines, stack = [], []
    for number, verdict in zip(chance.sample(range(60), len(verdicts)), verdicts, strict=True):
        lines.append(line(number, verdict, replaces=tuple(each.id for each in stack[-1:])))
        stack = stack[:-1] if verdict == "undo" else [*stack, lines[-1]]
    chance.shuffle(lines)
    assert in_force(lines) == stack[-1:]


def test_a_copy_keeps_its_own_decisions_however_large_a_further_repository_is(incubator, tmp_path, monkeypatch):
    Repository(tmp_path / "library").commit("Begin", {f"part{number}.py": "size = 1\n" for number in range(30)})
    incubator.edit("tracegraph.toml", "links =", 'repos = "../library"\nlinks =')
    monkeypatch.setenv("TRACEGRAPH_ALLOW_OUTSIDE", str(tmp_path / "library"))
    incubator.build()
    monkeypatch.chdir(copy := shutil.copytree(incubator.path, tmp_path / "copy"))
    with Project(copy / ".tracegraph", "incubator") as project:
        project.confirm("SW-2", SENSORS)
    assert (len(read_decisions(copy)), read_decisions(incubator.path)) == (1, [])
