"""The speed figures of docs/benchmarks.md. Needs the `benchmarks` extra.

    python benchmarks/speed.py DATA CODE

Each figure is a whole process with an empty vector cache, start-up included.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

import tracegraph

TABLES = "import sys, tracegraph; graph = tracegraph.Project(sys.argv[1]).tables()\n"
LINKING = """
from tracegraph.jobs.embed import embed_layers
from tracegraph.jobs.link_commits import commit_link_layer
commit_link_layer(graph.replacing(embed_layers(graph)))
"""
PEER = """
from sentence_transformers import SentenceTransformer, util
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
texts = [(graph[label]["title"] + " " + graph[label]["text"]).to_list() for label in ("Issue", "Commit")]
util.semantic_search(*(model.encode(each, convert_to_tensor=True) for each in texts), top_k=10)
"""


def measure(*arguments: object, poll: float = 0.2) -> tuple[float, float]:
    """Seconds, and the peak gigabytes of the process and its children together."""
    with tempfile.TemporaryDirectory() as cache:
        start, peak = time.perf_counter(), 0
        command = [sys.executable, *map(str, arguments)]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = psutil.Popen(command, env=os.environ | {"TRACEGRAPH_CACHE": cache}, **quiet)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(poll)
        if process.returncode:
            raise SystemExit(f"{command} ended with status {process.returncode}")
        return time.perf_counter() - start, peak / 1e9


def build_and_ask(data: Path, code: Path, graph: Path) -> None:
    command = ("-m", "tracegraph", "--graph", graph)
    issues = data / "issue-commit" / "zookeeper" / "issues.jsonl"
    print(
        "build zookeeper: {:.0f} s, {:.1f} GB".format(
            *measure(*command, "build", code / "zookeeper", "--issues", issues)
        )
    )
    for question in (
        ("--help",),
        ("query", "MATCH (i:Issue)-[r:TRACES]->(c:Commit) RETURN i.id, c.id ORDER BY r.score LIMIT 10"),
        ("show", "ZOOKEEPER-1195"),
        ("why", "ZOOKEEPER-1303", "Leader.removeLearnerHandler"),
    ):
        print(f"{question[0]}: {statistics.median(measure(*command, *question, poll=0.01)[0] for _ in range(7)):.2f} s")


def link_against_peer(data: Path, code: Path, graph: Path) -> None:
    with tracegraph.Project(graph) as project:
        project.ingest("history", code / "activemq")
        project.ingest("issues", data / "issue-commit" / "activemq" / "issues.jsonl")
    ours, theirs = (measure("-c", TABLES + script, graph) for script in (LINKING, PEER))
    print("link activemq: {:.0f} s, {:.1f} GB; sentence-transformers: {:.0f} s, {:.1f} GB".format(*ours, *theirs))
    print(f"times as fast: {theirs[0] / ours[0]:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("code", type=Path)
    arguments = parser.parse_args()
    for benchmark in (build_and_ask, link_against_peer):
        with tempfile.TemporaryDirectory() as folder:
            benchmark(arguments.data, arguments.code, Path(folder))
