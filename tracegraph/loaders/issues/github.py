"""Reads an issue or a pull request from the JSON of GitHub's REST API, or of `gh ... list --json`."""

from collections.abc import Mapping
from typing import Any


def from_json(item: Mapping[str, Any]) -> dict[str, Any]:
    url = item.get("html_url") or item.get("url") or ""
    is_request = (
        bool(item.get("pull_request")) or "/pull/" in url or "mergeCommit" in item or "merge_commit_sha" in item
    )
    links = [f"closes #{each['number']}" for each in item.get("closingIssuesReferences") or ()]
    links += [f"fix #{each['number']}" for each in item.get("closedByPullRequestsReferences") or ()]
    # Until a pull request is merged, merge_commit_sha is a trial merge.
    if sha := (item.get("mergeCommit") or {}).get("oid") or (item.get("merged_at") and item.get("merge_commit_sha")):
        links.append(f"fix {sha}")
    values = {
        "type": "pull_request" if is_request else _name(item.get("type")) or "issue",
        "author": _name(item.get("user") or item.get("author")),
        "assignee": _name(item.get("assignee") or next(iter(item.get("assignees") or ()), None)),
        "comments": item.get("comment_data") or item.get("comments"),
        "links": links,
    }
    # gh writes the year 1 as the closing time of an open issue.
    return values | ({"closed_at": None} if str(item.get("closedAt")).startswith("0001") else {})


def _name(value: Any) -> Any:
    return value.get("name") or value.get("login") if isinstance(value, dict) else value
