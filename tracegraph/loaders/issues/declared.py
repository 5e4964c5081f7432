"""Finds the links that an issue declares in its description and comments."""

import re
from collections.abc import Iterator, Sequence

from tracegraph.graph_schema import REQUEST_TYPE

_SHA = r"(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b(?![.-]\w)"
_REPOSITORY = r"https?://[^\s/]+/(?P<repository>[^\s?#]{1,200}?)(?:/-)?"
_NAMED = re.compile(
    rf"{_REPOSITORY}/(?:commits?/(?P<in_url>{_SHA})|(?P<page>issues|pull|merge_requests)/(?P<paged>\d+)\b(?![/#]))"
    rf"|https?://\S{{1,200}}?[;?&](?:h|id)=(?P<in_query>[0-9a-f]{{40}})\b"
    rf"|(?<![\w/=#.@-])(?P<sha>{_SHA})|(?<![\w/&])(?P<number>[#!]\d+)\b(?!\.\d)"
)
_FIXED_BY = re.compile(
    r"\b(fixed|closed|resolved|implemented|addressed|landed|merged|committed|pushed|applied)"
    r"( (in|into|to|on) [\w./-]+)?( (in|by|via|with|as|at))?"
    r"( (commit|revision|pull request|merge request|pr))?\W{0,4}$",
    re.IGNORECASE,
)
_CLOSES = re.compile(r"\b(fix(e[sd])?|close[sd]?|resolve[sd]?)( issue)?:? +$", re.IGNORECASE)
_DOUBT = re.compile(r"(\b(not|never|if|whether|maybe|might|may|could|will|partially|partly)|n't)\b[^.\n]*$", re.I)
_COMMIT_WORD = re.compile(r"\bcommit\W{0,3}$", re.IGNORECASE)
_CODE_OR_QUOTE = re.compile(
    r"```.*?(```|\Z)|\{(code|noformat)\b.*?(\{\2\}|\Z)|<!--.*?(-->|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE
)


def declared_links(issue_type: str, description: str, comments: Sequence[str], url: str) -> Iterator[str]:
    """Yield `closes #12` from a pull request's description, and `fix SHA`, `fix #45` or `mention SHA` from comments."""
    if re.search(REQUEST_TYPE, issue_type):
        for name, before, _ in _names(description, url):
            if name.startswith("#") and _CLOSES.search(before) and not _DOUBT.search(before):
                yield f"closes {name}"
    for comment in comments:
        for name, before, is_asked in _names(comment, url):
            if _FIXED_BY.search(before) and not _DOUBT.search(before) and not is_asked:
                yield f"fix {name}"
            elif name[0] not in "#!" and (len(name) == 40 or _COMMIT_WORD.search(before)):
                yield f"mention {name}"


def _names(text: str, url: str) -> Iterator[tuple[str, str, bool]]:
    """Yield each commit, issue and pull request that a text names.

    Each comes with the words before it, and whether it is in a question. Links to another repository's issues and pull
    requests are left out.
    """
    text = _CODE_OR_QUOTE.sub("", text)
    for found in _NAMED.finditer(text):
        if found["page"] and f"/{found['repository']}/" not in url:
            continue
        paged = found["page"] and ("!" if found["page"] == "merge_requests" else "#") + found["paged"]
        name = paged or found["in_url"] or found["in_query"] or found["sha"] or found["number"]
        before = text[max(0, found.start() - 80) : found.start()]
        yield name, before, bool(re.match(r"[^.\n]*\?", text[found.end() : found.end() + 80]))
