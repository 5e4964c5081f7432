"""Settings in the graph, and the texts that name them."""

import pytest

from tests.repositories import write
from tracegraph import Project, TracegraphError
from tracegraph.graph import Graph
from tracegraph.jobs.draft import Draft
from tracegraph.jobs.reading import read_sources
from tracegraph.linking.mentions.settings import settings_named
from tracegraph.settings import Settings

KINDS = {
    **dict.fromkeys(("shop.port", "maxItems", "port"), "key"),
    **dict.fromkeys(("--force", "-f"), "flag"),
    **{"SHOP_HOME": "variable", "PAGER": "variable", "timeout": "option"},
}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Raise _maxItems_, or pass -Dshop.port=80.", "maxItems shop.port"),
        ("It reads SHOP_HOME and $PAGER.", "SHOP_HOME PAGER"),
        ("- `-f`, `--force`: go on", "-f --force"),
        ("```\nshop sell -force\n```", "--force"),
        ("Set `timeout` to 5, or `options.timeout`.", "timeout timeout"),
        ("Options:\n- `timeout` {Number} How long.\n\n```\nport = 80\n```", "timeout port"),
        ("The port has a timeout. It returns `timeout`.\n- `timeout` {Event}", ""),
        ("Run `git push --force`, then rm -f a.", ""),
        ("See shop.port.max, `maxItems()` and MY_SHOP_HOME.", ""),
    ],
)
def test_a_plain_word_counts_only_where_it_is_presented_as_a_setting(text, names):
    assert [each.name for each in settings_named(text, KINDS)] == names.split()


FILES = {
    "keys.py": 'HOME = "SHOP_HOME"\n',
    "shop.py": 'def start(options):\n    return os.getenv(HOME, "/srv"), options.stop\n\n\ndef stop():\n    pass\n',
    "test_shop.py": 'os.getenv("ONLY_IN_TESTS")\n',
    "README.md": "# Shop\n\n## Home\n\nSet SHOP_HOME.\n\n## Later\n\nSet SHOP_ROOT.\n",
}


def test_a_setting_joins_its_readers_to_its_docs(tmp_path):
    with Project(tmp_path / "graph") as project:
        project.build(write(tmp_path / "shop", FILES), facts_only=True)
        shown = project.show("SHOP_HOME")
        assert [shown.properties[name] for name in ("kind", "default_value", "line")] == ["variable", '"/srv"', 2]
        assert [(row["relationship"], row["id"]) for row in shown.links] == [
            ("MENTIONS", "README.md#home"),
            ("READS", "shop.py::start"),
        ]
        assert [project.show(name).label for name in ("stop", "Setting:stop")] == ["CodeElement", "Setting"]
        assert [row["id"] for row in project.search("shop", labels=["Setting"])] == ["SHOP_HOME"]
        assert {("doc", "README.md#home"), ("setting", "SHOP_HOME")} <= {
            (row["role"], row["id"]) for row in project.impact("shop.py::start")
        }
        assert ("code", "shop.py::start") in {(row["role"], row["id"]) for row in project.impact("SHOP_HOME")}
        assert project.tables()["Setting"]["id"].to_list() == ["SHOP_HOME", "stop"]
        with pytest.raises(TracegraphError, match="is a setting"):
            project.confirm("README.md#home", "SHOP_HOME")


def test_an_update_gives_the_settings_and_mentions_of_a_clean_build(tmp_path):
    def read(graph):
        draft = Draft(graph, Settings(tmp_path))
        read_sources(draft, tmp_path, dict.fromkeys(("issues", "requirements", "docs", "links", "tests"), ()))
        return draft.graph

    graph = Graph()
    for edit, expected in [
        (FILES, [("README.md#home", "SHOP_HOME")]),
        ({"b.md": "Set SHOP_HOME too.\n"}, [("README.md#home", "SHOP_HOME"), ("b.md", "SHOP_HOME")]),
        ({"b.md": "Set nothing.\n"}, [("README.md#home", "SHOP_HOME")]),
        ({"keys.py": 'HOME = "SHOP_ROOT"\n'}, [("README.md#later", "SHOP_ROOT")]),
        ({"shop.py": ""}, []),
    ]:
        write(tmp_path, edit)
        graph, clean = read(graph), read(Graph())
        assert graph["MENTIONS"].select("source", "target").rows() == expected
        assert all(graph[name].equals(clean[name]) for name in ("Setting", "READS", "MENTIONS"))
