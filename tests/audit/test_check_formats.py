"""Each format keeps a finding's text and place, whatever characters they hold."""

import json
import re
from dataclasses import replace
from urllib.parse import unquote

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tracegraph.audit.check.result import COLUMNS, Check, row_of
from tracegraph.audit.findings import Finding
from tracegraph.store import Rows

LOST = Finding("removed", "a.md#use", "`retries` is gone.", None, place=("a.md", 4), cause="`fetch` lost `retries`")
GAP = Finding("unverified", "REQ-1", "No test verifies it.", None)
NOTE = Finding("suspect", "c.md#run", "Worth reading.", None, place=("c.md", 1), is_note=True)
TRICKY = st.lists(st.sampled_from([*"a `*_[]()<>%,:\\!#&\r\n", "%0A", "::error::", "##[", "<b>", "&lt;"])).map("".join)


def result_of(*findings, **about):
    rows = Rows(COLUMNS, (row_of(each, each.place or (None, None), False) for each in findings))
    return Check({each.rule: "About." for each in findings}, rows, **about)


RESULT = result_of(LOST, GAP, replace(LOST, place=("a.md", 9)), NOTE, base="1" * 40, sections=1, claims=3)


def test_text_groups_by_cause_and_sets_notes_apart():
    assert RESULT.content("text").splitlines() == [
        "Notes, which fail nothing:",
        "c.md:1: note: suspect: c.md#run: Worth reading.",
        "",
        f"2 with one cause: `fetch` lost `retries` [{LOST.group}]",
        "  a.md:4: removed: a.md#use: `retries` is gone.",
        "  a.md:9: removed: a.md#use: `retries` is gone.",
        "unverified: REQ-1: No test verifies it.",
        "Failed: 2 removed, 1 unverified.",
        "Checked 3 claims in 1 section of the docs, against the changes since 1111111111.",
        "If a finding needs no action, run `tracegraph dismiss KEY --since 1111111111` with the key in its brackets.",
    ]


def test_gitlab_and_sarif_have_levels_places_and_fingerprints_that_differ_and_stay():
    entries, [run] = json.loads(RESULT.content("gitlab")), json.loads(RESULT.content("sarif"))["runs"]
    assert [(each["severity"], each["location"]["path"], each["location"]["lines"]["begin"]) for each in entries] == [
        *(("major", "a.md", 4), ("major", "tracegraph.toml", 1), ("major", "a.md", 9), ("info", "c.md", 1))
    ]
    assert [each["level"] for each in run["results"]] == ["error", "error", "error", "note"]
    hashes = [each["partialFingerprints"]["subject/v1"] for each in run["results"]]
    assert hashes == [each["fingerprint"] for each in entries] and len(set(hashes)) == 4
    moved = result_of(replace(LOST, place=("a.md", 70), message="Other words."))
    assert json.loads(moved.content("gitlab"))[0]["fingerprint"] == hashes[0]


def test_a_rule_that_did_not_run_is_named_in_every_report_that_can_hold_it():
    result = result_of(not_run={"guess": "It asks for suggestions."})
    for form in ("text", "junit", "sarif", "github", "markdown"):
        assert "guess" in result.content(form) and "Not run" in result.content(form)


@given(TRICKY, TRICKY)
def test_an_annotation_reads_back_as_the_runner_reads_it(path, message):
    result = result_of(replace(GAP, message=message, place=(f"a{path}", 7)), not_run={message: "No."})
    first, *others = re.split("[\r\n]", result.content("github"))
    command, _, text = first.removeprefix("::error ").partition("::")
    properties = dict(map(unquote, each.split("=", 1)) for each in command.split(","))
    assert properties == {"file": f"a{path}", "line": "7", "title": "Tracegraph: unverified"}
    assert unquote(text) == f"a{path}:7: REQ-1: {message}"
    assert [line for line in others if line.lstrip().startswith("::") or "##[" in line] == []


@given(TRICKY)
def test_a_summary_shows_users_text_as_text(text):
    summary = result_of(replace(GAP, subject=text, message=text, place=(text, 1))).content("markdown")
    item = [token for token in MarkdownIt().parse(summary) if token.type == "inline"][2:]
    kinds = [child.type for token in item for child in token.children if child.type not in ("text", "code_inline")]
    assert (len(item), kinds) == (1, ["strong_open", "strong_close"])


def test_reports_keep_to_githubs_limits():
    summary = result_of(*[replace(GAP, message="é" * 5000)] * 120).content("markdown")
    assert len(summary.encode()) < 1 << 20 and summary.endswith("See the log.\n")
