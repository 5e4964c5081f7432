"""GitLab's code quality report."""

import json

from tracegraph.audit.check.formats.fingerprints import fingerprinted
from tracegraph.audit.check.formats.text import sentence_of
from tracegraph.audit.check.result import Check
from tracegraph.settings import FILE_NAME


def content(result: Check) -> str:
    """GitLab requires a file and a line, so a finding without them points at the settings."""
    entries = [
        {
            "description": sentence_of(row),
            "check_name": f"tracegraph/{row['rule']}",
            "fingerprint": fingerprint,
            "severity": "major" if row["new"] else "info",
            "location": {"path": row["path"] or FILE_NAME, "lines": {"begin": row["line"] or 1}},
        }
        for row, fingerprint in fingerprinted(result)
    ]
    return json.dumps(entries, indent=2) + "\n"
