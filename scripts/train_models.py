"""Makes the models that ship in tracegraph/models.

    python scripts/train_models.py DATA CODE [commits] [salience] [twins]

DATA holds the labelled sets, and CODE a clone of each repository that they name, under its own name.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tracegraph.cli.bars import progress_shown
from tracegraph.embeddings.text import DEFAULT_ENCODER
from tracegraph.evaluation.datasets import Dataset
from tracegraph.evaluation.documents import code_graph
from tracegraph.evaluation.salience import salience_examples
from tracegraph.evaluation.twin_training import train_lstm
from tracegraph.jobs.embed import with_text_vectors
from tracegraph.jobs.twins import SHIPPED_LSTM
from tracegraph.linking.commits.candidates import candidates
from tracegraph.linking.commits.corpus import Corpus
from tracegraph.linking.commits.features import feature_table
from tracegraph.linking.commits.ranker import Examples, model_path
from tracegraph.linking.commits.training import Trainer
from tracegraph.linking.salience import SalienceModel

# flask and keras hold linked issues only, and so teach nothing of the issues that no commit fixed.
COMMIT_PROJECTS = ("activemq", "alloy", "pgcli", "secp256k1", "zookeeper")


def commit_examples(dataset: Dataset) -> Examples:
    data = dataset.with_history()
    corpus = Corpus(*with_text_vectors(data.issues, data.commits, DEFAULT_ENCODER))
    return Examples(corpus, feature_table(corpus, candidates(corpus)), corpus.link_rows(data.links))


def commits(data: Path, code: Path) -> None:
    """The default, and one without each project, so that `evaluate` can score that project fairly."""
    projects = {name: commit_examples(Dataset(data / "issue-commit" / name, code)) for name in COMMIT_PROJECTS}
    trainer = Trainer(projects)
    with ThreadPoolExecutor(2) as pool:
        rankers = pool.map(trainer.ranker, (None, *projects))
    for without, ranker in zip((None, *projects), rankers, strict=True):
        ranker.save(model_path(without))


def salience(data: Path, code: Path) -> None:
    dataset = Dataset(data / "docs" / "android-tutorials", code)
    SalienceModel.fit(salience_examples(dataset, code_graph(dataset)).drop_nulls("text"), [dataset.name]).save()


def twins(data: Path, code: Path) -> None:
    SHIPPED_LSTM.write_bytes(train_lstm(data / "requirements"))


if __name__ == "__main__":
    trainers = {trainer.__name__: trainer for trainer in (commits, salience, twins)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("code", type=Path)
    parser.add_argument("models", nargs="*", help="all, if none is named")
    arguments = parser.parse_args()
    with progress_shown():
        for name in arguments.models or trainers:
            trainers[name](arguments.data, arguments.code)
