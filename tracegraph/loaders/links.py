"""Links that a user already has, from a table."""

from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.graph import edges
from tracegraph.loaders.tables import read_csv
from tracegraph.loaders.text import skip_note

FIELDS = {
    "source": ("issue_id", "issue", "issue_key", "source_id", "source"),
    "target": ("commit_sha", "commit_id", "commit", "sha", "target_id", "target"),
}


def load_links(
    path: Path, issues: Sequence[str], commits: Sequence[str], prefix: str = ""
) -> tuple[pl.DataFrame, list[str]]:
    """Declared issue-to-commit links, and notes on the rows that name something unknown."""
    known, shas = set(issues), sorted(commits)
    pairs, unknown = [], []
    for place, row in read_csv(path, FIELDS, required=list(FIELDS)):
        if not row.get("source") or not row.get("target"):
            raise TracegraphError(f"{place}: a link needs both an issue and a commit.")
        issue, commit = row["source"].removeprefix("#"), _full_sha(row["target"].lower(), shas)
        issue = f"{prefix}:{issue}" if prefix else issue
        if issue in known and commit:
            pairs.append((issue, commit))
        else:
            unknown.append(row["target"] if issue in known else issue)
    links = pl.DataFrame(pairs, schema={"source": pl.String, "target": pl.String}, orient="row").unique()
    links = links.with_columns(
        origin=pl.lit("declared"),
        kind=pl.lit("fixes"),
        score=1.0,
        evidence=pl.lit([f"{path.name} lists the link."]),
    )
    return edges("Issue", "Commit", links), skip_note(f"Links in {path.name} to an id that the graph lacks", unknown)


def _full_sha(start: str, shas: Sequence[str]) -> str | None:
    index = bisect_left(shas, start)
    matches = [sha for sha in shas[index : index + 2] if sha.startswith(start)]
    return matches[0] if start in matches or (len(matches) == 1 and len(start) >= 7) else None
