"""Writes the result of a check as JUnit XML or SARIF, for CI servers."""

import json
import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from tracegraph.cells import NOT_XML
from tracegraph.installation import VERSION
from tracegraph.settings import FILE_NAME
from tracegraph.store import Rows


def as_junit(rules: Mapping[str, str], findings: Rows) -> str:
    """Return JUnit XML with a suite for each rule.

    A new finding is a failure, a finding in the baseline is skipped, and a rule without findings passes.
    """
    suites = ElementTree.Element("testsuites", name="tracegraph check")
    for rule in rules:
        rows = [row for row in findings if row["rule"] == rule]
        suite = ElementTree.SubElement(suites, "testsuite", name=rule)
        for row in rows:
            place = {name: str(row[key]) for name, key in (("file", "path"), ("line", "line")) if row[key]}
            case = ElementTree.SubElement(suite, "testcase", place, classname=f"tracegraph.{rule}", name=row["subject"])
            ElementTree.SubElement(case, "failure" if row["new"] else "skipped", message=row["message"])
        if not rows:
            ElementTree.SubElement(suite, "testcase", classname=f"tracegraph.{rule}", name=rule)
    for parent in (*suites, suites):
        for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            parent.set(name, str(len(list(parent.iter(tag)))))
    ElementTree.indent(suites)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + NOT_XML.sub(" ", ElementTree.tostring(suites, "unicode")) + "\n"


def as_sarif(rules: Mapping[str, str], findings: Rows) -> str:
    """Return SARIF 2.1.0. A finding without a file points at the settings, as GitHub hides those with no location."""
    texts = ("shortDescription", "fullDescription", "help")
    described = [{"id": name, **{key: {"text": about} for key in texts}} for name, about in rules.items()]
    run = {
        "tool": {"driver": {"name": "Tracegraph", "version": VERSION, "rules": described}},
        "results": [_result(row) for row in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(row: dict[str, Any]) -> dict[str, Any]:
    place = {"artifactLocation": {"uri": quote(row["path"] or FILE_NAME)}, "region": {"startLine": row["line"] or 1}}
    # In a message, square brackets make a link.
    text = re.sub(r"[\[\]]", r"\\\g<0>", f"{row['subject']}: {row['message']}")
    # GitHub tells alerts apart by primaryLocationLineHash alone. Left to itself it hashes the line, which merges the
    # findings that share one, and opens a new alert whenever the text there changes.
    fingerprint = sha256(f"{row['rule']} {row['subject']}".encode()).hexdigest()
    return {
        "ruleId": row["rule"],
        "level": "error" if row["new"] else "note",
        "baselineState": "new" if row["new"] else "unchanged",
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"subject/v1": fingerprint, "primaryLocationLineHash": f"{fingerprint[:16]}:1"},
    }


FORMATS = {"junit": as_junit, "sarif": as_sarif}
