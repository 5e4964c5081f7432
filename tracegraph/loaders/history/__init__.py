"""A repository's commits."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.git import GitError, git, is_shallow, repository_of
from tracegraph.git.revisions import logged, paths_in
from tracegraph.graph import Layer, conformed, table_of
from tracegraph.loaders.formats.skipped import skip_note
from tracegraph.loaders.history.diffs import Diff, read_diffs
from tracegraph.loaders.history.renames import with_current_names
from tracegraph.loaders.secrets import SECRET_FILE

_FIELDS = {"id": "%H", "parents": "%P", "authored_at": "%at", "committed_at": "%ct", "message": "%B"}
_FIELDS |= {"author": "%aN", "author_email": "%aE", "committer": "%cN"}
_FROM_DIFF = ("paths", "definitions", "old_names", "new_names", "dropped", "terms")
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
    commits = _log(repository, head)
    # git would show the oldest commits of a shallow clone as adding every file.
    cut_off = (
        commits.filter(pl.col("parents").list.len() == 0)["id"] if is_shallow(repository) else commits["id"].clear()
    )
    wanted = commits.filter(pl.col("parents").list.len() < 2, ~pl.col("id").is_in(cut_off.implode()))["id"]
    # A commit without terms was not all there, and one without parents and paths was the end of a shallow clone.
    known = table_of("Commit") if known is None else known
    was_read = pl.col("terms").is_not_null() & (pl.col("parents").list.len() + pl.col("paths").list.len() > 0)
    was_read &= pl.col("dropped").is_not_null()
    known = known.select("id", *_FROM_DIFF).filter(
        known.select(pl.col("id").is_in(wanted.implode()) & was_read).to_series()
    )
    fresh = read_diffs(repository, wanted.filter(~wanted.is_in(known["id"].implode())).to_list())
    without = dict.fromkeys(commits.filter(~pl.col("id").is_in(wanted.implode()))["id"], Diff(terms=""))
    diffs = pl.concat([known, diff_table(without | fresh)])
    table = with_current_names(
        commits.join(diffs, on="id", how="left", maintain_order="left"), paths_in(repository, head)
    )
    merged_by = _merges(dict(commits.select("id", "parents").iter_rows()), head)
    table = conformed(
        "Commit", table.with_columns(merged_by=pl.Series([merged_by[sha] for sha in commits["id"]], dtype=pl.String))
    )
    unreadable = [sha[:10] for sha, diff in fresh.items() if diff.terms is None]
    notes = skip_note("Commits kept without diff terms, because the clone lacks their files", unreadable)
    secret = table["paths"].explode().drop_nulls().unique().sort()
    notes += skip_note(
        "Secret files in the history, of which only the names are kept",
        secret.filter(secret.str.contains(SECRET_FILE.pattern)).to_list(),
    )
    if len(cut_off):
        notes.append("The clone is shallow, so older commits are missing. Run `git fetch --unshallow`.")
    return Layer("history", {"Commit": table}, source=str(repository), notes=notes, whole=not unreadable)


def diff_table(diffs: Mapping[str, Diff]) -> pl.DataFrame:
    """Tabulate each commit's `id` and the columns that come from its diff."""
    return pl.DataFrame(
        {
            "id": pl.Series(list(diffs), dtype=pl.String),
            "paths": _lists(diff.paths for diff in diffs.values()),
            "definitions": _lists(diff.definitions for diff in diffs.values()),
            "old_names": _lists(diff.renames for diff in diffs.values()),
            "new_names": _lists(diff.renames.values() for diff in diffs.values()),
            "dropped": _lists(diff.dropped for diff in diffs.values()),
            "terms": pl.Series([diff.terms for diff in diffs.values()], dtype=pl.String).str.extract_all(r"\S+"),
        }
    )


def _lists(rows: Iterable[Iterable[str]]) -> pl.Series:
    """Polars splits a text many times faster than it takes in a Python list."""
    texts = pl.Series(["\0".join(["", *names]) for names in rows], dtype=pl.String)
    return texts.str.split("\0").list.slice(1)


def _log(repository: Path, head: str) -> pl.DataFrame:
    """List the commits, children before parents."""
    fields = logged(repository, head, _FIELDS.values())
    table = pl.DataFrame({name: fields[at :: len(_FIELDS)] for at, name in enumerate(_FIELDS)})
    seconds = pl.col("authored_at", "committed_at").cast(pl.Int64, strict=False)
    return table.drop("message").with_columns(
        pl.col("parents").str.extract_all(r"\S+"),
        pl.when(seconds.is_between(0, _LAST_SECOND)).then(seconds * 1000),
        *pl.DataFrame(list(map(title_and_text, table["message"]))).get_columns(),
    )


def title_and_text(message: str) -> dict[str, str]:
    """Split a commit's message into those two properties."""
    title, _, text = message.strip().partition("\n")
    return {"title": title.strip(), "text": text.strip()}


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
