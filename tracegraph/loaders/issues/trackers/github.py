"""Fetches issues from GitHub's REST API, one request at a time as GitHub asks."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile

from tracegraph.loaders.issues.trackers.changes import JsonObject, KnownIssues, add_all_comments
from tracegraph.loaders.issues.trackers.client import Client

# GitHub stops paging a repository's comments after a few hundred pages, so the listing restarts well before that.
COMMENTS_IN_A_ROW = 10_000
_LATEST_FIRST = {"sort": "updated", "direction": "desc"}


def fetch(client: Client, project: str, known: KnownIssues) -> list[JsonObject]:
    base, since = f"repos/{project}", known.since_text
    listed = client.items(f"{base}/issues", state="all", since=since, **_LATEST_FIRST)
    issues = known.changed(listed, lambda issue: (str(issue["number"]), issue["updated_at"]))
    commented = [issue for issue in issues if issue.get("comments")]
    if since:

        def add_comments(issue: JsonObject) -> None:
            issue["comments"] = list(client.items(f"{base}/issues/{issue['number']:d}/comments"))

        add_all_comments(commented, add_comments, at_once=1)
    elif commented:
        by_issue = defaultdict(list)
        for _, comment in sorted({each["id"]: each for each in _all_comments(client, base)}.items()):
            by_issue[int(comment["issue_url"].rpartition("/")[2])].append(comment)
        for issue in commented:
            issue["comments"] = by_issue[issue["number"]]
    if merged := {issue["number"]: issue for issue in issues if (issue.get("pull_request") or {}).get("merged_at")}:
        requests = client.items(f"{base}/pulls", state="closed", **_LATEST_FIRST)
        for request in takewhile(lambda each: each["updated_at"] >= (since or ""), requests):
            merged.get(request["number"], {}).update({key: request[key] for key in ("merged_at", "merge_commit_sha")})
    return issues


def _all_comments(client: Client, base: str) -> Iterator[JsonObject]:
    since = None
    while True:
        listed = client.items(f"{base}/issues/comments", sort="updated", direction="asc", since=since)
        comments = list(islice(listed, COMMENTS_IN_A_ROW))
        if len(comments) == COMMENTS_IN_A_ROW and comments[-1]["updated_at"] == since:
            comments += listed
        yield from comments
        if len(comments) != COMMENTS_IN_A_ROW or comments[-1]["updated_at"] == since:
            return
        since = comments[-1]["updated_at"]
