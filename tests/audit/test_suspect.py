import shutil

import pytest

from tests.audit.conftest import Incubator
from tests.repositories import write
from tracegraph.audit.records import is_record
from tracegraph.graph.refs import Ref

ALARMS, DOOR = "incubator/alarms.py", "incubator/alarms.py::door_alarm"
SECTION = "docs/manual.md#the-door-alarm"


def found(incubator, origin=None):
    incubator.build()
    rows = (row for row in incubator.project.suspect() if origin in (None, row["origin"]))
    return {(row["source"], row["target"], row["change"], row["commit"]) for row in rows}


def test_a_change_makes_links_suspect_until_somebody_looks(incubator):
    incubator.project.confirm("SW-4", DOOR)
    incubator.change(ALARMS, "set_point + 2", "set_point + 3")
    culprit = incubator.change(ALARMS, ">= 30", ">= 45")
    incubator.git("mv", "incubator/sensors.py", "incubator/probes.py")
    incubator.change(ALARMS, "seconds_open >= 45", "(\n        seconds_open>=45\n    )  # Longer")
    assert found(incubator) == {("SW-4", DOOR, "changed", culprit), (SECTION, DOOR, "changed", culprit)}
    incubator.project.confirm("SW-4", DOOR)
    incubator.edit("docs/manual.md", "30 seconds", "45 seconds")
    assert found(incubator) == set()


def test_reformatting_raises_nothing_and_clears_nothing(incubator):
    incubator.project.confirm("SW-4", ALARMS)
    incubator.edit("spec/software.csv", "The door alarm shall", "The  door alarm  shall")
    incubator.edit(ALARMS, "(seconds_open):", "(\n    seconds_open,\n):")
    incubator.change(ALARMS, "    ", "\t")
    assert found(incubator) == set()
    culprit = incubator.change(ALARMS, ">= 30", ">= 45")
    incubator.change("docs/manual.md", "is open. ", "is open.\n")
    assert found(incubator, "salient") == {(SECTION, DOOR, "changed", culprit)}


def test_a_changed_requirement_names_its_commit_and_an_edit_the_working_tree(incubator):
    incubator.project.confirm("SW-4", DOOR)
    culprit = incubator.change("spec/software.csv", "30 seconds", "20 seconds")
    incubator.change("spec/software.csv", "three sensor", "five sensor")
    incubator.edit(ALARMS, ">= 30", ">= 20")
    assert found(incubator, "confirmed") == {("SW-4", DOOR, "changed", culprit), ("SW-4", DOOR, "changed", None)}
    assert any("changed in the working tree" in row["message"] for row in incubator.project.suspect())


def test_a_merge_stands_for_its_branch_but_the_commit_on_it_is_named(incubator):
    text, manual = (incubator.path / ALARMS).read_text(), (incubator.path / "docs/manual.md").read_text()
    incubator.merge(
        "Doc first, then code",
        [("Doc", {"docs/manual.md": manual.replace("30", "40")}), ("Code", {ALARMS: text.replace("30", "40")})],
    )
    assert found(incubator) == set()
    _, commits = incubator.merge("Code alone", [("Code", {ALARMS: text.replace("30", "50")}), ("More", {"a.txt": ""})])
    assert found(incubator) == {(SECTION, DOOR, "changed", commits[0])}


def test_a_change_that_was_reverted_raises_nothing(incubator):
    incubator.project.confirm("SW-4", DOOR)
    incubator.change(ALARMS, ">= 30", ">= 45")
    incubator.change(ALARMS, ">= 45", ">= 30")
    assert found(incubator) == set()


def test_deleting_a_functions_last_line_is_a_change(incubator):
    incubator.edit("docs/manual.md", "30 seconds", "half a minute")
    incubator.change(ALARMS, "return seconds_open >= 30\n", "print(1)\n    print(2)\n")
    culprit = incubator.change(ALARMS, "    print(2)\n", "")
    assert found(incubator) == {(SECTION, DOOR, "changed", culprit)}


def test_what_is_removed_is_reported_for_links_and_for_docs_but_not_for_records(incubator):
    write(
        incubator.path,
        {
            "CHANGELOG.md": "# 1.0\n\nAdd `door_alarm()`.",
            "docs/adr/0001-alarms.md": "# Alarms\n\nWe call `door_alarm()`.",
            "docs/faq.md": "# Doors\n\n`door_alarm()` was removed.\n\n# Other\n\nCall `not_ours()`, `json.dumps()`.",
        },
    )
    with incubator.project.reviewing() as review:
        review.confirm("SW-4", DOOR)
        review.confirm("SW-5", "RunLog")
    incubator.commit("Write")
    incubator.edit("incubator/run_log.py", "export_csv", "as_text")
    incubator.edit("spec/software.csv", "SW-5,Export the log", "SW-7,Something else")
    culprit = incubator.commit("Drop", {ALARMS: (incubator.path / ALARMS).read_text().partition("\n\n\n")[0]})
    assert found(incubator) == {
        ("SW-4", DOOR, "removed", culprit),
        ("SW-5", "incubator/run_log.py::RunLog", "removed", culprit),
        ("SW-5", "incubator/run_log.py::RunLog", "changed", culprit),
        (SECTION, DOOR, "removed", culprit),
        ("docs/manual.md#saving-a-run", "incubator/run_log.py::RunLog.export_csv", "removed", culprit),
    }
    assert (DOOR, "confirmed") in [(r["target"], r["origin"]) for r in incubator.project.matrix().rows if r["suspect"]]
    incubator.project.undo("SW-4", DOOR)
    assert "SW-4" not in [row["source"] for row in incubator.project.suspect()]


def test_a_plain_folder_has_suspects_without_commits(incubator):
    (incubator.path / ".git").rename(incubator.path.parent / "git")
    incubator.build()
    incubator.project.confirm("SW-4", DOOR)
    incubator.edit(ALARMS, ">= 30", ">= 45")
    assert found(incubator) == {("SW-4", DOOR, "changed", None)}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *(
            (name, True)
            for name in ("CHANGES.rst#a", "docs/news.rst", "doc/releaseNotes.md", "docs/release-notes/2.md")
        ),
        *((name, True) for name in ("docs/decisions/3-x.md", "ADR-7-x.md", "README.md#changelog", "wiki:HISTORY.md")),
        *((name, False) for name in ("docs/exchanges.md", "docs/history-api.md", "docs/steps/a.md", "a.md#versioning")),
        *((name, False) for name in ("docs/deps/a.md", "README.md#v8-engine", "docs/cli.md#history")),
    ],
)
def test_which_documents_are_records(name, expected):
    assert is_record(Ref.of("Doc", name)) == expected


def test_a_section_about_a_large_class_answers_only_for_the_members_that_it_names(incubator):
    log, section = "incubator/run_log.py", "docs/manual.md#saving-a-run"
    incubator.guesses = [("TRACES", f"Doc:{section}", f"{log}::RunLog", "salient", "documents", 0.9)]
    incubator.change(log, "    def add_sample", "\n" * 200 + "    def add_sample")
    incubator.change(log, "append((time, temperature))", "append([time, temperature])")
    # The latest change has notes of its own, so each time it is one that only reformats.
    incubator.change(ALARMS, ">= 30", ">=30")
    assert found(incubator) == set()
    culprit = incubator.change(log, "time,temperature", "time;temperature")
    incubator.change(ALARMS, ">=30", ">= 30")
    assert found(incubator) == {(section, f"{log}::RunLog", "changed", culprit)}


def test_a_namesake_in_the_past_is_not_what_a_doc_means(incubator):
    example = "# Users\n\n```python\nuser = User()\nself.lock.acquire()\nlog(user.email)\n```"
    old = "class Cache:\n    def __init__(self):\n        self.lock = 1\n\ndef log():\n    pass\n"
    incubator.commit(
        "Add", {"docs/users.md": example, "incubator/old.py": old, "examples/a.py": "class User: email = 1"}
    )
    incubator.commit("Drop", {"incubator/old.py": None, "examples/a.py": None})
    assert found(incubator) == set()


def test_a_requirement_in_a_file_of_its_own_names_its_commit_too(incubator):
    incubator.edit("tracegraph.toml", '"spec/software.csv"', '"spec/software.csv", "uc=spec/cases"')
    incubator.commit("Add", {f"spec/cases/UC{n}.txt": f"The operator opens door {n}." for n in (1, 2, 3)})
    incubator.build()
    with incubator.project.reviewing() as review:
        review.confirm("uc:UC1", ALARMS)
        review.confirm("uc:UC2", ALARMS)
    culprit = incubator.commit("Change", {"spec/cases/UC1.txt": "Nobody opens it.", "spec/cases/UC2.txt": None})
    incubator.change("spec/cases/UC1.txt", " opens ", "\nopens\n")
    assert found(incubator) == {("uc:UC1", ALARMS, "changed", culprit), ("uc:UC2", ALARMS, "removed", culprit)}


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_without_history_is_refused_and_not_passed(incubator, tmp_path, monkeypatch, run, option):
    incubator.git("rm", "--quiet", "tracegraph.toml")
    incubator.change(ALARMS, ">= 30", ">= 45")
    incubator.git("config", "uploadpack.allowFilter", "true")
    incubator.git("clone", option, incubator.path.as_uri(), str(tmp_path / "clone"))
    shutil.rmtree(incubator.path)
    monkeypatch.chdir(tmp_path / "clone")
    Incubator(tmp_path / "clone", tmp_path / "clone/.tracegraph", "clone").build()
    assert "lacks its history" in run("check", status=2).output


def test_an_old_file_that_the_clone_lacks_hides_no_later_change(incubator):
    incubator.commit("Add", {"incubator/old.py": "a = 1\n" * 20, "docs/a.md": "# A\n\nCall `not_ours()`."})
    blob = incubator.git("rev-parse", "HEAD:incubator/old.py")
    incubator.commit("Move", {"incubator/old.py": None, "incubator/new.py": "a = 1\n" * 21})
    culprit = incubator.change(ALARMS, ">= 30", ">= 45")
    (incubator.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert found(incubator) == {(SECTION, DOOR, "changed", culprit)}


def test_a_large_file_that_the_clone_lacks_is_not_taken_for_a_lack_of_history(incubator):
    incubator.commit("Add", {"film.bin": "frames"})
    blob = incubator.git("rev-parse", "HEAD:film.bin")
    culprit = incubator.change(ALARMS, ">= 30", ">= 45")
    incubator.commit("Drop", {"film.bin": None})
    (incubator.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    incubator.build()
    assert found(incubator) == {(SECTION, DOOR, "changed", culprit)}


def test_a_rename_that_is_not_committed_hides_no_change_and_removes_nothing(incubator):
    incubator.project.confirm("SW-4", DOOR)
    incubator.git("mv", ALARMS, moved := "incubator/alerts.py")
    incubator.guesses[-1] = tuple(
        str(each).replace(ALARMS, moved) if each == DOOR else each for each in incubator.guesses[-1]
    )
    assert found(incubator) == set()
    incubator.edit(moved, ">= 30", ">= 45")
    assert found(incubator) == {(each, f"{moved}::door_alarm", "changed", None) for each in ("SW-4", SECTION)}


def test_the_baseline_follows_a_rename_and_a_further_change_settles_nothing(incubator):
    def checked(**options):
        incubator.build()
        result = incubator.project.check(["suspect", "untraced"], **options)
        return result.passed, result.settled

    incubator.project.confirm("SW-4", DOOR)
    incubator.commit("More", {"incubator/extra.py": "def spare(): ...\n"})
    incubator.change(ALARMS, ">= 30", ">= 45")
    incubator.guesses.clear()
    assert not checked()[0] and checked(update_baseline=True) == (True, [])
    incubator.git("mv", ALARMS, "incubator/alerts.py")
    incubator.git("mv", "incubator/extra.py", "incubator/spare.py")
    assert checked() == (True, [])
    incubator.commit("Move")
    assert checked() == (True, [])
    incubator.change("incubator/alerts.py", ">= 45", ">= 50")
    assert checked() == (False, [])
