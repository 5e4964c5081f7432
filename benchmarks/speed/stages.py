"""Each stage beside its floor, the bare tool that it rests on, and beside its peer."""

import shutil
import tempfile
import time
from pathlib import Path

import polars as pl
from measuring import measure, row, table

from tracegraph import Project
from tracegraph.embeddings.models import DEFAULT_ENCODER, quantized
from tracegraph.embeddings.quantized import encode
from tracegraph.embeddings.text import MOST_TOKENS
from tracegraph.graph_schema import TABLES
from tracegraph.linking.commits.texts import commit_headline, issue_headline
from tracegraph.loaders.code.languages import language_of
from tracegraph.store import ladybug

# PyDriller runs git for each commit, so its rate on this many, spread evenly, stands for the rest.
_PEER_COMMITS = 1500
_PYDRILLER = """
import sys, pydriller
repository = pydriller.Git(".")
for sha in sys.argv[1:]:
    [file.diff for file in repository.get_commit(sha).modified_files]
"""


def run(subject, cgc):
    table("stage", "ours", "floor", "times the floor", "peer", "times as fast")
    _history(subject)
    _code(subject, cgc)
    subject.reset()


def _history(subject):
    ours = subject.run("ingest", "history", ".")
    floor = measure("git", "log", "-p", "-U0", folder=subject.path).seconds
    shas = _graph(subject)["Commit"]["id"]
    sample = shas.gather_every(len(shas) // _PEER_COMMITS + 1)
    peer = subject.python(_PYDRILLER, *sample).seconds * len(shas) / len(sample)
    _report(f"`ingest history`, {len(shas):,} commits", ours, "`git log -p -U0`", floor, "PyDriller", peer)
    if subject.issues:
        subject.run("ingest", "issues", subject.issues)
        _encoding(subject)


def _encoding(subject):
    """benchmarks/encoding.py has the peer."""
    graph = _graph(subject)
    texts = {
        *graph["Issue"].select(issue_headline()).to_series(),
        *graph["Commit"].select(commit_headline()).to_series(),
    }
    floor = _seconds(lambda: list(encode(quantized(DEFAULT_ENCODER), sorted(texts), MOST_TOKENS)))
    _report(f"`embed`, {len(texts):,} texts", subject.run("embed"), "the encoder", floor)


def _code(subject, cgc):
    subject.reset()
    ours = subject.run("ingest", "code", subject.code)
    graph = _graph(subject)
    files = graph["CodeElement"].filter(kind="file")
    sources = [(language_of(path).parser, text.encode()) for path, text in files["path", "text"].iter_rows()]
    floor = _seconds(lambda: sum(parser().parse(source).root_node.end_byte for parser, source in sources if parser))
    peer = None
    if cgc:
        copy = shutil.copytree(subject.code, subject.folder / "peer" / subject.code.name)
        peer = measure(cgc, "--db", "kuzudb", "index", copy, folder=copy, HOME=str(copy.parent), PYTHONPATH="").seconds
    _report(f"`ingest code`, {files['end_line'].sum():,} lines", ours, "tree-sitter", floor, "CodeGraphContext", peer)
    tables = {name: graph[name].with_columns(project=pl.lit("p")) for name in TABLES}
    with tempfile.TemporaryDirectory() as folder:
        floor = _seconds(lambda: ladybug.add_tables(Path(folder) / "bare", tables))
    _report("the first `query` of that", subject.run("query", "RETURN 1"), "COPY", floor)


def _graph(subject):
    with Project(subject.graph, subject.name) as project:
        return project.tables()


def _seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _report(stage, ours, floor_name, floor, peer_name=None, peer=None):
    against = (f"{peer_name} {peer:.0f} s", f"{peer / ours.seconds:.1f}") if peer else ("", "")
    row(stage, ours, f"{floor_name} {floor:.2f} s", f"{ours.seconds / floor:.1f}", *against)
