"""Whole processes, timed."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from tracegraph.git import git, repository_of
from tracegraph.graph import Layer
from tracegraph.store import open_store

_SECONDS_BETWEEN_SAMPLES = 0.25


class Cost(NamedTuple):
    """`gigabytes` is the peak of the process and its children together."""

    seconds: float
    cpu_seconds: float
    gigabytes: float
    log: str

    def __str__(self):
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.1f} s of CPU, {self.gigabytes:.2f} GB)"


def measure(*command, folder=None, allowed=(0,), **environment):
    before, start, peak = os.times(), time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": log}
        process = subprocess.Popen(list(map(str, command)), cwd=folder, env=os.environ | environment, **streams)
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (watched, *watched.children(recursive=True))))
            # A small share of the time so far, so that the end of a short command is not missed by much.
            time.sleep(min(_SECONDS_BETWEEN_SAMPLES, (time.perf_counter() - start) / 50))
        seconds, after = time.perf_counter() - start, os.times()
        log.seek(0)
        said = log.read()
    if process.returncode not in allowed:
        raise SystemExit(f"{command} ended with status {process.returncode}:\n{said}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(seconds, cpu, peak / 1e9, said)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def table(*headings):
    print()
    row(*headings)
    row(*["---"] * len(headings))


class Subject:
    """A clone of a repository, with a graph and a cache of its own. `code` is the folder in it that was named."""

    def __init__(self, folder, path, issues, url=None, release=None):
        """With a `release`, which is a commit of Tracegraph, the commands run that code."""
        top = repository_of(path)
        self.folder, self.path, self.name = folder, folder / top.name, f"speed-{uuid.uuid4().hex[:8]}"
        git(folder, "clone", "--quiet", "--shared", str(top))
        self.code = self.path / path.resolve().relative_to(top)
        self.issues = Path(issues).resolve() if issues else None
        self.graph = url or str(folder / "graph")
        self.environment = {"TRACEGRAPH_CACHE": str(folder / "cache"), "TRACEGRAPH_GRAPH": self.graph}
        if release:
            with tarfile.open(
                fileobj=io.BytesIO(git(Path(__file__).parents[2], "archive", release, "tracegraph"))
            ) as code:
                code.extractall(folder / "release", filter="data")
            self.environment["PYTHONPATH"] = str(folder / "release")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.reset()

    def reset(self):
        shutil.rmtree(self.folder / "cache", ignore_errors=True)
        shutil.rmtree(self.folder / "graph", ignore_errors=True)
        with closing(open_store(self.graph)) as store:
            if self.name in store.projects():
                store.replace(self.name, list(map(Layer, store.read(self.name).layer_names)))

    def command(self, *arguments):
        return [sys.executable, "-P", "-m", "tracegraph", "--project", self.name, *arguments]

    def run(self, *arguments, allowed=(0,)):
        return measure(*self.command(*arguments), folder=self.path, allowed=allowed, **self.environment)

    def python(self, script, *arguments):
        return measure(sys.executable, "-P", "-c", script, *arguments, folder=self.path, **self.environment)
