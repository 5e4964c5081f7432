import csv
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.repositories import write
from tracegraph import TracegraphError
from tracegraph.loaders.requirements import load_requirements
from tracegraph.loaders.requirements.items import ReadContext

EXPECTED = [("007", "Open the door, slowly."), ("1.10", "Close it.")]


def read(path, *columns, context=None):
    return load_requirements(path, context=context).select(columns or ("id", "text")).rows()


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n007,"Open the door, slowly."\n1.10,Close it.',
        "Door spec\r\n\r\nRequirement ID;STATEMENT\r\n007;Open the door, slowly.\r\n;\r\n1.10;Close it.\r\n",
        '```csv\nid,text\n007,"Open\xa0the door, slowly."\n1.10,Close it.\nTotal: 2\n```',
        "UID\tDescription\n007\tOpen the door, slowly.\n1.10\t<p>Close <b>it</b>.</p>".encode("utf-16"),
        'Custom field (Requirement ID),Text,Text\n007,,"Open the door, slowly."\n1.10,Close it.,',
        '\ufeffid,text\n007,"Open the door, slowly."\n\ufeff"text",owner,id\nClose it.,Ada,1.10\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert read(write(tmp_path, {"r.csv": content}) / "r.csv") == EXPECTED


@given(st.lists(st.text('ab ,;"\n|', min_size=1).map(str.strip), min_size=1), st.sampled_from(",;\t|"))
def test_any_text_survives_any_separator(tmp_path_factory, texts, separator):
    rows, content = [(f"R{number}", text) for number, text in enumerate(texts)], io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("id", "text"), *rows])
    assert read(write(tmp_path_factory.getbasetemp(), {"any.csv": content.getvalue()}) / "any.csv") == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2", "no header row with the columns id and text"),
        ("id,text\nR1,one\nR1,two", "line 3: R1 differs from the one at .*line 2"),
        ("id,text\nR1,one, two", "line 2: 3 cells under 2 columns"),
        ('id,text\nR1,"one\nR2,two', "line 2: a quote opens here and never closes"),
        ("id,text\n", "holds no requirement"),
    ],
)
def test_bad_tables_name_the_place(tmp_path, content, message):
    with pytest.raises(TracegraphError, match=message):
        read(write(tmp_path, {"r.csv": content}) / "r.csv")


@pytest.mark.parametrize("text", ["Keep a < b and List<T>.", "Drop a lone </p>.", "Show `<b>x</b>` as it is."])
def test_text_about_markup_stays(tmp_path, text):
    assert read(write(tmp_path, {"r.csv": f"id,text\nR1,{text}"}) / "r.csv") == [("R1", text)]


@pytest.mark.parametrize(
    ("text", "encoding"), [("Café crème", "cp1252"), ("Система должна остановиться", "cp1251"), ("f~{a~}", "ascii")]
)
def test_short_files_in_other_encodings(tmp_path, text, encoding):
    assert read(write(tmp_path, {"r.csv": f"id,text\nR1,{text}".encode(encoding)}) / "r.csv") == [("R1", text)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Test Case ID,Requirement ID,Steps\nT1,R1,Go.", ("T1", "test case", ["parent R1"])),
        ("Requirement ID,Text,Test Case ID\nR1,Go.,T1", ("R1", None, ["child T1"])),
    ],
)
def test_the_left_of_two_ids_is_the_rows_own(tmp_path, content, expected):
    assert read(write(tmp_path, {"r.csv": content}) / "r.csv", "id", "type", "links") == [expected]


def test_columns_named_in_the_settings_win(ingested):
    files = {"r.csv": "ID,Nr,Wortlaut\n1,R-1,Auf", "tracegraph.toml": '[columns]\nid = "Nr"\ntext = "Wortlaut"'}
    graph, _ = ingested(files, "requirements r.csv")
    assert graph["Requirement"].select("id", "text").rows() == [("R-1", "Auf")]
    with pytest.raises(TracegraphError, match="no field 'txt'"):
        ingested({"tracegraph.toml": '[columns]\ntxt = "Wortlaut"'}, "requirements r.csv")


def test_workbooks_keep_ids_join_merged_rows_and_report_other_sheets(workbook):
    rows = [["Spec"], ["ID", "Type", "Text"], [12, "Safety", "Stop."], ["", "", "Then wait."], ["007", "", "Go."]]
    context = ReadContext()
    path = workbook(merges=["A3:A4", "B3:B5"], Cover=[["Version 2"]], Spec=rows)
    assert read(path, "id", "type", "text", context=context) == [
        ("12", "Safety", "Stop.\nThen wait."),
        ("007", "Safety", "Go."),
    ]
    assert context.skipped.notes() == ["Sheets without the needed columns: 1 (Cover in book.xlsx)"]


def test_a_stray_cell_in_the_far_corner_is_refused(workbook):
    path = workbook(Spec=[["id", "text", *[None] * 5000, "x"], *[[]] * 100_000, ["R1", "Stop."]])
    with pytest.raises(TracegraphError, match="over the limit of 20,000,000 cells"):
        read(path)


def test_an_archive_that_expands_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("tracegraph.loaders.formats.containers.SOURCE_MEGABYTES", 1)
    with zipfile.ZipFile(tmp_path / "r.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2 << 20))
    with pytest.raises(TracegraphError, match="expands past the limit of 1 MB"):
        read(tmp_path / "r.xlsx")


def test_another_kind_of_archive_is_no_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "r.xlsx", "w") as archive:
        archive.writestr("content.xml", "<table/>")
    with pytest.raises(TracegraphError, match="no Excel workbook"):
        read(tmp_path / "r.xlsx")


def test_a_folder_has_a_requirement_in_each_file(tmp_path):
    write(tmp_path, {"UC1.txt": "Open it.\r\n", "more/UC2.md": "# Closing\n\nClose *it*.", "logo.png": b"\x89PNG"})
    assert read(tmp_path, "id", "title", "text") == [("UC1", "", "Open it."), ("UC2", "Closing", "Close it.")]
