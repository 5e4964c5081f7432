"""Makes the models that ship in tracegraph/models.

    python scripts/train_models.py DATA CODE [commits] [requirements] [salience] [twins]

DATA holds the labelled sets, and CODE a clone of each repository that they name, under its own name.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from tracegraph import Project
from tracegraph.cli.bars import progress_shown
from tracegraph.embeddings.models import DEFAULT_ENCODER
from tracegraph.embeddings.text import text_vectors
from tracegraph.evaluation.authors_labels import authors_labels
from tracegraph.evaluation.datasets import Dataset
from tracegraph.evaluation.documents import code_graph
from tracegraph.evaluation.requirement_data import RequirementData, load_requirement_data
from tracegraph.evaluation.requirement_links import all_pairs
from tracegraph.evaluation.salience import CLASSIFIERS, salience_examples
from tracegraph.evaluation.twin_training import train_lstm
from tracegraph.graph import Graph
from tracegraph.jobs.embed import with_code_vectors, with_text_vectors
from tracegraph.jobs.twins import SHIPPED_LSTM
from tracegraph.linking.commits.candidates import candidates
from tracegraph.linking.commits.corpus import CommitCorpus
from tracegraph.linking.commits.features import feature_table
from tracegraph.linking.commits.ranker import CommitExamples
from tracegraph.linking.commits.training import CommitTrainer
from tracegraph.linking.requirements import features
from tracegraph.linking.requirements.corpus import RequirementCorpus
from tracegraph.linking.requirements.training import RequirementExamples, RequirementTrainer
from tracegraph.linking.salience import AUTHORS_LABELS, DIRECTIONS

# flask and keras hold linked issues only, and so teach nothing of the issues that no commit fixed.
COMMIT_PROJECTS = ("activemq", "alloy", "pgcli", "secp256k1", "zookeeper")


def commit_examples(dataset: Dataset) -> CommitExamples:
    data = dataset.with_history()
    corpus = CommitCorpus(*with_text_vectors(data.issues, data.commits, DEFAULT_ENCODER))
    return CommitExamples(corpus, feature_table(corpus, candidates(corpus)), corpus.link_rows(data.links))


def commits(data: Path, code: Path) -> None:
    """The default, and one without each project, so that `evaluate` can score that project fairly."""
    projects = {name: commit_examples(Dataset(data / "issue-commit" / name, code)) for name in COMMIT_PROJECTS}
    trainer = CommitTrainer(projects)
    with ThreadPoolExecutor(2) as pool:
        rankers = pool.map(trainer.ranker, (None, *projects))
    for without, each in zip((None, *projects), rankers, strict=True):
        each.save(without)


def requirements(data: Path, code: Path) -> None:
    """Architecture documents are left out: their links follow from components, which a rule finds."""
    folders = sorted(each for each in (data / "requirements").iterdir() if not each.name.startswith("ardoco"))
    trainer = RequirementTrainer(
        {folder.name: requirement_examples(load_requirement_data(Dataset(folder, code))) for folder in folders}
    )
    for without in (None, *(folder.name for folder in folders)):
        trainer.ranker(without).save(without)


def requirement_examples(data: RequirementData) -> RequirementExamples:
    compared = RequirementCorpus(data.sources, data.targets, text_vectors)
    table = features.feature_table(compared).join(all_pairs(data), on=["source", "target"], maintain_order="left")
    return RequirementExamples(compared, table)


def salience(data: Path, code: Path) -> None:
    """People's labels from one data set, and authors' from the doc comments, docs and issues of three projects."""
    tutorials, tracker = Dataset(data / "docs" / "android-tutorials", code), data / "issue-commit" / "zookeeper"
    graphs = {
        "android-sdk": with_code_vectors(code_graph(tutorials)),
        "scrapy": built(code / "scrapy", []),
        "zookeeper": built(code / "zookeeper", [tracker / "issues.jsonl"]),
    }
    pl.concat(
        table.select(pl.col(*DIRECTIONS).cast(pl.Float32).round(3), "label", way=pl.lit(way), project=pl.lit(name))
        for name, graph in graphs.items()
        for way, table in authors_labels(graph).items()
    ).write_parquet(AUTHORS_LABELS)
    examples, classifier = salience_examples(tutorials, graphs["android-sdk"]), CLASSIFIERS["default"]
    threshold = round(classifier.cut(examples), 2)
    replace(classifier.model(examples), trained_on=[tutorials.name, *graphs], threshold=threshold).save()


def built(repository: Path, issues: list[Path]) -> Graph:
    with TemporaryDirectory() as folder, Project(folder) as project:
        project.build(repository, issues=issues)
        return project.tables()


def twins(data: Path, code: Path) -> None:
    SHIPPED_LSTM.write_bytes(train_lstm(data / "requirements"))


if __name__ == "__main__":
    trainers = {trainer.__name__: trainer for trainer in (commits, requirements, salience, twins)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("code", type=Path)
    parser.add_argument("models", nargs="*", help="all, if none is named")
    arguments = parser.parse_args()
    with progress_shown():
        for name in arguments.models or trainers:
            trainers[name](arguments.data, arguments.code)
