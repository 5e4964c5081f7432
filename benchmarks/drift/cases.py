"""Reads labelled commits, and checks each one out as the gate should see it."""

import csv
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

DOCS = (".md", ".mdx", ".markdown", ".rst", ".adoc", ".asciidoc")
_AUTHOR = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org", "-c", "commit.gpgsign=false")


@dataclass(frozen=True)
class Case:
    """One commit. A stale one made the passage that holds `quote` false, and a harmless one has no `kind`."""

    repository: str
    commit: str
    kind: str
    doc_paths: tuple[str, ...]
    quote: str

    @property
    def is_stale(self) -> bool:
        return bool(self.kind)


def read_cases(path: Path) -> list[Case]:
    with path.open(encoding="utf-8", newline="") as file:
        return [
            Case(row["repo"], row["commit"], row["kind"], tuple(row["doc_paths"].split(";")), row["quote"])
            for row in csv.DictReader(file)
        ]


def git(folder: Path, *arguments: str, given: str = "", **variables: str) -> str:
    command = ["git", "-C", str(folder), "-c", "core.quotepath=false", *_AUTHOR, *arguments]
    done = subprocess.run(
        command,
        input=given,
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise SystemExit(f"git {' '.join(arguments)} failed in {folder}: {done.stderr}")
    return done.stdout


class Checkout:
    """A working tree that borrows a clone's objects, so the clone is never written to and runs can share it."""

    def __init__(self, clone: Path, folder: Path) -> None:
        git(folder.parent, "clone", "--quiet", "--shared", "--no-checkout", str(clone.resolve()), folder.name)
        self.folder = folder

    def apply(self, case: Case) -> str:
        """Check out the case, a stale one without its edits to docs, and return the commit before it."""
        base = git(self.folder, "rev-parse", f"{case.commit}^").strip()
        commit = self._without_docs(case.commit, base) if case.is_stale else case.commit
        git(self.folder, "checkout", "--quiet", "--force", "--detach", commit)
        return base

    def _without_docs(self, commit: str, base: str) -> str:
        fields = git(self.folder, "diff-tree", "-r", "-z", "--no-renames", base, commit).split("\0")
        old_docs = []
        for change, path in zip(fields[::2], fields[1::2], strict=False):
            mode, _, blob, *_ = change.removeprefix(":").split()
            if path.lower().endswith(DOCS):
                old_docs.append(f"{mode} {blob}\t{path}\0")
        # An index of its own leaves the working tree's index alone, so the checkout writes only the files that differ.
        index = {"GIT_INDEX_FILE": str(self.folder / ".git" / "case-index")}
        git(self.folder, "read-tree", commit, **index)
        git(self.folder, "update-index", "-z", "--index-info", given="".join(old_docs), **index)
        tree = git(self.folder, "write-tree", **index).strip()
        message = git(self.folder, "show", "--no-patch", "--format=%B", commit)
        return git(self.folder, "commit-tree", tree, "-p", base, given=message).strip()


def checked_out(cases: Sequence[Case], clones: Path) -> Iterator[tuple[Case, Path, str]]:
    """Yield each case with its working tree and its base. Going from old to new keeps each checkout small."""
    for repository in dict.fromkeys(case.repository for case in cases):
        if not (clone := clones / repository).is_dir():
            raise SystemExit(f"{clone} is missing. Clone {repository} there, with its history.")
        own = {case.commit: case for case in cases if case.repository == repository}
        with tempfile.TemporaryDirectory() as scratch:
            checkout = Checkout(clone, Path(scratch).resolve() / clone.name)
            for commit in git(clone, "rev-list", "--no-walk", "--reverse", *own).split():
                yield own[commit], checkout.folder, checkout.apply(own[commit])
