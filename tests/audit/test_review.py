import json

from click.testing import CliRunner

from tracegraph.cli import main
from tracegraph.decisions.file import read_decisions

ALARMS = "incubator/alarms.py"


def review(keys, *options):
    result = CliRunner().invoke(main, ["review", *options], input=keys, catch_exceptions=False, env={"COLUMNS": "120"})
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_queue_has_requirements_first_by_score_with_both_texts(incubator, run):
    rows = json.loads(run("review", "--format", "json").stdout)
    assert [row["source"] for row in rows] == ["SW-2", "SW-3", "SW-4", "docs/manual.md#the-door-alarm"]
    assert rows[3]["target_text"].startswith("def door_alarm") and "30 seconds" in rows[3]["source_text"]
    assert [row["source"] for row in incubator.project.review(ALARMS, limit=1)] == ["SW-3"]


def test_a_file_opens_where_the_evidence_is_and_leaves_the_queue_once_a_definition_in_it_is_linked(incubator):
    incubator.change(ALARMS, "def overheat_alarm", "# Licence\n" * 20 + "def overheat_alarm")
    incubator.build()
    text = incubator.project.review("SW-3")[0]["target_text"]
    assert text.startswith("def overheat_alarm") and text.endswith("# Licence")
    incubator.project.confirm("SW-3", "overheat_alarm")
    assert "SW-3" not in [row["source"] for row in incubator.project.review()]


def test_one_key_decides_each_link(incubator):
    shown = review("yn" + "u" + "rRead it.\ny" + "n" + "s", "--by", "Ben")
    assert any("SW-2" in line and "incubator/sensors.py" in line for line in shown.splitlines())
    assert "They share rare words." in shown and "Confirmed 2 and rejected 1." in shown
    assert [incubator.links(name)[ALARMS] for name in ("SW-3", "SW-4")] == ["confirmed", "REJECTED"]
    lines = sorted((each.verdict, each.source[-4:], each.by, each.reason) for each in read_decisions(incubator.path))
    assert lines[:2] == [("confirm", "SW-2", "Ben", None), ("confirm", "SW-3", "Ben", "Read it.")]
    assert [row["source"] for row in incubator.project.review()] == ["docs/manual.md#the-door-alarm"]


def test_suspect_links_are_reviewed_again(incubator):
    assert "no link to review" in review("", "--suspect")
    culprit = incubator.change(ALARMS, ">= 30", "> 30")
    incubator.build()
    assert culprit[:10] in review("yq", "--suspect")
    assert incubator.project.suspect() == []


def test_false_words_are_not_offered_as_a_link_to_confirm(incubator):
    incubator.change(ALARMS, ">= 30", ">= 45")
    incubator.build()
    assert [row["rule"] for row in incubator.project.suspect()] == ["outdated", "suspect"]
    assert [row["origin"] for row in incubator.project.review(suspect=True)] == ["salient"]
