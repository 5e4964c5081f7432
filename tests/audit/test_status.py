"""What a requirement needs and has, the faults of the trace, and the way back from the code."""

import csv
import io
import random

import pytest

from tests.repositories import Repository, write
from tracegraph import Project, TracegraphError
from tracegraph.audit.snapshot import Snapshot
from tracegraph.audit.status.statuses import Statuses
from tracegraph.graph import Graph, table_of
from tracegraph.graph.refs import Ref, end_columns

SOFTWARE = """ID,Text,Parent,Status,Type,ASIL,Verification method,Derived
SW-1,It shall cut.,SYS-1,Approved,,A,,
SW-2,It shall dim.,SYS-2,Approved,,A,,
SW-3,It shall close.,SYS-2,Approved,,A,,
SW-4,It shall dial.,SYS-1,Deleted,,A,,
SW-5,,SYS-2,Approved,,A,,
,It shall never run dry.,SYS-2,Approved,,A,,
SW-6,It shall log.,,Approved,,A,,yes
SW-7,It shall be tidy.,SYS-2,Approved,,A,"Test, Inspection",
SW-8,It shall brake.,SYS-2,Approved,,D,,
SW-9,It shall have a fuse.,SYS-2,Approved,Hardware,A,,
SW-10,The oven is white.,,Approved,Information,A,,
SW-11,It shall open.,"SYS-2, SYS-9",Approved,,A,,
SW-12,It shall ring.,SW-4,Approved,,A,,
"""
OVEN = {
    "tracegraph.toml": 'requirements = ["sys.csv", "sw.csv"]\nlinks = "links.csv"\ntests = "junit.xml"\n'
    '[[policy]]\ntype = "hardware"\nneeds = ["parent"]\n'
    '[[policy]]\nlevel = 2\nattributes = { asil = ["C", "D"] }\nneeds = ["implementation", "test", "analysis"]\n'
    '[[policy]]\ntype = "hardwire"\nneeds = "nothing"\n',
    "sys.csv": "ID,Text\nSYS-1,It shall be safe.\nSYS-2,It shall work.\n",
    "sw.csv": SOFTWARE,
    "links.csv": "requirement,function\nSW-2,oven.c::dim\nSW-3,vent.h\n",
    "vent.h": "#ifndef VENT_H\n#define VENT_H\nvoid vent(void);\n#endif\n",
    "oven.h": "/* @satisfies SW-1 */\nint cut(int t);\n/* @satisfies SW-3 */\nvoid close_valve(void);\n",
    "types.h": "#define TWICE(x) (2 * (x))\ntypedef int degrees;\n",
    "oven.c": '#include "oven.h"\nstatic int hot(int t) { return t > 40; }\nint cut(int t) { return hot(t); }\n'
    "#if 0\nint dim(void) { return 1; }\n#endif\n"
    "/* @satisfies SW-4 */\nint dial(void) { return 1; }\n/* @satisfies SW-99 */\nint typo(void) { return 1; }\n",
    "stubs/oven_stubs.c": "void close_valve(void) {}\n",
    "log.py": "import limits\n\n\nclass Log:\n    def __init__(self):\n        pass\n\n"
    "    # @satisfies SW-6, SW-7, SW-8, SW-11, SW-12\n    def add(self):\n        return self._line()\n\n"
    "    def _line(self):\n        pass\n\n    def erase(self):\n        pass\n\n\n# SW-8 is fast.\n# SW-7 too.\n",
    "limits.py": "MOST = 3\n",
    "stray.py": "def one(): ...\ndef two(): ...\n",
    "tests/conftest.py": "def oven(): ...\n",
    "tests/test_log.py": "from log import Log\n\n\n# @verifies SW-1, SW-6, SW-7, SW-8, SW-11, SW-12\n"
    "def test_log():\n    Log().erase()\n",
    "tests/test_stray.py": "def test_stray(): ...\n",
    "junit.xml": '<testsuite timestamp="2024-01-01T02:00:00Z"><testcase classname="tests.test_log" name="test_log"/>'
    "</testsuite>",
}


def opened(folder, files, monkeypatch):
    repository = Repository(folder)
    repository.commit("Begin", files)
    monkeypatch.chdir(folder)
    project = Project(folder / ".tracegraph", "oven")
    project.build(facts_only=True)
    return project


@pytest.fixture(scope="module")
def oven(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, opened(tmp_path_factory.mktemp("oven"), OVEN, patch) as project:
        yield project


@pytest.fixture(scope="module")
def rows(oven):
    return {row["id"]: row for row in oven.coverage()}


@pytest.fixture(scope="module")
def findings(oven):
    return oven.check().rows


def test_needs_come_from_the_source_and_from_the_policy(rows, findings):
    found = {name: (row["status"], *row["gaps"]) for name, row in rows.items()}
    assert [found[name] for name in ("SYS-1", "SW-1", "SW-6", "SW-9")] == [("covered",)] * 4
    assert (found["SW-4"], found["SW-10"], rows["SW-4"]["reason"]) == (
        ("exempt",),
        ("exempt",),
        "Its status is Deleted.",
    )
    assert rows["SW-7"]["reasons"] == ["It is to be verified by inspection, and none is recorded."]
    assert (found["SW-8"], rows["SW-8"]["needs"]) == (("gap", "unverified"), ["implementation", "test", "analysis"])
    assert (rows["SW-9"]["implemented"], rows["SW-9"]["verified"]) == ("not needed", "not needed")
    assert found["SW-12"] == ("gap", "untraced")
    assert [row["level"] for row in findings if row["subject"].startswith("[[policy]]")] == ["note"]


def test_dead_code_and_a_bare_prototype_implement_nothing(rows):
    assert [rows[name]["implemented"] for name in ("SW-1", "SW-2", "SW-3")] == ["yes", "no", "no"]
    assert "oven.c::dim is dead code." in rows["SW-2"]["reasons"][0]
    assert rows["SW-3"]["reasons"][0].count("is declared and never defined.") == 2


def test_broken_links_losses_and_empty_requirements_fail_at_their_own_line(oven, rows, findings):
    faults = (row for row in findings if row["new"] and row["rule"] in ("broken-link", "unread", "empty"))
    assert sorted((row["path"], row["line"], row["rule"], row["subject"]) for row in faults) == [
        ("oven.c", 9, "broken-link", "SW-99"),
        ("sw.csv", 6, "empty", "SW-5"),
        ("sw.csv", 7, "unread", "It shall never run dry."),
        ("sw.csv", 13, "broken-link", "SYS-9"),
    ]
    assert rows["SW-11"]["gaps"] == ["broken-link"]
    matrix = oven.matrix()
    flat = csv.DictReader(io.StringIO(matrix.content("csv").decode()))
    assert [row["target"] for row in flat if not row["requirement"]] == ["oven.c:9", "sw.csv:7", "sw.csv:13"]
    assert all(words in matrix.html() for words in ("It shall never run dry.", "ASIL: D", "2024-01-01 02:00"))


def test_check_and_the_matrix_agree_with_coverage(oven, rows, findings):
    gaps = {(name, gap) for name, row in rows.items() if row["label"] == "Requirement" for gap in row["gaps"]}
    named = {(row["subject"], row["rule"]) for row in findings if row["new"] and row["subject"].startswith("S")}
    assert gaps ^ named == {("SW-11", "broken-link"), ("SYS-9", "broken-link"), ("SW-99", "broken-link")}
    for row in (row for row in oven.matrix().rows if row["requirement"]):
        assert all(row[name] == rows[row["requirement"]][name] for name in ("status", "gaps", "verified", "reasons"))


def test_the_way_back_is_by_function_and_a_files_old_entry_accepts_its_functions(oven, rows, findings, tmp_path):
    untraced = {row["subject"] for row in findings if row["rule"] == "untraced"}
    assert untraced == {
        *("SW-12", "oven.c::dial", "oven.c::typo", "log.py::Log.erase", "stray.py", "tests/test_stray.py")
    }
    assert {rows[name]["status"] for name in ("types.h", "stubs/oven_stubs.c", "tests/conftest.py", "limits.py")} == {
        "exempt"
    }
    write(tmp_path, {"old.json": '{"format": 1, "findings": ["untraced oven.c"]}'})
    checked = oven.check(["untraced"], baseline=tmp_path / "old.json")
    assert {row["subject"] for row in checked.rows if not row["new"]} == {"oven.c::dial", "oven.c::typo"}
    assert checked.settled == []


def test_a_guess_is_a_note_that_is_dismissed_by_itself(oven, findings):
    first, second = (row for row in findings if row["level"] == "note" and row["path"] == "log.py")
    oven.dismiss(first["group"], by="Ada")
    assert [row for row in oven.check(["unread"]).rows if row["path"] == "log.py"] == [second]


def test_a_doubt_below_leaves_no_requirement_above_it_green(incubator):
    incubator.project.confirm("SW-5", "export_csv")
    incubator.edit("spec/software.csv", "as CSV", "as JSON")
    incubator.edit("incubator/thermostat.py", "0.3", "0.4")
    incubator.build()
    rows = {row["id"]: row for row in incubator.project.coverage()}
    assert [rows[name]["gaps"] for name in ("SW-5", "SYS-3", "SW-1")] == [["suspect"], ["suspect"], ["stale"]]
    assert "stale" in rows["SYS-1"]["gaps"]


def test_a_record_meets_the_need_of_its_own_method_only(incubator):
    policy = '[[policy]]\nlevel = 2\nneeds = ["analysis"]\n[[rules]]'
    incubator.project.attest("SW-4", method="inspection", reference="IR-1")
    verified = [next(row["verified"] for row in incubator.project.coverage() if row["id"] == "SW-4")]
    incubator.edit("tracegraph.toml", "[[rules]]", policy)
    incubator.project.attest("SW-1", method="analysis", reference="AR-1")
    rows = {row["requirement"]: row for row in incubator.project.matrix().rows}
    assert [*verified, rows["SW-4"]["verified"], rows["SW-1"]["status"]] == ["passed", "no test", "covered"]
    assert (rows["SW-1"]["target_label"], rows["SW-1"]["target"]) == ("Analysis", "AR-1")
    incubator.edit("tracegraph.toml", "level = 2", 'level = "two"')
    with pytest.raises(TracegraphError, match=r"\[\[policy\]\] 1: 'level' must be a number"):
        incubator.project.coverage()


ITEMS = {
    "feat~oven~1": "Needs: req",
    "req~heat~1": "Covers:\n* feat~oven~1\n\nNeeds: impl, utest, itest",
    "req~both~1": "Needs: utest, itest",
    "req~leaf~1": "",
    "req~odd~1": "Needs: impl",
    "req~old~2": "Needs: impl",
    "req~met~1": "Needs: dsn",
    "req~unmet~1": "Needs: dsn",
    "req~passed~1": "Needs: arch",
    "req~told~1": "Needs: doc",
    "req~gone~1": "Needs: impl",
}
TAGS = (
    *("impl->req~heat~1", "utest->req~heat~1", "utest->req~both~1] [itest->req~both~1"),
    *("impl->req~odd~1", "utest->req~odd~1", "impl->req~old~1", "impl->req~old~2", "impl->arch~passed~1"),
    *("dsn->req~met~1>>impl", "impl->dsn~met~0", "dsn->req~unmet~1>>impl,utest", "impl->dsn~unmet~0"),
)


def test_openfasttraces_items_get_that_tools_verdict(tmp_path, monkeypatch):
    spec = "".join(f"# Item\n`{name}`\n\nIt works.\n\n{rest}\n\n" for name, rest in ITEMS.items())
    files = {
        "tracegraph.toml": 'requirements = "spec.md"',
        "spec.md": spec.replace("`req~gone~1`\n", "`req~gone~1`\nStatus: rejected\n")
        + "# Rest\narch --> impl : req~passed~1\n"
        + "# Twice\n`req~twice~1`\n\nIt works.\n\n" * 2,
        "guide.md": "# Use\n<!-- [doc->req~told~1] -->\nTurn it on.\n",
        "oven.py": "".join(f"# [{tag}]\ndef step_{number}(): ...\n" for number, tag in enumerate(TAGS)),
    }
    with opened(tmp_path, files, monkeypatch) as project:
        project.confirm("req~both~1", "step_2", by="Ada")
        assert {row["id"]: row["gaps"] for row in project.coverage() if row["gaps"]} == {
            **{name: ["unverified"] for name in ("feat~oven~1", "req~heat~1", "req~unmet~1")},
            **{name: ["broken-link"] for name in ("req~odd~1", "req~old~2")},
            "req~twice~1": ["unread"],
            "oven.py": ["untraced"],
        }
        assert [row["level"] for row in project.check(["unverified"]).rows if row["subject"] == "tests"] == ["note"]
        write(tmp_path, {"guide.md": "# Use\nTurn it on.\n"})
        with pytest.raises(TracegraphError, match=r"guide\.md"):
            project.check()


def test_doorstops_test_documents_and_headings_fail_no_clean_project(tmp_path, monkeypatch):
    item = "active: true\nnormative: true\ntext: It shall work.\n"
    files = {
        "tracegraph.toml": 'requirements = "reqs"\ntests = "junit.xml"',
        "reqs/.doorstop.yml": "settings: {prefix: REQ}",
        "reqs/REQ001.yml": f"{item}references: [{{path: brake.py}}]\nref: BRAKE_DRAWING",
        "reqs/REQ002.yml": item.replace("normative: true", "normative: false"),
        "reqs/low/.doorstop.yml": "settings: {prefix: LOW, parent: REQ}",
        "reqs/low/LOW001.yml": f"{item}links: [REQ001, REQ002]\nref: test_brake",
        "brake.py": "def brake(): ...\n",
        "drawings.dat": "BRAKE_DRAWING",
        "tests/test_b.py": "def test_brake(): ...\n",
        "junit.xml": '<testsuite><testcase classname="tests.test_b" name="test_brake"/></testsuite>',
    }
    with opened(tmp_path, files, monkeypatch) as project:
        assert [row["entries"] for row in project.check().rows if row["new"]] == []
        write(tmp_path, {"reqs/REQ002.yml": item.replace("active: true", "active: false")})
        project.build(facts_only=True)
        assert [row["subject"] for row in project.check(["broken-link"]).rows] == ["REQ002"]


@pytest.mark.parametrize("seed", range(5))
def test_a_requirement_is_implemented_only_if_all_below_it_is_in_any_graph(seed, tmp_path):
    chance, names = random.Random(seed), [Ref.of("Requirement", f"R-{number}") for number in range(40)]
    below = {each: chance.sample([x for x in names if x != each], chance.choice((0, 0, 1, 2))) for each in names}
    coded, code = set(chance.sample(names, 32)), Ref.of("CodeElement", "a.py")
    pairs = [(each, other) for each in names for other in [*below[each], *[code] * (each in coded)]]
    links = [end_columns(*pair) | {"origin": "declared", "kind": "implements"} for pair in pairs]
    items = table_of("Requirement", [{"id": each.id, "text": "It shall."} for each in names])
    graph = Graph({"Requirement": items, "TRACES": table_of("TRACES", links)})
    done = set()
    for _ in names:
        done |= {each for each in names if (below[each] or each in coded) and done.issuperset(below[each])}
    verdicts = Statuses(Snapshot(None, "any", graph, tmp_path)).verdicts.of
    assert {each for each in names if verdicts[each].implemented == "yes"} == done
