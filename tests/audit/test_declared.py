"""Declared links get their date from git. One history holds many cases, each with a requirement of its own."""

import io
import random
import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest
import xlsxwriter

from tests.repositories import START, Repository, write
from tracegraph import Project
from tracegraph.audit.suspect.declared.slots import Birth, Declaration, followed
from tracegraph.errors import TracegraphError

CASES = (
    *("changed", "attribute", "bookkeeping", "reverted", "rewrapped", "together", "added", "renamed", "file", "moved"),
    *("restored", "restyled", "branch", "after merge", "table", "name", "property", "report", "parent", "renumbered"),
    *("uncommitted", "code", "prototype", "split", "copied"),
)
ID = {case: f"SW-{number}" for number, case in enumerate(CASES, 1)}


class Plant(Repository):
    def __init__(self, path):
        super().__init__(path)
        self.rows = {name: [f"The unit shall do step {name[3:]} in 5 ms.", "A", "Monday", ""] for name in ID.values()}

    def spec(self, *cases, column=0, value=None):
        for case in cases:
            row = self.rows[ID[case]]
            row[column] = value or row[column].replace("5 ms", "500 ms")
        lines = (f'{name},"{text}",{",".join(rest)}\n' for name, (text, *rest) in self.rows.items())
        return {self.spec_path: "ID,Text,ASIL,Last modified,Parent\n" + "".join(lines)}

    spec_path = "old/spec.csv"


def tagged(case, name=None, style="# @satisfies {}"):
    marker = style.format(ID[case]) + "\n" if style else ""
    return f"{marker}def {name or 'run'}(speed):\n    return speed + {name or 'run'}_{ID[case][3:]}_gain\n\n\n"


def workbook(title, *rows):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet(title)
        for number, row in enumerate((("requirement", "function"), *rows)):
            sheet.write_row(number, 0, row)
    return stream.getvalue()


def report(*cases):
    def case(name, requirement):
        held = f'<properties><property name="requirement" value="{requirement}"/></properties>' if requirement else ""
        return f'<testcase classname="tests.test_unit" name="{name}">{held}</testcase>'

    return f"<testsuite>{''.join(case(*each) for each in cases)}</testsuite>"


def suspect_links(project):
    return {(row["source"], row["target"]): row for row in project.suspect(origins=["declared"])}


def built(path, monkeypatch):
    monkeypatch.chdir(path)
    project = Project()
    project.build(facts_only=True)
    return project


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    made = Plant(tmp_path_factory.mktemp("declared") / "plant")
    simple = ("changed", "attribute", "bookkeeping", "reverted", "rewrapped", "added", "renamed", "file", "restored")
    simple += ("copied",)
    files = {f"{case}.py": tagged(case) for case in (*simple, "restyled", "uncommitted", "code", "renumbered", "split")}
    tests = (
        f"def test_{ID['name'].lower().replace('-', '_')}_stops():\n    pass\n\n\ndef test_listed():\n    pass\n\n\n"
    )
    tests += f'def test_records(record_property):\n    record_property("requirement", "{ID["property"]}")\n'
    files |= {"moved.py": tagged("moved") + tagged("moved", "other", ""), "tests/test_unit.py": tests}
    files |= {"table.py": tagged("table", "listed", "") + tagged("table", "later", "")}
    files |= {
        "unit.h": f"/* @satisfies {ID['prototype']} */\nint stop(int);\n",
        "unit.c": "int stop(int x) { return x; }",
    }
    files |= {"links.xlsx": workbook("One", (ID["table"], "listed")), ".gitignore": "out/\n.tracegraph/\n"}
    files |= {"kept.xml": report(("test_listed", ID["report"]))}
    made.rows["SW-90"] = ["The child shall wait.", "A", "Monday", ID["parent"]]
    made.first = made.commit("Begin", files | made.spec())
    made.git("checkout", "--quiet", "-b", "topic")
    # This link's commit is the latest by the clock, and the oldest by its parents.
    made.commit("Link", {"branch.py": tagged("branch")}, at=START + timedelta(days=900))
    made.git("checkout", "--quiet", "main")
    made.spec("attribute", column=1, value="D")
    made.spec("bookkeeping", column=2, value="Friday")
    made.spec("rewrapped", value=made.rows[ID["rewrapped"]][0].replace(" shall ", "\n  shall "))
    changed = made.spec(*set(CASES) - {"attribute", "bookkeeping", "rewrapped", "uncommitted", "code", "after merge"})
    made.change = made.commit("Change", changed | {"together.py": tagged("together")}, at=START + timedelta(days=1))
    made.git("merge", "--quiet", "--no-ff", "-m", "Merge", "topic")
    made.merge("Merge", [("Change on a branch", made.spec("after merge"))])
    made.spec("reverted", value=made.rows[ID["reverted"]][0].replace("500 ms", "5 ms"))
    made.rows["SW-91"] = ["The second child shall hurry.", "A", "Monday", ID["parent"]]
    made.rows["SW-92"] = made.rows.pop(ID["renumbered"])
    made.spec_path = "spec/software.csv"
    files = {
        "old/spec.csv": None,
        "file.py": None,
        "lib/elsewhere.py": tagged("file"),
        "after.py": tagged("after merge"),
    }
    files |= {"added.py": tagged("added", "newer") + tagged("added"), "renamed.py": tagged("renamed", "walk")}
    files |= {
        "moved.py": tagged("moved", style="") + tagged("moved", "other"),
        "restored.py": tagged("restored", style=""),
    }
    files |= {"restyled.py": tagged("restyled", style="#  @relation({}, scope=function)")}
    files |= {"renumbered.py": tagged("renumbered", style="# @satisfies SW-92")}
    files |= {"split.py": tagged("split").replace("run(", "inner(") + tagged("split").replace("speed + ", "inner() * ")}
    files |= {"links.xlsx": workbook("Two", (ID["table"], "later"), (ID["table"], "listed"))}
    files |= {"code.py": tagged("code").replace("+", "-"), "tests/test_unit.py": tests.replace("_stops", "_halts")}
    made.commit("Rearrange", files | {"copy.py": tagged("copied")} | made.spec())
    settings = 'requirements = "spec/software.csv"\nlinks = "links.xlsx"\ntests = ["out/junit.xml", "kept.xml"]\n'
    made.commit("Restore", {"restored.py": tagged("restored"), "copied.py": None, "tracegraph.toml": settings})
    results = ((f"test_sw_{ID['name'][3:]}_halts", ""), ("test_records", ID["property"]))
    write(made.path, made.spec("uncommitted") | {"out/junit.xml": report(*results)})
    with pytest.MonkeyPatch.context() as patch, built(made.path, patch) as project:
        return SimpleNamespace(made=made, suspects=suspect_links(project))


@pytest.fixture
def copy(plant, tmp_path, monkeypatch):
    monkeypatch.chdir(path := shutil.copytree(plant.made.path, tmp_path / "plant"))
    with Project() as project:
        yield SimpleNamespace(path=path, project=project)


@pytest.mark.parametrize(
    ("case", "targets"),
    [
        ("changed", ["changed.py::run"]),
        ("attribute", ["attribute.py::run"]),
        ("uncommitted", ["uncommitted.py::run"]),
        ("added", ["added.py::run"]),
        ("renamed", ["renamed.py::walk"]),
        ("file", ["lib/elsewhere.py::run"]),
        ("moved", ["moved.py::other"]),
        ("restored", ["restored.py::run"]),
        ("restyled", ["restyled.py::run"]),
        ("split", ["split.py::inner", "split.py::run"]),
        ("copied", ["copy.py::run"]),
        ("branch", ["branch.py::run"]),
        ("prototype", ["unit.c::stop", "unit.h::stop(int)"]),
        ("table", ["table.py::listed"]),
        ("name", ["tests/test_unit.py::test_sw_16_halts"]),
        ("property", ["tests/test_unit.py::test_records"]),
        ("report", ["tests/test_unit.py::test_listed"]),
        ("parent", ["SW-90"]),
    ],
)
def test_a_link_older_than_the_change_is_suspect_however_it_moved(plant, case, targets):
    assert sorted(target for source, target in plant.suspects if source == ID[case]) == targets


@pytest.mark.parametrize("case", ["bookkeeping", "reverted", "rewrapped", "together", "after merge", "code"])
def test_a_link_to_the_present_version_is_not_suspect(plant, case):
    assert not [pair for pair in plant.suspects if ID[case] in pair]


def test_renumbering_clears_nothing(plant):
    assert ("SW-92", "renumbered.py::run") in plant.suspects


def test_the_message_names_the_change_and_both_commits(plant):
    made, row = plant.made, plant.suspects["SW-2", "attribute.py::run"]
    said = f"SW-2: ASIL changed from A to D in {made.change[:10]}, after the link was declared in {made.first[:10]}."
    assert (row["message"], row["commit"], row["diff"]) == (said, made.change, "-ASIL: A\n+ASIL: D")
    row = plant.suspects["SW-1", "changed.py::run"]
    assert row["diff"] == "-The unit shall do step 1 in 5 ms.\n+The unit shall do step 1 in 500 ms."
    assert "the text changed in the working tree" in plant.suspects[ID["uncommitted"], "uncommitted.py::run"]["message"]


def test_confirming_clears_and_undo_brings_it_back_with_or_without_the_cache(plant, copy, tmp_path, monkeypatch):
    monkeypatch.setenv("TRACEGRAPH_CACHE", str(tmp_path / "empty"))
    copy.project.confirm("SW-1", "changed.py::run")
    assert suspect_links(copy.project).keys() == plant.suspects.keys() - {("SW-1", "changed.py::run")}
    copy.project.undo()
    assert suspect_links(copy.project) == plant.suspects


def test_a_setting_watches_tagged_code(plant, copy):
    with (copy.path / "tracegraph.toml").open("a") as file:
        file.write("watch_tagged_code = true\n")
    found = suspect_links(copy.project)
    assert found.keys() - plant.suspects.keys() == {(ID["code"], "code.py::run")}
    assert "+    return speed - run_22_gain" in found[ID["code"], "code.py::run"]["diff"]


def small(path):
    made = Repository(path)
    files = {"spec.csv": "ID,Text\nSW-1,It shall stop.\n", "unit.py": tagged("changed"), ".gitignore": "own*\n"}
    made.commit("Begin", files | {"tracegraph.toml": 'requirements = "spec.csv"\n'})
    made.commit("Change", {"spec.csv": "ID,Text\nSW-1,It shall go.\n"})
    return made


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_that_cannot_tell_is_an_error(tmp_path, monkeypatch, option):
    made = small(tmp_path / "whole")
    made.git("config", "uploadpack.allowFilter", "true")
    made.git("clone", "--quiet", option, made.path.as_uri(), str(tmp_path / "part"))
    with built(tmp_path / "part", monkeypatch) as project:
        assert "suspect" in next(row["gaps"] for row in project.coverage() if row["id"] == "SW-1")
        with pytest.raises(TracegraphError, match="fetch-depth: 0"):
            project.check(["suspect"])


def test_an_untracked_or_unreadable_source_is_said_to_have_no_date(tmp_path, monkeypatch):
    made = small(tmp_path / "plant")
    settings = 'requirements = ["spec.csv", "own.csv", "late.yml"]\nlinks = "own-links.csv"\n'
    own = {"own.csv": "ID,Text,Parent\nSW-2,It shall wait.,SW-1\n", "own-links.csv": "requirement,file\nSW-1,unit.py\n"}
    made.commit("Broken", {"late.yml": "text: [It shall", "late.py": "# @satisfies SW-3\n"})
    last = made.commit("More", own | {"late.yml": "SW-3:\n  text: It shall rest.\n", "tracegraph.toml": settings})
    with built(made.path, monkeypatch) as project:
        rows = project.check(["suspect"]).rows
    assert [row["message"].partition(",")[0] for row in rows if row["level"] == "note"] == [
        "git does not track own-links.csv",
        "git does not track own.csv",
        f"The versions of late.yml before {last[:10]} cannot be read. Confirm a link to have it watched.",
    ]
    assert [row["subject"] for row in rows if row["new"]] == ["SW-1 -> unit.py::run"]


def test_a_marker_that_names_the_new_revision_is_not_suspect(tmp_path, monkeypatch):
    # These are the stamps that Doorstop 3.2 gives REQ001 with each text.
    stamps = {
        "stop": "IduNW_rsNScFwer_02IkxY7Nc6CogzLMPFmfspko0RQ=",
        "go": "sQQSZBB8l5qbV8QZwzJEm4NvSaKNOw5Yg-owDP_2dyo=",
    }

    def item(text, stamp=None):
        links = f"\n- REQ001: {stamp}" if stamp else " []"
        return f"active: true\nlinks:{links}\nnormative: true\nref: ''\ntext: |\n  {text}\n"

    def files(verb, revision, cleared):
        design = "".join(
            f"`dsn~{name}~{each}`\nIt shall {verb}.\n\nNeeds: impl\n\n" for name, each in (("a", revision), ("b", 1))
        )
        rows = "".join(f"Unit.{name},It shall {verb} {name}.,{revision}\n" for name in ("r1", "r2"))
        markers = (
            f"[impl->dsn~a~{revision}]",
            "[impl->dsn~b~1]",
            f"lobster-trace: Unit.r1@{revision}",
            "lobster-trace: Unit.r2@1",
        )
        code = "".join(f"# {marker}\ndef step_{number}():\n    pass\n\n\n" for number, marker in enumerate(markers))
        items = {
            "REQ001": item(f"It shall {verb}."),
            "TST001": item("One.", stamps[verb]),
            "TST002": item("Two.", stamps["stop"]),
        }
        items["TST003"] = item("Three.", cleared)
        held = {f"items/{name}.yml": text for name, text in items.items()}
        held["guide.md"] = "# Use\n\n<!-- [doc->dsn~b~1] -->\nPress it.\n"
        return held | {"design.md": design, "unit.py": code, "spec.csv": f"ID,Text,Revision\n{rows}"}

    made = Repository(tmp_path / "plant")
    settings = {"tracegraph.toml": 'requirements = ["design.md", "spec.csv", "items"]\n'}
    export = {"items/All.csv": "ID,Text\nTST001,An export of the first test.\n"}
    made.commit("Begin", files("stop", 1, stamps["stop"]) | settings | export)
    made.commit(
        "Change", {name: text for name, text in files("go", 2, "").items() if "TST" not in name} | dict.fromkeys(export)
    )
    made.commit("Clear", files("go", 2, "x" * 43 + "=") | {"items/TST004.yml": item("Rebased.", stamps["stop"])})
    with built(made.path, monkeypatch) as project:
        assert suspect_links(project).keys() == {
            ("dsn~b~1", "unit.py::step_1"),
            ("dsn~b~1", "guide.md#use"),
            ("Unit.r2", "unit.py::step_3"),
            *(("REQ001", f"TST00{number}") for number in (2, 3, 4)),
        }


def test_old_versions_are_read_with_their_includes_and_settings(tmp_path, monkeypatch):
    def need(number, body):
        return f".. req:: Step {number}\n   :id: REQ_{number}\n\n   {body}\n\n"

    made, code = Repository(tmp_path / "plant"), "# @satisfies REQ_{0}\ndef step_{0}():\n    pass\n\n\n"
    files = {"docs/conf.py": "extensions = ['sphinx_needs']\n", "tracegraph.toml": 'requirements = "docs"\n'}
    files |= {"docs/a.rst": need(1, "It shall go.") + need(2, "It shall wait.") + ".. include:: ../shared/part.inc\n"}
    files |= {"shared/part.inc": need(3, "It shall stop."), "docs/b.rst": "Notes on REQ_1\n"}
    made.commit("Begin", files | {"unit.py": "".join(map(code.format, (1, 2, 3)))})
    made.commit("Mention", {"docs/b.rst": "REQ_1 The unit shall be mentioned here.\n"})
    made.commit("Include", {"shared/part.inc": need(3, "It shall halt.")})
    made.commit("Extend", {"docs/c.rst": ".. needextend:: REQ_2\n   :status: rejected\n"})
    made.commit("Move", {"docs/a.rst": None, "docs/z.rst": files["docs/a.rst"]})
    with built(made.path, monkeypatch) as project:
        assert suspect_links(project).keys() == {("REQ_2", "unit.py::step_2"), ("REQ_3", "unit.py::step_3")}


@pytest.mark.parametrize("seed", range(20))
def test_renames_and_moves_never_give_a_link_a_later_date(seed):
    chance, old = random.Random(seed), frozenset([Birth("old", "first", "")])

    def declaration():
        path, name, body = (str(chance.randrange(3)) for _ in range(3))
        return Declaration("marker", f"{path}::{name}", "code", name, body, frozenset([name, body]))

    def several(count):
        found = {}
        while len(found) < count:
            each = declaration()
            found[each.end] = each
        return list(found.values())

    count = chance.randint(1, 4)
    slots = [each._replace(births=old) for each in followed([], several(count))]
    for _ in range(10):
        slots = followed(slots, several(count))
        assert all(each.births == old for each in slots)


def test_a_source_that_was_ingested_before_its_repository_is_dated(tmp_path, monkeypatch):
    monkeypatch.chdir(small(tmp_path / "plant").path)
    with Project() as project:
        project.ingest("requirements", "spec.csv")
        project.ingest("code", ".")
        assert list(suspect_links(project)) == [("SW-1", "unit.py::run")]
