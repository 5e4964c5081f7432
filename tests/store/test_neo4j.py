import pytest

from tests.neo4j_server import free_port
from tests.store.test_contract import link, nodes, stored
from tracegraph import TracegraphError
from tracegraph.graph import Layer
from tracegraph.progress import shown_on
from tracegraph.store import neo4j_writes, open_store


@pytest.fixture
def store(neo4j_url):
    store = open_store(neo4j_url)
    yield store
    store.close()


def test_a_write_finds_each_node_by_its_key_whatever_the_statistics_say(store, driver, name):
    def operators(plan):
        return [plan["operatorType"], *(each for child in plan.get("children", ()) for each in operators(child))]

    issues, commits = nodes("issues", "Issue", "1", "2"), nodes("history", "Commit", "a", "b")
    before = store.replace(name, [issues, commits, link("declared", "TRACES", "1", "a", origin="declared")])
    after = before.replacing([nodes("issues", "Issue", "2", "3"), link("declared", "TRACES", "3", "b")])
    steps = [cypher for cypher, _ in neo4j_writes._steps(before, after, ["Issue", "TRACES"])]
    assert len(steps) == 4
    for cypher in steps:
        plan = driver.execute_query(f"EXPLAIN UNWIND $rows AS row {cypher}", rows=[], project=name).summary.plan
        lookups = [each for each in operators(plan) if "Seek" in each or "Scan" in each]
        assert {each.startswith("NodeUniqueIndexSeek") for each in lookups} == {True}


def test_a_node_that_carries_a_users_data_stays_marked_and_comes_back(store, driver, name):
    issues = nodes("issues", "Issue", "edge", "label", "plain", "property")
    store.replace(name, [issues])
    for identity, change in (
        ("property", "SET n.risk = 3"),
        ("label", "SET n:Urgent"),
        ("edge", "CREATE (n)<-[:OWNS]-(:Team {project: $p})"),
    ):
        driver.execute_query(f"MATCH (n:Issue {{project: $p, id: $id}}) {change}", p=name, id=identity)
    cypher = "MATCH (n:Issue {project: $p}) RETURN n.id AS id, n.removed AS removed, n.risk AS risk ORDER BY id"

    store.replace(name, [nodes("issues", "Issue")])
    assert [tuple(row.values()) for row in store.query(cypher, {"p": name})] == [
        ("edge", True, None),
        ("label", True, None),
        ("property", True, 3),
    ]
    assert stored(store, name)["Issue"].is_empty()

    store.replace(name, [issues])
    assert store.query(cypher, {"p": name})[-1] == {"id": "property", "removed": None, "risk": 3}


def test_users_edges_and_their_notes_on_ours_survive(store, driver, name):
    store.replace(
        name,
        [
            nodes("i", "Issue", "1"),
            nodes("h", "Commit", "c"),
            link("l", "TRACES", "1", "c", origin="predicted"),
        ],
    )
    pair = "MATCH (a:Issue {project: $p})-[r]->(b)"
    driver.execute_query(f"{pair} SET r.note = 'checked' CREATE (a)-[:TRACES {{note: 'mine'}}]->(b)", p=name)
    cypher = f"{pair} RETURN type(r) AS type, r.note AS note, r.origin AS origin ORDER BY note"

    store.replace(name, [link("d", "TRACES", "1", "c", origin="declared")])
    assert [tuple(row.values()) for row in store.query(cypher, {"p": name})] == [
        ("TRACES", "checked", "declared"),
        ("TRACES", "mine", None),
    ]

    store.replace(name, [Layer("d")])
    assert [(row["type"], row["note"]) for row in store.query(cypher, {"p": name})] == [
        ("REMOVED", "checked"),
        ("TRACES", "mine"),
    ]


def test_an_unchanged_layer_sends_nothing(store, name):
    layers = [
        nodes("i", "Issue", "1"),
        nodes("h", "Commit", "c"),
        link("l", "TRACES", "1", "c", origin="declared", evidence=["x"]),
    ]
    store.replace(name, layers)
    with shown_on(lambda title, total: pytest.fail(f"{total} batches were sent")):
        assert store.replace(name, layers)["TRACES"].height == 1


def test_a_wrong_password_and_a_dead_server_say_what_to_do(neo4j_url, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    with pytest.raises(TracegraphError, match="NEO4J_PASSWORD"):
        open_store(neo4j_url)
    with pytest.raises(TracegraphError, match="does not answer"):
        open_store(f"neo4j://127.0.0.1:{free_port()}")


def test_a_password_in_the_url_is_refused_without_being_repeated():
    with pytest.raises(TracegraphError) as refusal:
        open_store("neo4j://neo4j:secret@127.0.0.1")
    assert "secret" not in str(refusal.value)
