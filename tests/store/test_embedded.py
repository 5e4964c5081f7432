import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.store.test_contract import nodes
from tracegraph import TracegraphError
from tracegraph.graph import Layer
from tracegraph.store import ladybug, open_store

COUNT = "MATCH (n:Issue) RETURN count(n) AS n"


def edit_manifest(folder, **changes):
    path = folder / "tracegraph-manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_write_that_dies_leaves_the_last_graph(tmp_path, monkeypatch):
    store = open_store(tmp_path)
    store.replace("p", [nodes("issues", "Issue", "1")])

    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(ladybug, "add_tables", interrupted)
    with pytest.raises(KeyboardInterrupt):
        store.replace("p", [nodes("issues", "Issue", "1", "2")])
    assert store.query(COUNT) == [{"n": 1}]
    assert len(list(tmp_path.glob("generation-*"))) == 1


def test_writers_take_turns_while_a_reader_goes_on(tmp_path):
    open_store(tmp_path).replace("p", [nodes("first", "Issue", "first")])
    with ThreadPoolExecutor() as pool:
        writes = [pool.submit(open_store(tmp_path).replace, "p", [nodes(each, "Issue", each)]) for each in "abc"]
        while not all(write.done() for write in writes):
            assert 1 <= open_store(tmp_path).query(COUNT)[0]["n"] <= 4
    assert open_store(tmp_path).query(COUNT) == [{"n": 4}]


@pytest.mark.parametrize("first", [[], [Layer("note", source="no node changes")], [nodes("history", "Commit", "c")]])
def test_another_ladybug_format_costs_only_a_rebuild(tmp_path, first):
    store = open_store(tmp_path)
    store.replace("p", [nodes("issues", "Issue", "1")])
    for path in tmp_path.glob("generation-*/*.lbdb"):
        path.write_bytes(b"an older format")
    edit_manifest(tmp_path, ladybug=1)
    store.replace("p", first)
    assert store.query(COUNT) == [{"n": 1}]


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
