"""Measures how far predicted links can be trusted, with data sets, leak-free protocols, metrics and baselines."""

from pathlib import Path
from typing import Any

import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.evaluation.commit_links import evaluate_commit_links
from tracegraph.evaluation.datasets import CommitData, Dataset
from tracegraph.evaluation.documents import code_graph
from tracegraph.evaluation.mentions import evaluate_mentions
from tracegraph.evaluation.options import Options, check_among
from tracegraph.evaluation.protocols import PROTOCOLS
from tracegraph.evaluation.report import Report
from tracegraph.evaluation.requirement_data import load_requirement_data
from tracegraph.evaluation.requirement_links import evaluate_requirement_links
from tracegraph.evaluation.salience import evaluate_salience, salience_examples
from tracegraph.graph import Graph
from tracegraph.jobs.embed import encoder_of
from tracegraph.jobs.link_commits import known_links

__all__ = ["Options", "Report", "evaluate", "evaluate_graph"]

_DOCUMENT_PROTOCOLS = {"mentions": "spans", "salience": "documents"}
_OF_COMMITS = ("twins", "shares", "glove", "twin_data", "epochs")
_FOREIGN_OPTIONS = {
    "requirements": (*_OF_COMMITS, "validation"),
    "mentions": (*_OF_COMMITS, "methods", "folds"),
    "salience": (*_OF_COMMITS, "validation", "folds"),
}


def evaluate(folder: str | Path, **options: Any) -> Report:
    """Score methods on a labelled data set. `options` are the fields of Options."""
    chosen = Options(**options)
    dataset = Dataset(Path(folder), Path(chosen.code) if chosen.code else None)
    chosen.refuse(_FOREIGN_OPTIONS.get(dataset.task, ()), dataset.task)
    if dataset.task in _DOCUMENT_PROTOCOLS and chosen.protocol not in (None, _DOCUMENT_PROTOCOLS[dataset.task]):
        raise TracegraphError(f"The only protocol for {dataset.task} is {_DOCUMENT_PROTOCOLS[dataset.task]}.")
    if dataset.task == "mentions":
        return evaluate_mentions(dataset, code_graph(dataset), chosen)
    if dataset.task == "salience":
        return evaluate_salience(dataset.name, salience_examples(dataset, code_graph(dataset)), chosen)
    if dataset.task == "requirements":
        return evaluate_requirement_links(load_requirement_data(dataset), chosen)
    if dataset.task != "issue-commit":
        raise TracegraphError(
            f"{folder} is a data set for {dataset.task}. Use issue-commit, requirements, mentions or salience."
        )
    protocol = _protocol(chosen, "paper" if dataset.has_paper_texts else "history")
    on_paper_texts = protocol.startswith("paper") and dataset.has_paper_texts
    return evaluate_commit_links(
        dataset.with_paper_texts() if on_paper_texts else dataset.with_history(), protocol, chosen
    )


def evaluate_graph(name: str, graph: Graph, **options: Any) -> Report:
    """Hide some of a graph's declared links, and see how many are found again."""
    chosen = Options(**{"encoder": encoder_of(graph), **options})
    links = known_links(graph).select("source", "target", in_message=pl.col("layer") == "declared", evidence=pl.lit(""))
    issues = graph["Issue"]
    if chosen.encoder != encoder_of(graph):
        issues = issues.with_columns(embedding=pl.lit(None, pl.List(pl.Float32)))
    return evaluate_commit_links(
        CommitData.checked(name, issues, graph["Commit"], links), _protocol(chosen, "history"), chosen
    )


def _protocol(options: Options, default: str) -> str:
    protocol = options.protocol or default
    check_among([protocol], PROTOCOLS, "protocol for issues and commits")
    return protocol
