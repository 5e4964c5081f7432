"""A full build, and the updates after it."""

import statistics

from measuring import row, table

from tracegraph.git import git


def run(subject, commits):
    shas = git(subject.path, "rev-list", "--first-parent", f"--max-count={commits + 1}", "HEAD").decode().split()
    git(subject.path, "reset", "--quiet", "--hard", shas.pop())
    table("build", "cost", "share of the full build")
    full = subject.run("build", *(("--issues", subject.issues) if subject.issues else ()))
    row("full", full, "; ".join(full.log.splitlines()))
    row("nothing changed", statistics.median_low(subject.run("build") for _ in range(5)), "")
    seconds = []
    for sha in reversed(shas):
        git(subject.path, "reset", "--quiet", "--hard", sha)
        update = subject.run("build")
        seconds.append(update.seconds)
        change = git(subject.path, "diff", "--shortstat", "HEAD~1").decode().strip()
        row(f"after one commit: {change}", update, f"1/{full.seconds / update.seconds:.1f}")
    if seconds:
        row("their median", f"{statistics.median(seconds):.2f} s", f"1/{full.seconds / statistics.median(seconds):.1f}")
