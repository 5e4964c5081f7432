"""A command reads what it needs, and skipping a source never hides a change in it."""

import shutil

import psutil
import pytest

from tests.repositories import CODE, write, write_lines
from tests.store.test_contract import assert_same, nodes
from tracegraph import Project
from tracegraph.graph import Graph
from tracegraph.graph.stored import StoredTables
from tracegraph.jobs.draft import Draft
from tracegraph.jobs.reading import read_sources
from tracegraph.loaders.collector import without_collector
from tracegraph.settings import read_settings
from tracegraph.store import open_store

SETTINGS = 'issues = "issues.jsonl"\nrequirements = ["a.csv", "b.csv"]\nlinks = "links.csv"\n'
FILES = CODE | {
    "a.csv": "id,text\nA-1,Add up.\n",
    "b.csv": "id,text\nB-1,Price.\n",
    "links.csv": "from,to\nA-1,ShoppingCart\nB-1,Till\n",
    "tracegraph.toml": SETTINGS,
}
EDITS = {
    "an issue": lambda each: write_lines(each.path / "issues.jsonl", [{"id": 1, "title": "Other"}]),
    "a link": lambda each: write(each.path, {"links.csv": "from,to\nA-1,PriceList\n"}),
    "code that a link names": lambda each: write(each.path, {"shop/prices.py": "class Till: ...\n"}),
    "a doc": lambda each: write(each.path, {"README.md": "# Other\nText\n"}),
    "the mailmap": lambda each: write(
        each.path, {".mailmap": f"Other <{each.git('log', '-1', '--format=%ae').strip()}>"}
    ),
    "a remote": lambda each: each.git("remote", "add", "origin", "https://example.org/acme/shop.git"),
    "an amended commit": lambda each: each.git("commit", "--quiet", "--amend", "-m", "Fix #1"),
    "the levels": lambda each: write(
        each.path, {"tracegraph.toml": SETTINGS.replace('"a.csv", "b.csv"', '"b.csv", "a.csv"')}
    ),
    "a prefix": lambda each: write(each.path, {"tracegraph.toml": SETTINGS.replace('"issues.', '"old=issues.')}),
    "an exclusion": lambda each: write(each.path, {"tracegraph.toml": f'{SETTINGS}exclude = "prices.py"\n'}),
}


def built(graph, path):
    draft = Draft(graph, read_settings(path))
    read_sources(draft, path, dict.fromkeys(("issues", "requirements", "docs", "links", "tests"), ()))
    return draft


@pytest.mark.parametrize("edit", EDITS)
def test_one_change_alone_gives_the_clean_graph(repository, edit):
    write_lines(repository.path / "issues.jsonl", [{"id": 1, "title": "Begin"}])
    repository.commit("Fix acme/shop#1", FILES)
    first = built(Graph(), repository.path).graph.in_memory()
    assert built(first, repository.path).graph.replaced_layers == {"requirements:a.csv", "requirements:b.csv"}
    EDITS[edit](repository)
    update = built(first, repository.path)
    assert update.has_changed
    assert_same(update.graph, built(Graph(), repository.path).graph)


def test_a_file_that_is_left_out_is_reported_though_nothing_is_read(repository):
    repository.commit("Begin", CODE)
    first = built(Graph(), repository.path).graph
    write(repository.path, {"new.py": "x = 1\n"})
    assert "untracked" in built(first, repository.path).skipped["code"][0]


@pytest.fixture
def whole_columns(monkeypatch):
    """Collects each column that is read for all rows."""
    read, widened = set(), StoredTables._widened

    def spy(tables, name, held, needed):
        read.update((name, column) for column in needed)
        return widened(tables, name, held, needed)

    monkeypatch.setattr(StoredTables, "_widened", spy)
    return read


def test_no_question_and_no_decision_reads_all_texts_vectors_or_calls(
    shop, embedded_shop, tmp_path, monkeypatch, whole_columns
):
    monkeypatch.chdir(shutil.copytree(shop.path, tmp_path / "shop"))
    with Project(shutil.copytree(embedded_shop[0], tmp_path / "graph"), embedded_shop[1]) as project:
        assert project.show("ShoppingCart").links and project.search("basket")
        assert project.review(limit=3)
        project.confirm("SHOP-1", shop.fixes["SHOP-5"])
        project.reject("SHOP-2", "ShoppingCart")
        small = {"Layer", "Commit", "Requirement", "TRACES", "CANDIDATE", "REJECTED"}
        assert {name for name, _ in whole_columns} <= small
        # The structure of the code is read once to sign what some code rests on, and to find tests at any depth.
        project.confirm("SHOP-1", "ShoppingCart")
        assert project.impact("unit_price")
    structure = {"CodeElement", "CONTAINS", "CALLS", "USES", "INHERITS", "IMPLEMENTS", "IMPORTS"}
    assert {name for name, _ in whole_columns} <= small | structure
    assert not {column for _, column in whole_columns} & {"text", "terms", "embedding"}


def test_an_answer_from_neo4j_is_made_again_if_a_build_lands_meanwhile(neo4j_url, name, monkeypatch):
    store, in_memory = open_store(neo4j_url), Graph.in_memory
    store.replace(name, [nodes("issues:a", "Issue", "1")])
    builds = [[nodes("issues:b", "Issue", "2")]]

    def interrupted(graph):
        graph.select("Issue")
        if builds:
            store.replace(name, builds.pop())
        return in_memory(graph)

    monkeypatch.setattr(Graph, "in_memory", interrupted)
    with Project(neo4j_url, name) as project:
        assert project.tables()["Issue"]["id"].to_list() == ["1", "2"]
    store.close()


def test_calls_leave_no_file_open_for_the_garbage_collector(shop, embedded_shop, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(shop.path, tmp_path / "shop"))
    with (
        Project(shutil.copytree(embedded_shop[0], tmp_path / "graph"), embedded_shop[1]) as project,
        without_collector(),
    ):
        project.confirm("SHOP-1", "ShoppingCart")
        assert project.coverage() and project.decisions() and project.show("SHOP-1") and project.tables()
        project.ingest("issues", shop.issues)
        assert [each.path for each in psutil.Process().open_files() if str(tmp_path) in each.path] == []
