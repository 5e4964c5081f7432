import json

import polars as pl
import pytest

from tracegraph.graph.refs import Ref, end_columns, ends_of, in_natural_order, ref_column


@pytest.mark.parametrize(
    ("label", "name", "path", "fragment"),
    [
        ("CodeElement", "src/cart.rs::Cart::total()", "src/cart.rs", "::Cart::total()"),
        ("CodeElement", "src/cart.rs", "src/cart.rs", ""),
        ("Doc", "c#/guide.md#install", "c#/guide.md", "#install"),
        ("Issue", "jira:SHOP-1", "jira:SHOP-1", ""),
    ],
)
def test_a_reference_is_its_text_and_knows_its_parts(label, name, path, fragment):
    ref = Ref.of(label, name)
    assert (ref.label, ref.id, ref.path, ref.fragment) == (label, name, path, fragment)
    assert json.loads(json.dumps({ref: ref})) == {f"{label}:{name}": f"{label}:{name}"}


def test_references_go_into_a_table_and_come_back():
    ends = Ref("Issue:jira:SHOP-1"), Ref("CodeElement:a.py::total")
    table = pl.DataFrame([end_columns(*ends)])
    assert ends_of(table.row(0, named=True)) == ends
    assert table.select(ref_column("source"), ref_column("target", "CodeElement")).row(0) == ends


def test_ids_sort_by_the_value_of_their_numbers():
    ids = ["REQ-2", "REQ-2.9", "REQ-2.10", "REQ-007", "REQ-10"]
    assert sorted(set(ids), key=in_natural_order) == ids != sorted(ids)
