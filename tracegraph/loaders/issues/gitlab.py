"""Reads an issue or a merge request from GitLab's REST API. Merge request 12 gets the id `!12`, as in GitLab."""

from collections.abc import Mapping
from typing import Any


def from_json(item: Mapping[str, Any]) -> dict[str, Any]:
    is_request = "source_branch" in item
    notes = sorted(item.get("notes") or (), key=lambda note: note.get("created_at") or "")
    # A fast-forward leaves neither a merge commit nor a squashed one.
    merged = [item[key] for key in ("merge_commit_sha", "squash_commit_sha") if item.get(key)] or [item.get("sha")]
    original = (item.get("_links") or {}).get("closed_as_duplicate_of")
    return {
        "id": f"!{item['iid']}" if is_request else item["iid"],
        "type": "merge_request" if is_request else item.get("issue_type") or "issue",
        "resolution": "duplicate" if original else None,
        "closed_at": item.get("merged_at") or item.get("closed_at"),
        "author": (item.get("author") or {}).get("name"),
        "assignee": (item.get("assignee") or (item.get("assignees") or [{}])[0]).get("name"),
        # Of the notes that GitLab writes itself, only those about commits and closing are useful.
        "comments": [
            note["body"]
            for note in notes
            if not note.get("system") or note["body"].startswith(("closed via", "mentioned in commit"))
        ],
        "links": [f"fix {sha}" for sha in merged if sha and item.get("state") == "merged"],
    }
