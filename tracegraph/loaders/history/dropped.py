"""The words that each edit in a history removed from a file."""

import hashlib
import json
import os
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tracegraph.cache import open_cache
from tracegraph.git.diffs import Edit, commit_patches
from tracegraph.installation import VERSION
from tracegraph.loaders.formats.text import raw_words
from tracegraph.loaders.secrets import masked_patch
from tracegraph.progress import stage

Dropped = list[tuple[Edit, bytes]]
"""Each edit against its commit's first parent, with the words that only its removed lines hold, joined by spaces."""

_COMMITS_PER_CALL = 200
_SIDES = (re.compile(rb"\n-(.*)"), re.compile(rb"\n\+(.*)"))
_PATCH = ("-M", "--patch", "--unified=0", "--diff-merges=first-parent", "--diff-filter=a", "--ignore-submodules")


def dropped_words(repository: Path, commits: Sequence[str], suffixes: Collection[str]) -> Iterator[tuple[Edit, bytes]]:
    """Yield each edit of a file with one of the suffixes, and the words that it removed.

    `commits` and the result run from the newest to the oldest. Runs of commits are counted from the oldest and cached,
    so when the history grows only its new end is read.
    """
    runs = [commits[max(end - _COMMITS_PER_CALL, 0) : end] for end in range(len(commits), 0, -_COMMITS_PER_CALL)][::-1]
    entries = [(f"{repository} {run[-1]}".encode(errors="replace"), _hashed(VERSION, *run, *suffixes)) for run in runs]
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
    rows = [(edit, words.decode("latin-1")) for edit, words in dropped]
    return zlib.compress(json.dumps(rows).encode(), 1)


def _unpacked(packed: bytes) -> Dropped:
    return [(Edit(*edit), words.encode("latin-1")) for edit, words in json.loads(zlib.decompress(packed))]


def _hashed(*parts: str) -> bytes:
    return hashlib.sha256(" ".join(parts).encode()).digest()


def _read(repository: Path, commits: Sequence[str], suffixes: Collection[str]) -> tuple[Dropped, bool]:
    """Return what the commits dropped, and whether the clone had the files of all of them."""
    dropped, read = Dropped(), 0
    for _, patches in commit_patches(repository, commits, *_PATCH, "--", *(f"*{suffix}" for suffix in suffixes)):
        read += 1
        for patch in patches:
            edit, hunks = patch.edit, masked_patch(patch.edit.old_path, patch.hunks)
            removed, added = (set(raw_words(b" ".join(lines.findall(hunks)))) for lines in _SIDES)
            # A word that is still in the file's path is not gone.
            if words := removed - added - set(raw_words(edit.path.encode()) if edit.blob else ()):
                dropped.append((edit, b" ".join(words)))
    return dropped, read == len(commits)
