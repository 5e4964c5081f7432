"""Records what a release stores, for `test_opening.py`. Run it once after each release, with that release installed:

    python -m tests.released.record COMMIT EMPTY_FOLDER

The archive holds a checkout with its embedded graph, decisions, baseline and matrices, a dump of the same project on
Neo4j, and what the release answered. The graphs remember the folder, so give a neutral one.
"""

import json
import os
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import neo4j

from tests.neo4j_server import PASSWORD, running_neo4j
from tests.repositories import Repository, write, write_lines
from tracegraph import Project

EXAMPLE = Path(__file__).parents[2] / "examples" / "incubator"
MADE_UP_SECRETS = ("canary7plum", "canary8fig", "canary9pear", "canary5lime", "canary4kiwi", "canary3date")
LANGUAGES = {
    "Fan.java": "class Fan {\n    int speed(int heat) { return heat * 2; }\n}\n",
    "valve.c": "int valve(int open) { return open ? 1 : 0; }\n",
    "lamp.cpp": "int lamp(int lux) { return lux + 1; }\n",
    "Lid.cs": "class Lid {\n    int Angle(int turns) { return turns * 90; }\n}\n",
    "pump.go": "package parts\n\nfunc Pump(rate int) int { return rate - 1 }\n",
    "seal.rs": "fn seal(bar: u8) -> bool { bar > 2 }\n",
    "dial.js": "function dial(step) { return step % 12; }\n",
    "bell.ts": "export function bell(times: number) { return times > 0; }\n",
}
CONFIRMED = (
    *(("SW-1", name) for name in ("Fan.speed", "valve", "lamp", "Lid.Angle", "Pump", "seal", "dial", "bell")),
    ("SW-2", "incubator/sensors.py"),
    ("SW-3", "overheat_alarm"),
    ("SW-4", "door_alarm"),
    ("SW-5", "incubator/upload.py::upload"),
    ("SW-5", "Issue:INC-2"),
    ("SYS-1", "CodeElement:parts"),
    ("SYS-3", "SW-6"),
    ("docs/upload.md#uploading", "incubator/upload.py::upload"),
)


def checkout(folder):
    repository = Repository(shutil.copytree(EXAMPLE, folder / "incubator"))
    in_env, in_code, in_doc, in_issue, in_requirement, untracked = MADE_UP_SECRETS
    issues = [
        {"id": "INC-1", "title": "The door alarm is late", "body": "See `door_alarm`."},
        {"id": "INC-2", "title": "The upload fails", "body": f'It fails with password = "{in_issue}".'},
    ]
    write_lines(repository.path / "issues.jsonl", issues)
    settings, software = ((repository.path / name).read_text() for name in ("tracegraph.toml", "spec/software.csv"))
    files = {f"parts/{name}": text for name, text in LANGUAGES.items()} | {
        ".env": f"DB_PASSWORD={in_env}\n",
        "incubator/upload.py": f'def upload(log, server):\n    return server.send(log, password="{in_code}")\n',
        "docs/upload.md": f"# Uploading\n\nCall `upload`, after `export UPLOAD_PASSWORD={in_doc}`.\n",
        "spec/software.csv": f"{software}SW-6,Sign in,Sign in at ftp://lab:{in_requirement}@logs/.,SYS-3,Approved\n",
        "tracegraph.toml": f'issues = "issues.jsonl"\n{settings}',
    }
    repository.commit("Begin", files)
    repository.commit("INC-1: Keep the password out of git", {".env": None})
    case = '<testcase classname="tests.test_alarms" name="test_door_alarm_sounds_after_thirty_seconds"/>'
    write(repository.path, {"reports/junit.xml": f"<testsuite>{case}</testsuite>", "mine.sh": f"echo {untracked}\n"})
    shutil.rmtree(repository.path / ".git" / "hooks")
    return repository


def decide(project, repository):
    with project.reviewing() as review:
        for pair in (*CONFIRMED, ("SW-2", repository.git("rev-parse", "HEAD")), ("SW-1", "door_alarm")):
            review.confirm(*pair, by="Ada Park", reason="Design review.")
        review.undo("SW-1", "door_alarm", by="Ada Park")
        review.reject("SW-3", "incubator/run_log.py", by="Ada Park")


def answers(project):
    graph = project.tables()
    return {
        "decisions": project.decisions(),
        "suspect": project.suspect(),
        "tables": {name: json.loads(graph[name].write_json()) for name in graph._tables},
    }


def dumped(url):
    def plain(properties):
        return {key: {"time": v.iso_format()} if hasattr(v, "iso_format") else v for key, v in properties.items()}

    with neo4j.GraphDatabase.driver(url, auth=("neo4j", PASSWORD)) as driver:
        nodes = driver.execute_query("MATCH (n) RETURN labels(n)[0], properties(n)").records
        ends = "labels(a)[0], a.id, labels(b)[0], b.id"
        edges = driver.execute_query(f"MATCH (a)-[r]->(b) RETURN type(r), {ends}, properties(r)").records
    parts = {"nodes": map(list, nodes), "edges": map(list, edges)}
    return {name: [[*row[:-1], plain(row[-1])] for row in rows] for name, rows in parts.items()}


def record(release, folder):
    repository, archive = checkout(folder), Path(__file__).with_name(f"{release}.tar.xz").absolute()
    os.chdir(repository.path)
    os.environ["NEO4J_PASSWORD"] = PASSWORD
    with Project() as project:
        project.build()
        decide(project, repository)
        project.build()
        project.check(update_baseline=True)
        for suffix in ("html", "xlsx", "csv", "json"):
            project.matrix().write(folder / f"matrix.{suffix}")
        said = {"embedded": answers(project)}
    with tempfile.TemporaryDirectory() as home, running_neo4j(Path(home)) as url, Project(url) as project:
        project.build()
        said["neo4j"] = answers(project)
        (folder / "neo4j.json").write_text(json.dumps(dumped(url)))
    (folder / "answers.json").write_text(json.dumps(said))
    with tarfile.open(archive, "w:xz") as tar:
        tar.add(folder, ".", filter=lambda member: member.replace(uname="", gname="", deep=False))


if __name__ == "__main__":
    record(sys.argv[1], Path(sys.argv[2]))
