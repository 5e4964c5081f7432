"""What only a whole check of the docs does: it keeps verdicts between runs, and reads docs from elsewhere."""

import json
from contextlib import chdir
from dataclasses import replace

from tests.repositories import Repository, write
from tracegraph import Project
from tracegraph.audit.drift import since
from tracegraph.audit.drift.claims.names import NameClaim
from tracegraph.cache import cached_in
from tracegraph.settings import read_settings

CODE = (
    "class Base:\n    pass\n\nclass Cart(Base):\n    def add_item(self):\n        pass\n\ndef load_all():\n    pass\n"
)


def false_docs(project):
    return [row["subject"].partition(" ")[0] for row in project.check(["removed", "outdated"]).rows]


def test_a_kept_verdict_gives_way_to_any_change_that_bears_on_it(tmp_path, monkeypatch):
    repository = Repository(tmp_path / "shop")
    docs = {"cart.md": "Use `Cart.add_item()`.\n", "load.md": "Call `load_all()`.\n", "run.md": "[Run](run.sh)\n"}
    repository.commit("Begin", docs | {"cart.py": CODE, "run.sh": "true\n"})
    emptied = "from base import Base\n\nclass Cart(Base):\n    pass\n"
    repository.commit("Drop", {"cart.py": emptied, "base.py": "class Base:\n    pass\n", "run.sh": None})
    judged, doubt = set(), NameClaim.doubt
    monkeypatch.setattr(NameClaim, "doubt", lambda claim, today: judged.add(claim.page.path) or doubt(claim, today))
    moved_up = "class Base:\n    def add_item(self):\n        pass\n"
    steps = [
        ({}, ["cart.md", "load.md", "run.md"], {"cart.md", "load.md"}),
        ({"new.py": "def load_all():\n    pass\n", ".gitignore": "run.sh\n"}, ["cart.md"], {"load.md"}),
        ({"base.py": moved_up, "new.py": None}, ["load.md"], {"cart.md", "load.md"}),
    ]
    with chdir(repository.path), cached_in(tmp_path / "cache"), Project() as project:
        for files, false, judged_again in steps:
            if files:
                repository.commit("Edit", files)
            project.build(facts_only=True)
            assert judged == judged_again
            judged.clear()
            assert (false_docs(project), judged) == (false, set())


def test_posts_and_docs_outside_the_repository_are_checked_or_named(tmp_path):
    repository, other = Repository(tmp_path / "shop"), Repository(tmp_path / "plugin")
    repository.commit("Begin", {"cart.py": CODE, "README.md": "# Shop\n"})
    repository.commit("Drop", {"cart.py": "class Cart:\n    pass\n"})
    other.commit("Begin", {"README.md": "Call `load_all()`.\n"})
    post = json.dumps({"id": "7", "body": "Try `Cart.add_item()`.", "format": "markdown"})
    write(tmp_path, {"wiki/README.md": "# Start\n\nHello.\n\n# Load\n\nCall `load_all()`.\n", "posts.jsonl": post})
    with chdir(repository.path), Project() as project:
        project.build(facts_only=True, docs=[f"wiki={tmp_path}/wiki", tmp_path / "posts.jsonl"], repos=other.path)
        result = project.check(["removed"])
    assert sorted(row["subject"].partition(" ")[0] for row in result.rows) == ["7", "wiki:README.md#load"]
    assert result.unseen == ["Docs of other repositories, which were not checked: 1 (plugin/README.md)."]
    ranged = since(repository.path, repository.path, "HEAD", replace(read_settings(repository.path), docs=("../wiki",)))
    assert ranged.unseen == [
        "Posts and docs outside the repository, which only a check without --since reads: 1 (../wiki)."
    ]


def test_only_the_latest_edits_of_a_very_large_file_are_searched_and_that_is_said(tmp_path, monkeypatch):
    repository, kept = Repository(tmp_path / "shop"), "def keep():\n    pass\n"
    old, new = "def load_old():\n    return 1\n", "def load_new():\n    return [2]\n"
    repository.commit("Begin", {"a.md": "Call `load_old()`.\n", "b.md": "Call `load_new()`.\n"})
    for code in (kept + old + new, kept + new, kept):
        repository.commit("Edit", {"cart.py": code})
    monkeypatch.setattr("tracegraph.audit.drift.history._MOST_BYTES_OF_A_PAST", len(kept))
    with chdir(repository.path), Project() as project:
        project.build(facts_only=True)
        assert false_docs(project) == ["b.md"]
        assert "only the latest 1 of its 3 edits" in project.check().unseen[0]
