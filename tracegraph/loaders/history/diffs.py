"""What each commit changed, from `git diff-tree`."""

import os
import re
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tracegraph.git import GitError, diff_tree, git
from tracegraph.loaders.collector import without_collector
from tracegraph.loaders.formats.text import frequent_words
from tracegraph.loaders.history.headers import STYLES, Style
from tracegraph.loaders.history.outline import Hunk, changed_functions
from tracegraph.loaders.secrets import SECRET_FILE, masked_patch
from tracegraph.progress import stage
from tracegraph.shards import map_shards, shards_of

# git unpacks each file anew for each call, so calls are as long as they can be with two for each core.
_FEWEST_COMMITS, _MOST_COMMITS = 200, 1000
_BLOBS_PER_CALL = 1000
_MOST_TERMS = 200
# One bulk import should not drown the commit's other files, nor cost seconds.
_BYTES_PER_FILE = 20_000
_BYTES_PER_COMMIT = 200_000
_LONGEST_SECRET = 500
_RAW_ENTRY = re.compile(rb"\n?:\d+ (\d+) \w+ (\w+) (?:([RC])\d*\0([^\0]*)|([A-Z])\d*)\0([^\0]*)\0")
_HUNK_RANGES = re.compile(rb"\n@@ [-+0-9, ]+@@|\n\\ No newline at end of file")
_HUNK = re.compile(r"\n@@ \S+ \+(\d+)(?:,(\d+))? @@.*((?:\n-.*)*+)")
_NEW_BLOB = re.compile(rb"\nindex \w+\.\.(\w+)")
_PATCH = ("-M", "--patch", "--unified=0", "--irreversible-delete", "--full-index")


@dataclass
class Diff:
    """`renames` maps old names of files and definitions to new ones, and a deleted file to nothing."""

    paths: list[str] = field(default_factory=list)
    renames: dict[str, str] = field(default_factory=dict)
    definitions: list[str] = field(default_factory=list)
    terms: str | None = None
    """With spaces between. None where the clone lacks the commit's files."""


class _SourcePatch(NamedTuple):
    path: str
    blob: str
    style: Style
    patch: bytes


def read_diffs(repository: Path, shas: Sequence[str]) -> dict[str, Diff]:
    diffs: dict[str, Diff] = {}
    with stage("Reading history", len(shas)) as advance:
        most = min(max(len(shas) // (2 * (os.cpu_count() or 1)) + 1, _FEWEST_COMMITS), _MOST_COMMITS)
        # A project's first commits are its largest, and must not be left for last.
        oldest_first = shards_of(shas, most)[::-1]
        for chunk in map_shards(partial(_read_chunk, repository), oldest_first, local=True):
            diffs |= chunk
            advance(len(chunk))
    return diffs


@without_collector()
def _read_chunk(repository: Path, shas: Sequence[str]) -> dict[str, Diff]:
    """git stops at a blob that it lacks, as in a partial clone. Halving finds the commit, which keeps its paths."""
    try:
        records = _records(repository, shas, *_PATCH)
    except GitError:
        if len(shas) == 1:
            return {sha: replace(_parse(body)[0], terms=None) for sha, body in _records(repository, shas).items()}
        half = len(shas) // 2
        return _read_chunk(repository, shas[:half]) | _read_chunk(repository, shas[half:])
    parsed = {sha: _parse(body) for sha, body in records.items()}
    sources = [(diff, source) for diff, some in parsed.values() for source in some]
    for start in range(0, len(sources), _BLOBS_PER_CALL):
        batch = sources[start : start + _BLOBS_PER_CALL]
        for (diff, source), text in zip(batch, _blobs(repository, [s.blob for _, s in batch]), strict=True):
            names, renames = changed_functions(text, _hunks(source.patch), source.style)
            diff.definitions += [f"{source.path}::{name}" for name in names]
            diff.renames |= {f"{source.path}::{old}": f"{source.path}::{new}" for old, new in renames.items()}
    return {sha: diff for sha, (diff, _) in parsed.items()}


def _records(repository: Path, shas: Sequence[str], *options: str) -> dict[str, bytes]:
    # A patch can hold any fixed separator, NUL included.
    separator = uuid.uuid4().hex
    raw = ("--always", "--root", "-z", "--raw", "--no-ext-diff", "--no-textconv")
    output = diff_tree(repository, shas, *raw, f"--format={separator}%H", *options)
    records = (record.partition(b"\0") for record in output.split(separator.encode())[1:])
    return {sha.decode(): body for sha, _, body in records}


def _parse(record: bytes) -> tuple[Diff, list[_SourcePatch]]:
    diff, position, sources = Diff(), 0, list[tuple[str, str, Style]]()
    names: dict[str, str] = {}
    while entry := _RAW_ENTRY.match(record, position):
        mode, blob, _, old_path, status, path = (part.decode(errors="replace") for part in entry.groups(b""))
        diff.paths.append(path)
        # Content that has had a secret file's name stays secret under any other.
        names[blob] = next(filter(SECRET_FILE.search, (names.get(blob, ""), old_path)), path)
        if old_path or status == "D":
            diff.renames[old_path or path] = path if old_path else ""
        if mode.startswith("100") and (style := STYLES.get(path.rpartition(".")[2].lower())):
            sources.append((path, blob, style))
        position = entry.end()
    patches = record[position:].split(b"\ndiff --git ")
    share = min(_BYTES_PER_FILE, _BYTES_PER_COMMIT // len(patches))
    by_blob, texts = defaultdict[str, list[bytes]](list), []
    for patch in patches:
        if (start := patch.find(b"\n@@ ")) >= 0 and (named := _NEW_BLOB.search(patch, 0, start)):
            # The line that the cut falls in is masked whole.
            hunks = patch[start : start + share + _LONGEST_SECRET]
            texts.append(masked_patch(names.get(named[1].decode(), ""), hunks)[:share])
            by_blob[named[1].decode()].append(patch)
    diff.terms = frequent_words(_HUNK_RANGES.sub(b"\n", b"".join(texts)), _MOST_TERMS)
    return diff, [
        _SourcePatch(path, blob, style, by_blob[blob].pop(0)) for path, blob, style in sources if by_blob[blob]
    ]


def _blobs(repository: Path, blobs: Sequence[str]) -> Iterator[str]:
    output, position = (
        git(repository, "cat-file", "--batch=%(objectsize)", "--buffer", feed="\n".join(blobs).encode()),
        0,
    )
    for _ in blobs:
        start = output.index(b"\n", position) + 1
        position = start + int(output[position:start]) + 1
        yield output[start : position - 1].decode("utf-8-sig", errors="replace")


def _hunks(patch: bytes) -> list[Hunk]:
    """git counts lines from 1, and names the line before a range that is empty."""
    return [
        Hunk(int(start) - (added != "0"), int(added or 1), [line.expandtabs(4) for line in removed.split("\n-")[1:]])
        for start, added, removed in _HUNK.findall(patch.decode(errors="replace"))
    ]
