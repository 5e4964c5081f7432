"""Compares what Tracegraph reads with what the requirements tools themselves read from the same files.

    python benchmarks/tools --peers FOLDER [--clones FOLDER] [--only TOOL]... [--list] [--speed N]

--peers   has a folder for each tool, named like its module here: a virtual environment, or the tool's jar
--clones  has the repositories that the modules name, each under its own name

Each other module in this folder is a tool, except the `*_dump.py` scripts, which run in a tool's own Python, and
`openfasttrace_verdicts.py`, which runs by itself. It has:

    projects(clones) -> Iterable[Project]
    read(project, peer) -> Reading | None     None if the tool itself refuses the project
    write(folder, count) -> Path              optional: write that many requirements, and return their source
    command(source, peer) -> list             optional: the tool's command that reads them
"""

import argparse
from importlib import import_module
from pathlib import Path

import comparison
import speed

TOOLS = sorted(
    file.stem
    for file in Path(__file__).parent.glob("*.py")
    if file.stem not in ("__main__", "comparison", "speed") and not file.stem.endswith(("_dump", "_verdicts"))
)

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--peers", type=Path, required=True, metavar="FOLDER")
parser.add_argument("--clones", type=Path, metavar="FOLDER", help="Compare the items and links of the projects there.")
parser.add_argument("--only", choices=TOOLS, action="append")
parser.add_argument("--project", default="", metavar="TEXT", help="Take only the projects whose names hold this.")
parser.add_argument("--list", action="store_true", help="List each difference.")
parser.add_argument("--speed", type=int, metavar="N", help="Time how long each side takes to read N requirements.")
arguments = parser.parse_args()

for name in arguments.only or TOOLS:
    tool, peer = import_module(name), arguments.peers.resolve() / name
    print(f"\n## {name}\n")
    if arguments.clones:
        projects = [each for each in tool.projects(arguments.clones.resolve()) if arguments.project in each.name]
        comparison.report([(each, tool.read(each, peer)) for each in projects], arguments.list)
    if arguments.speed and hasattr(tool, "write"):
        speed.report(tool, peer, arguments.speed)
