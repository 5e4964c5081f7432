"""Replays real commits over confirmed links, and lists what each commit made suspect.

    python benchmarks/suspects REPOSITORY HS|CF [--commits 100] [--until REV] > suspects.jsonl

REPOSITORY is a clone of nasa/HS or nasa/CF. After each commit on the main line, every suspect link is confirmed again,
or undone if an end is gone, as a team would do. So each row is about one commit's change.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from tracegraph import Project
from tracegraph.git import git

HERE = Path(__file__).parent


def labelled(name):
    for line in (HERE / f"{name}.txt").read_text().splitlines()[1:]:
        functions, _, requirements = line.partition(":")
        yield functions.split(), requirements.split()


def settle(project, labels, suspects):
    """Confirm the suspect links again, and each labelled link that is not confirmed yet."""
    with project.reviewing() as review:
        snapshot = review.snapshot
        functions = snapshot.stored.select("CodeElement", "name", "id", kind="function").iter_rows()
        ids = {name: each for name, each in functions if each.startswith("fsw/")}
        requirements = snapshot.artifacts.of("Requirement")
        held = {(link.source.id, link.target.id) for link in snapshot.decided_links if not link.gone}
        for link in snapshot.decided_links:
            if link.gone:
                review.undo(link.source, link.target, by="Replay")
        wanted = {
            (requirement, ids[name])
            for names, some in labels
            for name in [each for each in names if each in ids][:1]
            for requirement in some
            if requirement in requirements
        }
        for requirement, code in sorted(wanted - held | suspects & held):
            review.confirm(f"Requirement:{requirement}", f"CodeElement:{code}", by="Replay")
        return len(wanted | held)


def replay(checkout, name, commits):
    labels, spec = list(labelled(name)), checkout / "docs" / f"{name.lower()}_FunctionalRequirements.csv"
    with Project(str(checkout.parent / "graph"), name) as project:
        for commit in commits:
            git(checkout, "checkout", "--quiet", "--force", "-B", "replayed", commit)
            project.build(checkout, requirements=[spec], facts_only=True)
            rows = list(project.suspect(origins=["confirmed"]))
            suspects = {(row["source"], row["target"]) for row in rows}
            links = settle(project, labels, suspects)
            print(f"{commit[:10]}: {len(suspects)} of {links} links are suspect", file=sys.stderr, flush=True)
            for row in rows:
                print(json.dumps({"replayed": commit[:10], **row}), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("name", choices=["HS", "CF"])
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--until", default="HEAD", help="the last commit to replay")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        git(Path(folder), "clone", "--quiet", "--shared", str(arguments.repository.resolve()), "checkout")
        checkout = Path(folder, "checkout")
        listed = git(checkout, "rev-list", "--first-parent", f"--max-count={arguments.commits + 1}", arguments.until)
        replay(checkout, arguments.name, listed.decode().split()[::-1])


if __name__ == "__main__":
    main()
