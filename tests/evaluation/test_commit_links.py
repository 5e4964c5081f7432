import csv
import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from tests.repositories import write, write_lines
from tracegraph import TracegraphError
from tracegraph.embeddings.worker import in_worker
from tracegraph.evaluation import Options, evaluate
from tracegraph.evaluation.commit_links import evaluate_commit_links
from tracegraph.evaluation.datasets import Dataset
from tracegraph.evaluation.twin_training import train_lstm
from tracegraph.jobs.embed import with_text_vectors
from tracegraph.linking.commits.corpus import CommitCorpus
from tracegraph.linking.commits.linker import link_commits
from tracegraph.linking.commits.ranker import CommitRanker


def write_csv(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])


@pytest.fixture(scope="module")
def folder(shop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    write_lines(folder / "issues.jsonl", shop.issue_rows)
    rows = [(key, sha, int(key not in shop.unnamed)) for key, sha in shop.fixes.items()]
    write_csv(folder / "links.csv", ["issue_id", "commit_sha", "in_message"], rows)
    return folder


@pytest.fixture(scope="module")
def data(folder, shop):
    return Dataset(folder, shop.path).with_history()


def first_fold(data, protocol, **options):
    report = evaluate_commit_links(data, protocol, Options(**{"methods": ["ranker"], "folds": 1} | options))
    return report.results[report.method][0]


@pytest.mark.parametrize(("protocol", "cases"), [("paper", 60), ("history", 12), ("missing", 12)])
def test_each_protocol_reports_figures_that_its_predictions_bear_out(run, folder, shop, tmp_path, protocol, cases):
    files = {
        option: tmp_path / name
        for option, name in (("--predictions", "p.csv"), ("--export-folds", "f.csv"), ("--plot", "p.png"))
    }
    arguments = [word for pair in files.items() for word in pair]
    report = json.loads(
        run("evaluate", folder, "--code", shop.path, "--protocol", protocol, "--format", "json", *arguments).stdout
    )
    predictions = pl.read_csv(files["--predictions"])
    assert predictions.columns == ["fold", "source_id", "target_id", "score", "linked"]
    best = predictions.sort("score").unique("source_id", keep="last").select("source_id", "target_id").rows()
    assert report["test_cases"] == len(best) == cases
    assert report["metrics"]["p@1"] == pytest.approx(np.mean([shop.fixes[key] == sha for key, sha in best]))
    assert report["metrics"]["p@1"] > 0.9
    # Both methods rank every issue's own fix first, so no issue tells them apart.
    assert (report["methods"]["vsm"]["metrics"]["mrr"], report["metrics"]["mrr"]) == (1, 1)
    assert report["methods"]["vsm"]["p_value"] == 1
    assert pl.read_csv(files["--export-folds"]).filter(part="test").height == cases
    assert files["--plot"].read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("share", [(), (1.1,)])
@pytest.mark.parametrize("protocol", ["paper", "history", "missing"])
def test_changing_a_test_folds_labels_changes_no_score(data, protocol, share):
    before = first_fold(data, protocol, shares=share)
    tested = (
        before.labels.filter(part="test")
        .join(data.issues.select("created_at", source_id="id"), on="source_id")
        .sort("created_at")
    )
    # Each test issue takes the next one's commit, which is still inside its window.
    swapped = dict(
        zip(
            tested["source_id"],
            tested["target_id"].shift(-1, fill_value=tested["target_id"][0 if protocol == "paper" else -1]),
            strict=True,
        )
    )
    links = data.links.with_columns(target=pl.col("source").replace_strict(swapped, default=pl.col("target")))
    after = first_fold(replace(data, links=links), protocol, shares=share)
    assert after.predictions.equals(before.predictions)
    assert after.metrics["p@1"] < 0.2 < 0.8 < before.metrics["p@1"]


def test_issue_ids_in_messages_change_no_score(data):
    stripped = data.commits.with_columns(pl.col("title").str.replace(r"^SHOP-\d+: ", ""))
    assert first_fold(replace(data, commits=stripped), "history").predictions.equals(
        first_fold(data, "history").predictions
    )


@pytest.mark.parametrize("twins", ["vsm", "lstm", "random"])
def test_pseudo_links_touch_no_test_artifact(data, twins):
    labels = first_fold(data, "paper", twins=[twins], shares=[0.5]).labels
    pseudo, tested = labels.filter(part="pseudo"), labels.filter(part="test")
    assert pseudo.height == labels.filter(part="train").height // 2
    assert not any(set(pseudo[end]) & set(tested[end]) for end in ("source_id", "target_id"))


def test_a_shipped_model_is_never_scored_on_a_project_that_trained_it(data):
    projects = CommitRanker.shipped().trained_on
    for name, sample in projects.items():
        others = sorted(set(projects) - {name})
        assert sorted(CommitRanker.blind_to(name, pl.Series([], dtype=pl.String)).trained_on) == others
        assert sorted(CommitRanker.blind_to("renamed", pl.Series([sample[0] + "0" * 30])).trained_on) == others
    assert (
        "alloy"
        not in evaluate_commit_links(replace(data, name="alloy"), "history", Options(methods=["shipped"])).trained_on
    )
    with pytest.raises(TracegraphError, match="Every shipped model"):
        CommitRanker.blind_to("alloy", pl.Series([projects["pgcli"][0] + "0" * 30]))


@pytest.mark.parametrize("lacks", [["created_at", "closed_at"], ["closed_at", "assignee", "text"]])
def test_the_ranker_copes_with_missing_fields(data, lacks):
    issues = data.issues.with_columns(pl.lit(None, data.issues[name].dtype).alias(name) for name in lacks)
    corpus = CommitCorpus(*with_text_vectors(issues, data.commits, Options().encoder))
    pairs = corpus.with_ids(link_commits(corpus, corpus.link_rows(data.links.clear()), CommitRanker.shipped()).pairs)
    best = pairs.sort("score").unique("source", keep="last")
    assert best.join(data.links, on=["source", "target"]).height >= 54


def test_narrowing_very_many_candidates_keeps_the_right_ones(data, monkeypatch):
    corpus = CommitCorpus(*with_text_vectors(data.issues, data.commits, Options().encoder))
    whole = link_commits(corpus, corpus.link_rows(data.links.clear()), CommitRanker.shipped()).pairs
    monkeypatch.setattr("tracegraph.linking.commits.linker.MOST_PAIRS", 1)
    narrowed = link_commits(corpus, corpus.link_rows(data.links.clear()), CommitRanker.shipped()).pairs
    assert narrowed.group_by("issue").len()["len"].max() == 10 < whole.group_by("issue").len()["len"].max()
    assert narrowed.filter("linked")["issue", "commit"].equals(whole.filter("linked")["issue", "commit"])


def test_a_graphs_own_declared_links_can_be_hidden_and_recovered(run, built):
    output = run("evaluate", graph=built).stdout
    assert "protocol history: 10 test cases" in output
    assert "trained_on: activemq" in output


@pytest.mark.parametrize("layout", ["T-BERT", "T-BERT splits", "TraceFUN"])
def test_the_papers_own_layouts(tmp_path, layout):
    rows = [
        (number, f"c{number}", f"{part} is broken", f"Repair the {part}")
        for number, part in enumerate(["oven", "door", "lamp", "sink", "roof", "gate"])
    ]
    for split, part in ({"train": rows[:4], "test": rows[4:]} if "splits" in layout else {"": rows}).items():
        if layout == "TraceFUN":
            write_csv(tmp_path / "source.csv", ["id", "doc"], [(n, title) for n, _, title, _ in part])
            write_csv(tmp_path / "target.csv", ["id", "doc"], [(sha, subject) for _, sha, _, subject in part])
            write_csv(tmp_path / "result.csv", ["s_id", "t_id"], [row[:2] for row in part])
            continue
        write_csv(
            tmp_path / split / "issue.csv",
            ["", "issue_id", "issue_desc", "issue_comments"],
            [(0, n, "Body", t) for n, _, t, _ in part],
        )
        write_csv(
            tmp_path / split / "commit.csv",
            ["commit_id", "summary", "diff"],
            [(sha, s, "x = 1") for _, sha, _, s in part],
        )
        write_csv(tmp_path / split / "link.csv", ["commit_id", "issue_id"], [(sha, f"{n}.0") for n, sha, *_ in part])
    data = Dataset(tmp_path).with_paper_texts()
    assert data.links.select("source", "target").rows() == [(str(n), sha) for n, sha, *_ in rows]
    assert (data.issues["title"][0], data.commits["title"][0]) == ("oven is broken", "Repair the oven")


@pytest.mark.parametrize(("tracer", "epochs", "least"), [("tbert", 1, 0.8), ("tracenn", 60, 0.4)])
def test_the_papers_tracers_learn(data, tracer, epochs, least):
    """Guessing among a fold's twelve commits gives a mean reciprocal rank of 0.26."""
    assert first_fold(data, "paper", methods=[tracer], epochs=epochs).metrics["mrr"] > least


def test_the_lstm_trains_on_shared_targets_with_a_glove_file(tmp_path):
    chance, topics = np.random.default_rng(0), [["pump", "valve", "pipe"], ["login", "user", "password"]]
    texts = [" ".join(chance.choice(topics[n % 2], 3)) for n in range(20)]
    write_csv(tmp_path / "plant" / "sources.csv", ["id", "text"], enumerate(texts))
    write_csv(tmp_path / "plant" / "links.csv", ["source_id", "target_id"], [(n, n % 2) for n in range(20)])
    glove = (
        write(
            tmp_path,
            {"glove.txt": "".join(f"{w} {' '.join(map(str, chance.normal(size=8)))}\n" for t in topics for w in t)},
        )
        / "glove.txt"
    )
    weights = train_lstm(tmp_path, glove, epochs=40)
    [vectors] = in_worker(
        "tracegraph.embeddings.siamese_lstm:encode",
        ("", None),
        glove,
        weights,
        ["pump pipe", "valve", "user login"],
    )
    assert abs(vectors[0] - vectors[1]).sum() < abs(vectors[0] - vectors[2]).sum() / 2


@pytest.mark.parametrize(
    ("options", "message"), [({}, "--code DIR"), ({"protocol": "nope"}, "paper-paths, history, missing")]
)
def test_what_is_lacking_is_named(folder, options, message):
    with pytest.raises(TracegraphError, match=message):
        evaluate(folder, **options)


@pytest.mark.parametrize("validation", [False, True])
def test_issues_without_times_cannot_be_split_by_time(data, validation):
    timeless = data.issues.with_columns(created_at=pl.lit(None, data.issues["created_at"].dtype))
    with pytest.raises(TracegraphError, match="no issue to test"):
        first_fold(replace(data, issues=timeless), "history", validation=validation)


@pytest.mark.parametrize("description", ['[code]\nrepo = "a/b"', 'code = ["a/b"]'])
def test_a_repository_that_is_described_wrongly_is_named(tmp_path, description):
    with pytest.raises(TracegraphError, match=r"dataset.toml must give each repository under \[\[code"):
        Dataset(write(tmp_path, {"dataset.toml": description}), tmp_path).history()


def test_without_the_held_out_models_only_a_project_that_trained_the_ranker_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr("tracegraph.linking.shipped.HELD_OUT", tmp_path)
    commits = pl.Series([], dtype=pl.String)
    assert "alloy" in CommitRanker.blind_to("shop", commits).trained_on
    with pytest.raises(TracegraphError, match=r"trained on alloy.*pip install --editable"):
        CommitRanker.blind_to("alloy", commits)
