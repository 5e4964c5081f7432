import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.store.test_contract import link, nodes
from tracegraph import TracegraphError
from tracegraph.graph import Layer
from tracegraph.store import ladybug, open_store, seals

COUNT = "MATCH (n:Issue) RETURN count(n) AS n"


def edit_manifest(folder, **changes):
    path = folder / "tracegraph-manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_write_that_dies_leaves_the_last_graph(tmp_path, monkeypatch):
    store = open_store(tmp_path)
    store.replace("p", [nodes("issues", "Issue", "1")])

    def interrupted(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(seals, "flush", interrupted)
        store.replace("p", [nodes("issues", "Issue", "1", "2")])
    assert store.query(COUNT) == [{"n": 1}]
    assert len(list(tmp_path.glob("generation-*"))) == 1


def test_a_graph_from_before_a_table_was_added_can_be_written(tmp_path):
    open_store(tmp_path).replace("p", [nodes("issues", "Issue", "1")])
    next(tmp_path.glob("generation-*/Setting.parquet")).unlink()
    held = json.loads((tmp_path / "tracegraph-manifest.json").read_text())["seals"]
    edit_manifest(tmp_path, seals={name: seal for name, seal in held.items() if name != "Setting.parquet"})
    store = open_store(tmp_path)
    store.replace("p", [nodes("issues", "Issue", "1", "2")])
    assert (store.read("p").count("Issue"), store.read("p").count("Setting")) == (2, 0)


def test_writers_take_turns_while_a_reader_goes_on(tmp_path):
    open_store(tmp_path).replace("p", [nodes("first", "Issue", "first")])
    with ThreadPoolExecutor() as pool:
        writes = [pool.submit(open_store(tmp_path).replace, "p", [nodes(each, "Issue", each)]) for each in "abc"]
        while not all(write.done() for write in writes):
            assert 1 <= open_store(tmp_path).query(COUNT)[0]["n"] <= 4
    assert open_store(tmp_path).query(COUNT) == [{"n": 4}]


@pytest.mark.parametrize("first", [[], [Layer("note", source="no node changes")], [nodes("history", "Commit", "c")]])
def test_another_ladybug_format_costs_only_a_rebuild(tmp_path, first, monkeypatch):
    store = open_store(tmp_path)
    store.replace("p", [nodes("issues", "Issue", "1")])
    with monkeypatch.context() as patch:
        patch.setattr(ladybug, "storage_version", lambda: 1)
        patch.setattr(ladybug, "add_tables", lambda path, tables: path.write_bytes(b"an older format"))
        with pytest.raises(TracegraphError):
            store.query(COUNT)
    store.replace("p", first)
    assert store.query(COUNT) == [{"n": 1}]


def test_only_a_query_makes_the_index_and_a_decision_keeps_most_of_it(tmp_path, monkeypatch):
    store, copied, add_tables = open_store(tmp_path), [], ladybug.add_tables
    monkeypatch.setattr(ladybug, "add_tables", lambda path, tables: copied.extend(tables) or add_tables(path, tables))
    store.replace("p", [nodes("issues", "Issue", "1"), nodes("history", "Commit", "c")])
    assert (store.read("p").count("Issue"), copied) == (1, [])
    assert store.query(COUNT) == store.query(COUNT) == [{"n": 1}]
    assert copied.count("Issue") == copied.count("TRACES") == 1
    store.replace("p", [link("decisions", "TRACES", "1", "c", origin="confirmed")])
    assert store.query("MATCH ()-[r:TRACES]->() RETURN r.origin AS o") == [{"o": "confirmed"}]
    assert (copied.count("Issue"), copied.count("TRACES")) == (1, 2)


def test_a_graph_that_may_only_be_read_is_indexed_elsewhere(tmp_path, monkeypatch):
    open_store(tmp_path).replace("p", [nodes("issues", "Issue", "1")])
    files = set(tmp_path.rglob("*"))
    # No file mode stops root, who runs the tests in a container.
    monkeypatch.setattr("os.access", lambda path, mode: False)
    with closing(open_store(tmp_path)) as store:
        assert store.query(COUNT) == [{"n": 1}]
    assert set(tmp_path.rglob("*")) == files


def test_a_graph_that_was_opened_stays_as_it_was_after_a_write(tmp_path):
    store = open_store(tmp_path)
    store.replace("p", [nodes("issues", "Issue", "1")])
    opened = store.read("p")
    store.replace("p", [nodes("issues", "Issue", "2")])
    assert opened["Issue"]["id"].to_list() == ["1"]


def test_a_newer_format_is_refused(tmp_path):
    open_store(tmp_path).replace("p", [nodes("issues", "Issue", "1")])
    edit_manifest(tmp_path, format=99)
    with pytest.raises(TracegraphError, match="Upgrade Tracegraph"):
        open_store(tmp_path).query(COUNT)


def test_a_folder_that_holds_other_files_keeps_them_and_gets_no_gitignore(tmp_path):
    (tmp_path / "generation-notes").mkdir()
    open_store(tmp_path).replace("p", [nodes("issues", "Issue", "1")])
    assert (tmp_path / "generation-notes").exists()
    assert not (tmp_path / ".gitignore").exists()
