"""Predicts links from requirements to the next level of requirements, to test cases and to code."""

from collections.abc import Callable, Iterator
from functools import partial

import polars as pl

from tracegraph.embeddings.text import text_vectors
from tracegraph.graph import Graph, Layer, between, edges
from tracegraph.graph.direction import directed, is_test_case, is_test_code
from tracegraph.jobs.embed import encoder_of
from tracegraph.jobs.file_history import file_histories, history_hints
from tracegraph.jobs.known import known_labels
from tracegraph.linking.requirements.artifact_sets import ArtifactSet, file_set, requirement_set
from tracegraph.linking.requirements.corpus import RequirementCorpus
from tracegraph.linking.requirements.linker import RequirementLinker
from tracegraph.linking.requirements.ranker import RequirementRanker

_LAYER = "requirement links"
_RUNNERS_UP = 8
_LEAST_SCORE = 0.02
_EMPTY_FILE = 20


def requirement_link_layer(graph: Graph) -> Layer:
    if graph["Requirement"].is_empty():
        return Layer(_LAYER)
    ranker, history = RequirementRanker.shipped(), history_hints(graph)
    parts = [part for sides in _set_pairs(graph) for part in _links(graph, ranker, history, *sides)]
    if not parts:
        return Layer(_LAYER)
    links = directed(pl.concat(parts, how="diagonal"), graph).with_columns(
        pl.col("score").round(4), origin=pl.lit("predicted")
    )
    tables = {"TRACES": links.filter("linked"), "CANDIDATE": links.filter(linked=False)}
    return Layer(_LAYER, tables, source=f"the shipped ranker (trained on {', '.join(ranker.trained_on)})")


def file_set_factory(graph: Graph) -> Callable[[pl.DataFrame], ArtifactSet]:
    """Return a function that makes an `ArtifactSet` of some of the graph's files."""
    about = {"elements": graph.select("CodeElement"), "history": file_histories(graph)}
    return partial(file_set, relationships=graph.code_relationships, **about)


def _set_pairs(graph: Graph) -> Iterator[tuple[ArtifactSet, ArtifactSet]]:
    """Yield the pairs of sets to link: each level with the next level and with the test cases.

    The lowest level is also linked to the code and its tests, and so is any level that already has a link to code. Test
    cases are linked to test code.
    """
    requirements = graph["Requirement"].with_columns(tests=is_test_case(pl.col("type")))
    levels = list(map(requirement_set, requirements.filter(tests=False).sort("level").partition_by("level")))
    cases = [requirement_set(each) for each in requirements.filter("tests").partition_by("tests")]
    files = graph.select("CodeElement").filter(pl.col("text").str.strip_chars().str.len_chars() > _EMPTY_FILE)
    in_tests, set_of = is_test_code(pl.col("id")), file_set_factory(graph)
    code, tests = ([set_of(some)] if some.height else [] for some in (files.filter(~in_tests), files.filter(in_tests)))
    coded = between("Requirement", "CodeElement", known_labels(graph)).filter("label")["source"]
    for number, level in enumerate(levels, 1):
        to_code = number == len(levels) or level.rows(coded).is_not_null().any()
        for targets in (*levels[number : number + 1], *cases, *((*code, *tests) if to_code else ())):
            yield level, targets
    yield from ((each, targets) for each in cases for targets in tests)


def _links(
    graph: Graph, ranker: RequirementRanker, history: pl.DataFrame, sources: ArtifactSet, targets: ArtifactSet
) -> Iterator[pl.DataFrame]:
    linker = RequirementLinker(
        RequirementCorpus(sources, targets, partial(text_vectors, encoder=encoder_of(graph))), ranker
    )
    hints = _as_rows(history, sources, targets) if targets.label == "CodeElement" else None
    linking = linker.link(_as_rows(_known(graph, targets), sources, targets), hints)
    place = pl.col("score").rank("ordinal", descending=True).over("source", "linked")
    pairs = linking.pairs.filter(pl.col("linked") | ((place <= _RUNNERS_UP) & (pl.col("score") >= _LEAST_SCORE)))
    links = pairs.select(
        "score",
        "linked",
        "package",
        source=sources.artifacts["id"].gather(pairs["source"]),
        target=targets.artifacts["id"].gather(pairs["target"]),
        evidence=pl.Series(linker.reasons(linking, pairs), dtype=pl.List(pl.String)),
    )
    yield edges("Requirement", targets.label, links)
    best = links.filter("linked").drop_nulls("package").sort(-pl.col("score"), "target")
    packages = best.unique(["source", "package"], keep="first")
    yield edges("Requirement", targets.label, packages.with_columns(pl.col("evidence").list.head(1), target="package"))


def _known(graph: Graph, targets: ArtifactSet) -> pl.DataFrame:
    """Return the known links and rejections to the targets.

    A link to a definition counts as a link to its file. Rejecting a definition says nothing about the rest of its file.
    """
    known = between("Requirement", targets.label, known_labels(graph))
    if targets.label == "CodeElement":
        known = known.join(graph.select("CodeElement").select("path", target="id"), on="target")
        known = known.filter(pl.col("label") | (pl.col("target") == pl.col("path"))).with_columns(target="path")
    return known.group_by("source", "target").agg(pl.col("label").any())


def _as_rows(pairs: pl.DataFrame, sources: ArtifactSet, targets: ArtifactSet) -> pl.DataFrame:
    rows = pairs.with_columns(source=sources.rows(pairs["source"]), target=targets.rows(pairs["target"]))
    return rows.drop_nulls(["source", "target"]).sort("source", "target")
