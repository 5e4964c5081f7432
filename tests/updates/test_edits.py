"""After each kind of edit that real histories show, in each language, an update equals a clean build."""

import random
from itertools import product

import polars as pl
import pytest

from tests.repositories import write
from tests.store.test_contract import assert_same
from tests.updates.programs import LANGUAGES, TYPES, VERBS, Program
from tracegraph import Project
from tracegraph.graph import Graph
from tracegraph.jobs.draft import Draft
from tracegraph.jobs.reading import read_sources
from tracegraph.linking.mentions import CodeIndex, find_mentions
from tracegraph.linking.mentions.changes import changed_names
from tracegraph.linking.mentions.partial import index_for
from tracegraph.settings import Settings

FORMS = ("Call `{1}` on it.", "See {0}.{1}().", "The {0} class.", "Use {2}.{1}(1) here.", "It will {1} the {0}.")
TEXTS = sorted({form.format(name, verb, name.lower()) for form, name, verb in product(FORMS, TYPES, VERBS)})


def built(graph, path):
    draft = Draft(graph, Settings(path))
    read_sources(draft, path, dict.fromkeys(("issues", "requirements", "docs", "links", "tests"), ()))
    return draft.graph


def index_of(graph):
    return CodeIndex(graph["CodeElement"], graph.code_relationships)


def mentions(index, texts=TEXTS):
    found = find_mentions(index, texts).select("text", "element").rows()
    return {(texts[text], index.entries[element].id) for text, element in found}


@pytest.mark.parametrize("suffix", LANGUAGES)
def test_each_edit_gives_the_graph_and_the_mentions_of_a_clean_build(repository, tmp_path, monkeypatch, suffix):
    program = Program(suffix, chance := random.Random(suffix))
    repository.commit("Begin", files := program.files())
    monkeypatch.setenv("TRACEGRAPH_CACHE", str(tmp_path / "cache"))
    graph, edits, calls = built(Graph(), repository.path), program.edits(), 0
    for step, edit in enumerate(chance.sample(edits, len(edits))):
        edit()
        repository.commit(edit.__name__, dict.fromkeys(files) | (files := program.files()))
        monkeypatch.setenv("TRACEGRAPH_CACHE", str(tmp_path / "cache"))
        before, graph = graph, built(graph, repository.path)
        monkeypatch.setenv("TRACEGRAPH_CACHE", str(tmp_path / f"empty-{step}"))
        assert_same(graph, built(Graph(), repository.path))
        calls += graph["CALLS"].height
        reread = pl.Series(TEXTS).filter(changed_names(before, graph).are_in(pl.Series(TEXTS)))
        assert {text for text, _ in mentions(index_of(before)) ^ mentions(index_of(graph))} <= set(reread), (
            edit.__name__
        )
        for text in chance.sample(TEXTS, 4):
            assert mentions(index_for(graph, [text]), [text]) == mentions(index_of(graph), [text])
    assert calls


def test_a_whole_build_follows_a_body_a_new_favourite_among_namesakes_and_a_branch(repository, tmp_path):
    code = {f"{name}.java": f"class {name} {{ int flowRate() {{ return 1; }} }}" for name in ("Pump", "Valve")}
    users = "".join(f"int f{n}(Valve v) {{ return v.flowRate(); }}" for n in range(4))
    repository.commit("Begin", code | {"Plant.java": "class Plant { }", "a.md": "# Rates\nRead `flowRate` first.\n"})
    with Project(tmp_path / "graph") as project:

        def named():
            project.build(repository.path)
            return project.tables()["MENTIONS"]["target"].to_list()

        assert named() == []
        repository.git("switch", "--quiet", "-c", "other")
        repository.commit("A body", {"Pump.java": code["Pump.java"].replace("1", "2")})
        assert named() == []
        write(repository.path, {"Plant.java": f"class Plant {{ {users} }}"})
        assert named() == ["Valve.java::Valve.flowRate()"]
        repository.git("switch", "--quiet", "--discard-changes", "main")
        assert named() == []
