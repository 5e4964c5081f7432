"""Evaluates salience in ten folds by document, for the default model and for each classifier of Cao et al."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from tracegraph.errors import TracegraphError
from tracegraph.evaluation.datasets import Dataset
from tracegraph.evaluation.metrics import at_decisions
from tracegraph.evaluation.options import Options, check_among
from tracegraph.evaluation.report import FoldResult, Report
from tracegraph.graph import Graph
from tracegraph.jobs.embed import with_code_vectors
from tracegraph.jobs.link_mentions import salience_table
from tracegraph.linking.folds import folds_by
from tracegraph.linking.mentions import CodeIndex
from tracegraph.linking.salience import AUTHORS_LABELS, DIRECTIONS, SalienceModel
from tracegraph.linking.salience.paper_features import PAPER_FEATURES
from tracegraph.linking.shipped import from_clone
from tracegraph.loaders.docs.posts import load_posts
from tracegraph.loaders.formats.tables import read_csv
from tracegraph.progress import track

_FIELDS = {"source": ("document_id",), "element": ("element",), "salient": ("salient",)}
_FOLDS = 10
_CUTS = np.arange(1, 100) / 100
_SEVEN = [feature.name for feature in PAPER_FEATURES]


@dataclass(frozen=True)
class Classifier:
    """The features and options of one salience method.

    `relative` divides each score by the best in its document. `authors` adds other projects' heuristic labels.
    """

    directions: Mapping[str, int]
    relative: bool = False
    authors: bool = False

    def model(self, training: pl.DataFrame) -> SalienceModel:
        authors = _authors_labels() if self.authors else None
        return SalienceModel.fit(training.drop_nulls("text"), self.directions, authors)

    def fit(self, training: pl.DataFrame) -> Callable[[pl.DataFrame], np.ndarray]:
        model = self.model(training)

        def scores(rows: pl.DataFrame) -> np.ndarray:
            # A pair whose mention was not found is never salient.
            found = rows.select("source", score=model.scores(rows) * rows["text"].is_not_null().to_numpy())
            best = pl.col("score").max().over("source") + 1e-9 if self.relative else 1
            return found.select(pl.col("score") / best).to_series().to_numpy()

        return scores

    def cut(self, training: pl.DataFrame) -> float:
        """Return the strictest threshold whose cross-validated F1 is within one standard error of the best."""
        held_out = np.zeros(training.height)
        for fold in folds_by(training["source"].to_numpy(), 5):
            held_out[fold] = self.fit(training.filter(~fold))(training.filter(fold))
        right = training["label"].to_numpy()
        figures = np.array([at_decisions(right, held_out >= cut, int(right.sum()))["f1"] for cut in _CUTS])
        # The standard error is zero where F1 is perfect. The middle of the perfect thresholds is then taken.
        error = np.sqrt(figures.max() * (1 - figures.max()) / len(right))
        close = _CUTS[figures >= figures.max() - error]
        return float(close.max() if error else np.median(close))


CLASSIFIERS = {
    "default": Classifier(DIRECTIONS, authors=True),
    "labels-only": Classifier(DIRECTIONS),
    "normal": Classifier(dict.fromkeys(_SEVEN, 0)),
    "modified-1": Classifier({f"{n}_share" if n in ("tfidf", "expwords", "distance") else n: 0 for n in _SEVEN}),
    "modified-2": Classifier(dict.fromkeys(_SEVEN, 0), relative=True),
    "no-code": Classifier(dict.fromkeys(_SEVEN[:4], 0)),
    **{f"only-{name}": Classifier({name: 0}) for name in _SEVEN},
}


def salience_examples(dataset: Dataset, graph: Graph) -> pl.DataFrame:
    """Return a row per labelled pair, with its `label` and `group`, and with features if its mention was found."""
    graph, documents = with_code_vectors(graph), load_posts(dataset.folder / "documents.jsonl")
    table = salience_table(graph, CodeIndex(graph["CodeElement"], graph.code_relationships), documents)
    if table.is_empty():
        raise TracegraphError(f"The documents of {dataset.name} name nothing in {dataset.code}. Check --code.")
    table = table.join(
        graph["CodeElement"].select(target="id", name="qualified_name"), on="target", maintain_order="left"
    )
    rows = [row for _, row in read_csv(dataset.folder / "labels.csv", _FIELDS, list(_FIELDS))]
    labels = pl.DataFrame(rows, schema=dict.fromkeys(_FIELDS, pl.String)).select(
        "source", name=pl.col("element").str.strip_suffix(".package-summary"), label=pl.col("salient") == "1"
    )
    return (
        labels.join(table.unique(["source", "name"], keep="first"), on=["source", "name"], how="left")
        .join(documents.select(source="id", group="path"), on="source")
        .sort("source", "name")
    )


def evaluate_salience(name: str, examples: pl.DataFrame, options: Options) -> Report:
    """Score the methods by cross-validation. Every model is trained here, and the shipped one takes no part."""
    methods = options.methods or list(CLASSIFIERS)[:6]
    check_among(methods, CLASSIFIERS, "salience method")
    if (found := examples.drop_nulls("text")["source"].n_unique()) < _FOLDS:
        raise TracegraphError(
            f"{_FOLDS} folds need as many documents that name a labelled element. {name} has {found}."
        )
    results = {}
    for method in track(methods, "Training classifiers"):
        classifier, parts = CLASSIFIERS[method], []
        for number, fold in enumerate(folds_by(examples["source"].to_numpy(), _FOLDS, options.seed)):
            training, tested = examples.filter(~fold), examples.filter(fold)
            scores = classifier.fit(training)(tested)
            parts.append(tested.with_columns(fold=number, score=scores, linked=scores >= classifier.cut(training)))
        table = pl.concat(parts).rename({"source": "source_id", "name": "target_id", "label": "right"})
        results[method] = [_judged(rows) for rows in _reported_apart(table)]
    projects = _authors_labels()["project"].unique().sort().to_list() if CLASSIFIERS[methods[0]].authors else []
    return Report(name, "documents", projects, results)


def _authors_labels() -> pl.DataFrame:
    needs = "The method `default` trains on a table of authors' labels, which `--method labels-only` does without"
    return pl.read_parquet(from_clone(AUTHORS_LABELS, needs))


def _reported_apart(table: pl.DataFrame) -> list[pl.DataFrame]:
    """Split the results by group, such as a tutorial, so that each counts equally. Without groups, keep them whole."""
    if table["group"].n_unique() == table["source_id"].n_unique():
        return [table]
    return table.sort("group", "source_id", "target_id").partition_by("group")


def _judged(rows: pl.DataFrame) -> FoldResult:
    right, linked = rows["right"].to_numpy(), rows["linked"].to_numpy()
    # Equation 7: the share of the contextual links that are filtered out.
    metrics = at_decisions(right, linked, int(right.sum())) | {
        "filtering_rate": (~linked & ~right).sum() / max((~right).sum(), 1)
    }
    labels = rows.filter("right").select("fold", "source_id", "target_id", part=pl.lit("test"))
    return FoldResult(metrics, rows, rows, int(right.sum()), (right == linked).astype(float), labels)
