"""Tells the files of tests from the product's by their paths."""

import re

TEST_PATH = (
    r"(^|/)(([\w-]*[_.-])?[tT]ests?|\w+Tests?|__tests__|tests?[_-]\w+)(/|$)"
    r"|(^|/)(test_[^/]*|Test[A-Z_][^/]*|conftest\.py|[^/]*([_.](tests?|test-d|spec|unittest)|Tests?|[a-z]IT)\.\w+)$"
    r"|\.(feature|robot)$"
)


def is_test_file(path: str) -> bool:
    return bool(re.search(TEST_PATH, path))
