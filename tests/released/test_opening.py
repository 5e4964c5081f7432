"""What a release stored opens whole. `record.py` made each archive here with that release; never make one again."""

import json
import tarfile
from datetime import datetime
from pathlib import Path

import pytest

from tests.released.record import MADE_UP_SECRETS
from tests.repositories import Repository
from tests.test_secrets import stored_bytes
from tracegraph import Project

RELEASES = sorted(Path(__file__).parent.glob("*.tar.xz"))
FORMS = ("html", "xlsx", "csv", "json")


def restore(driver, dump, name):
    def values(properties):
        timed = {key: datetime.fromisoformat(v["time"]) for key, v in properties.items() if isinstance(v, dict)}
        return properties | timed

    for label, properties in dump["nodes"]:
        driver.execute_query(f"CREATE (n:{label}) SET n = $all", all=values(properties) | {"project": name})
    for kind, source_label, source, target_label, target, properties in dump["edges"]:
        ends = f"(a:{source_label} {{project: $name, id: $a}}), (b:{target_label} {{project: $name, id: $b}})"
        cypher = f"MATCH {ends} CREATE (a)-[r:{kind}]->(b) SET r = $all"
        driver.execute_query(cypher, name=name, a=source, b=target, all=values(properties))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name.partition(".")[0])
def folder(request, tmp_path, monkeypatch):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path / "released", filter="data")
    monkeypatch.chdir(tmp_path / "released" / "incubator")
    monkeypatch.setenv("TRACEGRAPH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "released"


@pytest.fixture(params=["embedded", "neo4j"])
def opened(request, folder, name):
    """The project, and what the release answered about it."""
    target = ()
    if request.param == "neo4j":
        restore(request.getfixturevalue("driver"), json.loads((folder / "neo4j.json").read_text()), name)
        target = (request.getfixturevalue("neo4j_url"), name)
    with Project(*target) as project:
        yield project, json.loads((folder / "answers.json").read_text())[request.param]


def confirmed(project):
    cypher = "MATCH (a {project: $project})-[r:TRACES {origin: 'confirmed'}]->(b) RETURN a.id AS a, b.id AS b"
    return {(row["a"], row["b"]) for row in project.query(cypher)}


def assert_decisions_stand(project, said):
    links = {(row["source"], row["target"]) for row in said["tables"]["TRACES"] if row["origin"] == "confirmed"}
    assert confirmed(project) == links != set()
    assert project.decisions() == [row | {"reference": None} for row in said["decisions"]]
    assert project.suspect() == said["suspect"] == []


def test_the_graph_the_decisions_and_the_matrices_open_as_they_were(opened, folder):
    project, said = opened
    for name, rows in said["tables"].items():
        now = json.loads(project.tables()[name].write_json())
        assert [{key: row[key] for key in old} for old, row in zip(rows, now, strict=True)] == rows, name
    assert project.show("door_alarm").nearest
    added = "MATCH (r:Requirement {project: $project}) WHERE r.attributes IS NOT NULL RETURN r.id"
    assert project.unread() == project.query(added) == []
    assert_decisions_stand(project, said)
    for form in FORMS:
        assert project.matrix(since=folder / f"matrix.{form}").changes == [], form


def test_the_next_build_keeps_every_decision_and_the_baseline_and_purges_the_secrets(opened, folder, tmp_path):
    project, said = opened
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "parsed.sqlite").write_text(MADE_UP_SECRETS[1])
    assert all(secret in json.dumps(said["tables"]) for secret in MADE_UP_SECRETS)
    project.build()
    assert_decisions_stand(project, said)
    checked = project.check()
    errors = [row for row in checked.rows if row["level"] == "error"]
    assert (checked.passed, len(errors), checked.settled) == (True, 12, ["untraced mine.sh"])
    assert b"canary" not in stored_bytes(project, tmp_path / "cache", tmp_path)

    code = Path("incubator/upload.py")
    Repository(Path.cwd()).commit("Another", {code: code.read_text().replace(MADE_UP_SECRETS[1], "canary2nut")})
    project.build()
    assert {row["changed"] for row in project.suspect()} == {"incubator/upload.py::upload"}


def test_a_renamed_checkout_goes_on_with_the_released_graph(folder, monkeypatch):
    settings = Path("tracegraph.toml")
    settings.write_text(settings.read_text().replace('project = "incubator"', ""))
    monkeypatch.chdir(Path.cwd().rename(folder / "renamed"))
    with Project() as project:
        assert project.build().project == "incubator"


def test_a_build_names_the_other_projects_that_are_not_purged_yet(folder):
    with Project(name="parts") as project:
        assert "until each is built again: 1 (incubator)" in project.build("parts").notes[-1]
