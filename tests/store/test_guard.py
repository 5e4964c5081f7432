"""Any Cypher reads the graph and does nothing else. Every file and server here is the test's own."""

import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.store.test_contract import nodes
from tracegraph import TracegraphError
from tracegraph.graph import Layer
from tracegraph.store import Limits, open_store
from tracegraph.store.guard import reading_only

COUNT = "MATCH (n:Issue {project: $p}) RETURN count(n) AS n"
BEYOND_THE_GRAPH = [
    "MATCH (n:Issue {project: $p}) DETACH DELETE n",
    "MATCH (n:Issue {project: $p}) SET n.title = 'x'",
    "CREATE (:Issue {project: $p, id: 'new'})",
    "LOAD FROM 'FOLDER/private.csv' RETURN *",
    "WITH 1 AS one load/**/FROM 'FOLDER/private.csv' RETURN *",
    "WITH 1 AS one // note\rLOAD FROM 'FOLDER/private.csv' RETURN *",
    "WITH 1 AS one LIMIT 1LOAD FROM 'FOLDER/private.csv' RETURN *",
    "WITH 1 AS one CALL read_csv_serial('FOLDER/private.csv') RETURN *",
    "COPY (MATCH (n:Issue) RETURN n.id) TO 'FOLDER/out.csv'",
    "RETURN 1; COPY (RETURN 1) TO 'FOLDER/out.csv'",
    "EXPORT DATABASE 'FOLDER/out'",
    "ATTACH 'FOLDER/other' AS other (dbtype lbug)",
    "INSTALL json FROM 'URL'",
    "LOAD EXTENSION 'FOLDER/private.csv'",
    "CALL timeout = 0",
    "LOAD CSV FROM 'file://FOLDER/private.csv' AS row RETURN row",
    "CALL { LOAD CSV FROM 'URL' AS row RETURN row } RETURN row",
    "WITH 1 AS one \\u004cOAD CSV FROM 'URL' AS row RETURN row",
    "WITH '\\u0027 AS one LOAD CSV FROM \"URL\" AS row RETURN row //' AS one RETURN one",
    "CALL dbms.listConfig()",
    "RETURN apoc.cypher.runFirstColumnSingle('RETURN 1', {})",
    "RETURN `apoc`.`util`.`md5`(['x'])",
    "SHOW TRANSACTIONS",
    "WITH 1 AS as WITH as LOAD CSV FROM 'URL' AS row RETURN row",
    "WITH 1 AS one LOAD WITH HEADERS (word STRING) FROM 'FOLDER/private.csv' RETURN *",
    "WITH 1 AS one\u00a0LOAD\u2003FROM 'FOLDER/private.csv' RETURN *",
    "CALL `read_csv_serial`('FOLDER/private.csv') RETURN *",
    "CALL db.labels() YIELD label CALL dbms.listConfig() YIELD name RETURN name",
    "RETURN 'to_json($p)'",
]


@pytest.fixture
def store(location, name):
    store = open_store(location)
    store.replace(name, [nodes("issues", "Issue", "1", "2", "3")])
    yield store
    store.close()


@pytest.fixture
def listener():
    """A URL, and the paths that were fetched from it."""
    fetched = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            fetched.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/", fetched
        server.shutdown()


def test_nothing_beyond_the_graph_is_reached(store, name, tmp_path, listener):
    url, fetched = listener
    folder = tmp_path / "files"
    folder.mkdir()
    (folder / "private.csv").write_text("word\nconfidential\n")
    for cypher in BEYOND_THE_GRAPH:
        for opening, limits in (("", None), ("", Limits()), ("PROFILE ", None), ("CYPHER 5 ", None)):
            statement = opening + cypher.replace("FOLDER", folder.as_posix()).replace("URL", url)
            with pytest.raises(TracegraphError, match=r"A query here|cannot be read from|exactly one"):
                store.query(statement, {"p": name}, limits)
    assert (fetched, [path.name for path in folder.iterdir()]) == ([], ["private.csv"])
    assert store.query(COUNT, {"p": name}) == [{"n": 3}]


def test_barred_words_may_be_text_names_and_comments(store, name):
    cypher = """// CREATE nothing
        MATCH (`call`:Issue {project: $p}) /* LOAD **/ WHERE `call`.id <> 'DELETE \\' // "'
        WITH {load: 1.5e1} AS m, count(*) AS n RETURN m.load AS x, n;"""
    assert store.query(cypher, {"p": name}, Limits()) == [{"x": 15.0, "n": 3}]


def test_keywords_may_be_plain_names_and_any_text_may_be_compared(store, name):
    cypher = "WITH 'to_json' AS load, 'café; \\'LOAD FROM\\'' AS größe RETURN load, größe ORDER BY load"
    assert store.query(cypher) == [{"load": "to_json", "größe": "café; 'LOAD FROM'"}]


def test_the_schema_and_a_plan_may_be_asked_for(store, name):
    neo4j = ["CALL db.labels()", "SHOW INDEXES", "CYPHER 5 RETURN '\\u00e9'", "CYPHER runtime=slotted RETURN 1e+3"]
    for cypher in (*(neo4j if store.shared else ["CALL show_tables() RETURN *"]), "PROFILE RETURN 1"):
        assert store.query(cypher)


@pytest.mark.parametrize(
    "cypher",
    [
        "LET n = 1 RETURN n",
        "CYPHER 25 LET all = coll.sort([2, 1]) RETURN coll.remove(all, 0), coll.insert(all, 0, 1)",
        "WHEN true THEN RETURN 1 AS n ELSE RETURN 2 AS n",
        "{ RETURN 1 AS n UNION RETURN 2 AS n } UNION ALL RETURN 3 AS n",
        "MATCH (n:$('Issue')) FILTER n.id > 1_000 RETURN n NEXT RETURN count(n)",
    ],
)
def test_the_reads_of_cypher_25_pass(cypher):
    assert reading_only(cypher, {}) == cypher


def test_rows_stop_at_the_limit_and_say_so(store):
    cypher = "UNWIND range(1, $n) AS n RETURN n"
    cut, whole = (store.query(cypher, {"n": n}, Limits(rows=5)) for n in (100_000, 5))
    assert (len(cut), cut.truncated, len(whole), whole.truncated) == (5, True, 5, False)


def test_an_endless_query_is_stopped_and_the_next_is_answered(store, name):
    endless = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a * b % 7)"
    with pytest.raises(TracegraphError, match="stopped after 1 s"):
        store.query(endless, {}, Limits(seconds=1))
    assert store.query(COUNT, {"p": name}, Limits()) == [{"n": 3}]


@pytest.mark.parametrize("value", [2**200, 10**10])
def test_a_value_too_large_is_refused(store, value):
    with pytest.raises(TracegraphError):
        store.query("UNWIND range(1, $n) AS n RETURN collect(n)", {"n": value}, Limits(seconds=2))


def test_threads_share_a_store_while_it_is_written_and_the_revision_follows(store, name):
    before = store.revision(name)
    with ThreadPoolExecutor(8) as pool:
        write = pool.submit(store.replace, name, [nodes("issues", "Issue", "1", "2", "3", "4"), Layer("absent")])
        counts = set()
        while not write.done():
            counts |= set(pool.map(lambda _: store.query(COUNT, {"p": name})[0]["n"], range(16)))
    assert counts <= {3, 4}
    assert before != store.revision(name) == store.revision(name)


@given(st.text(alphabet="'\"`\\/*\r\n .1aLOAD", max_size=12), st.sampled_from(["LOAD FROM 'f'", "CALL f()"]))
def test_what_passes_has_no_comment_left_to_read_differently(before, clause):
    try:
        passed = reading_only(f"WITH 1 AS a {before} {clause} RETURN 1", {})
    except TracegraphError as error:
        assert "\n" not in str(error)
    else:
        assert reading_only(passed, {}) == passed
        assert clause not in passed or before.rstrip().endswith(".")
