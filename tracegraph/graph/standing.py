"""Tells the definitions that a name means from the elements that only share their names."""

import re

import polars as pl

from tracegraph.paths import ASIDE_PATH, TEST_PATH

NOT_PRODUCT = re.compile(f"{TEST_PATH}|{ASIDE_PATH}")


def has_trait(*traits: str) -> pl.Expr:
    return pl.any_horizontal(pl.col("traits").list.contains(each) for each in traits).fill_null(False)


def is_test_block() -> pl.Expr:
    """Test for a test or fixture that is a callback or a block. Its name is a title, which no code can call."""
    in_script = pl.col("path").str.contains(r"\.[cm]?[jt]sx?$")
    # In C++, the id of a function ends in its parameters. That of `TEST_CASE("title")` does not.
    in_cpp = pl.col("path").str.contains(r"\.(cc|[ch](pp|xx)|hh?)$") & ~pl.col("id").str.contains(r"\)(#\d+)?$")
    return (pl.col("kind") == "function") & has_trait("test", "fixture") & (in_script | in_cpp)


def is_peripheral() -> pl.Expr:
    return pl.col("path").str.contains(NOT_PRODUCT.pattern)


def is_function() -> pl.Expr:
    """Test for a method or a function that code can call, which a test's callback is not."""
    return pl.col("kind").is_in(["method", "function"]) & ~is_test_block()


def standing() -> pl.Expr:
    """Rank namesakes, of which a name means those with the highest rank. A stub or an example yields to the product."""
    is_prototype, is_aside = pl.col("kind") == "prototype", is_peripheral() & ~has_trait("test")
    lowest_first = (
        has_trait("dead"),
        is_test_block(),
        is_aside & (is_prototype | (pl.col("kind") == "field")),
        is_aside,
        is_prototype,
        pl.lit(True),
    )
    return pl.coalesce(pl.when(holds).then(rank) for rank, holds in enumerate(lowest_first)).alias("standing")
