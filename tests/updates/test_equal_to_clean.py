"""However a project got to its present state, its graph is that of a clean build."""

import random
import shutil
from contextlib import closing, nullcontext

import pytest

from tests.repositories import write, write_lines
from tests.store.test_contract import assert_same, stored
from tracegraph import Project
from tracegraph.graph import Graph
from tracegraph.graph_schema import TABLES
from tracegraph.jobs.draft import Draft
from tracegraph.jobs.reading import read_sources
from tracegraph.progress import shown_on
from tracegraph.settings import Settings
from tracegraph.store import open_store

NAMES = ("Apple", "Birch", "Cedar", "Daisy", "Elder")


class Wanderer:
    """Makes random changes to a repository and to its issues."""

    def __init__(self, repository, seed):
        self.repository, self.chance = repository, random.Random(seed)
        self.issues = repository.path.parent / "issues.jsonl"
        self.edit_issues()
        for _ in range(6):
            self.edit()
            self.commit()

    def step(self):
        moves = (self.edit, self.edit, self.rename, self.delete, self.commit, self.commit, self.rewrite, self.merge)
        for move in self.chance.choices((*moves, self.edit_issues), k=3):
            move()

    def source(self):
        one, other, base = self.chance.sample(NAMES, 3)
        verbs = self.chance.sample(("grow", "fall", "bloom"), 2)
        java = "".join(
            f"    {other} {verb}(int n) {{\n        return new {other}().grow(n);\n    }}\n" for verb in verbs
        )
        python = "".join(f"    def {verb}(self):\n        return {other}().grow()\n" for verb in verbs)
        return self.chance.choice(
            [
                {f"{one}.java": f"class {one} extends {base} {{\n{java}}}\n"},
                {f"{one}.java": f"class {one} {{\n{java}}}\n"},
                {f"{one.lower()}.py": f"from {other.lower()} import {other}\n\nclass {one}:\n{python}"},
                {f"{one}.md": f"# {other}\n\nSee `{base}`.\n"},
            ]
        )

    def files(self):
        return sorted(path.relative_to(self.repository.path) for path in self.repository.path.glob("[!.]*.*"))

    def edit(self):
        write(self.repository.path, self.source())

    def rename(self):
        for name in self.chance.sample(self.files(), min(1, len(self.files()))):
            (self.repository.path / name).replace(self.repository.path / name.with_stem(self.chance.choice(NAMES)))

    def delete(self):
        write(self.repository.path, dict.fromkeys(self.chance.sample(self.files(), min(1, len(self.files())))))

    def commit(self):
        self.repository.commit(f"TG-{self.chance.randrange(5)}: change {self.chance.random()}")

    def rewrite(self):
        if int(self.repository.git("rev-list", "--first-parent", "--count", "HEAD")) > 2:
            self.repository.git("reset", "--quiet", self.chance.choice(["--hard", "--soft"]), "HEAD~2")
            self.commit()

    def merge(self):
        self.commit()
        self.repository.merge(f"Fix TG-{self.chance.randrange(5)}", [("Part", self.source())])

    def edit_issues(self):
        keys = self.chance.sample(range(5), 3)
        write_lines(self.issues, [{"id": f"TG-{key}", "title": self.chance.choice(NAMES)} for key in keys])


def ingested(graph, path, issues):
    draft = Draft(graph, Settings(path))
    read_sources(draft, path, {"issues": [issues], "requirements": (), "docs": (), "links": (), "tests": ()})
    return draft


def assert_updates_are_clean(wanderer, steps, update, tmp_path, monkeypatch):
    for step in range(steps):
        monkeypatch.setenv("TRACEGRAPH_CACHE", str(tmp_path / "cache"))
        graph = update()
        monkeypatch.setenv("TRACEGRAPH_CACHE", str(tmp_path / f"empty-{step}"))
        assert_same(graph, ingested(Graph(), wanderer.repository.path, wanderer.issues).graph)
        wanderer.step()


@pytest.mark.parametrize("seed", range(3))
def test_nodes_and_stated_edges_after_any_changes(repository, tmp_path, monkeypatch, seed):
    wanderer, graphs = Wanderer(repository, seed), [Graph()]

    def update():
        draft = ingested(graphs[-1], repository.path, wanderer.issues)
        graphs.append(draft.graph)
        return graphs[-1]

    assert_updates_are_clean(wanderer, 8, update, tmp_path, monkeypatch)


def test_the_same_through_each_store(repository, tmp_path, monkeypatch, location, name):
    wanderer = Wanderer(repository, 9)
    with closing(open_store(location)) as store:

        def update():
            store.write(name, ingested(store.read(name), repository.path, wanderer.issues).graph)
            return stored(store, name)

        assert_updates_are_clean(wanderer, 4, update, tmp_path, monkeypatch)


def test_a_shallow_clone_that_is_deepened(repository, tmp_path):
    wanderer, clone = Wanderer(repository, 0), tmp_path / "clone"
    repository.git("clone", "--quiet", "--depth=2", repository.path.as_uri(), str(clone))
    shallow = ingested(Graph(), clone, wanderer.issues).graph
    repository.git("-C", str(clone), "fetch", "--quiet", "--unshallow")
    assert_same(ingested(shallow, clone, wanderer.issues).graph, ingested(Graph(), clone, wanderer.issues).graph)


def stages_of(build):
    """The title and the size of each stage that a build runs."""
    seen = {}
    with shown_on(lambda title, total: nullcontext(seen.update({title: total}) or (lambda steps: None))):
        return build(), seen


def test_each_build_does_only_what_changed_and_a_full_one_equals_a_clean_one(shop, embedded_shop, tmp_path):
    path = shutil.copytree(shop.path, tmp_path / "shop")
    with Project(shutil.copytree(embedded_shop[0], tmp_path / "graph"), embedded_shop[1]) as project:
        clean = project.tables()
        project.build(path, issues=shop.issues)
        summary, stages = stages_of(lambda: project.build(path))
        assert (summary.changed, stages) == (False, {})

        before = (path / "README.md").read_text(), (path / "shop/prices.py").read_text()
        write(path, {"README.md": before[0].replace("Free for all.", "Ask the `RateTable`.")})
        assert stages_of(lambda: project.build(path))[1]["Reading docs"] == 1
        write(path, {"shop/prices.py": before[1] + "class RateTable:\n    pass\n"})
        _, stages = stages_of(lambda: project.build(path))
        assert stages["Parsing code"] == 1
        assert not {"Reading history", "Reading docs", "Training code vectors", "Ranking commits"} & set(stages)
        mentions = project.tables()["MENTIONS"].select("source", "target").rows()
        assert set(mentions) - set(clean["MENTIONS"].select("source", "target").rows()) == {
            ("README.md#licence", "shop/prices.py::RateTable")
        }

        write(path, dict(zip(("README.md", "shop/prices.py"), before, strict=True)))
        project.build(path, full=True)
        for name in TABLES.keys() - {"Layer"}:
            assert project.tables()[name].equals(clean[name]), name
        assert project.tables().digests == clean.digests
