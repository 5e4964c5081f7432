"""Checks the functions that Tracegraph says a commit changed, by parsing the files before and after the commit.

    python benchmarks/changed_functions.py REPOSITORY... [--commits 200] [--errors]

A function counts as changed if a changed line that is not blank lies in it. Deleted files are left out.
"""

import argparse
import random
import re
from pathlib import Path, PurePosixPath

import polars as pl

from tracegraph.git import git
from tracegraph.loaders.code.elements import Definitions
from tracegraph.loaders.code.languages import BY_SUFFIX
from tracegraph.loaders.history.changes import elements_named
from tracegraph.loaders.history.diffs import read_diffs
from tracegraph.loaders.history.headers import STYLES

RANGES = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
# Larger commits are skipped, so that no bulk import or reformatting decides the figure.
MOST_FILES = 30


def parsed(repository, revision, path, named, ranges):
    """Return a file's functions at one revision, and the ids of those that hold a line of `ranges`."""
    text = git(repository, "show", f"{revision}:{path}").decode(errors="replace")
    definitions, lines = Definitions(named, text), text.split("\n")
    BY_SUFFIX[PurePosixPath(named).suffix.lower()].parse(definitions, text.encode())
    changed = [n for start, count in ranges for n in range(int(start), int(start) + int(count or 1))]
    changed = [n for n in changed if lines[n - 1].strip()]
    functions = [each for each in definitions.elements if each.kind in ("method", "function")]
    return functions, {each.id for each in functions if any(each.start_line <= n <= each.end_line for n in changed)}


def judge(repository, sha, diff):
    """Return the ids that are said to be changed, and those that are. A name that fits no function counts as wrong."""
    functions, truth = {}, set()
    old_paths = {new: old for old, new in diff.renames.items()}
    for path in diff.paths:
        if path.rpartition(".")[2].lower() in STYLES and diff.renames.get(path) != "":
            old = old_paths.get(path, path)
            patch = git(repository, "diff-tree", "-M", "-p", "-U0", sha, "--", old, path).decode(errors="replace")
            ranges = RANGES.findall(patch)
            for revision, name, side in ((f"{sha}^", old, slice(2)), (sha, path, slice(2, 4))):
                if ranges and not (revision != sha and "\nnew file mode" in patch):
                    some, changed = parsed(repository, revision, name, path, [each[side] for each in ranges])
                    functions |= {each.id: (each.id, each.kind, each.name, each.path) for each in some}
                    truth |= changed
    table = pl.DataFrame(list(functions.values()), dict.fromkeys(("id", "kind", "name", "path"), str), orient="row")
    names = [*diff.definitions, *(old for old in diff.renames if "::" in old)]
    found = elements_named(names, table)
    return {identity for _, identity in found} | (set(names) - {name for name, _ in found}), truth


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--errors", action="store_true")
    arguments = parser.parse_args()
    for repository in arguments.repositories:
        shas = git(repository, "rev-list", "--no-merges", "--min-parents=1", "HEAD").decode().split()
        sample = random.Random(arguments.seed).sample(shas, min(arguments.commits, len(shas)))
        right = said = true = 0
        for sha, diff in read_diffs(repository, sample).items():
            if len(diff.paths) <= MOST_FILES:
                ours, truth = judge(repository, sha, diff)
                right, said, true = right + len(ours & truth), said + len(ours), true + len(truth)
                for error in sorted(ours ^ truth)[:4] if arguments.errors else ():
                    print(sha[:8], "wrong " if error in ours else "missed", error.rpartition("/")[2])
        print(f"{repository.name}: precision {right / max(said, 1):.3f}, recall {right / max(true, 1):.3f}, of {true}")
