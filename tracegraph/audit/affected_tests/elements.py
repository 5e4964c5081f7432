"""The code elements as one numbered table, which says which of them are tests."""

import polars as pl

from tracegraph.graph import Graph
from tracegraph.loaders.code.languages import LANGUAGES
from tracegraph.paths import TEST_PATH

FUNCTIONS = ("method", "function", "prototype")
TYPES = ("class", "interface")
# A file with such a name is run even if no test is recognised in it. Other files among the tests are their helpers.
NAMED_AS_TEST = r"(^|/)(test[_-][^/]*|Test[A-Z_][^/]*|[^/]*([_.-](tests?|spec|unittest)|Tests?|Spec|[a-z]IT)\.\w+)$"
_DIRECTLY_AMONG_TESTS = r"(^|/)(tests?|__tests__|spec)/[^/]+$"


def element_table(graph: Graph) -> pl.DataFrame:
    """Return the elements, with the numbers of each one's `parent` and `file`.

    `is_test` holds for what a runner can be asked to run: a test, a class or group of tests, or a file of tests.
    """
    columns = (
        "id",
        "kind",
        "name",
        "path",
        "language",
        "traits",
        "test_name",
        "unresolved",
        "start_line",
        "end_line",
        "signature",
        "parameters",
        "value",
        "conditions",
    )
    table = graph.select("CodeElement", *columns).with_row_index("node")
    parents = numbered(graph, "CONTAINS", table).select(node="target", parent="source")
    # A method that is defined outside its class, as in C++ and Go, is held by both its file and the class.
    parents = parents.sort(table["kind"].gather(parents["parent"]) == "file", "parent").unique("node", keep="first")
    families = {each.name: each.family for each in LANGUAGES if each.family}
    table = (
        table.join(parents, on="node", how="left", maintain_order="left")
        .join(table.select(path="id", file="node"), on="path", how="left", maintain_order="left")
        .with_columns(
            family=pl.col("language").replace(families),
            is_marked=pl.col("traits").list.contains("test").fill_null(False),
            is_fixture=pl.col("traits").list.contains("fixture").fill_null(False),
        )
    )
    among_tests = pl.col("path").str.contains(TEST_PATH)
    has_marked = (pl.col("is_marked") | pl.col("test_name").is_not_null()).any().over("file")
    # Where a language's tests are recognised, a plain name is a helper's, unless its tests can be generated.
    is_plain_test = pl.col("path").str.contains(_DIRECTLY_AMONG_TESTS) & ~pl.col("language").is_in(["Python", "Java"])
    is_test_file = has_marked | pl.col("path").str.contains(NAMED_AS_TEST) | is_plain_test
    is_header = pl.col("path").str.contains(r"\.(h|hh|hpp|hxx|d\.ts|css)$")
    return table.with_columns(
        is_test=pl.when(kind="file")
        .then(among_tests & is_test_file & (has_marked | ~is_header))
        .otherwise(pl.col("is_marked") | pl.col("test_name").is_not_null())
        .fill_null(False),
        among_tests=among_tests,
    )


def numbered(graph: Graph, relationship: str, elements: pl.DataFrame) -> pl.DataFrame:
    """Return a relationship's `source` and `target` as the elements' numbers."""
    edges = graph.select(relationship, "source", "target")
    return edges.select(pl.all().replace_strict(elements["id"], elements["node"], return_dtype=pl.UInt32))


def sources_of(graph: Graph, elements: pl.DataFrame) -> dict[int, list[str]]:
    """Return each element's lines, with its decorators and annotations."""
    texts = graph.select("CodeElement", "id", "text", id=elements["path"].unique())
    lines = {path: (text or "").split("\n") for path, text in texts.iter_rows()}
    spans = elements.select("node", "path", "start_line", "end_line").iter_rows()
    return {node: lines[path][start - 1 : end] or [""] for node, path, start, end in spans}
