"""The words that each edit in a history took out of a file."""

import hashlib
import json
import os
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

from tracegraph.cache import open_cache
from tracegraph.git import GitError, diff_tree
from tracegraph.git.revisions import RAW, Edit, edits_in
from tracegraph.loaders.formats.text import raw_words
from tracegraph.loaders.secrets import masked_patch
from tracegraph.progress import stage

Dropped = list[tuple[Edit, bytes]]
"""Each edit against its commit's first parent, and with spaces between, the words on its removed lines only."""

_COMMITS_PER_CALL = 200
_SIDES = (re.compile(rb"\n-(.*)"), re.compile(rb"\n\+(.*)"))
_PATCH = ("--full-index", "--diff-merges=first-parent", "--diff-filter=a", "--format=%x00%H", "--patch", "--unified=0")


def dropped_words(repository: Path, commits: Sequence[str], suffixes: Collection[str]) -> Iterator[tuple[Edit, bytes]]:
    """For the files with those suffixes. `commits` and the result run from the newest to the oldest.

    Runs of commits are counted from the oldest and kept in the cache, so a longer history costs only its new end.
    """
    runs = [commits[max(end - _COMMITS_PER_CALL, 0) : end] for end in range(len(commits), 0, -_COMMITS_PER_CALL)][::-1]
    release = version("tracegraph")
    entries = [(f"{repository} {run[-1]}".encode(errors="replace"), _hashed(release, *run, *suffixes)) for run in runs]
    with open_cache("dropped-words") as cache, ThreadPoolExecutor(os.cpu_count()) as pool:
        held = [cache.get(*entry) for entry in entries]
        missing = [number for number, packed in enumerate(held) if packed is None]
        with stage("Looking for removed code", len(missing)) as advance:
            read = pool.map(lambda number: _read(repository, runs[number], suffixes), missing)
            for number, (dropped, whole) in zip(missing, read, strict=True):
                held[number] = packed = _packed(dropped)
                cache.put([(*entries[number], packed)] if whole else [])
                advance(1)
    return (each for packed in filter(None, held) for each in _unpacked(packed))


def _packed(dropped: Dropped) -> bytes:
    rows = [(list(vars(edit).values()), words.decode("latin-1")) for edit, words in dropped]
    return zlib.compress(json.dumps(rows).encode(), 1)


def _unpacked(packed: bytes) -> Dropped:
    return [(Edit(*edit), words.encode("latin-1")) for edit, words in json.loads(zlib.decompress(packed))]


def _hashed(*parts: str) -> bytes:
    return hashlib.sha256(" ".join(parts).encode()).digest()


def _read(repository: Path, commits: Sequence[str], suffixes: Collection[str]) -> tuple[Dropped, bool]:
    """And whether the clone had every file. git stops at one that it lacks; halving leaves out only that commit."""
    try:
        return list(_parsed(diff_tree(repository, commits, *_PATCH, *RAW, "--", *(f"*{s}" for s in suffixes)))), True
    except GitError:
        halves = (commits[: len(commits) // 2], commits[len(commits) // 2 :]) if len(commits) > 1 else ()
        return [each for half in halves for each in _read(repository, half, suffixes)[0]], False


def _parsed(output: bytes) -> Iterator[tuple[Edit, bytes]]:
    for record in re.split(rb"\0(?=\w{40,64}\0)", output):
        raw, _, patches = record.partition(b"\0diff --git ")
        by_blob = {edit.old_blob: edit for edit in edits_in(raw)}
        for patch in patches.split(b"\ndiff --git "):
            blob = re.search(rb"\nindex (\w+)", patch)
            if blob and (edit := by_blob.get(blob[1].decode())):
                hunks = masked_patch(edit.old_path, patch)
                removed, added = (set(raw_words(b" ".join(lines.findall(hunks)))) for lines in _SIDES)
                if removed - added:
                    yield edit, b" ".join(removed - added)
