"""Several repositories in one project."""

import pytest

from tests.repositories import Repository, write_lines
from tests.store.test_contract import assert_same
from tracegraph import TracegraphError
from tracegraph.graph import Graph
from tracegraph.jobs.draft import Draft
from tracegraph.jobs.reading import read_sources
from tracegraph.settings import Settings

RATES = "def rate():\n    return 1\n"


def built(repository, graph=None, **named):
    draft = Draft(graph or Graph(), Settings(repository.path))
    read_sources(
        draft, repository.path, dict.fromkeys(("issues", "requirements", "docs", "links", "tests"), ()) | named
    )
    return draft.graph


def pairs(graph, relationship):
    return set(graph[relationship].select("source", "target").rows())


@pytest.fixture
def library(tmp_path):
    library = Repository(tmp_path / "library")
    library.commit("Begin", {"rates/__init__.py": "", "rates/old.py": RATES, "README.md": "# Rates\nText"})
    return library


def test_code_history_and_documents_join_and_are_remembered(repository, library):
    repository.commit("Begin", {"app.py": "from rates.tax import rate\nrate()\n", "README.md": "# App\nText"})
    first = library.git("rev-parse", "HEAD")
    graph = built(repository, repos=[library.path])
    library.commit("Rename", {"rates/old.py": None, "rates/tax.py": RATES})
    graph = built(repository, graph)
    assert pairs(graph, "CALLS") == {("app.py", "library/rates/tax.py::rate")}
    assert (first, "library/rates/tax.py::rate") in pairs(graph, "CHANGES")
    assert graph["Doc"]["id"].to_list() == ["README.md#app", "library/README.md#rates"]
    assert_same(graph, built(repository, repos=[library.path]))
    renamed = {"repos": [f"lib={library.path}"]}
    assert_same(built(repository, graph, **renamed), built(repository, **renamed))


def test_a_number_means_an_issue_of_the_commits_own_repository(repository, library, tmp_path):
    ours, theirs = repository.commit("Fix #1, #2 and XY-1"), library.commit("Fix #1, #3 and XY-1")
    files = {"own": [1, 3, "XY-1"], "lib": [1, 2]}
    for name, keys in files.items():
        write_lines(tmp_path / f"{name}.jsonl", [{"id": key, "title": "Title"} for key in keys])
    issues = [tmp_path / "own.jsonl", f"lib={tmp_path}/lib.jsonl"]
    graph = built(repository, repos=[f"lib={library.path}"], issues=issues)
    assert pairs(graph, "TRACES") == {("1", ours), ("XY-1", ours), ("lib:1", theirs), ("XY-1", theirs)}


def test_a_fork_adds_only_its_own_commits_and_a_submodule_keeps_its_place(repository, library, tmp_path):
    repository.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", str(library.path), "inner")
    repository.commit("Begin")
    library.commit("Only in the fork")
    graph = built(repository, repos=[repository.path / "inner", library.path])
    assert graph["Commit"].height == 3
    assert "inner/rates/old.py::rate" in graph["CodeElement"]["id"]


def test_a_name_that_is_taken_and_a_repository_named_twice_are_refused(repository, library):
    repository.commit("Begin", {"library/a.py": ""})
    with pytest.raises(TracegraphError, match="The name library is taken"):
        built(repository, repos=[library.path])
    with pytest.raises(TracegraphError, match="Name each once"):
        built(repository, repos=[f"again={repository.path}"])
