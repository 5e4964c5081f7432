import numpy as np
import polars as pl

from tracegraph.linking.twins import first_share, nearest_twins, pseudo_links, twin_table

LINKS = pl.DataFrame({"issue": [0, 0, 1], "commit": [0, 1, 2]})
TWINS = pl.concat([twin_table("issue", [5, 6], [0, 1], [0.8, 0.3]), twin_table("commit", [7, 8], [2, 0], [0.9, 0.5])])


def test_each_unlinked_row_gets_its_nearest_linked_row():
    vectors = np.array([[1, 0], [0, 1], [0.6, 0.8], [0.8, 0.6]])
    assert nearest_twins("issue", vectors, np.array([2, 3]), np.array([0, 1])).rows() == [
        ("issue", 2, 1, 0.8),
        ("issue", 3, 0, 0.8),
    ]


def test_the_two_lists_merge_by_similarity_and_a_twin_lends_all_its_links():
    assert pseudo_links(TWINS, LINKS).select("issue", "commit").rows() == [
        (1, 7),
        (5, 0),
        (5, 1),
        (0, 8),
        (6, 2),
    ]


def test_the_share_stops_after_the_twin_that_reaches_it():
    pseudo = pseudo_links(TWINS, LINKS)
    assert [first_share(pseudo, share, 10).height for share in (0, 0.1, 0.2, 0.3, 0.4, 1.1)] == [
        0,
        1,
        3,
        3,
        4,
        5,
    ]
