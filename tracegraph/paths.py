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


def is_support(path: str) -> bool:
    return bool(re.search(SUPPORT_PATH, path))


def is_test_file(path: str) -> bool:
    return bool(re.search(TEST_PATH, path))
