"""Seeds faults and harmless edits into three traced projects, and runs each project's own tool beside Tracegraph.

README.md in this folder gives the rules, and says how to prepare the clones, the tools and the test reports.
"""

import argparse
import json
import random
import re
import sys
from pathlib import Path

from edits import FAULTS, HARMLESS
from projects import PROJECTS
from workbench import Workbench


def names(finding, name):
    """Say whether a finding has that very id, and not only a longer one."""
    return re.search(rf"{re.escape(name)}(?![^\W_])", finding) is not None


def chosen(bench, title, kind, seed):
    """Choose a requirement that has code and tests, and that both tools pass. Then choose a change that concerns it."""
    sites, chance = bench.sites, random.Random(f"{seed} {title}")
    items = [each for each in sites.items.values() if each.code and each.tests and not sites.children[each.id]]
    chance.shuffle(items)
    for item in items:
        if not any(names(finding, item.id) for findings in bench.before for finding in findings):
            changes = list(kind(sites, item))
            chance.shuffle(changes)
            for change in (each for each in changes if not each.outcome or bench.has_result(each.outcome[0])):
                return item, change
    return None


def result_of(bench, title, kind, seed):
    """Return the item, the edited places, and for each tool the new findings that count."""
    if not (found := chosen(bench, title, kind, seed)):
        return None
    item, change = found
    new = bench.new_findings(change)
    about = [[each for each in some if any(names(each, n) for n in (item.id, *change.names))] for some in new]
    places = {
        f"{path}:{bench.sites.texts.get(path, '').count(chr(10), 0, start) + 1}" for (path, start, _), _ in change.edits
    }
    places = sorted(places)[:3] or [change.outcome[0].name]
    return {"item": item.id, "places": places, "new": new, "counted": about if title in FAULTS else new}


def print_table(results):
    projects = [each for each in PROJECTS if each.name in results]
    for heading, kinds, words in (
        ("fault", FAULTS, ("missed", "caught")),
        ("harmless edit", HARMLESS, ("passes", "FAILS")),
    ):
        print(
            "",
            heading,
            *(f"{each.name}: {tool}" for each in projects for tool in (each.tool, "Tracegraph")),
            "",
            sep=" | ",
        )
        print("|---" * (1 + 2 * len(projects)) + "|")
        rows = {title: [results[each.name].get(title) for each in projects] for title in kinds}
        for title, row in rows.items():
            print(
                "", title, *(words[bool(e["counted"][s])] if e else "n/a" for e in row for s in (0, 1)), "", sep=" | "
            )
        columns = [list(filter(None, column)) for column in zip(*rows.values(), strict=True)]
        totals = (f"**{sum(bool(e['counted'][s]) for e in some)} of {len(some)}**" for some in columns for s in (0, 1))
        print("", f"**{words[1].lower()}**", *totals, "\n", sep=" | ")
    for each in projects:
        own, ours = results[each.name]["clean"]
        print(f"Before any change, {each.name} has {own} failing findings by {each.tool} and {ours} by Tracegraph.")


parser = argparse.ArgumentParser(description=__doc__)
for folder in ("clones", "peers", "reports", "work"):
    parser.add_argument(f"--{folder}", type=lambda name: Path(name).resolve(), required=True, metavar="FOLDER")
parser.add_argument("--project", default="", metavar="TEXT", help="Run only the projects whose names hold this.")
parser.add_argument("--only", default="", metavar="PATTERN", help="Run the kinds whose titles match this, even again.")
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()

# A run goes on where the last one with this seed ended.
saved = arguments.work / f"results-{arguments.seed}.json"
results = json.loads(saved.read_text()) if saved.exists() else {}
for project in (each for each in PROJECTS if arguments.project in each.name):
    own = results.setdefault(project.name, {})
    due = [
        each for each in FAULTS | HARMLESS if (re.search(arguments.only, each) if arguments.only else each not in own)
    ]
    if not due:
        continue
    bench = Workbench(project, arguments.clones, arguments.reports, arguments.peers, arguments.work)
    own["clean"] = [each.total() for each in bench.before]
    for title, kind in (FAULTS | HARMLESS).items():
        if title in due:
            own[title] = result = result_of(bench, title, kind, arguments.seed)
            print(
                project.name,
                title,
                *((result["item"], *map(len, result["counted"])) if result else ()),
                sep=" | ",
                file=sys.stderr,
            )
            saved.write_text(json.dumps(results, indent=1))
print_table(results)
