"""What every shipped model and every refiner must do."""

import numpy as np
import polars as pl
import pytest

from tracegraph.linking import salience, shipped
from tracegraph.linking.commits import refinement as commits
from tracegraph.linking.commits.ranker import CommitRanker
from tracegraph.linking.requirements import refinement as requirements
from tracegraph.linking.requirements.ranker import RequirementRanker
from tracegraph.linking.tree_model import TreeModel

MODELS = (CommitRanker, RequirementRanker, salience.SalienceModel)
GROUPS, CANDIDATES = 150, 6


@pytest.fixture(params=[commits, requirements, salience], ids=["commits", "requirements", "salience"])
def refiner(request):
    return request.param.REFINER


def examples(refiner, telling=True):
    """Return groups that have one right row each. If `telling`, the first feature gives that row away."""
    random, count = np.random.default_rng(0), GROUPS * CANDIDATES
    label = np.arange(count) % CANDIDATES == 0
    features = {name: np.zeros(count) for name in refiner.directions}
    features[next(iter(features))] = random.integers(3, size=count) + 3 * label * telling
    return pl.DataFrame(features).with_columns(
        pl.Series(refiner.group, np.arange(count) // CANDIDATES),
        change=np.arange(count),
        label=label,
        weight=1.0,
        logit=-np.log(CANDIDATES - 1),
    )


def test_every_model_is_listed():
    assert set(TreeModel.__subclasses__()) == set(MODELS)


@pytest.mark.parametrize("model", MODELS)
def test_a_saved_model_holds_what_the_shipped_file_does(model, monkeypatch, tmp_path):
    monkeypatch.setattr(shipped, "HELD_OUT", tmp_path)
    loaded = model.shipped()
    loaded.save("shop")
    saved = shipped.read_model(shipped.model_path(model.kind, "shop"))
    assert saved.keys() == shipped.read_model(shipped.model_path(model.kind)).keys()
    assert model.from_json(saved).to_json() == loaded.to_json()
    assert loaded.trained_on


def test_labels_that_can_be_learned_give_the_same_trees_each_time(refiner):
    rows = examples(refiner)
    trees = refiner.corrections(rows)
    added, label = trees.logits(rows), rows["label"].to_numpy()
    assert added[label].min() > added[~label].max()
    assert refiner.corrections(rows).to_json() == trees.to_json()


def test_labels_that_cannot_be_learned_give_no_trees(refiner):
    assert not refiner.corrections(examples(refiner, telling=False)).boosters


def test_held_out_scores_do_not_depend_on_their_own_labels(refiner):
    rows = examples(refiner)
    fold = refiner.folds(rows)[0]
    assert set(rows.filter(fold)[refiner.group]).isdisjoint(rows.filter(~fold)[refiner.group])
    flipped = rows.with_columns(pl.col("label") ^ pl.Series(fold))
    before, after = (refiner.cross_validate(each)[1] for each in (rows, flipped))
    assert (before[fold] == after[fold]).all()
    assert (before[~fold] != after[~fold]).any()


def test_unlabelled_rows_train_nothing(refiner):
    rows = examples(refiner)
    more = pl.concat([rows, rows.with_columns(label=pl.lit(None, pl.Boolean))])
    assert refiner.cross_validate(more)[0].to_json() == refiner.cross_validate(rows)[0].to_json()
