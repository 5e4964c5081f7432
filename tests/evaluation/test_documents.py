import json
from itertools import pairwise

import polars as pl
import pytest

from tests.evaluation.test_commit_links import write_csv
from tests.repositories import write, write_lines
from tracegraph import Project, TracegraphError
from tracegraph.evaluation import Options, evaluate
from tracegraph.evaluation.authors_labels import authors_labels
from tracegraph.evaluation.datasets import Dataset
from tracegraph.evaluation.documents import code_graph
from tracegraph.evaluation.salience import evaluate_salience, salience_examples
from tracegraph.linking.salience import SalienceModel

SEARCH = {
    "IndexSearcher.java": """public class IndexSearcher {
        /** Finds the next page of results, after the last hit of the page before. */
        public TopDocs searchAfter(ScoreDoc after, int count) { return new TopDocs(); } }""",
    "TopDocs.java": "public class TopDocs { public int totalHits; public ScoreDoc[] scoreDocs; }",
    "ScoreDoc.java": "public class ScoreDoc { public float score; }",
    "answer.md": """# Showing results page by page
You should use `searchAfter` to get the next page of results. Give it the last ScoreDoc of the page before,
and `searchAfter` goes on from there.
```java
TopDocs page = searcher.searchAfter(last, 10);
int all = page.totalHits;
```""",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("graph")) as project:
        project.build(write(tmp_path_factory.mktemp("search"), SEARCH))
        return project.tables()


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="The salience model also links ScoreDoc")
def test_the_papers_example_links_to_search_after_alone(graph):
    assert graph["TRACES"]["target"].to_list() == ["IndexSearcher.java::IndexSearcher.searchAfter(ScoreDoc,int)"]


def test_the_papers_example_ranks_as_its_table_3_and_search_after_leads_alone(graph):
    ranked = graph["MENTIONS"].sort("salience", descending=True)
    names = [target.rpartition("::")[2] for target in ranked["target"]]
    assert names == ["IndexSearcher.searchAfter(ScoreDoc,int)", "ScoreDoc", "TopDocs", "TopDocs.totalHits"]
    # The paper keeps what has 0.85 of the best score.
    assert (ranked["salience"] >= 0.85 * ranked["salience"][0]).to_list() == [True, False, False, False]
    linked = ranked["target"].is_in(graph["TRACES"]["target"].implode())
    assert (linked[0], linked[2], linked[3]) == (True, False, False)


def test_mentions_are_scored_at_the_given_spans(tmp_path):
    body = "<p>An <b>IndexSearcher</b> has searchAfter &amp; no score, but <code>totalHits</code> is lost.</p>"
    spans = {"searchAfter": "IndexSearcher.searchAfter", "score": "", "totalHits": "Other.totalHits"}
    folder = write(tmp_path / "set", {"dataset.toml": 'task = "mentions"'})
    write_lines(folder / "documents.jsonl", [{"id": "1", "title": "Paging", "body": body, "format": "html"}])
    rows = [("1", element, body.index(span), body.index(span) + len(span)) for span, element in spans.items()]
    write_csv(folder / "labels.csv", ["document_id", "element", "start", "end"], rows)
    metrics = evaluate(folder, code=write(tmp_path / "search", SEARCH)).metrics
    assert (metrics["precision"], metrics["recall"], metrics["accuracy"]) == (0.5, 0.5, pytest.approx(2 / 3))


@pytest.fixture(scope="module")
def examples(tutorials):
    return salience_examples(tutorials, code_graph(tutorials))


@pytest.fixture(scope="module")
def tutorials(tmp_path_factory):
    """Each section is about one class, and shows the next one in its code."""
    names = [f"Part{letter}{other}x" for letter in "ABCDEFGH" for other in "abcde"]
    code = write(tmp_path_factory.mktemp("code"), {f"{name}.java": f"class {name} {{}}" for name in names})
    folder = write(tmp_path_factory.mktemp("set"), {"dataset.toml": 'task = "salience"'})
    pairs = list(pairwise(names))
    write_lines(folder / "documents.jsonl", ({"id": a, "body": f"Use {a}.\n```\n{b} x;\n```"} for a, b in pairs))
    labels = [row for a, b in pairs for row in ((a, a, 1), (a, b, 0))]
    write_csv(folder / "labels.csv", ["document_id", "element", "salient"], labels)
    return Dataset(folder, code)


def test_salience_is_scored_by_models_that_never_saw_the_document(run, tutorials):
    arguments = ("--code", tutorials.code, "--method", "default", "--method", "only-type", "--format", "json")
    report = json.loads(run("evaluate", tutorials.folder, *arguments).stdout)
    assert (report["metrics"]["f1"], report["metrics"]["filtering_rate"]) == (1, 1)
    assert report["methods"]["only-type"]["metrics"]["precision"] <= 0.5


def test_changing_a_folds_labels_changes_none_of_its_scores_or_decisions(examples):
    options = Options(methods=["modified-2"])

    def first_fold(rows):
        [result] = evaluate_salience("set", rows, options).results["modified-2"]
        return result.predictions.filter(fold=0).select("source_id", "target_id", "score", "linked")

    before = first_fold(examples)
    flipped = pl.col("label") ^ pl.col("source").is_in(before["source_id"].implode())
    assert first_fold(examples.with_columns(label=flipped)).equals(before)


def test_a_projects_own_labels_refine_salience_only_if_they_teach_something(examples):
    shipped = SalienceModel.shipped()
    contrary = examples.with_columns(label=~pl.col("label"))
    scores = shipped.refined(contrary).scores(contrary)
    assert scores[contrary["label"].to_numpy()].min() > scores[~contrary["label"].to_numpy()].max()
    assert shipped.refined(contrary.head(10)) is shipped


def test_authors_say_what_a_section_is_about_by_its_directive(tmp_path):
    guide = "Paging\n======\n\n.. class:: TopDocs\n\nA TopDocs holds each ScoreDoc of a page.\n"
    with Project(tmp_path / "graph") as project:
        project.build(write(tmp_path / "search", SEARCH | {"guide.rst": guide}))
        labels = authors_labels(project.tables())["directives"]
    assert labels.select("target", "label").rows() == [
        ("ScoreDoc.java::ScoreDoc", False),
        ("TopDocs.java::TopDocs", True),
    ]


@pytest.mark.parametrize(
    ("posts", "spans", "message"),
    [("", "1,a,0,1", "no span"), ("1", "", "no span"), ("1", "2,a,0,1", "no span"), ("1", "1,a,x,", "line 2: 'start'")],
)
def test_spans_that_cannot_be_tested_are_refused(tmp_path, posts, spans, message):
    files = {"dataset.toml": 'task = "mentions"', "labels.csv": f"document_id,element,start,end\n{spans}"}
    folder = write(tmp_path / "set", files)
    write_lines(folder / "documents.jsonl", [{"id": each, "body": "a"} for each in posts])
    with pytest.raises(TracegraphError, match=message):
        evaluate(folder, code=write(tmp_path / "search", SEARCH))


@pytest.mark.parametrize("rows", [0, 2, 6])
def test_too_few_documents_for_the_folds_are_refused(examples, rows):
    with pytest.raises(TracegraphError, match=f"set has {rows // 2}"):
        evaluate_salience("set", examples.head(rows), Options())


def test_own_labels_that_nearly_all_belong_to_one_text_still_give_scores(examples):
    lopsided = examples.head(22).with_columns(source=pl.int_range(pl.len()).clip(0, 2))
    assert pl.Series(SalienceModel.shipped().refined(lopsided).scores(lopsided)).is_between(0, 1).all()


@pytest.mark.parametrize(
    ("task", "options", "named"),
    [
        ("requirements", {"validation": True}, "--validation"),
        ("requirements", {"shares": [0.5]}, "--share"),
        ("salience", {"folds": 1}, "--folds"),
        ("mentions", {"methods": ["vsm"]}, "--method"),
    ],
)
def test_an_option_that_a_task_would_ignore_is_refused(tmp_path, task, options, named):
    with pytest.raises(TracegraphError, match=f"{named} does not apply"):
        evaluate(write(tmp_path, {"dataset.toml": f'task = "{task}"'}), **options)
