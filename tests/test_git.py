import pytest

from tracegraph.git import GitError, read_available, repository_of
from tracegraph.git.diffs import commit_patches, edits_along, edits_between
from tracegraph.git.revisions import contents


def changed_lines(repository, sha):
    [(_, patches)] = commit_patches(repository.path, [sha], "-M", "--patch", "--unified=0")
    return {p.edit.path: [line for line in p.hunks.split(b"\n") if line.startswith((b"+", b"-"))] for p in patches}


def test_each_file_gets_its_own_lines_whatever_its_name_and_its_neighbours(repository):
    odd = 'we"ird\n\tnäme.py'
    repository.commit("Add", {"a": "same\n", "b": "same\n", "image": b"\0a", "link": "text\n", odd: "old\n"})
    (repository.path / "link").unlink()
    (repository.path / "link").symlink_to("a")
    sha = repository.commit("Change", {"a": "one\n", "b": "two\n", "image": b"\0b", odd: "diff --git a/a b/a\n"})
    assert changed_lines(repository, sha) == {
        "a": [b"-same", b"+one"],
        "b": [b"-same", b"+two"],
        "image": [],
        "link": [b"-text", b"+a"],
        odd: [b"-old", b"+diff --git a/a b/a"],
    }


def test_a_log_and_a_diff_give_the_same_edits(repository):
    repository.commit("Add", {"a": "moves\n", "b": "goes\n"})
    sha = repository.commit("Move and delete", {"a": None, "b": None, "c": "moves\n"})
    edits = edits_along(repository.path, "HEAD", most=1)
    assert [(e.commit, e.old_path, e.path, bool(e.blob)) for e in edits] == [
        (sha, "b", "b", False),
        (sha, "a", "c", True),
    ]
    assert edits_between(repository.path, "HEAD^..HEAD") == [edit._replace(commit=None) for edit in edits]


def test_what_the_clone_lacks_is_left_out(repository):
    sha = repository.commit("Add", {"src/a": "one\n", "empty": ""})
    assert [commit for commit, _ in commit_patches(repository.path, ["f" * 40, sha])] == [sha]
    names = ["HEAD:no such", "HEAD:src", "HEAD:empty", "HEAD:src/a"]
    assert contents(repository.path, names) == [b"", b"", b"", b"one\n"]


def test_a_failing_batch_loses_only_the_names_that_fail():
    def read(names):
        if {"7", "30"} & set(names):
            raise GitError("missing")
        return dict.fromkeys(names, b"")

    assert list(read_available(read, [str(n) for n in range(50)])) == [str(n) for n in range(50) if n not in (7, 30)]


def test_a_folder_belongs_to_the_checkout_that_tracks_something_in_it(repository):
    repository.commit("Add", {"src/deep/a": "one\n"})
    top = repository.path.resolve()
    (top / "untracked").mkdir()
    assert [repository_of(top / name) for name in (".", "src/deep", "src/deep/a", "untracked")] == [top, top, top, None]
    with pytest.raises(GitError, match="git's own folder"):
        repository_of(top / ".git")
