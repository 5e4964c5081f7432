from hypothesis import given
from hypothesis import strategies as st

from tests.store.test_contract import link, nodes
from tracegraph.graph import Graph

ORDER = ["REJECTED", "declared", "augmented", "predicted", "salient", "CANDIDATE"]


@given(st.lists(st.sampled_from(ORDER), min_size=1, unique=True))
def test_a_pair_keeps_only_its_strongest_claim_in_whatever_order_they_come(claims):
    layers = [link(each, each if each.isupper() else "TRACES", "1", "c", origin=each) for each in claims]
    graph = Graph().replacing([nodes("i", "Issue", "1"), nodes("h", "Commit", "c"), *layers])
    standing = [layer for name in ("TRACES", "CANDIDATE", "REJECTED") for layer in graph[name]["layer"]]
    assert standing == [min(claims, key=ORDER.index)]


def test_a_fix_outranks_a_passing_reference():
    claims = [link(kind, "TRACES", "1", "c", origin="declared", kind=kind) for kind in ("references", "fixes")]
    graph = Graph().replacing([nodes("i", "Issue", "1"), nodes("h", "Commit", "c"), *claims])
    assert graph["TRACES"]["kind"].to_list() == ["fixes"]
