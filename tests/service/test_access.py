"""Every request here goes to the test's own server. Other names appear only in its headers."""

from pathlib import Path

import pytest
import yaml

from tests.service.conftest import TOKEN, serving
from tracegraph import TracegraphError
from tracegraph.service.access import token_for

QUERY = {"cypher": "RETURN 1 AS n"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:9000", "origin": "http://localhost:9000"}, 200),
        ({"host": "[::1]:9000"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "localhost.other.example"}, 403),
        ({"host": "other.example", "origin": "http://other.example"}, 403),
        ({"host": "[broken"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "null"}, 403),
        ({"host": "localhost:9000", "origin": "http://localhost:9001"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
    ],
)
def test_only_this_machine_and_the_services_own_pages_may_ask(client, headers, status):
    assert client.get("/api/status", headers=headers).status_code == status
    assert client.post("/api/among", json={"names": []}, headers=headers).status_code == status


def test_a_link_from_another_site_opens_a_page_that_loads_nothing_from_elsewhere(client):
    page = client.get("/graph?id=SHOP-1", headers={"sec-fetch-site": "cross-site"})
    assert page.status_code == 200
    assert page.headers["content-security-policy"].startswith("default-src 'self'")
    assert client.get("/docs").status_code == client.get("/static/%2e%2e/app.py").status_code == 404


def test_a_body_must_be_small_json_of_a_stated_length(client):
    assert client.post("/api/query", json={"cypher": " " * 2_000_000}).status_code == 413
    assert client.post("/api/query", content=iter([b"{}"])).status_code == 411
    as_form = client.post("/api/query", content='{"cypher": "RETURN 1"}', headers={"content-type": "text/plain"})
    assert as_form.status_code == 422


def test_with_a_token_every_route_needs_it_under_any_name(workshop):
    with serving(workshop.graph, TOKEN._replace(is_chosen=True)) as client:
        del client.headers["authorization"]
        routes = [(verb, path) for path, each in client.get("/openapi.json").json()["paths"].items() for verb in each]
        for headers in ({}, {"authorization": f"Bearer {TOKEN.value}x"}, {"authorization": "Bearer é".encode()}):
            assert {client.request(verb, path, headers=headers).status_code for verb, path in routes} == {401}
        signed = {"authorization": f"Bearer {TOKEN.value}", "host": "team.example"}
        assert client.post("/api/query", json=QUERY, headers=signed).json()["rows"] == [{"n": 1}]
        assert client.post("/api/query", json=QUERY, headers=signed | {"origin": "null"}).status_code == 403


@pytest.mark.parametrize(("host", "token"), [("0.0.0.0", None), ("::", None), ("", None), ("127.0.0.1", "short")])
def test_any_address_but_loopback_needs_a_good_token(host, token, monkeypatch):
    monkeypatch.setenv("TRACEGRAPH_TOKEN", token or "")
    with pytest.raises(TracegraphError, match="TRACEGRAPH_TOKEN"):
        token_for(host)
    monkeypatch.setenv("TRACEGRAPH_TOKEN", TOKEN.value)
    assert token_for(host) == (TOKEN.value, True)


def test_each_run_makes_a_token_of_its_own(monkeypatch):
    monkeypatch.delenv("TRACEGRAPH_TOKEN", raising=False)
    assert token_for("127.0.0.1") != token_for("127.0.0.1")


def test_compose_publishes_the_service_on_loopback_with_no_token_of_its_own():
    service = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]["tracegraph"]
    assert service["ports"] == ["127.0.0.1:8000:8000"]
    assert service["environment"]["TRACEGRAPH_TOKEN"] == "${TRACEGRAPH_TOKEN:-}"
