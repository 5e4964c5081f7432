"""Damaged derived files are made again, and nothing ends in a traceback."""

import pickle
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.repositories import CODE, write, write_lines
from tests.store.test_contract import assert_same
from tests.updates.test_edits import built
from tracegraph import Project, TracegraphError
from tracegraph.embeddings.text import text_vectors
from tracegraph.graph import Graph

DAMAGES = {
    "halved": lambda content: content[: len(content) // 2],
    "emptied": lambda content: b"",
    "overwritten": lambda content: b"x" * len(content),
    "altered": lambda content: content.replace(b"Cart", b"Card")[:-1] + b"x",
}


@pytest.fixture
def cache(repository, tmp_path, monkeypatch):
    monkeypatch.setenv("TRACEGRAPH_CACHE", str(tmp_path / "cache"))
    repository.commit("Begin", CODE | {"A.java": "class A { int a() { return a(); } }", "a.go": "package a"})
    return tmp_path / "cache"


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_cache_is_rebuilt(repository, cache, damage):
    clean = built(Graph(), repository.path)
    for path in cache.iterdir():
        path.write_bytes(DAMAGES[damage](path.read_bytes()))
    assert_same(built(Graph(), repository.path), clean)


def test_the_cache_holds_no_pickle_and_loads_none(repository, cache, monkeypatch):
    def refuse(*_):
        raise AssertionError("pickle was used")

    for name in ("dumps", "loads", "load", "Unpickler"):
        monkeypatch.setattr(pickle, name, refuse)
    assert_same(built(Graph(), repository.path), built(Graph(), repository.path))
    with closing(sqlite3.connect(next(cache.glob("parsed*")))) as database:
        assert {value[:1] for [value] in database.execute("SELECT value FROM results")} == {b"[", b"P"}


@pytest.mark.parametrize("damage", ["halved", "altered", "lost"])
@pytest.mark.parametrize("files", ["graph.lbdb", "*.lbdb", "*-seal.json"])
def test_a_damaged_index_is_made_again(embedded_shop, tmp_path, files, damage):
    graph, cypher = (
        shutil.copytree(embedded_shop[0], tmp_path / "graph"),
        "MATCH (n:CodeElement) RETURN n.id ORDER BY n.id",
    )
    with Project(graph) as project:
        expected = project.query(cypher)
    for path in (paths := list(graph.glob(f"generation-*/{files}"))):
        path.unlink() if damage == "lost" else path.write_bytes(DAMAGES[damage](path.read_bytes()))
    with Project(graph) as project:
        assert paths and project.query(cypher) == expected


@pytest.mark.parametrize("damage", ["halved", "altered", "lost"])
def test_a_damaged_table_is_refused(embedded_shop, tmp_path, damage):
    graph = shutil.copytree(embedded_shop[0], tmp_path / "graph", ignore=shutil.ignore_patterns("*.lbdb*"))
    [path] = graph.glob("generation-*/CodeElement.parquet")
    path.unlink() if damage == "lost" else path.write_bytes(DAMAGES[damage](path.read_bytes()))
    with Project(graph) as project:
        for ask in (project.show, project.query):
            with pytest.raises(TracegraphError, match="Delete that folder"):
                ask("RETURN 1")


@pytest.mark.parametrize("content", ["", "[]", '{"format": 1}', '{"format": 1, "generation": "../elsewhere"}'])
def test_a_damaged_manifest_is_one_line(run, tmp_path, content):
    write(tmp_path, {"tracegraph-manifest.json": content})
    assert "Delete that folder" in run("--graph", tmp_path, "check", status=2).output


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux holds mapped memory to this limit")
def test_a_small_project_builds_and_is_checked_in_2_gb(repository, cache, tmp_path):
    rule = '[[rules]]\nname = "none"\ncypher = "MATCH (n:TestResult) RETURN n.id"'
    repository.commit("More", {"r.csv": "id,text\nR-1,Add up the cart.\n", "tracegraph.toml": rule})
    issues = write_lines(tmp_path / "issues.jsonl", [{"id": 1, "title": "Begin the shop"}])
    limited = "import resource, runpy; resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2); "
    command = [sys.executable, "-c", limited + "runpy.run_module('tracegraph', run_name='__main__')"]
    for arguments in (["build", "--issues", issues, "--requirements", "r.csv"], ["check", "--rule", "none"]):
        done = subprocess.run([*command, *arguments], cwd=repository.path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(("error", "status"), [(KeyError("x\ny"), 2), (MemoryError(), 2), (KeyboardInterrupt(), 130)])
def test_a_bug_or_an_interruption_is_one_line_and_no_finding(run, monkeypatch, error, status):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(Project, "check", fail)
    said = run("check", status=status).output.strip()
    assert ("\n" in said, "bug in Tracegraph" in said) == (False, isinstance(error, KeyError))


@pytest.mark.parametrize("first_parent", ["", "R-2999"], ids=["chain", "ring"])
def test_thousands_of_levels_of_requirements_give_findings(tmp_path, monkeypatch, first_parent):
    rows = "".join(f"R-{number},Step,R-{number - 1}\n" for number in range(1, 3000))
    monkeypatch.chdir(write(tmp_path, {"r.csv": f"id,text,parent\nR-0,Top,{first_parent}\n{rows}"}))
    with Project() as project:
        project.ingest("requirements", "r.csv")
        assert len(project.check(["unimplemented", "unverified"]).rows) == 6000
        assert len(project.matrix().rows) == len(project.impact("R-0")) + 1 == 3000


def test_a_damaged_encoder_is_named(tmp_path):
    encoder = write(tmp_path / "encoder", {"tokenizer.json": "{", "onnx/model_quantized.onnx": "x"})
    with pytest.raises(TracegraphError, match="Download it again"):
        text_vectors(["Stop."], str(encoder))
