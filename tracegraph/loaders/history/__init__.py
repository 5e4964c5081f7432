"""A repository's commits."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.git import GitError, git, is_shallow, repository_of
from tracegraph.graph import Layer, conformed, table_of
from tracegraph.loaders.files import file_digest
from tracegraph.loaders.formats.text import skip_note
from tracegraph.loaders.history.changes import current_names
from tracegraph.loaders.history.diffs import Diff, read_diffs
from tracegraph.loaders.secrets import SECRET_FILE

_FIELDS = ("%H", "%P", "%at", "%ct", "%aN", "%aE", "%cN", "%B")
_LOGGED: dict[str, Any] = dict.fromkeys(("id", "title", "text", "author", "author_email", "committer"), pl.String)
_LOGGED |= {"parents": pl.List(pl.String), "authored_at": pl.Int64, "committed_at": pl.Int64}
_LAST_SECOND = 253_402_300_799


def load_history(path: Path, revision: str = "HEAD", known: pl.DataFrame | None = None) -> Layer:
    """Read the commits that `revision` reaches. The diffs of the `known` ones, from an earlier call, are reused."""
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
    wanted = [commit["id"] for commit in commits if len(commit["parents"]) < 2 and commit["id"] not in cut_off]
    # A commit without terms was not all there, and one without parents and paths was the end of a shallow clone.
    known = table_of("Commit") if known is None else known
    was_read = pl.col("terms").is_not_null() & (pl.col("parents").list.len() + pl.col("paths").list.len() > 0)
    known = known.filter(pl.col("id").is_in(wanted), was_read)
    diffs = _diffs_of(known)
    fresh = read_diffs(repository, [sha for sha in wanted if sha not in diffs])
    diffs = {commit["id"]: Diff(terms="") for commit in commits} | diffs | fresh
    at_head = git(repository, "ls-tree", "-r", "-z", "--name-only", head).decode(errors="replace").split("\0")
    merged_by = _merges({commit["id"]: commit["parents"] for commit in commits}, head)
    table = pl.DataFrame(commits, _LOGGED).with_columns(
        **_diff_columns(diffs, at_head), merged_by=pl.Series([merged_by[sha] for sha in diffs], dtype=pl.String)
    )
    table = conformed("Commit", table).update(known.select("id", "terms"), on="id")
    unreadable = [sha[:10] for sha, diff in fresh.items() if diff.terms is None]
    notes = skip_note("Commits kept without diff terms, because the clone lacks their files", unreadable)
    secret = table["paths"].explode().drop_nulls().unique().sort()
    notes += skip_note(
        "Secret files in the history, of which only the names are kept",
        secret.filter(secret.str.contains(SECRET_FILE.pattern)).to_list(),
    )
    if cut_off:
        notes.append("The clone is shallow, so older commits are missing. Run `git fetch --unshallow`.")
    return Layer("history", {"Commit": table}, source=str(repository), notes=notes, whole=not unreadable)


def history_digest(repository: Path) -> str:
    """Hash all that decides what `git log` says: HEAD, where the history is cut or grafted, and names and remotes."""
    files = git(repository, "rev-parse", "--git-path", "shallow", "--git-path", "info/grafts").splitlines()
    parts = [file_digest(repository / os.fsdecode(name)).encode() for name in (*files, b".mailmap")]
    parts.append(git(repository, "config", "--list"))
    with suppress(GitError):
        parts.append(git(repository, "rev-parse", "HEAD", "--glob=refs/replace/*", "--"))
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def _diffs_of(commits: pl.DataFrame) -> dict[str, Diff]:
    """Rebuild known commits' diffs without their terms, which are many and can stay in the table."""
    rows = commits.select("id", "paths", "old_names", "new_names", "definitions").iter_rows()
    return {sha: Diff(paths, dict(zip(old, new, strict=True)), names) for sha, paths, old, new, names in rows}


def _diff_columns(diffs: Mapping[str, Diff], at_head: Sequence[str]) -> dict[str, pl.Series]:
    current = current_names(diffs, at_head).values()
    return {
        "paths": _lists(diff.paths for diff in diffs.values()),
        "definitions": _lists(diff.definitions for diff in diffs.values()),
        "old_names": _lists(diff.renames for diff in diffs.values()),
        "new_names": _lists(diff.renames.values() for diff in diffs.values()),
        "current_paths": _lists(paths for paths, _ in current),
        "current_definitions": _lists(definitions for _, definitions in current),
        "terms": pl.Series([diff.terms for diff in diffs.values()], dtype=pl.String).str.extract_all(r"\S+"),
    }


def _lists(rows: Iterable[Iterable[str]]) -> pl.Series:
    """Polars splits a text many times faster than it takes in a Python list."""
    texts = pl.Series(["\0".join(["", *names]) for names in rows], dtype=pl.String)
    return texts.str.split("\0").list.slice(1)


def _log(repository: Path, head: str) -> Iterator[dict[str, Any]]:
    """List the commits, children before parents."""
    output = git(repository, "log", "-z", "--date-order", f"--format={'%x00'.join(_FIELDS)}", head, "--")
    fields = output.decode(errors="replace").split("\0")
    for start in range(0, len(fields) - 1, len(_FIELDS)):
        sha, parents, authored, committed, author, email, committer, message = fields[start : start + len(_FIELDS)]
        yield {
            "id": sha,
            "parents": parents.split(),
            "authored_at": _milliseconds(authored),
            "committed_at": _milliseconds(committed),
            "author": author,
            "author_email": email,
            "committer": committer,
            **title_and_text(message),
        }


def title_and_text(message: str) -> dict[str, str]:
    """Split a commit's message into those two properties."""
    title, _, text = message.strip().partition("\n")
    return {"title": title.strip(), "text": text.strip()}


def _milliseconds(seconds: str) -> int | None:
    return int(seconds) * 1000 if seconds.isdigit() and int(seconds) <= _LAST_SECOND else None


def _cut_off(repository: Path, commits: Sequence[Mapping[str, Any]]) -> set[str]:
    """Return a shallow clone's oldest commits, which git would show as adding every file."""
    if not is_shallow(repository):
        return set()
    return {commit["id"] for commit in commits if not commit["parents"]}


def _merges(parents: Mapping[str, Sequence[str]], head: str) -> dict[str, str | None]:
    """Find for each commit the nearest merge that brought it in from a branch."""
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
