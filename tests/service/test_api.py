import json
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.repositories import write_lines
from tests.service.conftest import serving
from tracegraph import Project
from tracegraph.store import Limits
from tracegraph.store.guard import reading_only


def get(client, path, **values):
    response = client.get(f"/api/{path}", params=values)
    assert response.status_code == 200, response.text
    return response.json()


def query(client, cypher, **body):
    return client.post("/api/query", json={"cypher": cypher, **body})


def test_both_stores_answer_as_the_command_line_does(built, run, shop):
    def printed(*arguments):
        return json.loads(run(*arguments, "--format", "json", graph=built).stdout)

    fix, cypher = shop.fixes["SHOP-5"], "MATCH (i:Issue {project: $project, id: $id}) RETURN i.created_at AS at"
    with serving(built) as client:
        assert get(client, "search", q="voucher")["rows"] == printed("search", "voucher")
        assert get(client, "why", a="SHOP-5", b=fix[:8])["rows"] == printed("why", "SHOP-5", fix)
        assert get(client, "show", id="PriceList")["links"]["rows"] == printed("show", "PriceList")[0]["links"]
        assert get(client, "impact", id="PriceList")["rows"] == printed("impact", "PriceList")
        answer = query(client, cypher, params={"id": "SHOP-5"}).json()
        assert answer["rows"] == printed("query", cypher, "--param", "id=SHOP-5") != []
        assert get(client, "neighbourhood", id="SHOP-5")["nodes"][1]["id"] == fix
        for refused in ("MATCH (n) DETACH DELETE n", f"LOAD CSV FROM 'file://{shop.issues}' AS row RETURN row", "("):
            assert query(client, refused).status_code == 400


def test_it_starts_before_the_graph_answers_during_a_write_and_then_shows_it(location, name, tmp_path):
    def ingest(*titles):
        issues = [{"id": number, "title": title} for number, title in enumerate(titles, 1)]
        with Project(location, name) as project:
            project.ingest("issues", write_lines(tmp_path / "issues.jsonl", issues))

    with serving((location, name)) as client, ThreadPoolExecutor() as pool:
        assert client.get("/api/overview").status_code == query(client, "RETURN 1").status_code == 503
        ingest("Old fault")
        before = get(client, "status")["revision"]
        write = pool.submit(ingest, "Old fault", "New fault")
        while not write.done() or get(client, "status")["revision"] == before:
            assert len(get(client, "search", q="fault")["rows"]) in (1, 2)
            assert not write.done() or write.exception() is None
        assert [row["id"] for row in get(client, "search", q="new")["rows"]] == ["2"]


def test_a_query_has_limits_and_its_values_are_json(workshop):
    with serving(workshop.graph, limits=Limits(seconds=30, rows=3)) as client:
        answer = query(client, "MATCH (n:Issue) RETURN n, sqrt(-1.0) AS nan, date('2024-01-02') AS day").json()
        assert (len(answer["rows"]), answer["truncated"]) == (3, True)
        row = answer["rows"][0]
        assert (row["n"]["_label"], "embedding" in row["n"], row["nan"], row["day"]) == (
            "Issue",
            False,
            None,
            "2024-01-02",
        )
        assert "too large" in query(client, "RETURN repeat('x', 30000000) AS x").json()["detail"]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("show?id=SHOP-404", None, 404),
        ("page?id=../../etc/hostname", None, 404),
        ("neighbourhood?id=README.md", None, 400),
        ("neighbourhood?id=SHOP-1&hide=Bug", None, 400),
        ("neighbourhood?id=SHOP-1&min_score=nan", None, 422),
        ("search", None, 422),
        ("query", "{", 422),
        ("query", '{"cypher": 1}', 422),
        ("query", r'{"cypher": "RETURN $x", "params": {"x": "\ud800"}}', 400),
        ("query", '{"cypher": "RETURN $lost"}', 400),
        ("decisions", '{"verdict": "maybe", "a": "SHOP-1", "b": "SHOP-2"}', 422),
        ("decisions", r'{"verdict": "confirm", "a": "\ud800", "b": "SHOP-2"}', 400),
        ("decisions", '{"verdict": "confirm", "a": "SHOP-1", "b": "SHOP-1"}', 400),
    ],
)
def test_a_mistake_gets_a_4xx_with_one_line(client, path, body, status):
    headers = {"content-type": "application/json"}
    response = client.request("POST" if body else "GET", f"/api/{path}", content=body, headers=headers)
    assert (response.status_code, len(response.json()["detail"].splitlines())) == (status, 1)


@pytest.mark.parametrize("defer", [False, True])
def test_a_decision_is_on_disk_at_once_and_in_the_next_answer(client, workshop, defer):
    ends = {"a": "SHOP-99", "b": workshop.fixes["SHOP-1"]}
    client.post("/api/decisions", json={"verdict": "confirm", "by": "Ada", "defer": defer, **ends}).raise_for_status()
    assert workshop.decisions()[-1]["source"] == "Issue:SHOP-99"
    assert get(client, "why", **ends)["rows"][0]["origin"] == "confirmed"
    client.post("/api/decisions", json={"verdict": "undo", "by": "Ada", **ends}).raise_for_status()
    with Project(*workshop.graph) as project:
        assert "confirmed" not in [row["origin"] for row in project.show("SHOP-99").links]


def test_the_guard_lets_every_cookbook_query_through(client):
    recipes = get(client, "cookbook")
    parameters = dict.fromkeys(("project", "issue", "file", "sha", "name"))
    assert [reading_only(each["cypher"], parameters) for each in recipes] == [each["cypher"] for each in recipes] != []


def test_openapi_describes_every_route(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {"/api/query", "/api/search", "/api/neighbourhood", "/api/decisions"} <= set(paths)
    assert all(operation["description"] for each in paths.values() for operation in each.values())


def test_the_command_says_where_it_listens_and_saves_deferred_decisions_when_stopped(workshop):
    command = [sys.executable, "-m", "tracegraph", "--graph", workshop.graph[0], "serve", "--port", "0"]
    ends = {"a": "SHOP-99", "b": workshop.fixes["SHOP-2"]}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url, token = re.search(r"(http://127\.0\.0\.1:\d+/)\?token=(\w+)", server.stderr.readline()).groups()
            body = {"verdict": "reject", "defer": True, **ends}
            with httpx.Client(base_url=f"{url}api/", timeout=60, trust_env=False) as client:
                assert client.get("status").status_code == client.post("decisions", json=body).status_code == 401
                client.post("decisions", json=body, headers={"authorization": f"Bearer {token}"}).raise_for_status()
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.stderr.read(), server.wait()) == ("", 0)
    with Project(*workshop.graph) as project:
        assert project.why(*ends.values())[0]["relationship"] == "REJECTED"


def test_a_port_in_use_is_one_line(run, workshop):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--port", taken.getsockname()[1], graph=workshop.graph, status=2)
    assert "another --port" in result.stderr
