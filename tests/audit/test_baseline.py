import json

import pytest

from tests.repositories import write
from tracegraph import Project

SPARE = "def spare(level):\n    total = level * 3\n    return total + level // 7\n"
FILES = {
    "r.csv": "id,text,Verification method\nR-1,The pump shall stop.,Test\nR-2,The fan shall run.,Test and analysis\n",
    "pump.py": "LIMIT = 3\n\n# @satisfies R-1, R-2\ndef stop(level):\n    return level > LIMIT\n\n" + SPARE,
    "tests/test_pump.py": "# @verifies R-1\ndef test_low(): pass\n# @verifies R-1\ndef test_high(): pass\n"
    "# @verifies R-2\ndef test_fan(): pass\n",
    "tracegraph.toml": 'requirements = "r.csv"\ntests = "junit.xml"\n',
}


def report(**endings):
    cases = (
        f'<testcase classname="tests.test_pump" name="test_{name}">{endings.get(name, "")}</testcase>'
        for name in ("low", "high", "fan")
    )
    return {"junit.xml": f"<testsuite>{''.join(cases)}</testsuite>"}


@pytest.fixture
def failing(repository, monkeypatch):
    """Commits a change, and gives what `check` then fails on."""
    repository.commit("Begin", FILES | report(low="<failure/>"))
    monkeypatch.chdir(repository.path)

    def after(files=None, **options):
        if files:
            repository.commit("Change", files)
        with Project() as project:
            project.build(facts_only=True)
            return {f"{row['rule']} {row['subject']}" for row in project.check(**options).rows if row["new"]}

    return after


def test_a_baseline_accepts_no_further_fault_of_the_same_rule(failing):
    assert failing(update_baseline=True) == set()
    assert failing(report(low="<failure/>", high="<failure/>")) == {"failing R-1"}
    assert failing(since="HEAD^") == {"failing R-1"}
    assert failing(report(low="<failure/>", high="<skipped/>")) == {"unverified R-1"}
    untagged = FILES["tests/test_pump.py"].replace("# @verifies R-2\n", "")
    assert failing(report(low="<failure/>") | {"tests/test_pump.py": untagged}) == {"unverified R-2"}


def test_a_baseline_accepts_a_stale_result_until_other_code_changes(failing):
    code = FILES["pump.py"].replace("level > LIMIT", "level >= LIMIT")
    assert failing({"pump.py": code}, update_baseline=True) == set()
    assert failing({"pump.py": f"# Pumps.\n\n{code}"}) == set()
    assert failing({"pump.py": code.replace("LIMIT = 3", "LIMIT = 300")}) == {"stale R-1", "stale R-2"}


def test_an_untraced_function_stays_accepted_when_it_is_renamed_or_moved(failing):
    failing(update_baseline=True)
    renamed = SPARE.replace("spare", "extra")
    assert failing({"pump.py": FILES["pump.py"].replace(SPARE, renamed)}, rules=["untraced"]) == set()
    assert failing(since="HEAD^", rules=["untraced"]) == set()
    more = {"pump.py": FILES["pump.py"].replace(SPARE, ""), "more.py": f"# @satisfies R-2\ndef run(): pass\n{renamed}"}
    assert failing(more, rules=["untraced"]) == set()
    assert failing({"more.py": more["more.py"] + "def other(): pass\n"}, rules=["untraced"]) == {
        "untraced more.py::other"
    }


def test_an_entry_of_the_first_release_accepts_the_whole_gap(failing, repository):
    findings = ["failing R-1", "unverified R-2", "untraced pump.py"]
    write(repository.path, {"tracegraph-baseline.json": json.dumps({"format": 1, "findings": findings})})
    assert failing() == set()


def test_a_change_that_rejects_the_link_to_a_failed_test_is_pointed_out(failing, repository):
    failing()
    with Project() as project:
        project.reject("R-1", "test_low", by="Ada")
        repository.commit("Reject", {})
        assert "reject, undo or dismiss something: 1" in project.check(since="HEAD^").warnings[0]
