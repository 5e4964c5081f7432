"""Cleans the texts of issues and commits, and removes the references that would give a link away.

A reference is removed whole, with its closing keyword, as in `Fixes #12`. If only the digits were removed, a ranker
would learn to favour commits that name some issue, and those commits need no ranker.
"""

import re

import polars as pl

_REFERENCE = (
    r"(?:\b(?i:fix(?:e[sd]|ing)?|clos(?:e[sd]|ing)?|(?:re)?solv(?:e[sd]?|ing)|see|refs?)(?i: for)?\W{0,3})?"
    r"(?:\b(?i:issues?|bug|jira|pr|pull request)\W{0,3})?"
    r"(?:https?://\S+|(?:[\w.-]+/[\w.-]+)?# ?\d+"
    r"|\b[A-Z]{2,}[-_]\d+[a-z]?|\b[a-zA-Z]{2,}[-_]\d{2,}[a-z]?|\b[0-9a-f]{12,}\b)"
)
_TRAILER = r"(?mi)^\s*(?:git-svn-id|[a-z-]+-by|reviewers?|author|change-id|tree-sha512|closes \S+ from)\b.*$"
_MERGE = r"^Merge (?:pull request.*? from [^\s/]+/?|(?:remote(?:-tracking)? )?branch |(?:[\w.-]+/[\w.-]+)?# ?\d+:)"
_TEMPLATE = r"(?s)< ?! ?--.*?-- ?>"
LONGEST_TEXT = 4000


def masked(text: pl.Expr) -> pl.Expr:
    text = text.fill_null("").str.replace_all(_TEMPLATE, " ").str.replace_all(_TRAILER, "").str.head(LONGEST_TEXT)
    return text.str.replace_all(_REFERENCE, " ").str.replace_all(r"\d+", " ")


def issue_headline() -> pl.Expr:
    return _tidy(masked(pl.col("title")))


def commit_headline() -> pl.Expr:
    """Return a commit's subject. For a merge, that is the pull request's title, if given, and the branch's name."""
    title = pl.col("title").fill_null("")
    opening = _tidy(masked(pl.col("text").str.extract(r"\S[^\n]*", 0)))
    subject = _tidy(masked(title.str.replace(_MERGE, "").str.replace(r" into \S+$| \([^()]+ via [^()]+\)\W*$", "")))
    with_opening = title.str.starts_with("Merge pull request") | (subject.str.len_chars() < 12)
    return pl.when(with_opening).then(_tidy(pl.concat_str(opening, subject, separator=" "))).otherwise(subject)


def is_merge() -> pl.Expr:
    """Tell whether a commit is a merge, by its parents or, in a data set that has none, by its subject."""
    return (pl.col("parents").list.len() > 1).fill_null(pl.col("title").str.contains(_MERGE)).fill_null(False)


def _tidy(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(r"\(\s*\)|\[\s*\]|[\s_/-]+", " ").str.strip_chars(" .:,;'#")


def file_stems(paths: list[str]) -> list[str]:
    return [re.sub(r"\.\w+$|[\d_]", "", path.rpartition("/")[2]).lower() for path in paths]
