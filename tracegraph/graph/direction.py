"""Which way a link between two artifacts runs, and its kind."""

import polars as pl

from tracegraph.graph.graph import Graph
from tracegraph.graph_schema import KINDS as KINDS
from tracegraph.paths import TEST_PATH

_ABSTRACT_FIRST = pl.Enum(["Requirement", "Doc", "Issue", "Commit", "CodeElement"])
_TEST_TYPE = r"(?i)^((\w+[ _-])?(tests?|verification|validation)([ _-]?(cases?|spec\w*|procedure))?|[uis]test|tc|tst)$"


def is_test_code(element_id: pl.Expr) -> pl.Expr:
    """Test whether a code element lies in a file or folder of tests."""
    return element_id.str.split("::").list.first().str.contains(TEST_PATH)


def is_test_case(requirement_type: pl.Expr) -> pl.Expr:
    return requirement_type.str.contains(_TEST_TYPE).fill_null(False)


def directed(pairs: pl.DataFrame, graph: Graph, *, turn_requirements: bool = True) -> pl.DataFrame:
    """Turn each pair to run from its more abstract end, and give it a `kind`. Columns beside ENDS are kept.

    Requirements come first, by level and with test cases last; then docs, issues, commits and code. A tie keeps its
    order, and so does a pair of requirements without `turn_requirements`. A `kind` that is given stays.
    """
    requirements = graph.select("Requirement", "id", "type", "level").select(
        "id", label=pl.lit("Requirement"), tests=is_test_case(pl.col("type")), level=pl.col("level").fill_null(0)
    )
    table = pairs if "kind" in pairs.columns else pairs.with_columns(kind=pl.lit(None, pl.String))
    columns = table.columns
    for end in ("source", "target"):
        about = requirements.select(pl.all().name.prefix(f"{end}_")).rename({f"{end}_id": end})
        table = table.join(about, on=[f"{end}_label", end], how="left", maintain_order="left").with_columns(
            pl.col(f"{end}_tests").fill_null((pl.col(f"{end}_label") == "CodeElement") & is_test_code(pl.col(end)))
        )
    turned = _concreteness("source") > _concreteness("target")
    if not turn_requirements:
        turned &= (pl.col("source_label") != "Requirement") | (pl.col("source_tests") & ~pl.col("target_tests"))
    table = table.with_columns(
        pl.when(turned).then(f"{other}{part}").otherwise(f"{end}{part}").alias(f"{end}{part}")
        for end, other in (("source", "target"), ("target", "source"))
        for part in ("", "_label", "_tests")
    )
    return table.with_columns(pl.col("kind").fill_null(_kind())).select(columns)


def _concreteness(end: str) -> pl.Expr:
    label = pl.col(f"{end}_label").cast(_ABSTRACT_FIRST).to_physical().cast(pl.Int64)
    return (2 * label + pl.col(f"{end}_tests")) * 1_000_000 + pl.col(f"{end}_level").fill_null(0)


def _kind() -> pl.Expr:
    source, target = pl.col("source_label"), pl.col("target_label")
    rules = (
        ((source == "Doc") | (target == "Doc"), "documents"),
        ((source == "Issue") & (target == "Commit"), "fixes"),
        (source.is_in(["Requirement", "CodeElement"]) & (pl.col("source_tests") | pl.col("target_tests")), "verifies"),
        ((source == "Requirement") & (target == "Requirement"), "refines"),
        (source == "Requirement", "implements"),
    )
    return pl.coalesce(*(pl.when(holds).then(pl.lit(kind)) for holds, kind in rules), pl.lit("references"))
