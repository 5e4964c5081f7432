"""Fetches issues from version 2 of Jira's REST API. Cloud pages by token, and Server and Data Center by offset."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from tracegraph.loaders.issues.trackers.changes import JsonObject, KnownIssues, add_all_comments
from tracegraph.loaders.issues.trackers.client import Client

_FIELDS = (
    "summary,description,issuetype,resolution,created,resolutiondate,updated,reporter,creator,assignee,comment,"
    "parent,issuelinks"
)


def fetch(client: Client, project: str, known: KnownIssues) -> list[JsonObject]:
    # A date in JQL is in the user's own zone, so the time is given as minutes ago.
    minutes = known.since and max(1, math.ceil((datetime.now(UTC) - known.since).total_seconds() / 60))
    query = f'project = "{project}"' + (f" AND updated >= -{minutes}m" if minutes else "") + " ORDER BY updated DESC"
    asked = {"jql": query, "fields": _FIELDS, "maxResults": 100}
    # For a project that we may not see, Cloud's search just finds nothing. This request fails instead.
    client.get(f"rest/api/2/project/{project}")
    is_cloud = client.get("rest/api/2/serverInfo").get("deploymentType") == "Cloud"
    listed = _by_token(client, asked) if is_cloud else _by_offset(client, "rest/api/2/search", "issues", asked)
    issues = known.changed(listed, lambda issue: (issue["key"], issue["fields"]["updated"]))

    def add_comments(issue: JsonObject) -> None:
        comments = _by_offset(client, f"rest/api/2/issue/{int(issue['id'])}/comment", "comments", {"maxResults": 100})
        issue["fields"]["comment"] = {"comments": list(comments)}

    add_all_comments([issue for issue in issues if _is_cut(issue["fields"].get("comment") or {})], add_comments)
    return issues


def _is_cut(page: JsonObject) -> bool:
    return bool(page.get("total", 0) > len(page.get("comments", ())))


def _by_token(client: Client, asked: dict[str, Any]) -> Iterator[JsonObject]:
    token, seen = None, set[str | None]()
    while token not in seen:
        seen.add(token)
        page = client.get("rest/api/2/search/jql", nextPageToken=token, **asked)
        yield from page["issues"]
        token = page.get("nextPageToken")
    if token:
        raise client.paging_loop_error()


def _by_offset(client: Client, path: str, name: str, asked: dict[str, Any]) -> Iterator[JsonObject]:
    """Yield the items of every page. A server may put fewer on a page than it was asked for."""
    start = 0
    while True:
        page = client.get(path, startAt=start, **asked)
        yield from page[name]
        start += len(page[name])
        if not page[name] or start >= page["total"]:
            return
