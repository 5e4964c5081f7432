"""Issues and pull requests, from a tracker's export."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.graph import table_of
from tracegraph.loaders.tables import Row, read_json_lines, text_value, time_value

FIELDS = {
    "id": ("key", "number", "id", "issue_id"),
    "title": ("title", "summary"),
    "text": ("body", "text", "description"),
    "type": ("type", "issue_type"),
    "resolution": ("resolution", "state_reason"),
    "created_at": ("created_at", "created"),
    "closed_at": ("closed_at", "resolved_at", "closed", "resolved"),
    "author": ("author", "reporter"),
    "assignee": ("assignee",),
    "url": ("html_url", "url"),
}


def load_issues(path: Path, prefix: str = "") -> pl.DataFrame:
    return issue_table(read_json_lines(path, FIELDS), prefix)


def issue_table(rows: Iterable[Row], prefix: str = "") -> pl.DataFrame:
    """The same issue twice is one issue; two different ones under one id are an error."""
    issues: dict[str, tuple[str, dict[str, Any]]] = {}
    for place, row in rows:
        issue: dict[str, Any] = {
            name: (time_value if name.endswith("_at") else text_value)(place, name, row.get(name)) for name in FIELDS
        }
        if issue["id"] is None or not {"title", "text"} & set(row):
            raise TracegraphError(f"{place}: an issue needs an 'id' and a 'title'.")
        if len(issue["id"]) > 200:
            raise TracegraphError(f"{place}: the id is over the limit of 200 characters.")
        key = issue["id"].removeprefix("#")
        issue |= {"id": f"{prefix}:{key}" if prefix else key, "tracker_key": key}
        issue |= {"title": issue["title"] or "", "text": issue["text"] or ""}
        first_place, first = issues.setdefault(key, (place, issue))
        if first != issue:
            raise TracegraphError(f"{place}: issue {key} differs from the one at {first_place}. Remove one.")
    return table_of("Issue", (issue for _, issue in issues.values()))
