"""The paths, definitions and words that each commit changed."""

import os
import re
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tracegraph.git import GitError
from tracegraph.git.diffs import Edit, Patch, commit_patches
from tracegraph.git.revisions import contents
from tracegraph.loaders.collector import without_collector
from tracegraph.loaders.dropped import dropped_by
from tracegraph.loaders.formats.text import frequent_words
from tracegraph.loaders.history.headers import STYLES, HeaderStyle
from tracegraph.loaders.history.outline import Hunk, changed_functions
from tracegraph.loaders.secrets import SECRET_FILE, masked_patch
from tracegraph.paths import is_product_file
from tracegraph.progress import stage
from tracegraph.shards import map_shards, shards_of

# git unpacks each file again in every call, so calls are as long as they can be while each core still gets two.
_FEWEST_COMMITS, _MOST_COMMITS = 200, 1000
_BLOBS_PER_CALL = 1000
_MOST_TERMS = 200
# These limits keep one huge file from drowning out the commit's other files, or from taking seconds to read.
_BYTES_PER_FILE = 20_000
_BYTES_PER_COMMIT = 200_000
_LONGEST_SECRET = 500
_HUNK_RANGES = re.compile(rb"\n@@ [-+0-9, ]+@@|\n\\ No newline at end of file")
_HUNK = re.compile(r"\n@@ \S+ \+(\d+)(?:,(\d+))? @@.*((?:\n-.*)*+)")
_PATCH = ("-M", "--patch", "--unified=0", "--irreversible-delete")


@dataclass
class Diff:
    """What one commit changed. `renames` maps files and definitions to their new names, or to '' if deleted."""

    paths: list[str] = field(default_factory=list)
    renames: dict[str, str] = field(default_factory=dict)
    definitions: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    terms: str | None = None
    """The words on the changed lines, joined by spaces. It is None if the clone lacks the commit's files."""


def read_diffs(repository: Path, shas: Sequence[str]) -> dict[str, Diff]:
    """Return what each commit changed, by its SHA."""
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
    diffs, sources = {}, list[tuple[Diff, Patch, HeaderStyle]]()
    deleted = list[tuple[Diff, Edit]]()
    for sha, patches in commit_patches(repository, shas, *_PATCH):
        diffs[sha] = diff = _diff(patches, _terms(patches))
        sources += [(diff, patch, style) for patch in patches if (style := _style_of(patch))]
        for patch in (each for each in patches if each.edit.old_blob and is_product_file(each.edit.old_path)):
            if patch.edit.blob:
                diff.dropped += dropped_by(patch.edit.old_path, patch.hunks)
            elif stat.S_ISREG(patch.old_mode):
                deleted.append((diff, patch.edit))
    for some in shards_of(deleted, _BLOBS_PER_CALL):
        for (diff, edit), content in zip(
            some, contents(repository, [each.old_blob or "" for _, each in some]), strict=True
        ):
            diff.dropped += dropped_by(edit.old_path, b"\n-" + content.replace(b"\n", b"\n-"))
    for start in range(0, len(sources), _BLOBS_PER_CALL):
        batch = sources[start : start + _BLOBS_PER_CALL]
        files = contents(repository, [patch.edit.blob or "" for _, patch, _ in batch])
        for (diff, patch, style), content in zip(batch, files, strict=True):
            path, text = patch.edit.path, content.decode("utf-8-sig", errors="replace")
            names, renames = changed_functions(text, _hunks(patch.hunks), style)
            diff.definitions += [f"{path}::{name}" for name in names]
            diff.renames |= {f"{path}::{old}": f"{path}::{new}" for old, new in renames.items()}
    # A partial clone still knows the paths of a commit whose files it lacks.
    if lacking := [sha for sha in shas if sha not in diffs]:
        diffs |= {sha: _diff(patches, None) for sha, patches in commit_patches(repository, lacking)}
    if unlisted := [sha for sha in lacking if sha not in diffs]:
        raise GitError(f"git cannot list the files of {unlisted[0]} in {repository}. Clone it without --filter=tree:0.")
    return {sha: diffs[sha] for sha in shas}


def _diff(patches: Sequence[Patch], terms: str | None) -> Diff:
    edits = [patch.edit for patch in patches]
    gone = (edit for edit in edits if edit.old_path != edit.path or not edit.blob)
    renames = {edit.old_path: edit.path if edit.blob else "" for edit in gone}
    return Diff([edit.path for edit in edits], renames, terms=terms)


def _terms(patches: Sequence[Patch]) -> str:
    """Return the most frequent words on a commit's changed lines, after masking secrets."""
    names: dict[str | None, str] = {}
    for edit, *_ in patches:
        # Content that has had a secret file's name stays secret under any other.
        names[edit.blob] = next(filter(SECRET_FILE.search, (names.get(edit.blob, ""), edit.old_path)), edit.path)
    # A file that became a link, or the reverse, counts as a deletion and an addition.
    files = sum(len({stat.S_IFMT(patch.old_mode), stat.S_IFMT(patch.mode)} - {0}) for patch in patches)
    share = min(_BYTES_PER_FILE, _BYTES_PER_COMMIT // max(files, 1))
    # Masking runs past the cut, so that a secret which the cut falls in is still recognised.
    texts = (masked_patch(names[p.edit.blob], p.hunks[: share + _LONGEST_SECRET])[:share] for p in patches if p.hunks)
    return frequent_words(_HUNK_RANGES.sub(b"\n", b"".join(texts)), _MOST_TERMS)


def _style_of(patch: Patch) -> HeaderStyle | None:
    """Return the style of headers of a source file whose lines changed, and None for any other file."""
    return STYLES.get(patch.edit.path.rpartition(".")[2].lower()) if patch.hunks and stat.S_ISREG(patch.mode) else None


def _hunks(patch: bytes) -> list[Hunk]:
    # git counts lines from 1, and for an empty range it names the line before.
    return [
        Hunk(int(start) - (added != "0"), int(added or 1), [line.expandtabs(4) for line in removed.split("\n-")[1:]])
        for start, added, removed in _HUNK.findall(patch.decode(errors="replace"))
    ]
