"""What each commit changed, from `git diff-tree`."""

import os
import re
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from tracegraph.loaders.git import GitError, git
from tracegraph.loaders.text import frequent_words
from tracegraph.progress import stage

_COMMITS_PER_CALL = 200
_MOST_TERMS = 200
# One bulk import should not drown the commit's other files, nor cost seconds.
_BYTES_PER_FILE = 20_000
_BYTES_PER_COMMIT = 200_000
_RAW_ENTRY = re.compile(rb"\n?:[^\0]* (?:([RC])\d*\0([^\0]*)|([A-Z])\d*)\0([^\0]*)\0")
_HUNK_RANGES = re.compile(rb"\n@@ [-+0-9, ]+@@|\n\\ No newline at end of file")


@dataclass(frozen=True)
class Change:
    """`status` is git's letter: Added, Modified, Deleted, Renamed (from `old_path`) or Type changed."""

    status: str
    path: str
    old_path: str | None = None


@dataclass(frozen=True)
class Diff:
    changes: list[Change] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    readable: bool = True


def read_diffs(repository: Path, shas: Sequence[str]) -> dict[str, Diff]:
    chunks = [shas[start : start + _COMMITS_PER_CALL] for start in range(0, len(shas), _COMMITS_PER_CALL)]
    diffs: dict[str, Diff] = {}
    with stage("Reading history", len(shas)) as advance, ThreadPoolExecutor(os.cpu_count()) as pool:
        for chunk in pool.map(lambda chunk: _read_chunk(repository, chunk), chunks):
            diffs |= chunk
            advance(len(chunk))
    return diffs


def _read_chunk(repository: Path, shas: Sequence[str]) -> dict[str, Diff]:
    """git stops at a blob that it lacks, as in a partial clone. Halving finds the commit, which keeps its paths."""
    try:
        return _diff_tree(repository, shas, "-M", "--patch", "--unified=0", "--irreversible-delete")
    except GitError:
        if len(shas) == 1:
            return {sha: Diff(diff.changes, readable=False) for sha, diff in _diff_tree(repository, shas).items()}
    half = len(shas) // 2
    return _read_chunk(repository, shas[:half]) | _read_chunk(repository, shas[half:])


def _diff_tree(repository: Path, shas: Sequence[str], *options: str) -> dict[str, Diff]:
    # A patch can hold any fixed separator, NUL included.
    separator = uuid.uuid4().hex
    output = git(
        repository,
        *(
            "diff-tree",
            "--stdin",
            "--always",
            "--root",
            "-r",
            "-z",
            "--raw",
            "--no-ext-diff",
            "--no-textconv",
        ),
        f"--format={separator}%H",
        *options,
        feed="".join(f"{sha}\n" for sha in shas).encode(),
    )
    records = (record.partition(b"\0") for record in output.split(separator.encode())[1:])
    return {sha.decode(): _parse(body) for sha, _, body in records}


def _parse(record: bytes) -> Diff:
    changes, position = [], 0
    while entry := _RAW_ENTRY.match(record, position):
        old_path = entry[2].decode(errors="replace") if entry[1] else None
        changes.append(Change((entry[1] or entry[3]).decode(), entry[4].decode(errors="replace"), old_path))
        position = entry.end()
    patches = record[position:].split(b"\ndiff --git ")
    share = min(_BYTES_PER_FILE, _BYTES_PER_COMMIT // len(patches))
    hunks = b"".join(patch[start : start + share] for patch in patches if (start := patch.find(b"\n@@ ")) >= 0)
    return Diff(changes, frequent_words(_HUNK_RANGES.sub(b"\n", hunks).decode(errors="replace"), _MOST_TERMS))
