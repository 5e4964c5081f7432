"""Each command through each interface. Python and HTTP are warm, as in a notebook or a server.

Some files get a made-up requirement and a confirmed link from it, so that every report has something to say.
"""

import csv
import os
import re
import statistics
import subprocess
import time
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import httpx
from measuring import row, table

from tracegraph import Project

_RUNS, _ENOUGH_SECONDS = 5, 2
_REQUIREMENTS = 300
_QUERY = "MATCH (c:Commit {project: $project})-[:CHANGES]->(e) RETURN e.id, count(*) AS n ORDER BY n DESC LIMIT 10"


def run(subject):
    with chdir(subject.path), patch.dict(os.environ, subject.environment), Project(None, subject.name) as project:
        _add_requirements(project)
        _compare(subject, project)


def _add_requirements(project):
    files = project.tables()["CodeElement"].filter(kind="file")["id"]
    files = files.gather_every(len(files) // _REQUIREMENTS + 1).to_list()
    with Path("made-up.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *((f"R-{n}", f"Do {name}.") for n, name in enumerate(files))])
    project.ingest("requirements", "made-up.csv")
    with project.reviewing() as review:
        for number, name in enumerate(files):
            review.confirm(f"Requirement:R-{number}", f"CodeElement:{name}", by="benchmark")


def _compare(subject, project):
    with _served(subject) as http:
        graph = project.tables()
        commit, element = (
            graph["CHANGES"].filter(graph["CHANGES"]["target"].str.contains("::"))["source", "target"].row(0)
        )
        pair, export = {"a": commit, "b": element}, subject.folder / "graph.graphml"
        verdict = pair | {"verdict": "confirm", "by": "benchmark"}
        features = (
            (["--help"], None, None),
            (["query", _QUERY], lambda: project.query(_QUERY), lambda: http.post("query", json={"cypher": _QUERY})),
            (["show", element], lambda: project.show(element), lambda: http.get("show", params={"id": element})),
            (["why", commit, element], lambda: project.why(commit, element), lambda: http.get("why", params=pair)),
            (["search", "test"], lambda: project.search("test"), lambda: http.get("search", params={"q": "test"})),
            (
                ["review", "--limit", "50", "--format", "json"],
                lambda: project.review(limit=50),
                lambda: http.get("review"),
            ),
            (
                ["confirm", commit, element, "--by", "benchmark"],
                lambda: project.confirm(commit, element, by="benchmark"),
                lambda: http.post("decisions", json=verdict),
            ),
            (["decisions"], project.decisions, lambda: http.get("decisions")),
            (["suspect"], project.suspect, lambda: http.get("suspect")),
            (["coverage"], project.coverage, lambda: http.get("coverage")),
            (["matrix"], project.matrix, lambda: http.get("matrix")),
            (["impact", element], lambda: project.impact(element), lambda: http.get("impact", params={"id": element})),
            (["check"], project.check, None),
            (["export", "-o", export], lambda: project.export(export), None),
        )
        table("feature", "command line, first", "again", "Python", "HTTP")
        for arguments, call, request in features:
            command = partial(subject.run, *arguments, allowed=(0, 1))
            first = command()
            again, *warm = (_median(each) if each else "" for each in (command, call, request))
            row(f"`{arguments[0]}`", first, again, *warm)


def _median(call):
    seconds = []
    while len(seconds) < _RUNS and sum(seconds) < _ENOUGH_SECONDS:
        start = time.perf_counter()
        if isinstance(answer := call(), httpx.Response):
            answer.raise_for_status()
        seconds.append(time.perf_counter() - start)
    return f"{statistics.median(seconds):.3f} s"


@contextmanager
def _served(subject):
    command = subject.command("serve", "--port", "0")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            printed = (re.search(r"(http://[\d.]+:\d+)/(?:\?token=(\w+))?", line) for line in server.stdout)
            address, token = next(filter(None, printed)).groups(os.environ.get("TRACEGRAPH_TOKEN"))
            with httpx.Client(base_url=f"{address}/api/", timeout=600, trust_env=False) as client:
                client.headers["authorization"] = f"Bearer {token}"
                client.get("overview").raise_for_status()
                yield client
        finally:
            server.kill()
