"""The commit that a change starts from, and a checkout of it."""

import os
import re
from pathlib import Path

from tracegraph.errors import TracegraphError, first_line
from tracegraph.git import GitError, git, is_shallow
from tracegraph.git.revisions import commit_named, count_present


def merge_base(repository: Path, revision: str) -> str:
    """Return the last commit that HEAD shares with a revision, or raise an error that says how to fetch it."""
    try:
        return git(repository, "merge-base", "--end-of-options", revision, "HEAD").decode().strip()
    except GitError:
        commit = commit_named(repository, revision)
    if commit_named(repository, "HEAD") is None:
        raise TracegraphError(f"--since needs a git checkout with a commit, and {repository} is none.")
    if commit and commit in _cut_off_parents(repository):
        return commit
    if commit and not is_shallow(repository):
        raise TracegraphError(f"HEAD and {revision} have no commit in common. Name the branch that HEAD started from.")
    if commit or re.search("[~^]", revision):
        deepen = " Fetch more history with `git fetch --deepen=100`, or all of it with `git fetch --unshallow`."
        advice = deepen if is_shallow(repository) else " Check the name."
        raise TracegraphError(f"The clone lacks the commit at which HEAD left {revision}.{advice}")
    branch = revision.removeprefix("origin/")
    options = "--unshallow " * is_shallow(repository)
    remedy = f"`git fetch {options}origin {branch}:refs/remotes/origin/{branch}`, and pass --since origin/{branch}"
    if re.fullmatch("[0-9a-f]{40,64}", revision):
        remedy = f"`git fetch {options}origin {revision}`"
    raise TracegraphError(f"The clone has no commit {revision}. Check the name, or fetch it with {remedy}.")


def _cut_off_parents(repository: Path) -> set[str]:
    """Return the parents of HEAD's oldest commits. A shallow clone hides them even after they have been fetched."""
    oldest = git(repository, "rev-list", "--max-parents=0", "HEAD", "--").decode().split()
    headers = (git(repository, "cat-file", "commit", each).partition(b"\n\n")[0] for each in oldest)
    return {parent.decode() for header in headers for parent in re.findall(rb"(?m)^parent (\w+)$", header)}


def check_has_changed_files(repository: Path, base: str) -> None:
    """Refuse a partial clone that lacks the base's version of a changed file, which would look empty."""
    listing = git(repository, "diff-index", "--raw", "--no-renames", "--ignore-submodules", base, "--")
    blobs = {each.decode() for each in re.findall(rb"(?m)^:1[02]\d+ \d+ (\w+)", listing)}
    if blobs and count_present(repository, blobs) < len(blobs):
        raise TracegraphError(
            f"The partial clone lacks files of {base[:10]}. Fetch them by running `git diff --stat {base[:10]}`."
        )


def check_out(repository: Path, commit: str, folder: Path) -> None:
    """Make a new checkout of a commit, which borrows the repository's objects and writes nothing there.

    A worktree would leave a record in the repository. No configuration is read, so no hook or filter runs.
    """
    asked = ("--show-object-format", "--git-path", "objects", "--git-path", "shallow")
    hashing, objects, shallow = map(os.fsdecode, git(repository, "rev-parse", *asked).splitlines())
    bare = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    folder.mkdir(parents=True)
    git(folder, "init", "--quiet", "--template=", f"--object-format={hashing}", feed=b"", **bare)
    (folder / ".git/objects/info/alternates").write_bytes(os.fsencode((repository / objects).resolve()) + b"\n")
    if (repository / shallow).exists():
        (folder / ".git/shallow").write_bytes((repository / shallow).read_bytes())
    # The addresses of the remotes tell which tracker a commit's message means.
    for entry in os.fsdecode(git(repository, "config", "--list", "--null")).split("\0"):
        if re.match(r"remote\..*\.url\n", entry):
            git(folder, "config", "--add", *entry.split("\n", 1))
    try:
        git(folder, "update-ref", "--no-deref", "HEAD", commit, feed=b"", **bare)
        git(folder, "read-tree", "--reset", "-u", commit, feed=b"", **bare)
    except GitError as error:
        raise TracegraphError(
            f"The files of {commit[:10]} cannot be checked out ({first_line(error)}). Clone without --filter."
        ) from error
