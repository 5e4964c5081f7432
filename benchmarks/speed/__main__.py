"""Time and peak memory of every stage and feature, beside floors and peers. Needs the `benchmarks` extra.

    python benchmarks/speed REPOSITORY[=ISSUES]... [--neo4j URL] [--only PART]... [--release COMMIT] [--cgc PROGRAM]

stages    each ingest, the encoder and the save, beside the bare tool that it rests on and beside its peer
builds    a full build, one with nothing changed, one after each of the last commits, and some decisions
features  each command through the command line, Python and HTTP, after a build
scaling   a generated project of N issues and N commits, beside one of a tenth of that

Commands are whole processes, start-up included, and begin with an empty cache. Repositories are cloned first.
"""

import argparse
import tempfile
from pathlib import Path

import builds
import features
import scaling
import stages
from measuring import Subject

PARTS = ("stages", "builds", "features", "scaling")

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("projects", nargs="*", metavar="REPOSITORY[=ISSUES]")
parser.add_argument("--neo4j", metavar="URL", help="Run builds and features there too. Its project is removed after.")
parser.add_argument("--only", choices=PARTS, action="append")
parser.add_argument("--release", metavar="COMMIT", help="Compare the builds with a full one by that Tracegraph.")
parser.add_argument("--cgc", metavar="PROGRAM", help="CodeGraphContext's `cgc`, from an environment of its own.")
parser.add_argument("--commits", type=int, default=6, help="How many of the last commits to build one by one.")
parser.add_argument("--size", type=int, default=100_000)
arguments = parser.parse_args()
parts = arguments.only or PARTS

for written in arguments.projects:
    path, _, issues = written.partition("=")
    for url in dict.fromkeys((None, arguments.neo4j)):
        baseline, commits = None, arguments.commits if "builds" in parts else 0
        if arguments.release:
            with (
                tempfile.TemporaryDirectory() as folder,
                Subject(Path(folder), Path(path), issues, url, arguments.release) as subject,
            ):
                baseline, _ = builds.full(subject, commits)
        with tempfile.TemporaryDirectory() as folder, Subject(Path(folder), Path(path), issues, url) as subject:
            print(f"\n## {Path(path).name}, {'Neo4j' if url else 'embedded'}")
            if "stages" in parts and url is None:
                stages.run(subject, arguments.cgc)
            if "builds" in parts or "features" in parts:
                builds.run(subject, commits, baseline)
            if "features" in parts:
                features.run(subject)
if "scaling" in parts:
    with tempfile.TemporaryDirectory() as folder:
        scaling.run(Path(folder), arguments.size)
