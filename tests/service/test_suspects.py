from tests.service.conftest import serving
from tracegraph import Project


def test_the_worker_finds_the_same_links_and_imports_nothing_from_the_working_folder(
    suspect_graph, tmp_path, monkeypatch
):
    (working := tmp_path / "working").mkdir()
    for name in ("pickle", "polars", "tracegraph"):
        (working / f"{name}.py").write_text("raise SystemExit('Imported from the working folder.')\n")
    monkeypatch.chdir(working)
    with serving(suspect_graph) as client:
        found = client.get("/api/overview/suspect").json()
        assert found == client.get("/api/suspect").json()
    assert [row["subject"] for row in found["rows"]] == ["Count twice"]


def test_an_error_in_the_worker_reaches_the_client_and_is_not_kept(suspect_graph, repository):
    decisions = repository.path / "tracegraph-decisions.jsonl"
    sound = decisions.read_text()
    with serving(suspect_graph) as client:
        decisions.write_text("not a decision\n")
        refused = client.get("/api/overview/suspect")
        assert (refused.status_code, refused.json()) == (400, client.get("/api/suspect").json())
        decisions.write_text(sound)
        assert len(client.get("/api/overview/suspect").json()["rows"]) == 1


def test_a_link_is_not_confirmed_on_code_that_was_built_after_it_was_shown(suspect_graph, repository):
    with serving(suspect_graph) as client, Project(*suspect_graph) as project:
        [row] = client.get("/api/review?suspect=true").json()["rows"]
        assert row["diff"] == " def total():\n-    return 1\n+    return 2"
        decision = {"verdict": "confirm", "a": row["source"], "b": row["target"], "sources": row["sources"]}
        repository.commit("Count thrice", {"a.py": "def total():\n    return 3\n"})
        project.ingest("code", repository.path)
        assert "Load it again" in client.post("/api/decisions", json=decision).text
        [row] = client.get("/api/review?suspect=true").json()["rows"]
        assert client.post("/api/decisions", json=decision | {"sources": row["sources"]}).status_code == 200
