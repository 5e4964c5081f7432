import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.repositories import write_lines
from tracegraph import Project, TracegraphError
from tracegraph.explore.browsing import GraphView
from tracegraph.graph import Graph, table_of

TITLES = {
    "1": "NIOServerCnxn leaks sockets",
    "2": "Größe der Warteschlange",
    "3": "导出失败",
    "12": "Retry 1 time",
    "4": "The zookeeper hangs",
}
ATLAS = GraphView(Graph({"Issue": table_of("Issue", [{"id": k, "title": v} for k, v in TITLES.items()])}), None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("nioserver", ["1"]),
        ("ServerCnxn LEAK", ["1"]),
        ("ZooKeeper", ["4"]),
        ("GRÖ", ["2"]),
        ("失败", ["3"]),
        ("1", ["1", "12"]),
        ("#12", ["12"]),
        ("sockets hangs", []),
        ("ockets", []),
        (".* (", []),
    ],
)
def test_every_word_must_begin_a_word_or_a_part_of_a_name(text, expected):
    assert [row["id"] for row in ATLAS.search(text)] == expected


@given(st.text(st.characters(codec=None), max_size=20))
def test_any_text_is_a_search(text):
    assert {row["id"] for row in ATLAS.search(text)} <= set(TITLES)


def test_a_wrong_label_and_a_pasted_page_are_refused():
    with pytest.raises(TracegraphError, match="Use one of Issue"):
        ATLAS.search("x", ["Bug"])
    with pytest.raises(TracegraphError, match="a few words"):
        ATLAS.search("x " * 1000)


def test_one_search_of_the_store_ranks_as_the_atlas_does(built, shop):
    with Project(*built) as project:
        atlas = project.atlas()
        for text in ("unit price", "ShoppingCart", "voucher unicode", "SHOP-1", shop.fixes["SHOP-3"][:7]):
            assert project.search(text) == atlas.search(text) != []


def test_a_node_that_stays_only_for_a_users_note_is_not_found(neo4j_url, driver, name, tmp_path):
    with Project(neo4j_url, name) as project:
        project.ingest("issues", write_lines(tmp_path / "i.jsonl", [{"id": 1, "title": "Old fault"}]))
        driver.execute_query("MATCH (n:Issue {project: $name}) SET n.note = 'mine'", name=name)
        project.ingest("issues", write_lines(tmp_path / "i.jsonl", [{"id": 2, "title": "New fault"}]))
        assert [row["id"] for row in project.search("fault")] == ["2"]


def test_the_command_puts_what_is_called_so_first(run, embedded_shop):
    def first(*arguments):
        return json.loads(run("search", *arguments, "--format", "json", graph=embedded_shop).stdout)[0]["id"]

    assert first("shoppingcart") == "shop/cart.py::ShoppingCart"
    assert first("PriceList.unit_price") == "shop/prices.py::PriceList.unit_price"
    assert first("SHOP-1") == "SHOP-1"
    assert first("shopping", "cart", "--label", "Doc") == "README.md#the-shopping-cart"
    assert "--limit gives more" in run("search", "shop", "--limit", 2, graph=embedded_shop).stderr


def test_show_lists_the_nearest_code_of_the_same_kind_by_cosine(built, run):
    with Project(*built) as project:
        nearest = project.show("shop/cart.py").nearest
        files = project.tables()["CodeElement"].filter(kind="file")
    vectors = {name: np.array(each) / np.linalg.norm(each) for name, each in files["id", "embedding"].iter_rows()}
    cosines = sorted((vectors["shop/cart.py"] @ each for each in vectors.values()), reverse=True)
    assert [row["similarity"] for row in nearest] == pytest.approx(cosines[1:6], abs=1e-4)
    assert f"Nearest by code vector\n  {nearest[0]['id']}" in run("show", "shop/cart.py", graph=built).stdout
