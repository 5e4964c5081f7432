import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, fbeta_score

from tracegraph.evaluation.metrics import at_best_threshold, paired_p_value, per_query
from tracegraph.evaluation.report import FoldResult, Report


def pairs(scores, right):
    return pl.DataFrame(
        {"query": 0, "score": scores, "right": list(map(bool, right))},
        schema_overrides={"score": pl.Float64, "right": pl.Boolean},
    )


def figures(scores, right, links):
    return per_query(
        pairs(scores, right),
        pl.DataFrame({"query": [0], "links": [links]}, schema_overrides={"query": pl.Int32}),
    ).row(0, named=True)


def test_a_worked_example_with_a_link_that_was_never_scored():
    found = figures([0.9, 0.8, 0.7, 0.6], [0, 1, 0, 1], links=3)
    assert found == pytest.approx(
        {"query": 0, "p@1": 0, "mrr": 1 / 2, "map": 1 / 3, "map@3": 1 / 2, "map@3_eq14": 1 / 6}
    )


def test_a_tie_counts_against_the_method():
    assert figures([1, 1, 1], [1, 0, 0], links=1)["mrr"] == pytest.approx(1 / 3)
    assert at_best_threshold(pairs([1, 1, 1], [1, 0, 0]), 1)["f1"] == 0.5


def test_a_query_with_no_right_answer_scores_zero():
    assert figures([1], [0], links=1)["mrr"] == 0


@given(st.lists(st.booleans(), min_size=1, max_size=8).filter(any))
def test_the_figures_agree_with_scikit_learn(right):
    scores = -np.arange(len(right))
    assert figures(scores, right, sum(right))["map"] == pytest.approx(average_precision_score(right, scores))
    best = max(fbeta_score(right, scores >= cut, beta=2) for cut in scores)
    assert at_best_threshold(pairs(scores, right), sum(right))["f2"] == pytest.approx(best)


def test_the_p_value_is_that_of_the_sign_test():
    assert paired_p_value(np.array([1, 1, 1, 1, 1, 0])) == pytest.approx(2 / 32, abs=0.01)
    assert paired_p_value(np.zeros(5)) == 1


def test_a_report_tests_its_first_method_against_another_over_all_folds():
    def folds(*figures):
        judged = pl.DataFrame({"score": [0.5], "right": [True]})
        return [FoldResult({"mrr": 1.0}, pl.DataFrame(), judged, 1, np.array(each), pl.DataFrame()) for each in figures]

    report = Report("set", "paper", [], {"ranker": folds([1, 1, 1], [1, 1]), "vsm": folds([0, 0, 1], [0, 0])})
    assert report.to_json()["methods"]["vsm"]["p_value"] == pytest.approx(2 / 16, abs=0.01)
