import pytest

from tracegraph.graph import table_of
from tracegraph.linking.commits.texts import commit_headline


def headline(title, text=""):
    return table_of("Commit", [{"title": title, "text": text}]).select(commit_headline()).item()


@pytest.mark.parametrize(
    "title",
    [
        "APP-12: Stop the crash",
        "[app-123] Stop the crash",
        "Stop the crash (#12)",
        "Stop the crash, fixes acme/app#12",
        "Fix for https://jira.example.org/browse/APP-12 - Stop the crash",
        "Merge branch 'APP-12-Stop-the-crash' into main",
    ],
)
def test_a_masked_subject_keeps_no_trace_of_having_named_an_issue(title):
    assert headline(title) == headline("Stop the crash") == "Stop the crash"


def test_a_pull_requests_merge_speaks_with_its_title_and_branch():
    assert headline("Merge pull request #3 from ada/null-check", "Stop the crash") == "Stop the crash null check"
