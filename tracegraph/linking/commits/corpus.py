"""Prepares issues and commits once, so that any issue can be compared with any commit."""

import re
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tracegraph.graph.merges import brought_in, outermost, stood_for
from tracegraph.graph_schema import REQUEST_TYPE
from tracegraph.linking.commits.texts import commit_headline, file_stems, is_merge, issue_headline, masked
from tracegraph.linking.commits.window import seconds
from tracegraph.linking.vsm import Matrix, Space, as_matrix, centred
from tracegraph.linking.words import code_names, trigrams, words

_MOST_PATHS = 100
_LONG_WORD = re.compile(r"\w{3,}")
_UNFIXED = (
    r"(?i)duplicate|invalid|won.?t ?(fix|do)|not.?planned|not (a |our )?(bug|problem)|reproduc|incomplete"
    r"|rejected|declined|abandoned|works ?(for ?me|as)|needs more info"
)


class CommitCorpus:
    """A project's issues and commits, each identified by its row. Times are in seconds, and NaN where unknown.

    A "change" is a small merge together with its commits, or else a single commit. A `side` is "issue" or "commit".

    Both tables may have a `block` column. An issue's candidates are then the commits of its own block, and only
    artifacts without a block may copy a twin's links. The commits may have a `fixes_other` column, which marks those
    that say they fix an issue outside this corpus.
    """

    def __init__(self, issues: pl.DataFrame, commits: pl.DataFrame) -> None:
        self.issues = issues.with_columns(
            headline=issue_headline(),
            body=masked(pl.col("text")),
            is_request=pl.col("type").str.contains(REQUEST_TYPE).fill_null(False),
            dismissed=pl.col("resolution").str.replace_all(r"\s+", " ").str.contains(_UNFIXED).fill_null(False),
        )
        self.commits = commits.with_columns(
            pl.col("paths", "definitions", "terms").fill_null([]),
            headline=commit_headline(),
            body=masked(pl.col("text")),
            is_merge=is_merge(),
        )
        self.created, self.closed = (seconds(issues[name]) for name in ("created_at", "closed_at"))
        self.authored, self.committed = (seconds(commits[name]) for name in ("authored_at", "committed_at"))

    def blocks(self, side: str) -> NDArray[np.float64]:
        table = self.table(side)
        return table["block"].cast(pl.Float64).to_numpy() if "block" in table.columns else np.zeros(table.height)

    def pool(self, side: str) -> NDArray[np.int64]:
        """Return the rows that may copy a twin's links, which TraceFUN calls the unlabelled pool."""
        blocks = self.blocks(side)
        return np.flatnonzero(np.isnan(blocks)) if "block" in self.table(side).columns else np.arange(len(blocks))

    def table(self, side: str) -> pl.DataFrame:
        return self.issues if side == "issue" else self.commits

    def texts(self, side: str) -> list[str]:
        """Return each issue or commit as one text, for models that read words in order."""
        diff = [pl.col("terms").list.join(" ")] if side == "commit" else []
        return self.table(side).select(pl.concat_str("headline", "body", *diff, separator=" ")).to_series().to_list()

    def link_rows(self, links: pl.DataFrame) -> pl.DataFrame:
        """Convert links from `source` and `target` ids to `issue` and `commit` rows."""
        rows = {"issue": self.issue_rows(links["source"]), "commit": self.commit_rows(links["target"])}
        return pl.DataFrame(rows).unique().sort("issue", "commit")

    def with_ids(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return pairs.with_columns(
            source=self.issues["id"].gather(pairs["issue"]), target=self.commits["id"].gather(pairs["commit"])
        )

    def issue_rows(self, ids: pl.Series) -> NDArray[np.int64]:
        return _rows(self.issues["id"], ids)

    def commit_rows(self, ids: pl.Series) -> NDArray[np.int64]:
        return _rows(self.commits["id"], ids)

    @cached_property
    def change(self) -> NDArray[np.int64]:
        """Return each commit's change: the row of the outermost small merge that contains it, or else its own."""
        topics = stood_for(self.commits)["merge"].implode()
        pairs = outermost(brought_in(self.commits).filter(pl.col("merge").is_in(topics)))
        change = np.arange(self.commits.height)
        change[self.commit_rows(pairs["commit"])] = self.commit_rows(pairs["merge"])
        return change

    @cached_property
    def still_open(self) -> NDArray[np.bool_]:
        """Mark the issues that are open. If the tracker gives no closing times at all, none counts as open."""
        return np.asarray(np.isnan(self.closed) & (~np.isnan(self.closed)).any())

    @cached_property
    def fixes_of_other_issues(self) -> NDArray[np.int64]:
        """Return the changes that say they fix an issue outside this corpus."""
        marked = self.commits.get_column("fixes_other", default=pl.Series([], dtype=pl.Boolean))
        return self.change.take(marked.arg_true().to_numpy())

    @cached_property
    def merge(self) -> NDArray[np.int64]:
        """Return, for each commit, the row of the merge of any size that brought it in, or else its own."""
        return self.commit_rows(self.commits.select(pl.coalesce("merged_by", "id")).to_series())

    @cached_property
    def landed(self) -> NDArray[np.float64]:
        """Return when each commit reached the branch that it was merged into."""
        return self.committed[self.merge]

    @cached_property
    def words(self) -> Space:
        commits = self.commits
        paths = commits["paths"].list.head(_MOST_PATHS).list.join(" ")
        space = Space(
            {
                "title": map(words, self.issues["headline"]),
                "body": map(words, self.issues["body"]),
                "subject": map(words, commits["headline"]),
                "message": map(words, commits["body"]),
                "paths": (dict.fromkeys(words(each)) for each in paths),
                "diff": map(words, commits["terms"].list.join(" ")),
                "definitions": map(words, self._definitions.list.join(" ")),
            }
        )
        counts = space.counts
        counts["issue"] = 2 * counts["title"] + counts["body"]
        counts["message"] = self._with_members(counts["subject"] + counts["message"])
        counts |= {view: self._with_members(counts[view]) for view in ("paths", "diff", "definitions")}
        counts["commit"] = 2 * counts["message"] + counts["paths"] + counts["diff"]
        counts["change"] = counts["message"][self.change]
        return space

    @cached_property
    def letters(self) -> Space:
        return Space(
            {
                "title": map(trigrams, self.issues["headline"]),
                "subject": map(trigrams, self.commits["headline"]),
            }
        )

    @cached_property
    def names(self) -> Space:
        """Count whole identifiers, and the names of changed files and functions."""
        texts = self.issues["headline"] + " " + self.issues["body"]
        written = self.commits["headline"] + " " + self.commits["body"] + " " + self.commits["terms"].list.join(" ")
        space = Space(
            {
                "issue": map(code_names, texts),
                "said": map(_LONG_WORD.findall, pl.select(_plain(pl.lit(texts))).to_series()),
                "commit": map(code_names, written),
                "files": [file_stems(paths[:_MOST_PATHS]) for paths in self.commits["paths"].to_list()],
                "definitions": self._definitions.list.eval(_plain(pl.element())).to_list(),
            }
        )
        space.counts |= {view: self._with_members(space.counts[view]) for view in ("commit", "files", "definitions")}
        return space

    @cached_property
    def people(self) -> Space:
        """Count the trigrams of people's names, so that a tracker's `gmaxwell` matches git's `Gregory Maxwell`."""
        commits = self.commits
        mailbox = commits["author_email"].str.extract(r"^([^@]*)").fill_null("")
        branch_owner = commits["title"].str.extract(r"^Merge pull request.*? from ([^\s/]+)").fill_null("")
        views = {
            "reporter": self.issues["author"],
            "assignee": self.issues["assignee"],
            "author": commits["author"] + " " + mailbox + " " + branch_owner,
            "committer": commits["committer"],
        }
        space = Space({view: map(trigrams, names.fill_null("")) for view, names in views.items()})
        space.counts["author"] = self._with_members(space.counts["author"])
        return space

    @cached_property
    def credits(self) -> Space:
        """Count the words of people's names and of commit messages, which may thank those people."""
        messages = self.commits["title"].fill_null("") + " " + self.commits["text"].fill_null("").str.tail(500)
        views = {"reporter": self.issues["author"], "assignee": self.issues["assignee"], "message": messages}
        return Space({view: map(words, texts.fill_null("")) for view, texts in views.items()})

    @cached_property
    def vectors(self) -> tuple[Matrix, Matrix]:
        """Return the issues' and the commits' headline vectors, centred so that all encoders share one scale."""
        vectors = centred(np.concatenate([as_matrix(each["embedding"]) for each in (self.issues, self.commits)]))
        return vectors[: self.issues.height], vectors[self.issues.height :]

    @cached_property
    def _definitions(self) -> pl.Series:
        """Return the unqualified names of the functions and methods that each commit changed."""
        name = pl.element().str.replace(r"\(.*|#\d+$", "").str.extract(r"([^.:]*)$")
        return self.commits["definitions"].list.head(_MOST_PATHS).list.eval(name).list.unique(maintain_order=True)

    def _with_members(self, counts: Matrix) -> Matrix:
        """Add the term counts of each small merge's commits to those of the merge."""
        members = np.flatnonzero(self.change != np.arange(len(self.change)))
        shape = (len(self.change),) * 2
        holds = sparse.csr_matrix((np.ones(len(members), np.float32), (self.change[members], members)), shape=shape)
        return counts + holds @ counts


def _plain(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_all("_", "")


def _rows(ids: pl.Series, wanted: pl.Series) -> NDArray[np.int64]:
    return wanted.cast(pl.Enum(ids)).to_physical().cast(pl.Int64).to_numpy()
