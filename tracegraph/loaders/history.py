"""A repository's commits."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.graph import Layer, table_of
from tracegraph.loaders.diffs import Diff, read_diffs
from tracegraph.loaders.git import GitError, git, repository_of
from tracegraph.loaders.text import skip_note

_FIELDS = ("%H", "%P", "%at", "%ct", "%aN", "%aE", "%cN", "%B")
_LAST_SECOND = 253_402_300_799


def load_history(path: Path, revision: str = "HEAD") -> Layer:
    repository = repository_of(path) if path.exists() else None
    if repository is None:
        raise TracegraphError(f"{path} is not a git repository. Check the path.")
    try:
        head = git(repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
    except GitError:
        if revision != "HEAD":
            raise TracegraphError(f"{path} has no commit {revision}. Fetch it first.") from None
        return Layer("history", source=str(repository), notes=["The repository has no commits yet."])
    commits = list(_log(repository, head))
    cut_off = _cut_off(repository, commits)
    diffs = read_diffs(repository, [c["id"] for c in commits if len(c["parents"]) < 2 and c["id"] not in cut_off])
    merged_by = _merges({commit["id"]: commit["parents"] for commit in commits}, head)
    at_head = git(repository, "ls-tree", "-r", "-z", "--name-only", head).decode(errors="replace").split("\0")
    current = _current_paths(diffs, at_head)
    for commit in commits:
        diff = diffs.get(commit["id"], Diff())
        commit["merged_by"] = merged_by[commit["id"]]
        commit["paths"] = [change.path for change in diff.changes]
        commit["current_paths"] = current.get(commit["id"], [])
        commit["terms"] = diff.terms
    unreadable = [sha[:10] for sha, diff in diffs.items() if not diff.readable]
    notes = skip_note("Commits kept without diff terms, because the clone lacks their files", unreadable)
    if cut_off:
        notes.append("The clone is shallow, so older commits are missing. Run `git fetch --unshallow`.")
    return Layer("history", {"Commit": table_of("Commit", commits)}, source=str(repository), notes=notes)


def file_changes(commits: pl.DataFrame) -> pl.DataFrame:
    """Each commit beside each file that it changed, under today's name."""
    return commits.select(source="id", target="current_paths").explode("target").drop_nulls()


def _log(repository: Path, head: str) -> Iterator[dict[str, Any]]:
    """Children before parents."""
    output = git(repository, "log", "-z", "--date-order", f"--format={'%x00'.join(_FIELDS)}", head, "--")
    fields = output.decode(errors="replace").split("\0")
    for start in range(0, len(fields) - 1, len(_FIELDS)):
        sha, parents, authored, committed, author, email, committer, message = fields[start : start + len(_FIELDS)]
        title, _, text = message.strip().partition("\n")
        yield {
            "id": sha,
            "parents": parents.split(),
            "authored_at": _milliseconds(authored),
            "committed_at": _milliseconds(committed),
            "author": author,
            "author_email": email,
            "committer": committer,
            "title": title.strip(),
            "text": text.strip(),
        }


def _milliseconds(seconds: str) -> int | None:
    return int(seconds) * 1000 if seconds.isdigit() and int(seconds) <= _LAST_SECOND else None


def _cut_off(repository: Path, commits: Sequence[Mapping[str, Any]]) -> set[str]:
    """A shallow clone's oldest commits, which git would show as adding every file."""
    if git(repository, "rev-parse", "--is-shallow-repository").strip() != b"true":
        return set()
    return {commit["id"] for commit in commits if not commit["parents"]}


def _merges(parents: Mapping[str, Sequence[str]], head: str) -> dict[str, str | None]:
    """For each commit, the nearest merge that has it on the branch that it brought in."""
    merged_by: dict[str, str | None] = {}
    branches: list[tuple[str | None, str | None]] = [(head, None)]
    while branches:
        sha, merge = branches.pop()
        while sha is not None and sha not in merged_by:
            merged_by[sha] = merge
            # A stack, so the oldest merge claims its branch first.
            branches += [(side, sha) for side in parents[sha][1:]]
            sha = next(iter(parents[sha]), None)
    return merged_by


def _current_paths(diffs: Mapping[str, Diff], at_head: Sequence[str]) -> dict[str, list[str]]:
    """Walk from the newest commit to the oldest, knowing what each name of that time is called at HEAD."""
    today = {path: path for path in at_head}
    # A branch begun before a rename may change the old name after it.
    renamed = {c.old_path: c.path for diff in reversed(list(diffs.values())) for c in diff.changes if c.old_path}
    for old_path in renamed:
        latest, seen = old_path, set()
        while latest not in today and latest in renamed and latest not in seen:
            seen.add(latest)
            latest = renamed[latest]
        if latest in today:
            today.setdefault(old_path, today[latest])
    current = {}
    for sha, diff in diffs.items():
        now = [today.get(change.path) if change.status != "D" else None for change in diff.changes]
        current[sha] = sorted({path for path in now if path})
        for change in diff.changes:
            # Before this the name belonged to a file that is gone, or that lives on under another name.
            if gone := change.path if change.status == "D" else change.old_path:
                today.pop(gone, None)
        for change, path in zip(diff.changes, now, strict=True):
            if change.old_path and path:
                today[change.old_path] = path
    return current
