import pytest

from tests.service.conftest import serving
from tracegraph import Project


@pytest.fixture
def graph(repository, tmp_path):
    """A graph with one suspect link."""
    repository.commit("Begin", {"a.py": "def total():\n    return 1\n", "a.md": "# Totals\n"})
    graph = str(tmp_path / "graph"), "p"
    with Project(*graph) as project:
        for kind in ("code", "history", "docs"):
            project.ingest(kind, repository.path)
        project.confirm("a.md#totals", "a.py::total", by="Ada")
        repository.commit("Count twice", {"a.py": "def total():\n    return 2\n"})
        for kind in ("code", "history"):
            project.ingest(kind, repository.path)
    return graph


def test_the_worker_finds_the_same_links_and_imports_nothing_from_the_working_folder(graph, tmp_path, monkeypatch):
    (working := tmp_path / "working").mkdir()
    for name in ("pickle", "polars", "tracegraph"):
        (working / f"{name}.py").write_text("raise SystemExit('Imported from the working folder.')\n")
    monkeypatch.chdir(working)
    with serving(graph) as client:
        found = client.get("/api/overview/suspect").json()
        assert found == client.get("/api/suspect").json()
    assert [row["subject"] for row in found["rows"]] == ["Count twice"]


def test_an_error_in_the_worker_reaches_the_client_and_is_not_kept(graph, repository):
    decisions = repository.path / "tracegraph-decisions.jsonl"
    sound = decisions.read_text()
    with serving(graph) as client:
        decisions.write_text("not a decision\n")
        refused = client.get("/api/overview/suspect")
        assert (refused.status_code, refused.json()) == (400, client.get("/api/suspect").json())
        decisions.write_text(sound)
        assert len(client.get("/api/overview/suspect").json()["rows"]) == 1
