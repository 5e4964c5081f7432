"""Whatever has changed, `check` does not pass on the graph from before."""

import pytest

from tests.repositories import Repository, write, write_lines
from tracegraph import TracegraphError

ISSUE = {"id": "INC-7", "title": "The alarm is late"}


def setting(line):
    return lambda incubator: incubator.edit("tracegraph.toml", "[[exempt]]", f"{line}\n[[exempt]]")


def added(files):
    return lambda incubator: (write(incubator.path, files), incubator.git("add", "--all"))


CHANGES = {
    "another specification": lambda each: each.edit("tracegraph.toml", '"spec/system.csv", ', ""),
    "the order of levels": lambda each: each.edit(
        "tracegraph.toml", '"spec/system.csv", "spec/software.csv"', '"spec/software.csv", "spec/system.csv"'
    ),
    "a kind of source dropped": lambda each: each.edit("tracegraph.toml", 'links = ["spec/links.csv"]', ""),
    "exclude": setting('exclude = ["tests/"]'),
    "columns": setting('[columns]\ntext = "title"'),
    "no settings": added({"tracegraph.toml": None}),
    "a deleted specification": added({"spec/software.csv": None}),
    "a deleted report": added({"reports/junit.xml": None}),
    "a new document": added({"docs/new.md": "# New\n"}),
    "a deleted document": added({"docs/manual.md": None}),
    "a new source file": added({"incubator/fan.py": "speed = 1"}),
    "a file no longer tracked": lambda each: each.git("rm", "--cached", "--quiet", "incubator/sensors.py"),
    "an issue": lambda each: write_lines(each.path / "../issues.jsonl", [ISSUE | {"title": "Other"}]),
    "a commit that names an issue": lambda each: each.commit("Fix INC-7"),
    "a rewritten commit": lambda each: each.git("commit", "--quiet", "--amend", "-m", "Other words"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_check_refuses_after(incubator, change):
    incubator.project.ingest("issues", write_lines(incubator.path / "../issues.jsonl", [ISSUE]))
    assert incubator.project.check(["failing"]).passed
    CHANGES[change](incubator)
    with pytest.raises(TracegraphError, match="since the last build"):
        incubator.project.check(["failing"])


def test_a_source_goes_with_the_setting_that_named_it(incubator):
    CHANGES["a kind of source dropped"](incubator)
    incubator.build()
    assert "links:spec/links.csv" not in incubator.project.tables().sources
    assert incubator.project.check(["failing"]).passed


def test_another_repository_is_watched_too(incubator):
    library = Repository(incubator.path.parent / "library")
    library.commit("Begin", {"a.py": "a = 1"})
    incubator.git("rm", "--cached", "--quiet", "tracegraph.toml")
    setting('repos = "../library"')(incubator)
    for change in (lambda: write(library.path, {"a.py": "a = 2"}), lambda: library.commit("More")):
        incubator.build()
        assert incubator.project.check(["failing"]).passed
        change()
        with pytest.raises(TracegraphError, match="since the last build"):
            incubator.project.check(["failing"])


def test_only_rules_in_cypher_need_a_build_after_a_harmless_commit_or_a_pulled_decision(incubator):
    write(incubator.path, {"scratch.py": "untracked = 1"})
    incubator.project.confirm("SW-3", "overheat_alarm")
    assert incubator.project.check(["draft-has-code"]).passed
    for change, lacking in (
        (lambda: write(incubator.path, {"tracegraph-decisions.jsonl": ""}), "decisions"),
        (lambda: incubator.git("commit", "--quiet", "--allow-empty", "-m", "Nothing"), "commits"),
    ):
        change()
        assert incubator.project.check(["failing"]).passed
        with pytest.raises(TracegraphError, match=f"lacks the latest {lacking}"):
            incubator.project.check(["draft-has-code"])


def test_commits_after_the_build_count_in_their_order(incubator):
    incubator.edit("docs/manual.md", "30 seconds", "half a minute")
    incubator.edit("incubator/alarms.py", ">= 30", ">= 45")
    incubator.build()
    assert incubator.project.check(["suspect"]).rows == []
    for path in ("docs", "incubator"):
        incubator.git("commit", "--quiet", "-m", "Part", path)
    assert [row["path"] for row in incubator.project.check(["suspect"]).rows] == ["docs/manual.md"]


def test_a_sparse_checkout_is_not_passed_for_what_it_lacks(incubator):
    incubator.git("update-index", "--refresh")
    incubator.git("sparse-checkout", "set", "spec", "incubator", "tests", "reports")
    incubator.build()
    with pytest.raises(TracegraphError, match=r"sparse checkout lacks: 1 \(docs/manual\.md"):
        incubator.project.check(["failing"])
    setting('exclude = "docs/"')(incubator)
    incubator.build()
    assert incubator.project.check(["failing"]).passed


def test_a_confirmed_file_that_is_no_longer_tracked_is_not_called_removed(incubator):
    incubator.project.confirm("SW-2", "incubator/sensors.py")
    CHANGES["a file no longer tracked"](incubator)
    incubator.build()
    assert "is untracked or excluded" in incubator.project.suspect()[0]["message"]
