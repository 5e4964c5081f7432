"""A full build, the updates after it, and decisions. Each is set beside a full build, by default its own."""

import statistics
from contextlib import closing

from measuring import row, table

from tracegraph.git import git
from tracegraph.loaders.code.languages import BY_SUFFIX
from tracegraph.store import open_store

_DECISIONS = 5


def full(subject, commits):
    """Build the project as it was that many commits ago. Return the cost, and the later commits."""
    shas = git(subject.path, "rev-list", "--first-parent", f"--max-count={commits + 1}", "HEAD").decode().split()
    git(subject.path, "reset", "--quiet", "--hard", shas.pop())
    return subject.run("build", *(("--issues", subject.issues) if subject.issues else ())), shas[::-1]


def run(subject, commits, baseline=None):
    def median(title, costs):
        seconds = statistics.median(cost.seconds for cost in costs)
        row(f"{title}, median of {len(costs)}", f"{seconds:.2f} s", f"1/{(baseline or cost).seconds / seconds:.1f}")

    table("build", "cost", "share of the release's full build" if baseline else "share of the full build")
    if baseline:
        row("the release's full build", baseline, "")
    cost, later = full(subject, commits)
    row("full", cost, "; ".join(cost.log.splitlines()))
    median("nothing changed", [subject.run("build") for _ in range(5)])
    updates = {}
    for sha in later:
        git(subject.path, "reset", "--quiet", "--hard", sha)
        paths = git(subject.path, "diff", "--name-only", "HEAD~1").decode().splitlines()
        kind = "changes code" if any(path.endswith(tuple(BY_SUFFIX)) for path in paths) else "changes no code"
        updates.setdefault(kind, []).append(update := subject.run("build"))
        row(f"after a commit of {len(paths)} files that {kind}", update, "")
    for kind, costs in updates.items():
        median(f"after a commit that {kind}", costs)
    if updates:
        median("after any commit", [each for costs in updates.values() for each in costs])
    median("`confirm` of a new link", [subject.run("confirm", *ends, "--by", "benchmark") for ends in _pairs(subject)])


def _pairs(subject):
    """Pair some commits with functions from all over the project."""
    with closing(open_store(subject.graph)) as store:
        graph = store.read(subject.name)
        tables = graph.select("Commit", "id"), graph.select("CodeElement", "id", kind=["method", "function"])
    return list(zip(*(table["id"].sample(_DECISIONS, seed=0) for table in tables), strict=True))
