"""JUnit XML, with a suite for each rule."""

from xml.etree import ElementTree

from tracegraph.audit.check.result import Check
from tracegraph.cells import NOT_XML


def content(result: Check) -> str:
    """A new finding is a failure, and a rule without findings passes. All else is skipped, as is a rule not run."""
    suites = ElementTree.Element("testsuites", name="tracegraph check")
    for rule in (*result.rules, *result.not_run):
        rows = [row for row in result.rows if row["rule"] == rule]
        suite = ElementTree.SubElement(suites, "testsuite", name=rule)
        for row in rows:
            place = {name: str(row[key]) for name, key in (("file", "path"), ("line", "line")) if row[key]}
            case = ElementTree.SubElement(suite, "testcase", place, classname=f"tracegraph.{rule}", name=row["subject"])
            ElementTree.SubElement(case, "failure" if row["new"] else "skipped", message=row["message"])
        if not rows:
            case = ElementTree.SubElement(suite, "testcase", classname=f"tracegraph.{rule}", name=rule)
            if rule in result.not_run:
                ElementTree.SubElement(case, "skipped", message=f"Not run. {result.not_run[rule]}")
    for parent in (*suites, suites):
        for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            parent.set(name, str(len(list(parent.iter(tag)))))
    ElementTree.indent(suites)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + NOT_XML.sub(" ", ElementTree.tostring(suites, "unicode")) + "\n"
