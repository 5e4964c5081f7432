"""A project stays itself when its folder moves, and apart from the others in its repository."""

import json
import shutil

import pytest

from tests.repositories import Repository, write
from tracegraph import Project, TracegraphError

SPEC = "id,text\nR-1,The pump shall stop.\nR-2,The alarm shall sound.\n"
FILES = {"spec.csv": SPEC, "pump.py": "def stop(leak, level):\n    return leak and level > 3\n"}


@pytest.fixture(autouse=True)
def _without_models(monkeypatch):
    """No guessed link matters here."""
    monkeypatch.setattr("tracegraph.jobs.learning.relink", lambda draft: None)


def findings(project):
    return {f"{row['rule']} {row['subject']}" for row in project.check().rows if row["new"]}


def confirmed(project):
    return sorted(project.tables()["TRACES"].filter(origin="confirmed").select("source", "target").rows())


@pytest.mark.parametrize("where", ["inside", "outside", "neo4j"])
def test_a_renamed_checkout_keeps_its_project_and_its_sources(tmp_path, monkeypatch, name, request, where):
    graph = {"inside": None, "outside": tmp_path / "graph"}.get(where) or None
    graph = request.getfixturevalue("neo4j_url") if where == "neo4j" else graph
    repository = Repository(tmp_path / name)
    repository.commit(f"Begin {name}", FILES)
    monkeypatch.chdir(repository.path)
    with Project(graph) as project:
        project.build(requirements="spec.csv")
        before = findings(project)
    monkeypatch.chdir(repository.path.rename(tmp_path / f"{name}-renamed"))
    for step in (
        lambda project: None,
        lambda project: project.ingest("requirements", "spec.csv"),
        *[Project.build] * 2,
    ):
        with Project(graph) as project:
            step(project)
            assert (project.name, findings(project)) == (name, before)
    assert "unverified R-1" in before


@pytest.mark.parametrize("in_git", [True, False])
def test_a_copy_with_its_graph_answers_for_itself(tmp_path, monkeypatch, in_git):
    monkeypatch.chdir(write(tmp_path / "one", FILES))
    if in_git:
        Repository(tmp_path / "one").commit("Begin")
    Project().build(requirements="spec.csv")
    monkeypatch.chdir(write(shutil.copytree(tmp_path / "one", tmp_path / "two"), {"spec.csv": f"{SPEC}R-3,More.\n"}))
    with pytest.raises(TracegraphError, match=r"spec\.csv"):
        Project().check()
    Project().build()
    assert "unverified R-3" in findings(Project())


def test_a_name_in_the_settings_keeps_the_remembered_sources(repository, monkeypatch):
    repository.commit("Begin", FILES)
    monkeypatch.chdir(repository.path)
    Project().build(requirements="spec.csv")
    repository.commit("Name it", {"tracegraph.toml": 'project = "pump"'})
    assert (Project().build().project, "unverified R-1" in findings(Project())) == ("pump", True)


@pytest.mark.parametrize("in_git", [("ada", "ben"), ("ada",), ("ben",), ()])
def test_another_folder_of_the_same_name_does_not_replace_a_project(tmp_path, in_git):
    one, other = (write(tmp_path / owner / "app", FILES) for owner in ("ada", "ben"))
    for owner in in_git:
        Repository(tmp_path / owner / "app").commit(f"By {owner}")
    Project(tmp_path / "graph").build(one)
    with pytest.raises(TracegraphError, match="another repository"):
        Project(tmp_path / "graph").build(other)


def test_a_renamed_folder_without_git_keeps_its_project(tmp_path, monkeypatch, location, name):
    files = FILES | {f"{name}-{number}.md": "Text" for number in range(3)}
    monkeypatch.chdir(write(tmp_path / name, files))
    with Project(location) as project:
        project.build(requirements="spec.csv")
    monkeypatch.chdir((tmp_path / name).rename(tmp_path / f"{name}-renamed"))
    with Project(location) as project:
        assert (project.build().project, "unverified R-1" in findings(project)) == (name, True)


def test_an_unrelated_checkout_with_the_same_file_names_is_no_copy(tmp_path, monkeypatch):
    here, there = Repository(tmp_path / "here"), Repository(tmp_path / "there")
    here.commit("Here", FILES), there.commit("There", FILES | {"pump.py": "def halt(): ..."})
    monkeypatch.chdir(here.path)
    with Project() as project:
        project.build(there.path, requirements=there.path / "spec.csv")
        project.confirm("R-1", "halt")
        assert "unverified R-1" in findings(project)
    assert [path.parent for path in tmp_path.glob("*/tracegraph-decisions.jsonl")] == [there.path]


def test_a_baseline_does_not_excuse_the_failure_of_another_target(repository, monkeypatch):
    report = '<testsuite><testcase name="t" requirement="R-1"><failure/></testcase></testsuite>'
    repository.commit("Begin", FILES | {"arm/a.xml": report, "x86/A.XML": report})
    monkeypatch.chdir(repository.path)
    for target in ("arm", "x86"):
        Project(name=target).build(requirements="spec.csv", tests=target)
    Project(name="arm").check(update_baseline=True)
    assert ("failing R-1" in findings(Project(name="x86")), findings(Project(name="arm"))) == (True, set())


@pytest.fixture(params=["own settings", "own folders", "own requirements"])
def pair(request, repository, monkeypatch):
    """Builds and opens either of two projects that have the same ids and the same code."""
    files = {f"{part}/{path}": text for part in "ab" for path, text in FILES.items()}
    files["b/spec.csv"] = SPEC.replace("pump shall stop", "door shall open")
    if request.param == "own settings":
        files |= {f"{part}/tracegraph.toml": 'requirements = "spec.csv"' for part in "ab"}
    repository.commit("Begin", files)

    def opened(part):
        monkeypatch.chdir(repository.path / part if request.param == "own settings" else repository.path)
        if request.param == "own settings":
            (project := Project()).build()
        else:
            project = Project(None, part)
            project.build(part if request.param == "own folders" else ".", requirements=f"{part}/spec.csv")
        return project

    return opened


def test_two_projects_share_no_decision_and_no_baseline(pair):
    a = pair("a")
    a.confirm("R-1", "a/pump.py::stop"), a.confirm("R-1", "R-2")
    a.check(update_baseline=True)
    b = pair("b")
    assert (confirmed(b), b.decisions(), "unverified R-1" in findings(b)) == ([], [], True)
    b.check(update_baseline=True)
    assert confirmed(pair("a")) == [("R-1", "R-2"), ("R-1", "a/pump.py::stop")]
    assert findings(pair("a")) == findings(pair("b")) == set()


@pytest.mark.parametrize("pair", ["own settings"], indirect=True)
def test_files_at_the_top_that_name_no_project_go_on_working(pair, repository):
    a = pair("a")
    a.confirm("R-1", "a/pump.py::stop"), a.confirm("R-1", "R-2")
    a.check(update_baseline=True)
    for name in ("tracegraph-decisions.jsonl", "tracegraph-baseline.json"):
        text = (repository.path / "a" / name).read_text()
        values = map(json.loads, text.splitlines() if name.endswith("l") else [text])
        lines = (json.dumps({key: value for key, value in each.items() if key != "project"}) for each in values)
        repository.commit("As the first release wrote them", {f"a/{name}": None, name: "\n".join(lines) + "\n"})
    assert (confirmed(pair("b")), pair("b").suspect()) == ([], [])
    assert (len(confirmed(pair("a"))), findings(pair("a"))) == (2, set())
    repository.commit("Change both ends", {"a/spec.csv": SPEC.replace("shall", "may")})
    assert [row["changed"] for row in pair("a").suspect()] == ["R-1", "R-1", "R-2"]
    pair("a").undo("R-1", "R-2")
    assert confirmed(pair("a")) == [("R-1", "a/pump.py::stop")]


def test_decisions_and_the_baseline_hold_under_another_name_and_after_a_move(repository, monkeypatch):
    settings = 'requirements = "spec.csv"\nexclude = "gen/*.py"\n[[exempt]]\nids = "tools/*"\nreason = "Not shipped."'
    files = FILES | {"tracegraph.toml": settings, "gen/x.py": "x = 1", "tools/y.py": "y = 1"}
    repository.commit("Begin", {f"a/{path}": text for path, text in files.items()})
    monkeypatch.chdir(repository.path / "a")
    with Project() as project:
        project.build()
        project.confirm("R-1", "stop")
        assert findings(project) == {"unimplemented R-2", "unverified R-1", "unverified R-2"}
        project.check(update_baseline=True)
    repository.commit("Decide")
    repository.git("mv", "a", "moved")
    repository.commit("Move")
    for name in (None, "pull-request-7"):
        with Project(None, name) as project:
            project.build()
            assert (confirmed(project), findings(project)) == ([("R-1", "moved/pump.py::stop")], set())


def test_a_question_needs_no_git(repository, monkeypatch):
    repository.commit("Begin", FILES)
    monkeypatch.chdir(repository.path)
    Project().build(), Project(name="other").build()
    monkeypatch.setenv("PATH", "")
    assert Project().show("stop").id == "pump.py::stop"
