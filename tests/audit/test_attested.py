"""Inspections and analyses are evidence, and turn suspect like a link."""

import shutil
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from tests.repositories import Repository
from tracegraph import Project
from tracegraph.audit.suspect.attested import attestations
from tracegraph.cli import main
from tracegraph.errors import TracegraphError


def files(changed=False):
    """SW-1 has its text changed, SW-2 an attribute, SW-3 a constant, SW-4 new code, and SW-5 only a new layout."""
    text, asil, limit, name = ("halt", "D", 300, "renamed") if changed else ("stop", "A", 3, "five")
    rows = ["SYS-1,The plant shall work.,A,", f"SW-1,It shall {text}.,A,", f"SW-2,It shall go.,{asil},"]
    rows += ["SW-3,It shall retry.,A,SYS-1", "SW-4,It shall wait.,A,", "SW-5,It shall log.,A,"]
    code = f"LIMIT = {limit}\n\n\n# @satisfies SW-3\ndef three(tries):\n    return tries < LIMIT\n\n\n"
    code += f"# @satisfies SW-5\ndef {name}(log, line):\n    return log.write(line{' ' * changed}).flush()\n\n\n"
    code += "# @satisfies SW-4\n" * changed + "def four():\n    return 4\n"
    return {"spec.csv": "\n".join(["ID,Text,ASIL,Parent", *rows]), "unit.py": code}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    made = Repository(tmp_path_factory.mktemp("attested") / "plant")
    made.commit("Begin", files() | {"tracegraph.toml": 'requirements = "spec.csv"\n', ".gitignore": ".tracegraph/\n"})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(made.path)
        with Project() as project:
            project.build(facts_only=True)
            with project.reviewing() as review:
                for each in ("SYS-1", "SW-1", "SW-2", "SW-3", "SW-4", "SW-5"):
                    review.attest(each, method="inspection", reference="Review 17", by="Ben")
            before = list(project.suspect())
            commit = made.commit("Change", files(changed=True))
            project.build(facts_only=True)
    return SimpleNamespace(path=made.path, before=before, commit=commit[:10])


@pytest.fixture
def project(first, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first.path, tmp_path / "plant"))
    with Project() as opened:
        yield opened


def evidence(project):
    return {requirement.id: some for requirement, some in project._report(attestations).items()}


def test_a_change_to_what_it_rests_on_makes_it_suspect(first, project):
    said = {
        name: each.suspect and each.suspect.partition(", after Ben")[0] for name, [each] in evidence(project).items()
    }
    assert (first.before, said) == (
        [],
        {
            "SYS-1": f"`LIMIT` changed from 3 to 300 in {first.commit}",
            "SW-1": f"SW-1 changed in {first.commit}",
            "SW-2": f"ASIL changed from A to D in {first.commit}",
            "SW-3": f"`LIMIT` changed from 3 to 300 in {first.commit}",
            "SW-4": "four came to implement SW-4",
            "SW-5": None,
        },
    )
    failing = [row["subject"] for row in project.check(["suspect"]).rows if row["new"]]
    assert sorted(failing) == [f"{each} -> inspection" for each in ("SW-1", "SW-2", "SW-3", "SW-4", "SYS-1")]


def test_attesting_again_clears_it_and_undo_takes_that_back(project):
    words = ["attest", "SW-3", "--method", "inspection", "--reference", "Review 18", "--by", "Chen"]
    assert CliRunner().invoke(main, words).output == "Recorded Requirement:SW-3 -> Evidence:inspection.\n"
    [record] = evidence(project)["SW-3"]
    assert (record.method, record.by, record.reference, record.suspect) == ("inspection", "Chen", "Review 18", None)
    project.undo(by="Chen")
    project.undo("SW-1", "inspection")
    found = evidence(project)
    assert (found["SW-3"][0].reference, bool(found["SW-3"][0].suspect), "SW-1" in found) == ("Review 17", True, False)


@pytest.mark.parametrize(
    ("name", "method", "reference", "fault"),
    [("SW-1", "test", "R", "no method"), ("SW-1", "analysis", " ", "is empty"), ("four", "analysis", "R", "no requi")],
)
def test_a_bad_record_is_refused(project, name, method, reference, fault):
    with pytest.raises(TracegraphError, match=fault):
        project.attest(name, method=method, reference=reference)
