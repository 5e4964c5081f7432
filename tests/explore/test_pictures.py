from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tracegraph import TracegraphError
from tracegraph.explore.browsing import GraphView
from tracegraph.explore.layout import CARD_HEIGHT, CARD_WIDTH, MORE_HEIGHT
from tracegraph.explore.network import Filter
from tracegraph.explore.pictures import MOST_NODES
from tracegraph.graph import Graph, table_of

LABELS = {"i": "Issue", "c": "Commit", "f": "CodeElement"}


def atlas_of(*edges):
    """Each edge is a source, a relationship, a target and perhaps properties. An id's first letter is its label."""
    rows = {}
    for source, name, target, *properties in edges:
        ends = {
            "source_label": LABELS[source[0]],
            "source": source,
            "target_label": LABELS[target[0]],
            "target": target,
        }
        rows.setdefault(name, {})[source, target] = ends | dict(*properties)
        for each in (source, target):
            rows.setdefault(LABELS[each[0]], {})[each] = {"id": each, "title": each, "path": each}
    return GraphView(Graph({name: table_of(name, each.values()) for name, each in rows.items()}), None)


def ids(picture):
    return [node.id for node in picture.nodes]


STORY = atlas_of(
    ("i1", "TRACES", "c1", {"origin": "declared", "kind": "fixes", "score": 1}),
    ("i1", "TRACES", "c2", {"origin": "predicted", "kind": "fixes", "score": 0.6}),
    ("i1", "REJECTED", "c3"),
    ("c1", "CHANGES", "f1"),
    ("c3", "CHANGES", "f3"),
    ("f1", "CALLS", "f2"),
)


def test_a_hub_shows_its_best_few_and_counts_the_rest():
    atlas = atlas_of(*((f"i{n}", "MENTIONS", "f", {"salience": n / 10_000}) for n in range(10_000)))
    picture = atlas.neighbourhood("f")
    [rest] = picture.rests
    assert ids(picture) == ["f", *(f"i{n}" for n in range(9999, 9993, -1))]
    assert rest.caption == "Mentioned in issues: 9,994 more"
    assert atlas.neighbourhood("f", more=[rest.key]).rests[0].count == 9986
    crowded = atlas.neighbourhood("f", more=[rest.key] * 100)
    assert (len(crowded.nodes), crowded.full, crowded.rests[0].count) == (MOST_NODES, True, 10_001 - MOST_NODES)


def test_links_are_followed_to_the_code_and_a_node_opens_further():
    assert ids(STORY.neighbourhood("i1")) == ["i1", "c1", "c2", "c3", "f1"]
    assert ids(STORY.neighbourhood("f1")) == ["f1", "c1", "f2", "i1"]
    assert ids(STORY.neighbourhood("i1", ["CodeElement:f1", "CodeElement:gone"]))[-1] == "f2"


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (Filter(["CodeElement", "REJECTED"]), ["i1", "c1", "c2"]),
        (Filter(["declared"]), ["i1", "c2", "c3"]),
        (Filter(["fixes"]), ["i1", "c3"]),
        (Filter(min_score=0.7), ["i1", "c1", "c3", "f1"]),
    ],
)
def test_filters(shown, expected):
    assert ids(STORY.neighbourhood("i1", shown=shown)) == expected


def test_an_unknown_filter_is_refused():
    with pytest.raises(TracegraphError, match="Bug cannot be hidden"):
        STORY.neighbourhood("i1", shown=Filter(["Bug"]))


def test_a_path_goes_either_way_but_not_through_a_rejection_or_a_hidden_edge():
    assert ids(STORY.path("f2", "c2")) == ["f2", "f1", "c1", "i1", "c2"]
    assert ids(STORY.path("i1", "i1")) == ["i1"]
    assert ids(STORY.path("i1", "f3")) == ids(STORY.path("f2", "c2", Filter(["CALLS"]))) == []


def test_a_path_avoids_a_commit_that_changed_everything():
    calls = [("f0", "CALLS", "fa"), ("fa", "CALLS", "fb"), ("fb", "CALLS", "f1")]
    atlas = atlas_of(*calls, *(("c", "CHANGES", f"f{n}") for n in range(500)))
    assert ids(atlas.path("f0", "f1")) == ["f0", "fa", "fb", "f1"]


NAMES = st.integers(0, 25).map("f{}".format)


@settings(max_examples=20)
@given(st.lists(st.tuples(NAMES, st.sampled_from(["CALLS", "USES"]), NAMES), min_size=20, max_size=90), st.lists(NAMES))
def test_cards_never_overlap_and_edges_join_cards(edges, opened):
    atlas, keys = atlas_of(*edges), [f"CodeElement:{each}" for each in opened]
    for picture in (atlas.neighbourhood(edges[0][0], keys), atlas.among(keys)):
        cards = [*((each, CARD_HEIGHT) for each in picture.nodes), *((each, MORE_HEIGHT) for each in picture.rests)]
        for (one, height), (other, other_height) in combinations(cards, 2):
            assert abs(one.x - other.x) >= CARD_WIDTH or abs(one.y - other.y) >= (height + other_height) / 2
        drawn = {node.key for node in picture.nodes}
        assert all({edge.source, edge.target} <= drawn for edge in picture.edges)
