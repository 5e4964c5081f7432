"""Tells the files of tests from the product's by their paths."""

import re

TEST_PATH = (
    r"(^|/)(([\w-]*[_.-])?[tT]ests?|\w+Tests?|__tests__|tests?[_-]\w+)(/|$)"
    r"|(^|/)(test_[^/]*|Test[A-Z_][^/]*|conftest\.py|[^/]*([_.](tests?|test-d|spec|unittest)|Tests?|[a-z]IT)\.\w+)$"
    r"|\.(feature|robot)$"
)
SUPPORT_PATH = (
    rf"{TEST_PATH}|(?i:(^|[/_.-])(stub|mock|fake)s?[/_.-]|(^|/)(unit_?tests?|testing|test-?(utils?|support|helpers?|data)"
    r"|_*(fixtures|mocks)_*)/)|(^|/)(Mock|Fake|Stub)[A-Z][^/]*$"
)
"""This matches the tests, and the stubs, mocks and fixtures that only tests use."""
ASIDE_PATH = r"(^|/)(testing|specs?|examples?|samples?|docs?|demos?|benchmarks?|fixtures)/"
_TEST_PROJECT = re.compile(r"\.(\w*Tests?|Specs?|Testing)(\.\w+)*/|(^|/)(e2e|\w+TestS(rc|uite))/")
_ALSO_ASIDE = re.compile(r"(?i)(^|[/.])_?(examples?|samples?|demos?|benchmarks?|snippets|playground)/")
_TOOLING = re.compile(
    r"^(\.\w[^/]*|scripts?|tools?|dev-?tools|build|ci|hack|xtask|website|site)/"
    r"|(^|/)(bench(es)?|perf|fuzz|vendor|third[-_]?party|3rdparty|deps|node_modules)/",
    re.IGNORECASE,
)
_NO_SOURCE = re.compile(
    r"\.(mdx?|markdown|rst|adoc|asciidoc|txt|html?|svg|css|map|lock|sum|pot?|snap|patch|diff|ipynb|csv|jsonl)$(?<!Lists\.txt)"
    r"|(^|/)(dist|testdata|\.github)/|(^|/)(CHANGE|HISTORY|NEWS|README|LICENSE|NOTICE)\w*$|[-.]lock\.\w+$|(^|/)tracegraph-"
)


def is_support(path: str) -> bool:
    return bool(re.search(SUPPORT_PATH, path))


def is_test_file(path: str) -> bool:
    return bool(re.search(TEST_PATH, path))


def is_product_file(path: str, *, examples: bool = False) -> bool:
    """Return whether a file may be the product's code or configuration. Tests, docs and what was built are not."""
    is_aside = _NO_SOURCE.search(path) or is_test_file(path) or _TEST_PROJECT.search(path)
    return not is_aside and (examples or not (re.search(ASIDE_PATH, path) or _ALSO_ASIDE.search(path)))


def is_tooling(path: str) -> bool:
    """Return whether a file serves those who work on the project, or is a copy of another project's."""
    return bool(_TOOLING.search(path))
