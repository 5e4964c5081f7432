"""Replays the last commits of real repositories, with one `tracegraph build` after each.

    python benchmarks/replay.py REPOSITORY... [--commits 100] [--graph neo4j://HOST]

Every tenth commit, it also switches to a branch that forked earlier, builds there, and comes back. Every 25th graph is
compared with a clean build's, which has a cache of its own. Exits 1 if a build failed or a graph differed.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from pathlib import Path

import polars as pl

from tracegraph import Project
from tracegraph.git import git
from tracegraph.graph_schema import TABLES, TRUSTED

SWITCH_EVERY, COMPARE_EVERY, FORKED_BEFORE = 10, 25, 15
LEARNED_TABLES = ("CANDIDATE", "SIMILAR_TO", "Layer")
LEARNED_COLUMNS = ("embedding", "salience", "displaced")


def facts(graph, name):
    with Project(graph, name) as project:
        held = project.tables()
    tables = {each: held[each].drop(LEARNED_COLUMNS, strict=False) for each in TABLES if each not in LEARNED_TABLES}
    return tables | {"TRACES": tables["TRACES"].filter(pl.col("origin").is_in(TRUSTED))}


class Replay:
    def __init__(self, repository, folder, url):
        self.folder, self.path, self.name = folder, folder / "checkout", f"replay-{uuid.uuid4().hex[:8]}"
        git(folder, "clone", "--quiet", "--shared", str(repository.resolve()), "checkout")
        self.graph = url or str(folder / "graph")
        self.seconds, self.counts = [], Counter()

    def build(self, graph, cache):
        command = [sys.executable, "-P", "-m", "tracegraph", "--graph", graph, "--project", self.name, "build"]
        environment, start = os.environ | {"TRACEGRAPH_CACHE": str(cache)}, time.perf_counter()
        done = subprocess.run(command, cwd=self.path, env=environment, capture_output=True, text=True, check=False)
        if done.returncode:
            self.report("failed", done.stderr[-2000:])
        return time.perf_counter() - start

    def update(self, branch, commit):
        git(self.path, "checkout", "--quiet", "--force", "-B", branch, commit)
        self.seconds.append(self.build(self.graph, self.folder / "cache"))

    def compare(self):
        clean = self.folder / "clean"
        self.build(str(clean / "graph"), clean / "cache")
        self.counts["compared"] += 1
        ours, theirs = facts(self.graph, self.name), facts(clean / "graph", self.name)
        if differing := [name for name in ours if not ours[name].equals(theirs[name])]:
            self.report("differed", ", ".join(differing))
        shutil.rmtree(clean)

    def report(self, what, detail):
        self.counts[what] += 1
        print(f"{git(self.path, 'rev-parse', 'HEAD').decode().strip()} {what}: {detail}", file=sys.stderr, flush=True)

    def run(self, count):
        listed = git(self.path, "rev-list", "--first-parent", f"--max-count={count + FORKED_BEFORE + 1}", "HEAD")
        commits = listed.decode().split()[::-1]
        first = max(len(commits) - count - 1, 0)
        for number, commit in enumerate(commits[first:]):
            if number and number % SWITCH_EVERY == 0:
                # Switch to a merge's own branch where there is one, or else to an older commit.
                parents = git(self.path, "rev-parse", f"{commit}^@").decode().split()
                self.update("side", parents[1] if parents[1:] else commits[max(first + number - FORKED_BEFORE, 0)])
                self.counts["switches"] += 1
            self.update("replayed", commit)
            if number and number % COMPARE_EVERY == 0:
                self.compare()
        return commits[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--graph", help="a Neo4j to build into, in place of the embedded store")
    arguments = parser.parse_args()
    counted, faults = ("switches", "failed", "compared", "differed"), 0
    print(f"| repository | last commit | builds | {' | '.join(counted)} | first build | median update |")
    print("|---" * 9 + "|")
    for repository in arguments.repositories:
        with tempfile.TemporaryDirectory() as folder:
            replay = Replay(repository, Path(folder), arguments.graph)
            last = replay.run(arguments.commits)
        times = (f"{each:.1f} s" for each in (replay.seconds[0], statistics.median(replay.seconds[1:])))
        cells = (repository.name, last[:10], len(replay.seconds), *(replay.counts[each] for each in counted), *times)
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
        faults += replay.counts["failed"] + replay.counts["differed"]
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
