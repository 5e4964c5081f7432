"""A build that is killed, fills the disk, loses its server or meets another: nothing is lost, and the next one ends."""

import logging
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext

import pytest

from tests.neo4j_server import PASSWORD, restartable_neo4j
from tests.repositories import write
from tests.store.test_contract import assert_same
from tracegraph import Project
from tracegraph.progress import shown_on
from tracegraph.store import neo4j_writes

DOCS = {"a.md": "# One\nText\n# Two\nText\n"}
MORE = {"b.md": "".join(f"# Part {number}\n{os.urandom(200).hex()}\n" for number in range(300))}
KILLED = """
import os, sys, importlib
from tracegraph import Project
from tracegraph.store import neo4j_writes
neo4j_writes._BATCH = 100
location, name, path, module, function, calls = sys.argv[1:]
module, left = importlib.import_module(module), [int(calls)]
original = getattr(module, function)
def dying(*arguments, **options):
    left[0] -= 1
    result = original(*arguments, **options)
    return result if left[0] else os.kill(os.getpid(), 9)
setattr(module, function, dying)
Project(location, name).build(path)
"""


@pytest.fixture
def begun(repository, name):
    """Builds a graph with one decision in a store, and then gives the repository more."""

    def begin(location, **options):
        repository.commit("Begin", DOCS)
        with Project(location, name) as project:
            project.build(repository.path, **options)
            project.confirm("a.md#one", "a.md#two")
        repository.commit("More", MORE)

    return begin


def sections(location, name):
    with Project(location, name) as project:
        assert project.query("MATCH (d:Doc {project: $project})-[r:TRACES]->() RETURN r.origin AS o") == [
            {"o": "confirmed"}
        ]
        return project.tables()["Doc"].height


def assert_finished(location, name, repository, tmp_path, **options):
    with Project(location, name) as project, Project(tmp_path / "clean", name) as clean:
        project.build(repository.path, **options)
        clean.build(repository.path, **options)
    with Project(location, name) as project, Project(tmp_path / "clean", name) as clean:
        assert_same(project.tables(), clean.tables())
    assert sections(location, name) == 302


def kill(location, name, repository, *where):
    done = subprocess.run([sys.executable, "-c", KILLED, location, name, repository.path, *where], check=False)
    assert done.returncode == -9


@contextmanager
def during(title, action):
    """Do something once, as a stage begins."""
    waiting = [action]

    def display(each, total):
        if each == title and waiting:
            waiting.pop()()
        return nullcontext(lambda steps: None)

    with shown_on(display):
        yield


def test_killed_at_any_point_the_embedded_graph_is_the_last_one(begun, repository, tmp_path, name):
    begun(location := str(tmp_path / "graph"))
    for where in (
        ("tracegraph.loaders.history", "read_diffs", "1"),
        ("tracegraph.store.parquet", "share", "2"),
        ("tracegraph.store.seals", "flush", "1"),
    ):
        kill(location, name, repository, *where)
        assert sections(location, name) == 2
    assert_finished(location, name, repository, tmp_path)
    assert len(list((tmp_path / "graph").glob("generation-*"))) == 1


def test_killed_on_neo4j_the_graph_is_marked_until_a_build_ends(begun, repository, tmp_path, neo4j_url, name, caplog):
    begun(neo4j_url)
    kill(neo4j_url, name, repository, "tracegraph.store.neo4j_writes", "_run", "5")
    with Project(neo4j_url, name) as project:
        project.reject("a.md#one", "b.md#part-0")
    with caplog.at_level(logging.WARNING):
        assert 2 < sections(neo4j_url, name) < 302
        assert "incomplete" in caplog.messages[-1]
        assert_finished(neo4j_url, name, repository, tmp_path)
        caplog.clear()
        assert (sections(neo4j_url, name), caplog.messages) == (302, [])


@pytest.mark.parametrize("kilobytes", [1, 30, 110])
def test_a_full_disk_gives_a_message_and_leaves_the_last_graph(begun, repository, tmp_path, name, kilobytes):
    begun(location := str(tmp_path / "graph"))
    with Project(tmp_path / "elsewhere") as project:
        project.build(repository.path)
    limited = f"import resource, runpy; resource.setrlimit(resource.RLIMIT_FSIZE, ({kilobytes} << 10,) * 2); "
    command = [sys.executable, "-c", limited + "runpy.run_module('tracegraph', run_name='__main__')"]
    command += ["--graph", location, "--project", name, "build", repository.path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "Check that the disk has room" in done.stderr) == (2, True), done.stderr
    assert sections(location, name) == 2
    assert_finished(location, name, repository, tmp_path)


def test_a_second_build_waits_and_a_decision_made_meanwhile_stands(begun, repository, tmp_path, location, name):
    begun(location)
    second_began = threading.Event()

    def second():
        with Project(location, name) as project, during("Saving the graph", second_began.set):
            return project.build(repository.path)

    def meanwhile():
        with Project(location, name) as project:
            project.undo("a.md#one", "a.md#two")
            project.confirm("a.md#one", "a.md#two", reason="On second thoughts")
        write(repository.path, {"a.md": DOCS["a.md"] + "Edited\n"})
        later.append(pool.submit(second))
        assert not second_began.wait(1.5)

    later = []
    with ThreadPoolExecutor() as pool, Project(location, name) as project, during("Saving the graph", meanwhile):
        project.build(repository.path)
        assert project.tables()["TRACES"]["reason"].to_list() == ["On second thoughts"]
    assert later[0].result().changed
    assert_finished(location, name, repository, tmp_path)


def test_neo4j_restarts_under_a_build(begun, repository, tmp_path, name, monkeypatch):
    monkeypatch.setenv("NEO4J_USERNAME", "neo4j")
    monkeypatch.setenv("NEO4J_PASSWORD", PASSWORD)
    monkeypatch.setattr(neo4j_writes, "_BATCH", 100)
    with restartable_neo4j(tmp_path / "neo4j") as (url, restart):
        begun(url, facts_only=True)
        with Project(url, name) as project, during("Writing to Neo4j", restart):
            project.build(repository.path, facts_only=True)
        assert_finished(url, name, repository, tmp_path, facts_only=True)
