import polars as pl

from tracegraph.graph import table_of
from tracegraph.linking.commits.corpus import CommitCorpus
from tracegraph.linking.commits.decision import decided
from tracegraph.loaders.history import load_history

ISSUES = table_of("Issue", [{"id": "done", "closed_at": 1}, {"id": "other", "closed_at": 1}, {"id": "open"}])
NO_LINKS = pl.DataFrame(schema={"source": pl.String, "target": pl.String})


def linked(repository, scores, known=NO_LINKS):
    corpus = CommitCorpus(ISSUES, load_history(repository.path).tables["Commit"])
    pairs = pl.DataFrame(
        [(*pair, score) for pair, score in scores.items()], ["source", "target", "score"], orient="row"
    )
    rows = pairs.select(
        "score", issue=corpus.issue_rows(pairs["source"]), commit=corpus.commit_rows(pairs["target"]), side=None
    )
    found = corpus.with_ids(decided(corpus, rows, corpus.link_rows(known)).filter("linked"))
    return set(found.select("source", "target").rows())


def test_a_merge_is_linked_only_where_it_stands_for_its_commits(repository):
    repository.commit("Root")
    small, [work] = repository.merge("Merge branch 'small'", [("Work",)])
    large, [step, *_] = repository.merge("Merge branch 'large'", [(f"Step {n}",) for n in range(11)])
    assert linked(repository, {("done", small): 0.9, ("done", work): 0.9}) == {("done", work)}
    assert linked(repository, {("done", small): 0.9, ("done", work): 0.1}) == {("done", small)}
    assert linked(repository, {("done", large): 0.9, ("done", step): 0.9}) == {("done", large)}


def test_an_issue_may_have_several_commits_but_an_open_one_not_anothers_fix(repository):
    first, second = repository.commit("First"), repository.commit("Second")
    scores = {(issue, commit): 0.9 for issue in ("done", "open") for commit in (first, second)}
    assert linked(repository, scores, pl.DataFrame({"source": ["other"], "target": [first]})) == set(scores) - {
        ("open", first)
    }
