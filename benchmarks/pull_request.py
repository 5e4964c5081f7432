"""Times `check --since` on a fresh clone, beside `git diff` and `griffe check` on the same commits.

    python -m benchmarks.pull_request REPOSITORY [--changes N] [--griffe EXECUTABLE PACKAGE]

Each of the last changes on the main line is checked out and compared with the commit before it, as a pull request would
be. There is no graph and no cache. griffe needs a virtual environment of its own, and reads only Python.
"""

import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import click

from benchmarks.speed.measuring import measure, row, table
from tracegraph.git import git

_OURS = "tracegraph check --since"


@click.command()
@click.argument("repository", type=click.Path(exists=True, path_type=Path))
@click.option("--changes", default=20, show_default=True)
@click.option("--griffe", nargs=2, metavar="EXECUTABLE PACKAGE")
def main(repository, changes, griffe):
    commands = {
        _OURS: [sys.executable, "-P", "-m", "tracegraph", "check", "--since", "HEAD^"],
        "git diff": ["git", "diff", "HEAD^"],
    }
    costs = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        git(Path(folder), "clone", "--quiet", "--shared", str(repository.resolve()), "clone")
        clone = Path(folder, "clone")
        for commit in git(clone, "rev-list", "--first-parent", f"--max-count={changes}", "HEAD").decode().split():
            git(clone, "checkout", "--quiet", commit)
            if griffe:
                base = git(clone, "rev-parse", "HEAD^").decode().strip()
                commands["griffe check"] = [griffe[0], "check", griffe[1], "--search", ".", "--against", base]
            for name, command in commands.items():
                costs[name].append(
                    measure(*command, folder=clone, allowed=(0, 1), TRACEGRAPH_CACHE=f"{folder}/{commit}")
                )
    table("command", "median", "slowest", "mean CPU", "most CPU", "our CPU, as a multiple")
    cpu = {name: [each.cpu_seconds for each in some] for name, some in costs.items()}
    for name, some in costs.items():
        seconds = [each.seconds for each in some]
        times = statistics.median(seconds), max(seconds), statistics.mean(cpu[name]), max(cpu[name])
        row(name, *(f"{each:.2f} s" for each in times), f"{sum(cpu[_OURS]) / max(sum(cpu[name]), 0.01):.1f}")


if __name__ == "__main__":
    main()
