"""Lists the methods that can be evaluated on issue-to-commit links. The default runs the same code as `build`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from tracegraph.embeddings.models import pinned
from tracegraph.embeddings.worker import in_worker
from tracegraph.evaluation.options import Options
from tracegraph.evaluation.protocols import Task
from tracegraph.linking.commits.linker import TwinFinder, find_twins, link_commits
from tracegraph.linking.commits.ranker import CommitRanker
from tracegraph.linking.twins import first_share, pseudo_links
from tracegraph.linking.vsm import Matrix, paired_products
from tracegraph.progress import stage

_EPOCHS = {"tbert": 1, "tracenn": 10}


@dataclass(frozen=True)
class Run:
    """One method's settings. `share` is TraceFUN's p, or None for the method's own choice."""

    method: str
    options: Options
    shipped: CommitRanker
    finder: TwinFinder
    share: float | None = None


@dataclass(frozen=True)
class Scored:
    """A method's output.

    `pairs` has `issue`, `commit`, `score` and `linked`; `pseudo` has its training pseudo-links.
    """

    pairs: pl.DataFrame
    pseudo: pl.DataFrame = field(default_factory=pl.DataFrame)
    share: float = 0.0


def ranker(task: Task, run: Run) -> Scored:
    linking = link_commits(task.corpus, task.known, run.shipped, run.finder, run.share)
    return Scored(linking.pairs, linking.trained_pseudo, linking.refinement.share)


def one_to_one(task: Task, run: Run) -> Scored:
    """Run the ranker on the assumption that each issue has exactly one change. `build` never assumes that."""
    return ranker(task, replace(run, shipped=replace(run.shipped, one_to_one=True)))


def shipped(task: Task, run: Run) -> Scored:
    """Run the shipped model alone, as on a project with no links at all."""
    return Scored(link_commits(task.corpus, task.known.clear(), run.shipped).pairs)


def vsm(task: Task, run: Run) -> Scored:
    space = task.corpus.words
    return _by_cosine(task, space.tfidf(space.counts["issue"]), space.tfidf(space.counts["commit"]))


def encoder(task: Task, run: Run) -> Scored:
    return _by_cosine(task, *task.corpus.vectors)


def tracer(task: Task, run: Run) -> Scored:
    corpus, options, pairs = task.corpus, run.options, task.all_pairs()
    pseudo = pl.DataFrame()
    links = task.known
    if run.share:
        pseudo = first_share(pseudo_links(find_twins(corpus, links, run.finder), links), run.share, links.height)
        links = pl.concat([links, pseudo.select(links.columns)])
    epochs, glove = options.epochs or _EPOCHS[run.method], Path(options.glove) if options.glove else None
    texts = corpus.texts("issue"), corpus.texts("commit")
    arguments = (
        run.method,
        pinned(options.encoder),
        glove,
        texts,
        links.to_numpy(),
        pairs.to_numpy(),
        epochs,
    )
    with stage(f"Training {run.method}", epochs + 1) as advance:
        for step in in_worker("tracegraph.embeddings.tracers:trace", *arguments):
            scores = step
            advance(1)
    return Scored(_best_linked(pairs, scores), pseudo, run.share or 0.0)


METHODS: dict[str, Callable[[Task, Run], Scored]] = {
    "ranker": ranker,
    "one-to-one": one_to_one,
    "shipped": shipped,
    "vsm": vsm,
    "encoder": encoder,
    "tbert": tracer,
    "tracenn": tracer,
}
AUGMENTED = ("ranker", "one-to-one", "tbert", "tracenn")


def _by_cosine(task: Task, issues: Matrix, commits: Matrix) -> Scored:
    pairs = task.all_pairs()
    return Scored(_best_linked(pairs, paired_products(issues, commits, *pairs.to_numpy().T)))


def _best_linked(pairs: pl.DataFrame, scores: np.ndarray) -> pl.DataFrame:
    """Link each issue to its best commit, for a method whose scores are not calibrated."""
    is_best = pl.col("score").rank("ordinal", descending=True).over("issue") == 1
    return pairs.with_columns(score=scores.astype(float)).with_columns(linked=is_best)
