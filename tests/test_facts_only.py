"""A build without models gives the facts of a whole build."""

import shutil

from tracegraph import Project
from tracegraph.graph import ENDS
from tracegraph.graph_schema import TRUSTED


def facts(graph):
    links = graph["TRACES"].select(*ENDS, "origin").rows()
    return {row for row in links if row[-1] in TRUSTED}, set(graph["MENTIONS"].select(ENDS).rows())


def test_the_facts_equal_those_of_a_whole_build_and_nothing_is_suggested(shop, embedded_shop, tmp_path):
    with Project(*embedded_shop) as whole, Project(tmp_path) as project:
        summary = project.build(shop.path, issues=shop.issues, facts_only=True)
        assert all(facts(whole.tables())) and facts(project.tables()) == facts(whole.tables())
        assert list(summary.links) == ["declared"] and summary.edges["CANDIDATE"] == 0
        assert not project.build(shop.path, facts_only=True).changed


def test_earlier_suggestions_stay_when_only_the_facts_are_updated(shop, embedded_shop, tmp_path):
    graph = shutil.copytree(embedded_shop[0], tmp_path / "graph")
    (tmp_path / "more.md").write_text("# More\n\nA `ShoppingCart` holds items.\n")
    with Project(graph, embedded_shop[1]) as project:
        before = project.tables()
        project.build(shop.path, docs=tmp_path / "more.md", facts_only=True)
        after = project.tables()
    assert set(after["TRACES"].select(*ENDS, "score").rows()) == set(before["TRACES"].select(*ENDS, "score").rows())
    assert after["MENTIONS"]["salience"].null_count() == after["MENTIONS"].height - before["MENTIONS"].height == 1
