"""The incubator example as a git repository with a graph. Its guessed links are planted, so no model need run."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.repositories import Repository, write
from tracegraph import Project
from tracegraph.graph import Layer, table_of
from tracegraph.graph.refs import Ref, end_columns
from tracegraph.jobs.draft import Draft
from tracegraph.jobs.reading import read_sources
from tracegraph.settings import read_settings
from tracegraph.store import open_store

EXAMPLE = Path(__file__).parents[2] / "examples" / "incubator"
GUESSES = (
    ("TRACES", "Requirement:SW-2", "incubator/sensors.py", "predicted", "implements", 0.9),
    ("TRACES", "Requirement:SW-3", "incubator/alarms.py", "predicted", "implements", 0.8),
    ("CANDIDATE", "Requirement:SW-4", "incubator/alarms.py", "predicted", None, 0.3),
    ("TRACES", "Doc:docs/manual.md#the-door-alarm", "incubator/alarms.py::door_alarm", "salient", "documents", 0.99),
)


class Incubator(Repository):
    def __init__(self, path, location, name):
        super().__init__(path)
        self.git("config", "user.name", "Ada Park")
        self.graph, self.guesses = (str(location), name), list(GUESSES)
        self.project = Project(*self.graph)

    def build(self):
        """All that `build` does before the models run."""
        store, name = open_store(self.graph[0]), self.graph[1]
        draft = Draft(store.read(name), read_settings(self.path))
        read_sources(draft, self.path, dict.fromkeys(("issues", "requirements", "docs", "links", "tests"), ()))
        tables = {
            table: table_of(table, [self._guess(*guess[1:]) for guess in self.guesses if guess[0] == table])
            for table in ("TRACES", "CANDIDATE")
        }
        store.write(name, draft.graph.replacing([Layer("guesses", tables)]))
        store.close()

    def edit(self, path, old, new):
        text = (self.path / path).read_text()
        assert old in text
        write(self.path, {path: text.replace(old, new)})

    def change(self, path, old, new):
        self.edit(path, old, new)
        return self.commit(f"Change {path}")

    def links(self, source):
        """By target, how each link of an artifact stands in the stored graph."""
        rows = self.project.show(source).links
        kept = (row for row in rows if row["relationship"] in ("TRACES", "CANDIDATE", "REJECTED"))
        return {
            row["id"]: row["origin"] if row["relationship"] == "TRACES" else row["relationship"]
            for row in kept
            if row["direction"] == "out"
        }

    @staticmethod
    def _guess(source, code, origin, kind, score):
        about = {"origin": origin, "kind": kind, "score": score, "evidence": ["They share rare words."]}
        return end_columns(Ref(source), Ref.of("CodeElement", code)) | about


@pytest.fixture(scope="session")
def first_incubator(tmp_path_factory):
    path = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("example") / "incubator")
    command = [sys.executable, "-m", "pytest", "--junitxml=reports/junit.xml"]
    subprocess.run(command, cwd=path, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, check=True, capture_output=True)
    made = Incubator(path, path / ".tracegraph", "incubator")
    made.commit("Begin")
    made.build()
    return made


def _copy_of(first, tmp_path, monkeypatch, graph=None):
    path = shutil.copytree(first.path, tmp_path / "incubator")
    monkeypatch.chdir(path)
    made = Incubator(path, *(graph or (path / ".tracegraph", "incubator")))
    made.time = first.time
    return made


@pytest.fixture
def incubator(first_incubator, tmp_path, monkeypatch):
    """A copy to change, which is the working folder."""
    made = _copy_of(first_incubator, tmp_path, monkeypatch)
    with made.project:
        yield made


@pytest.fixture
def stored_incubator(first_incubator, tmp_path, monkeypatch, location, name):
    """The same, on each store."""
    made = _copy_of(first_incubator, tmp_path, monkeypatch, (location, name))
    made.build()
    with made.project:
        yield made
