import csv
import io
import shutil
import zipfile
from hashlib import sha256

import pytest
from playwright.sync_api import sync_playwright
from python_calamine import CalamineWorkbook

from tests.audit.conftest import Incubator
from tracegraph import TracegraphError

FORMS = ("html", "xlsx", "csv", "json")
AWKWARD = "=1+1 </script><img src=x onerror=document.title=1> é"


def test_predictions_stand_apart_and_the_stamp_names_the_inputs(incubator):
    incubator.project.confirm("SW-2", "incubator/sensors.py", by="Ben", reason="Read it.")
    matrix = incubator.project.matrix()
    links = [
        (r["target"], r["origin"], r["result"], r["decided_by"]) for r in matrix.rows if r["requirement"] == "SW-2"
    ]
    assert links == [
        ("incubator/sensors.py", "confirmed", None, "Ben"),
        ("tests/test_sensors.py", "declared", "passed", None),
    ]
    assert [row["target"] for row in matrix.rows if row["requirement"] == "SW-4"] == [None]
    assert matrix.predictions == [] and "redict" not in matrix.html() and "shipped models" not in matrix.stamp
    assert [row["requirement"] for row in incubator.project.matrix(predictions=True).predictions] == ["SW-3"]
    digest = sha256((incubator.path / "spec/system.csv").read_bytes()).hexdigest()
    assert matrix.stamp["requirements spec/system.csv"] == f"sha256:{digest}"
    assert [name for name in matrix.stamp if "vectors" in name or "mentions" in name] == []
    assert matrix.stamp["commit"] == incubator.git("rev-parse", "HEAD")
    assert matrix.stamp["not committed"] == "tracegraph-decisions.jsonl"


def test_the_same_input_gives_the_same_bytes_in_any_folder_and_store(stored_incubator, tmp_path, monkeypatch):
    stored_incubator.project.confirm("SW-2", "incubator/sensors.py")
    one = stored_incubator.project.matrix()
    path = shutil.copytree(stored_incubator.path, tmp_path / "clone")
    monkeypatch.chdir(path)
    clone = Incubator(path, tmp_path / "another graph", stored_incubator.graph[1])
    clone.build()
    other = clone.project.matrix()
    assert [one.content(form) == other.content(form) for form in FORMS] == [True] * len(FORMS)


def test_changes_since_an_earlier_matrix_of_any_format(incubator, run):
    incubator.project.confirm("SW-4", "door_alarm", reason=f"{AWKWARD}\n007")
    run("matrix", *(word for form in FORMS for word in ("--output", f"old.{form}")))
    assert [incubator.project.matrix(f"old.{form}").changes for form in FORMS] == [[]] * len(FORMS)
    incubator.edit("spec/software.csv", "as CSV", "as JSON")
    incubator.edit("spec/links.csv", "SW-2,tests/test_sensors.py\n", "")
    incubator.edit("incubator/thermostat.py", "0.3", "0.4")
    incubator.build()
    for form in FORMS:
        changes = {
            (r["requirement"], r["target"], r["change"]) for r in incubator.project.matrix(f"old.{form}").changes
        }
        assert changes == {
            ("SW-1", "incubator/thermostat.py", "content changed"),
            ("SW-1", "tests/test_thermostat.py", "result changed"),
            ("SW-1", None, "verified changed"),
            ("SW-1", None, "status changed"),
            ("SW-2", "tests/test_sensors.py", "link removed"),
            ("SW-2", None, "verified changed"),
            ("SYS-1", None, "verified changed"),
            ("SW-5", None, "text changed"),
            ("SYS-3", "SW-5", "content changed"),
            *(("SW-5", path, "suspect changed") for path in ("incubator/run_log.py", "tests/test_run_log.py")),
            ("SYS-3", "SW-5", "suspect changed"),
            *((name, None, "status changed") for name in ("SW-5", "SYS-3")),
        }
    assert "link removed" in run("matrix", "--since", "old.csv", "-o", "new.html").stdout
    assert "link removed" in (incubator.path / "new.html").read_text()
    with pytest.raises(TracegraphError, match="is no matrix"):
        incubator.project.matrix("spec/system.csv")
    assert "cannot be a .pdf" in run("matrix", "-o", "a.pdf", status=2).output


def test_users_text_stays_text_in_a_spreadsheet_and_in_a_browser(incubator):
    incubator.edit("spec/system.csv", "Keep a record", "=1+1")
    incubator.build()
    incubator.project.confirm("SW-4", "door_alarm", reason=AWKWARD)
    matrix = incubator.project.matrix()
    titles = [row["title"] for row in csv.DictReader(io.StringIO(matrix.content("csv").decode("utf-8-sig")))]
    assert "'=1+1" in titles
    book = matrix.content("xlsx")
    cells = (
        CalamineWorkbook.from_filelike(io.BytesIO(book))
        .get_sheet_by_name("Matrix", load_merged_cells=False)
        .to_python()
    )
    assert any(AWKWARD in row for row in cells)
    with zipfile.ZipFile(io.BytesIO(book)) as parts:
        assert not any(b"<f>" in parts.read(name) for name in parts.namelist())
    matrix.write("matrix.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto((incubator.path / "matrix.html").as_uri())
        assert AWKWARD in page.inner_text("#r-SW-4")
        assert (page.title(), len(asked)) == ("Trace matrix of incubator", 1)
        page.get_by_label("Only gaps").check()
        page.get_by_label("Filter").fill("alarm")
        assert page.locator("#requirements tbody th:visible").all_inner_texts() == ["SW-3", "SW-4"]
