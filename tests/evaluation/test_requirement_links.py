import json

import polars as pl
import pytest

from tests.evaluation.test_commit_links import write_csv
from tests.linking.test_requirements import CODE, NEEDS
from tests.repositories import write
from tracegraph.evaluation import evaluate
from tracegraph.evaluation.datasets import Dataset
from tracegraph.evaluation.requirement_data import load_requirement_data

LINKS = [(name, path) for name, (_, path) in NEEDS.items()]


def data_set(folder, links=LINKS):
    write(folder, {"candidates.txt": "\n".join(CODE)})
    write_csv(folder / "sources.csv", ["id", "text"], [(name, text) for name, (text, _) in NEEDS.items()])
    write_csv(folder / "links.csv", ["source_id", "target_id"], links)
    return folder


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    marked = CODE | {"shipping/zones.py": "# @relation(SW-1, scope=file)\n" + CODE["shipping/zones.py"]}
    return write(tmp_path_factory.mktemp("code"), marked)


@pytest.mark.parametrize("protocol", ["cold", "new-source", "few-sources", "pairs"])
def test_the_figures_can_be_had_again_from_the_predictions(run, tmp_path, code, protocol):
    options = ("--code", code, "--protocol", protocol, "--predictions", tmp_path / "p.csv", "--format", "json")
    report = json.loads(run("evaluate", data_set(tmp_path / "shop"), *options).stdout)
    right = pl.concat_str("source_id", "target_id").is_in(["".join(link) for link in LINKS])
    f1 = 2 * (right & (pl.col("linked") == 1)).sum() / (right.sum() + pl.col("linked").sum())
    assert pl.read_csv(tmp_path / "p.csv").group_by("fold").agg(f1=f1)["f1"].mean() == pytest.approx(
        report["metrics"]["f1"]
    )
    assert report["metrics"]["map"] > 0.8


def test_a_review_needs_at_least_a_decision_a_link(tmp_path, code):
    assert 5 <= evaluate(data_set(tmp_path / "shop"), code=code, protocol="review").metrics["decisions"] <= 7


def test_changing_a_folds_links_changes_none_of_its_scores(tmp_path, code):
    def first_fold(links):
        report = evaluate(data_set(tmp_path / "shop", links), code=code, protocol="new-source", methods=["ranker"])
        return report.results["ranker"][0].predictions.select("source_id", "target_id", "score", "linked")

    before = first_fold(LINKS)
    assert first_fold([(s, "shipping/zones.py" if s in before["source_id"] else t) for s, t in LINKS]).equals(before)


def test_markers_are_stripped_from_the_code(tmp_path, code):
    data = load_requirement_data(Dataset(data_set(tmp_path / "shop"), code))
    assert not data.targets.artifacts["text"].str.contains("SW-1").any()


def test_a_data_set_that_trained_the_shipped_ranker_is_scored_without_it(tmp_path, code):
    known, other = (evaluate(data_set(tmp_path / name), code=code).trained_on for name in ("gannt", "shop"))
    assert set(other) - set(known) == {"gannt"}
