"""Lists a repository's commits in a fixed random order, to be read and labelled from the top.

The order does not depend on what Tracegraph can catch. The README beside this program gives the rules for labelling.
"""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.drift.cases import DOCS, git

_CODE = (".py", ".java", ".js", ".mjs", ".ts", ".go", ".rs", ".c", ".h", ".cpp", ".hpp", ".cs", ".rb", ".php", ".kt")
_BESIDE_THE_PRODUCT = re.compile(r"test|spec|example|sample|snippet|bench|^docs?/|^website/", re.IGNORECASE)
_RECORD = re.compile(r"change|history|news|release|upgrad|migrat|contribut|authors|^\.github/", re.IGNORECASE)
_MOST_FILES = 60


def is_product_code(path: str) -> bool:
    return path.endswith(_CODE) and not _BESIDE_THE_PRODUCT.search(path)


def is_manual(path: str) -> bool:
    return path.lower().endswith(DOCS) and not _RECORD.search(path)


def sampled(clone: Path, with_docs: bool) -> Iterator[tuple[str, list[str]]]:
    """Yield the commits that change the product's code, each with the paths that it changes."""
    log = git(clone, "log", "--min-parents=1", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H")
    commits = sorted(list(filter(None, entry.splitlines())) for entry in log.split("\0")[1:])
    random.Random(int(with_docs)).shuffle(commits)
    for commit, *paths in commits:
        if len(paths) > _MOST_FILES or not any(map(is_product_code, paths)):
            continue
        if not with_docs or _corrects(clone, commit, list(filter(is_manual, paths))):
            yield commit, paths


def _corrects(clone: Path, commit: str, docs: list[str]) -> bool:
    """Tell whether the commit takes words out of a doc or adds a notice of deprecation, as mending a doc does."""
    if not docs:
        return False
    diff = git(clone, "show", "--format=", "--unified=0", "--word-diff=porcelain", commit, "--", *docs)
    return bool(re.search(r"^-(?!-- ).*[a-z]{2}|^\+.*deprecat", diff, re.MULTILINE | re.IGNORECASE))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, metavar="CLONE")
    parser.add_argument("--with-docs", action="store_true", help="List only commits that also correct a doc.")
    options = parser.parse_args()
    for commit, _ in sampled(options.clone, options.with_docs):
        print(commit)
