"""Learned links after a change, against linking everything again."""

import shutil

import numpy as np
import polars as pl
import polars.selectors as cs
import pytest

from tests.repositories import START
from tracegraph import Project
from tracegraph.graph import Graph, Layer, between, edges
from tracegraph.jobs import link_commits
from tracegraph.linking import shortlist, twins
from tracegraph.linking.commits import candidates
from tracegraph.linking.commits.corpus import CommitCorpus


@pytest.fixture(scope="module")
def graph(embedded_shop):
    with Project(*embedded_shop) as project:
        return project.tables()


def found(graph):
    links = between("Issue", "Commit", graph["TRACES"]).filter(layer=link_commits.LAYER)
    return set(links.select("source", "target").rows())


def linked(graph):
    return graph.replacing([link_commits.commit_link_layer(graph)])


def test_a_new_commit_is_linked_from_its_own_stretch_of_history(graph, shop, monkeypatch):
    # A year further for every fifth issue, with its commits.
    times = cs.datetime() + pl.duration(days=360) * ((cs.datetime() - START).dt.total_days() // 15)
    slow = {name: graph[name].with_columns(times) for name in ("Issue", "Commit")}
    fix = shop.fixes["SHOP-55"]
    history = Layer("history", {"Commit": slow["Commit"]}, vectors={"Commit": slow["Commit"]})
    before = linked(
        Graph(slow | {"Commit": slow["Commit"].filter(pl.col("id") != fix), "TRACES": graph["TRACES"]}).replacing([])
    )
    after, whole, ranked = before.replacing([history]), link_commits.commit_link_layer, []
    monkeypatch.setattr(link_commits, "_FEWEST_ISSUES", 10)
    monkeypatch.setattr(link_commits, "_FEWEST_COMMITS", 10)
    monkeypatch.setattr(link_commits, "commit_link_layer", lambda part, *how: ranked.append(part) or whole(part, *how))
    assert found(after.replacing(link_commits.relinked(before, after))) == found(before) | {("SHOP-55", fix)}
    assert ranked[0]["Issue"].height < graph["Issue"].height / 2
    assert link_commits.relinked(before, before) == []


def test_when_the_best_commit_is_rejected_the_next_is_judged_without_it(graph, shop):
    fix = shop.fixes["SHOP-55"]
    again = (
        graph["Commit"].filter(id=fix).with_columns(pl.col("committed_at") + pl.duration(hours=3), id=pl.lit("again"))
    )
    commits = pl.concat([graph["Commit"], again])
    both = graph.replacing([Layer("history", {"Commit": commits}, vectors={"Commit": commits})])
    refusal = edges("Issue", "Commit", pl.DataFrame({"source": ["SHOP-55"], "target": [fix]}))

    def score(graph):
        tables = link_commits.commit_link_layer(graph).tables
        return (
            pl.concat([tables["TRACES"], tables["CANDIDATE"]]).filter(source="SHOP-55", target="again")["score"].sum()
        )

    assert score(both.replacing([Layer("decisions", {"REJECTED": refusal})])) > max(score(both), 0.8)


def test_a_project_too_large_to_compare_all_with_all_keeps_its_fixes_and_twins(graph, shop, monkeypatch):
    corpus = CommitCorpus(graph["Issue"], graph["Commit"])
    vectors, rows = corpus.words.tfidf(corpus.words.counts["issue"]), np.arange(corpus.issues.height)
    exact = twins.nearest_twins("issue", vectors, rows[:20], rows[20:])
    for module in (candidates, shortlist):
        monkeypatch.setattr(module, "MOST_COMPARED", 5)
    monkeypatch.setattr(candidates, "_ISSUES_AT_ONCE", 2)
    assert set(shop.fixes.items()) <= set(corpus.with_ids(candidates.candidates(corpus))["source", "target"].rows())
    assert twins.nearest_twins("issue", vectors, rows[:20], rows[20:])["similarity"].equals(exact["similarity"])


def test_a_build_keeps_to_the_options_of_the_last_link(shop, embedded_shop, tmp_path):
    with Project(shutil.copytree(embedded_shop[0], tmp_path / "graph"), embedded_shop[1]) as project:
        project.link(share=0.5)
        project.ingest("docs", shop.path / "README.md")
        project.build(shop.path)
        assert project.tables().sources[link_commits.LAYER].endswith("p = 0.5")
