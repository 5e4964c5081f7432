"""Splits issue-to-commit links into those that a method may know and those that it must find."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.evaluation.datasets import CommitData
from tracegraph.graph import conformed
from tracegraph.graph.merges import brought_in, outermost
from tracegraph.jobs.embed import with_text_vectors
from tracegraph.linking.commits.corpus import CommitCorpus
from tracegraph.linking.commits.window import DAY
from tracegraph.linking.folds import folds_by
from tracegraph.loaders.links.commits import with_other_fixes

_PAPER_FOLDS = 5
_TRAINING_SHARE = 0.8


@dataclass(frozen=True)
class Task:
    """Everything that a method sees, which includes no test link. `known` and `asked` hold rows of the corpus."""

    corpus: CommitCorpus
    known: pl.DataFrame
    asked: np.ndarray
    by_time: bool

    def allows(self, issues: np.ndarray, commits: np.ndarray) -> np.ndarray:
        """Tell whether the protocol counts each commit among its issue's candidates."""
        corpus = self.corpus
        if not self.by_time:
            return np.asarray(corpus.blocks("issue")[issues] == corpus.blocks("commit")[commits])
        gaps = corpus.committed[commits] - corpus.created[issues]
        return np.asarray((gaps >= -DAY) & (gaps <= 365 * DAY))

    def all_pairs(self) -> pl.DataFrame:
        commits = np.arange(self.corpus.commits.height)
        rows = [commits[self.allows(np.array([issue]), commits)] for issue in self.asked]
        return pl.DataFrame({"issue": np.repeat(self.asked, list(map(len, rows))), "commit": np.concatenate(rows)})


@dataclass(frozen=True)
class Fold:
    """A task with its test links, `truth`. `answers` gives one number to the commits that count as one answer."""

    number: int
    task: Task
    truth: pl.DataFrame
    answers: np.ndarray
    unfixed: np.ndarray
    """These issues were closed as duplicate, invalid or won't-fix, which the method is not told."""
    unstated: np.ndarray | None = None
    """These are the test issues whose link is not even stated in a branch's name."""


def paper(data: CommitData, encoder: str, seed: int, also: Sequence[str] = ()) -> Iterator[Fold]:
    """Yield five folds by link, each of which ranks its own commits for its own issues.

    A method sees only the texts, and the commits' columns that `also` names.
    """
    if data.links.height < _PAPER_FOLDS:
        raise TracegraphError(f"The paper protocol needs {_PAPER_FOLDS} links, and {data.name} has fewer.")
    blocks = np.argmax(list(folds_by(np.arange(data.links.height), _PAPER_FOLDS, seed)), axis=0)
    links = data.links.with_columns(block=blocks)
    issues = conformed("Issue", data.issues.select("id", "title", "text"))
    commits = conformed("Commit", data.commits.select("id", "title", "terms", *also))
    issues, commits = with_text_vectors(issues, commits, encoder)
    # An artifact with links in two folds gets a separate row in each, so that no link leaks between them.
    issues, commits = (
        table.join(links.select("block", id=end).unique(), on="id", how="left")
        .with_columns(name="id", id=pl.format("{} {}", "id", pl.col("block").fill_null(-1)))
        .sort("id")
        for table, end in ((issues, "source"), (commits, "target"))
    )
    corpus = CommitCorpus(issues, commits)

    def rows(chosen: pl.DataFrame) -> pl.DataFrame:
        return corpus.link_rows(
            chosen.with_columns(pl.format("{} {}", end, "block").alias(end) for end in ("source", "target"))
        )

    for block in range(_PAPER_FOLDS):
        truth = rows(links.filter(block=block))
        task = Task(
            corpus,
            rows(links.filter(pl.col("block") != block)),
            truth["issue"].unique().sort().to_numpy(),
            False,
        )
        yield Fold(block, task, truth, np.arange(commits.height), np.zeros(0, int))


def history(data: CommitData, encoder: str, seed: int) -> Iterator[Fold]:
    """Train on the oldest 80% of the linked issues, and test on the rest."""
    linked, split = _oldest_first(data)
    training = data.links.filter(pl.col("source").is_in(linked["source"][:split].implode()))
    newer = pl.col("created_at") >= linked["created_at"][split]
    yield _fold_by_time(data, encoder, training, linked["source"][split:], newer)


def missing(data: CommitData, encoder: str, seed: int) -> Iterator[Fold]:
    """Train on the links that messages state, and test on the issues that no message names."""
    training = data.links.filter("in_message")
    tested = _in_window(data).filter(~pl.col("source").is_in(training["source"].implode()))["source"].unique()
    data = replace(data, commits=with_other_fixes(data.issues, data.commits))
    fold = _fold_by_time(data, encoder, training, tested, pl.lit(True))
    by_branch = data.links.filter(pl.col("evidence").str.contains("merge_branch"))["source"].implode()
    yield replace(fold, unstated=fold.task.corpus.issue_rows(tested.filter(~tested.is_in(by_branch))))


def training_part(data: CommitData) -> CommitData:
    """Remove what `history` and `missing` test on, so that ideas can be compared without seeing the test issues."""
    linked, split = _oldest_first(data)
    issues = data.issues.filter(pl.col("created_at") < linked["created_at"][split])
    named = data.links.filter("in_message")["source"].implode()
    issues = issues.filter(pl.col("id").is_in(named) | ~pl.col("id").is_in(data.links["source"].implode()))
    return replace(data, issues=issues, links=data.links.filter(pl.col("source").is_in(issues["id"].implode())))


PROTOCOLS: dict[str, Callable[[CommitData, str, int], Iterator[Fold]]] = {
    "paper": paper,
    "paper-paths": partial(paper, also=["paths"]),
    "history": history,
    "missing": missing,
}


def _in_window(data: CommitData) -> pl.DataFrame:
    links = data.links.join(data.issues.select("created_at", source="id"), on="source").join(
        data.commits.select("committed_at", target="id"), on="target"
    )
    gap = (pl.col("committed_at") - pl.col("created_at")).dt.total_seconds()
    return links.filter(gap.is_between(-DAY, 365 * DAY))


def _oldest_first(data: CommitData) -> tuple[pl.DataFrame, int]:
    """Return the issues that have a linked commit in their window, oldest first, and how many are for training."""
    linked = _in_window(data).unique("source").sort("created_at", "source")
    if linked.is_empty():
        raise _nothing_to_test(data)
    return linked, int(_TRAINING_SHARE * linked.height)


def _nothing_to_test(data: CommitData) -> TracegraphError:
    return TracegraphError(
        f"A split by time finds no issue to test in {data.name}: none that it could hide has a creation time "
        "and a linked commit in the year after. Try another protocol, and no --validation."
    )


def _fold_by_time(data: CommitData, encoder: str, training: pl.DataFrame, tested: pl.Series, hidden: pl.Expr) -> Fold:
    """Make a fold that tests the `tested` issues. The issues that `hidden` selects lose their `resolution`."""
    if tested.is_empty():
        raise _nothing_to_test(data)
    issues, commits = data.issues, data.commits
    if issues["embedding"].has_nulls() or commits["embedding"].has_nulls():
        issues, commits = with_text_vectors(issues, commits, encoder)
    unfixed = issues.select(
        hidden
        & pl.col("resolution").str.contains(r"(?i)duplicate|invalid|won.?t ?fix|not.?planned")
        & ~pl.col("id").is_in(data.links["source"].implode())
    )
    corpus = CommitCorpus(issues.with_columns(resolution=pl.when(~hidden).then("resolution")), commits)
    answers = np.arange(commits.height)
    merges = outermost(brought_in(commits))
    answers[corpus.commit_rows(merges["commit"])] = corpus.commit_rows(merges["merge"])
    task = Task(corpus, corpus.link_rows(training), np.sort(corpus.issue_rows(tested)), True)
    truth = corpus.link_rows(data.links.filter(pl.col("source").is_in(tested.implode())))
    return Fold(0, task, truth, answers, unfixed.to_series().arg_true().to_numpy())
