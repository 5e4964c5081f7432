import csv
import json
import os
import subprocess
import sys

import pytest

from tests.neo4j_server import free_port
from tests.repositories import write, write_lines
from tests.store.test_contract import assert_same
from tests.test_build import tables
from tracegraph import Project


def test_build_ends_with_counts_what_was_skipped_and_what_to_try(run, tmp_path):
    folder = write(tmp_path / "notes", {"a.md": "# A", "node_modules/b.md": "# B"})
    result = run("--graph", tmp_path / "graph", "build", folder)
    for expected in (
        "Project notes",
        "1 Doc",
        "skipped as vendored: 1 (node_modules/b.md)",
        f"--graph {tmp_path / 'graph'} query",
    ):
        assert expected in result.stdout
    assert "Reading docs" in result.stderr
    assert (
        json.loads(run("--graph", tmp_path / "graph", "show", "a.md", "--format", "json").stdout)[0]["id"] == "a.md#a"
    )


def test_query_prints_each_format(run, built):
    cypher = "MATCH (i:Issue {project: $project, id: $id}) RETURN i.id AS id, i.created_at AS at"
    outputs = {
        each: run("query", cypher, "--param", "id=SHOP-99", "--format", each, graph=built).stdout
        for each in ("json", "csv", "table")
    }
    assert json.loads(outputs["json"]) == [{"id": "SHOP-99", "at": "2024-03-01T00:00:00+00:00"}]
    assert outputs["csv"] == "id,at\nSHOP-99,2024-03-01T00:00:00+00:00\n"
    assert "SHOP-99   2024-03-01" in outputs["table"]


def test_a_parameter_takes_the_type_of_what_it_is_compared_with(run, location, name, tmp_path):
    issues = write_lines(tmp_path / "i.jsonl", [{"id": 12, "title": "7 seas", "created_at": "2024-05-01"}])
    run("ingest", "issues", issues, graph=(location, name))
    cypher = """MATCH (i:Issue {project: $project, id: $id})
        WHERE i.title CONTAINS $word AND i.created_at > $since RETURN $n + 1 AS n"""
    parameters = [word for each in ("id=12", "word=7", "since=2024-01-01", "n=1") for word in ("--param", each)]
    assert json.loads(run("query", cypher, *parameters, "--format", "json", graph=(location, name)).stdout) == [
        {"n": 2}
    ]


def test_users_text_stays_text(run, tmp_path):
    title, graph = "=SUM(A1) [bold]x[/] \x1b[2J", (str(tmp_path / "graph"), "p")
    run("ingest", "issues", write_lines(tmp_path / "i.jsonl", [{"id": 1, "title": title}]), graph=graph)
    cypher = "MATCH (i:Issue) RETURN i.title"
    assert "[bold]x[/] [2J" in run("query", cypher, graph=graph).stdout
    assert "\x1b" not in run("show", "1", graph=graph).stdout
    assert list(csv.reader(run("query", cypher, "--format", "csv", graph=graph).stdout.splitlines()))[1] == [
        f"'{title}"
    ]


def test_show_takes_an_id_a_short_sha_or_a_name(run, built, shop):
    assert shop.fixes["SHOP-5"][:10] in run("show", "Issue:SHOP-5", graph=built).stdout
    assert "SHOP-1 " in run("show", shop.fixes["SHOP-1"][:8], graph=built).stdout
    [cart] = json.loads(run("show", "ShoppingCart", "--format", "json", graph=built).stdout)
    assert (cart["id"], cart["links"][0]["id"]) == (
        "shop/cart.py::ShoppingCart",
        "README.md#the-shopping-cart",
    )


def test_an_ambiguous_id_lists_its_matches(run, built):
    assert "Doc:README.md#licence, Doc:README.md#shop" in run("show", "README.md", graph=built, status=2).stderr


def test_why_gives_reasons_in_words_either_way_round(run, built, shop):
    forward = run("why", "SHOP-5", shop.fixes["SHOP-5"], graph=built).stdout
    assert "The commit landed 5 minutes before the issue was closed." in forward
    assert forward == run("why", shop.fixes["SHOP-5"], "SHOP-5", graph=built).stdout
    assert "subject says SHOP-1." in run("why", "SHOP-1", shop.fixes["SHOP-1"], graph=built).stdout
    assert "README.md#the-shopping-cart" in run("why", "ShoppingCart", "PriceList", graph=built).stdout
    assert "no neighbour in common" in run("why", "SHOP-99", "PriceList", graph=built).stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ("build", "--issues", "absent.jsonl"),
        ("build", "absent"),
        ("ingest", "issues", "."),
        ("ingest", "issues", os.devnull),
        ("ingest", "docs", "absent.md"),
        ("query", "MATCH (n RETURN n"),
        ("query", "RETURN 1", "--param", "oops"),
        ("show", "SHOP-404"),
        ("evaluate", "absent"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_the_graph_as_it_was(run, built, arguments):
    before = tables(*built)
    [line] = run(*arguments, graph=built, status=2).stderr.splitlines()
    assert line.startswith("Error: ")
    assert_same(tables(*built), before)


def test_no_graph_and_a_dead_server_get_one_line(run, tmp_path):
    assert "tracegraph build" in run("--graph", tmp_path / "none", "query", "RETURN 1", status=2).stderr
    assert not (tmp_path / "none").exists()
    command = [sys.executable, "-m", "tracegraph", "--graph", f"neo4j://127.0.0.1:{free_port()}", "build"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


@pytest.mark.parametrize(("question", "needed"), [('query("RETURN 1")', "ladybug"), ('show("SHOP-1")', "polars")])
def test_asking_loads_only_the_one_library_that_reads_the_graph(embedded_shop, question, needed):
    with Project(*embedded_shop) as project:
        project.query("RETURN 'the first query makes the index'")
    script = f"""import sys, tracegraph.cli
tracegraph.Project(*{embedded_shop!r}).{question}
print({{"polars", "ladybug", "numpy", "torch", "lightgbm", "sklearn", "neo4j"}} & set(sys.modules))"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == f"{ {needed} }\n"
