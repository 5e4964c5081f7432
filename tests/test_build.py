"""The whole job, through the Python API."""

import polars as pl
import pytest

from tests.repositories import CODE, write, write_lines
from tests.store.test_contract import assert_same
from tracegraph import Project, TracegraphError
from tracegraph.graph import Graph
from tracegraph.graph_schema import TABLES


def tables(location, name):
    with Project(location, name) as project:
        return project.tables()


@pytest.fixture(scope="module")
def graph(embedded_shop):
    return tables(*embedded_shop)


def links(graph, origin):
    return set(graph["TRACES"].filter(origin=origin).select("source", "target").rows())


def test_two_builds_on_two_stores_give_the_same_graph(graph, neo4j_shop):
    assert_same(graph, tables(*neo4j_shop))


def test_named_fixes_are_declared_and_the_others_are_found(graph, shop):
    hidden = {(key, shop.fixes[key]) for key in shop.unnamed}
    assert links(graph, "declared") == set(shop.fixes.items()) - hidden
    assert links(graph, "predicted") | links(graph, "augmented") == hidden | {("SHOP-7", shop.follow_up)}


def test_a_follow_up_is_linked_through_its_twin(graph, shop):
    assert ("SHOP-7", shop.follow_up) in links(graph, "augmented")
    assert graph["SIMILAR_TO"].filter(source=shop.follow_up)["target"].to_list() == [shop.fixes["SHOP-7"]]


def test_a_duplicate_gets_at_most_a_candidate(graph, shop):
    assert graph["TRACES"].filter(source="SHOP-98").is_empty()
    assert shop.fixes["SHOP-10"] in graph["CANDIDATE"].filter(source="SHOP-98")["target"]


def test_a_section_links_to_what_it_is_about_and_only_mentions_the_rest(graph):
    assert links(graph, "salient") == {("README.md#the-shopping-cart", "shop/cart.py::ShoppingCart")}
    assert "shop/prices.py::PriceList" in graph["MENTIONS"]["target"]


def test_every_link_has_a_probability_and_reasons_and_every_element_a_vector(graph):
    assert graph["TRACES"].select((pl.col("score").is_between(0, 1) & (pl.col("evidence").list.len() > 0)).all()).item()
    assert graph["CodeElement"]["embedding"].list.len().unique().to_list() == [200]


def test_the_stages_one_by_one_in_any_order_equal_a_build(graph, shop, tmp_path):
    with Project(tmp_path, "staged") as project:
        for kind, source in (
            ("issues", shop.issues),
            ("code", shop.path),
            ("docs", shop.path),
            ("history", shop.path),
        ):
            project.ingest(kind, source)
        project.embed()
        project.link()
        staged = project.tables()
    for name in TABLES.keys() - {"Layer"}:
        assert staged[name].drop("layer").equals(graph[name].drop("layer")), name


def test_a_plain_folder_builds_and_its_sources_are_remembered(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "notes", {"README.md": "# Notes\nHello"}))
    issues = write_lines(tmp_path / "issues.jsonl", [{"id": 1, "title": "One"}])
    summary = Project().build(issues=f"old={issues}")
    assert (summary.project, summary.nodes["Doc"]) == ("notes", 1)
    assert "not a git checkout" in summary.notes[0]
    write_lines(issues, [{"id": 1, "title": "One"}, {"id": 1, "title": "One"}])
    Project().build()
    assert Project().query("MATCH (i:Issue) RETURN i.id AS id") == [{"id": "old:1"}]
    issues.unlink()
    with pytest.raises(TracegraphError, match="remembers"):
        Project().build()
    assert Project().build(issues="").nodes["Issue"] == Project().build().nodes["Issue"] == 0


def test_settings_name_the_project_and_what_to_leave_out(tmp_path, monkeypatch):
    files = {"tracegraph.toml": 'project = "mine"\nexclude = ["old/"]', "a.md": "A", "old/b.md": "B"}
    monkeypatch.chdir(write(tmp_path, files) / "old")
    summary = Project().build()
    assert (summary.project, summary.nodes["Doc"]) == ("mine", 1)
    write(tmp_path, {"tracegraph.toml": "exlude = []"})
    with pytest.raises(TracegraphError, match=r"no setting 'exlude'. Use exclude"):
        Project().build()


def test_a_file_that_goes_takes_its_elements_and_edges_along(repository, location, name):
    repository.commit("Begin", CODE)
    with Project(location, name) as project:
        project.ingest("history", repository.path)
        assert project.ingest("code", repository.path).edges["CHANGES"] == 6
        repository.commit("Remove", {"shop/prices.py": None})
        summary = project.ingest("code", repository.path)
    assert (summary.edges["CHANGES"], summary.edges["CALLS"]) == (4, 0)


def test_a_checkout_never_writes_into_another_project_on_a_server(neo4j_shop, repository, monkeypatch, name):
    repository.commit("Begin", {"a.md": "A"})
    monkeypatch.chdir(repository.path.rename(repository.path.with_name(name)))
    with Project(neo4j_shop[0]) as project:
        assert project.ingest("docs", "a.md").project == name


def test_an_empty_repository_builds(repository, tmp_path):
    with Project(tmp_path / "graph") as project:
        project.build(repository.path)
        assert project.tables()["Commit"].equals(Graph()["Commit"])


@pytest.mark.parametrize("with_times", [False, True])
def test_a_tiny_project_with_no_link_at_all_gets_its_plain_ones(repository, tmp_path, with_times):
    subjects = {
        "Login fails when the password has a quote": "Escape quotes in the login password",
        "CSV export drops the last row": "Write the last row in the CSV export",
        "Thumbnails are upside down": "Rotate thumbnails that are upside down",
    }
    repository.commit("Begin", {"README.txt": "Hello"})
    issues, expected = [{"id": "A-9", "title": "Offer a dark theme"}], set()
    for number, (title, subject) in enumerate(subjects.items()):
        times = {"created_at": repository.time.isoformat()}
        expected.add((f"A-{number}", repository.commit(subject, {f"{number}.txt": subject})))
        times["closed_at"] = repository.time.isoformat()
        issues.append({"id": f"A-{number}", "title": title} | (times if with_times else {}))
    with Project(tmp_path / "graph") as project:
        project.build(repository.path, issues=write_lines(tmp_path / "issues.jsonl", issues))
        assert links(project.tables(), "predicted") == expected, project.tables()["CANDIDATE"]["score"]
