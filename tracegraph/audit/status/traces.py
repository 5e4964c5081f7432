"""The links of a project by their ends, and which artifacts are tests."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import polars as pl

from tracegraph.graph import Graph
from tracegraph.graph.direction import is_test_case, is_test_code
from tracegraph.graph.refs import Ref, ref_column
from tracegraph.graph_schema import TRUSTED
from tracegraph.paths import is_test_file

PARENT_DOCUMENT = "parent document: "
"""An attribute that starts so belongs to an item of a Doorstop document other than the root."""


class Link(NamedTuple):
    """A link `counts` as coverage if it is declared or confirmed, and no mere reference or documentation.

    `label` is the target's. `covers_as` and `needs` come from OpenFastTrace's tags, and such a tag counts even in a
    document.
    """

    source: Ref
    target: Ref
    label: str
    kind: str | None
    origin: str
    counts: bool
    covers_as: Sequence[str] = ()
    needs: Sequence[str] = ()


class Traces:
    """The TRACES links by source (`down`) and by target (`up`)."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        columns = ("source_label", "source", "target_label", "target", "kind", "origin")
        table = graph.select("TRACES", *columns, "covers_as", "needs", "displaced").with_columns(
            ref_column("source"),
            ref_column("target"),
            counts=pl.col("origin").is_in(TRUSTED) & ~pl.col("kind").fill_null("").is_in(["references", "documents"]),
        )
        ends = (map(Ref, table[name].to_list()) for name in ("source", "target"))
        others = (table[name].to_list() for name in ("target_label", "kind", "origin", "counts"))
        self._links = list(map(Link, *ends, *others))
        typed = table.with_row_index().filter(pl.any_horizontal(pl.col("covers_as", "displaced").list.len() > 0))
        for index, types, needs, displaced in typed.select("index", "covers_as", "needs", "displaced").iter_rows():
            # Confirming a link leaves the meaning of its tags as it was.
            for earlier in map(json.loads, displaced or ()):
                types, needs = types or earlier.get("covers_as"), needs or earlier.get("needs")
            if types:
                self._links[index] = self._links[index]._replace(counts=True, covers_as=types, needs=needs or ())
        self.down: dict[Ref, list[Link]] = defaultdict(list)
        for link in self._links:
            self.down[link.source].append(link)

    @cached_property
    def up(self) -> dict[Ref, list[Link]]:
        found = defaultdict(list)
        for link in self._links:
            found[link.target].append(link)
        return found

    def is_test(self, artifact: Ref) -> bool:
        """Say whether an artifact is a test case, or code in a test file."""
        return is_test_file(artifact.path) if artifact.label == "CodeElement" else artifact in self.test_cases

    @cached_property
    def test_cases(self) -> set[Ref]:
        """These have a test case's type, or stand in a Doorstop document that holds tests.

        Doorstop has no mark for such a document. It is one below another that refers to test code and to nothing else.
        """
        items = self._graph.select("Requirement", "id", "type", "attributes")
        is_below = pl.col("attributes").list.join("\0").str.contains(f"(^|\0){PARENT_DOCUMENT}")
        links = self._graph.select("TRACES", "source", "target_label", "target", "origin", "source_label")
        links = links.filter(pl.col("origin").is_in(TRUSTED), source_label="Requirement")
        to_tests = (pl.col("target_label") == "CodeElement") & is_test_code(pl.col("target"))
        documents = items.filter(is_below).join(links, left_on="id", right_on="source").group_by("type")
        of_tests = documents.agg(only=to_tests.all()).filter("only")["type"].implode()
        tests = items.filter(is_test_case(pl.col("type")) | (is_below & pl.col("type").is_in(of_tests)))
        return {Ref.of("Requirement", each) for each in tests["id"]}
