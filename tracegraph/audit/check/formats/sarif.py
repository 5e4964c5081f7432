"""SARIF 2.1.0, as GitHub's code scanning takes it."""

import json
import re
from typing import Any
from urllib.parse import quote

from tracegraph.audit.check.formats.fingerprints import fingerprinted
from tracegraph.audit.check.formats.text import Row, sentence_of
from tracegraph.audit.check.result import Check
from tracegraph.installation import VERSION
from tracegraph.settings import FILE_NAME

# GitHub refuses a run with more results than this.
_MOST_RESULTS = 25_000


def content(result: Check) -> str:
    """A finding without a file points at the settings, as GitHub hides those with no location."""
    texts = ("shortDescription", "fullDescription", "help")
    described = [{"id": name, **{key: {"text": about} for key in texts}} for name, about in result.rules.items()]
    warnings = [*(f"Not run: {rule}. {reason}" for rule, reason in result.not_run.items()), *result.warnings]
    found = list(fingerprinted(result))
    if len(found) > _MOST_RESULTS:
        warnings.append(f"Only {_MOST_RESULTS:,} of {len(found):,} results are listed, those that fail first.")
        found = sorted(found, key=lambda each: not each[0]["new"])[:_MOST_RESULTS]
    notifications = [{"level": "warning", "message": _message(each)} for each in warnings]
    run = {
        "tool": {"driver": {"name": "Tracegraph", "version": VERSION, "rules": described}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(*each) for each in found],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(row: Row, fingerprint: str) -> dict[str, Any]:
    uri = quote(row["path"] or FILE_NAME, errors="surrogateescape")
    return {
        "ruleId": row["rule"],
        "level": "error" if row["new"] else "note",
        "baselineState": "new" if row["new"] else "unchanged",
        "message": _message(sentence_of(row)),
        "locations": [
            {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": row["line"] or 1}}}
        ],
        # GitHub tells alerts apart by primaryLocationLineHash alone. Left to itself it hashes the line, which merges
        # the findings that share one, and opens a new alert whenever the text there changes.
        "partialFingerprints": {"subject/v1": fingerprint, "primaryLocationLineHash": f"{fingerprint[:16]}:1"},
    }


def _message(text: str) -> dict[str, str]:
    """In a message, square brackets make a link."""
    return {"text": re.sub(r"[\[\]]", r"\\\g<0>", text)}
