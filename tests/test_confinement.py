"""A repository's own files reach nothing outside it. Every file here is the test's own."""

import pytest

from tests.repositories import write
from tracegraph import Project, TracegraphError

OUTSIDE = {"private/a.md": "# Diary\n", "private/r.csv": "id,text\nR-1,Mine.\n"}


@pytest.fixture
def private(repository, tmp_path, monkeypatch):
    monkeypatch.chdir(repository.path)
    (repository.path / "linked.csv").symlink_to(tmp_path / "private/r.csv")
    return write(tmp_path, OUTSIDE) / "private"


@pytest.mark.parametrize(
    "setting",
    [
        'docs = "../private"',
        'docs = "wiki=HOME/private/a.md"',
        'requirements = "~/private/r.csv"',
        'requirements = "linked.csv"',
        *(f'{kind} = "../private"' for kind in ("issues", "links", "tests", "repos", "encoder")),
        'links = ".git/config"',
        'requirements = "secrets.txt"',
    ],
)
def test_checked_in_settings_are_refused_with_the_way_to_allow_them(repository, private, setting, run, monkeypatch):
    monkeypatch.setenv("HOME", str(private.parent))
    repository.commit("Begin", {"tracegraph.toml": setting.replace("HOME", str(private.parent))})
    write(repository.path, {"secrets.txt": "Mine."})
    said = run("build", status=2).output
    assert "--allow-outside" in said and "TRACEGRAPH_ALLOW_OUTSIDE" in said
    assert not list(repository.path.glob(".tracegraph/generation-*"))


def test_the_user_allows_a_place_by_an_option_a_variable_or_settings_of_their_own(
    repository, private, run, monkeypatch
):
    repository.commit("Begin", {"a.txt": ""})
    write(repository.path, {"tracegraph.toml": 'docs = "../private"'})
    assert "1 Doc" in run("build").output
    repository.commit("Share the settings")
    run("build", status=2)
    run("--allow-outside", private / "r.csv", "build", status=2)
    run("--allow-outside", private, "build")
    run("build", status=2)
    monkeypatch.setenv("TRACEGRAPH_ALLOW_OUTSIDE", f"/nowhere:{private.parent}")
    run("build")


def test_a_checked_in_link_does_not_take_an_option_outside(repository, private, run):
    repository.commit("Begin")
    assert "checked-in link" in run("build", "--requirements", "linked.csv", status=2).output
    repository.git("rm", "--cached", "linked.csv")
    assert "1 Requirement" in run("build", "--requirements", "linked.csv").output


def test_a_checked_in_rule_reads_and_writes_no_file(repository, private, run):
    for cypher in (f"LOAD FROM '{private}/r.csv' RETURN *", f"COPY (RETURN 1) TO '{private}/r.csv'"):
        repository.commit("Rule", {"tracegraph.toml": f'[[rules]]\nname = "mine"\ncypher = "{cypher}"'})
        run("build")
        assert "may only read the graph" in run("check", status=2).output
        assert "may only read the graph" in run("query", cypher, status=2).output
    assert (private / "r.csv").read_text() == OUTSIDE["private/r.csv"]


def test_a_checked_in_graph_and_a_linked_baseline_are_not_used(repository, private, run):
    (repository.path / "tracegraph-baseline.json").symlink_to(private / "new.json")
    repository.commit("Begin")
    run("build")
    assert "symbolic link" in run("check", "--update-baseline", status=2).output
    assert not (private / "new.json").exists()
    repository.git("add", "--force", ".tracegraph")
    for step in (Project.build, Project.link, Project.check):
        with pytest.raises(TracegraphError, match="is checked in"):
            step(Project())
    run("--graph", ".tracegraph", "build")
