"""Commands and link tables read a name alike."""

import random

import pytest

from tracegraph import TracegraphError
from tracegraph.graph import Graph, table_of
from tracegraph.graph.names import Names, find_artifact
from tracegraph.graph_schema import ARTIFACT_LABELS

BRAKE = "src/car/Brake.java"
CODE = (
    ("src/car", "package", "src.car"),
    (BRAKE, "file", BRAKE),
    (f"{BRAKE}::Brake", "class", "car.Brake"),
    (f"{BRAKE}::Brake.Brake(int)", "method", "car.Brake.Brake"),
    (f"{BRAKE}::Brake.apply()", "method", "car.Brake.apply"),
    (f"{BRAKE}::Brake.apply(int)", "method", "car.Brake.apply"),
    ("tools/lib/read", "package", "tools.lib.read"),
    ("tools/lib/read/__init__.py", "file", "tools.lib.read"),
    ("tools/öl_level.py", "file", "tools.öl_level"),
    ("tools/öl_level.py::read", "function", "tools.öl_level.read"),
)
IDS = {
    "Requirement": ["REQ007", "1.10", "old:STRAßE-1"],
    "Issue": ["12", "gh:12", "gh:340", "SHOP-1"],
    "Commit": ["abcdef0123" * 4, "abcdef0999" * 4],
    "Doc": ["a.md#one", "a.md#two", "b.md#only", "docs/b.md#other", "docs/api/c.md#deep"],
    "TestResult": ["car.BrakeTest.stops"],
}
ELEMENTS = [
    {"id": each, "kind": kind, "qualified_name": name, "path": each.partition("::")[0]} for each, kind, name in CODE
]
GRAPH = Graph(
    {label: table_of(label, [{"id": each} for each in ids]) for label, ids in IDS.items()}
    | {"CodeElement": table_of("CodeElement", ELEMENTS)}
)


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("Brake", f"{BRAKE}::Brake"),
        ("Brake.Brake(int)", f"{BRAKE}::Brake.Brake(int)"),
        ("Brake.java", BRAKE),
        (r".\src\car\Brake.java", BRAKE),
        ("Brake.java::apply(int)", f"{BRAKE}::Brake.apply(int)"),
        ("car.Brake#apply()", f"{BRAKE}::Brake.apply()"),
        ("tools.öl_level", "tools/öl_level.py"),
        ("req7", "REQ007"),
        ("1.1", "1.10"),
        ("#12", "12"),
        ("340", "gh:340"),
        ("Issue:shop-1", "SHOP-1"),
        ("ABCDEF01", "abcdef0123" * 4),
        ("b.md", "b.md#only"),
        ("c.md#deep", "docs/api/c.md#deep"),
        ("REQ-007", "REQ007"),
        ("SHOP 1", "SHOP-1"),
        ("brake.APPLY(int)", f"{BRAKE}::Brake.apply(int)"),
        ("SRC/car/brake.java", BRAKE),
        ("lib/read", "tools/lib/read"),
        ("tools.lib.read", "tools/lib/read"),
    ],
)
def test_a_command_and_a_link_table_mean_the_same(name, meant):
    assert [find_artifact(GRAPH, name).id] == [each.id for each in Names(GRAPH).find(name)] == [meant]


@pytest.mark.parametrize("name", ["Brake.apply", "abcdef0", "a.md", "read"])
def test_a_command_lists_what_an_ambiguous_name_could_be(name):
    with pytest.raises(TracegraphError, match=r"could be .*, .*Give one"):
        find_artifact(GRAPH, name)


@pytest.mark.parametrize("name", ["(" * 1_000_000, "\ud800"], ids=["long", "not text"])
def test_what_cannot_be_a_name_is_refused(name):
    with pytest.raises(TracegraphError, match=r"at most|not text"):
        find_artifact(GRAPH, name)


def test_only_a_command_may_mean_another_trackers_number():
    assert (find_artifact(GRAPH, "#340"), Names(GRAPH).find("#340")) == ("Issue:gh:340", [])


def test_reading_only_the_likely_rows_changes_no_answer():
    chance, names, answered = random.Random(0), Names(GRAPH), 0
    written = [*(each for ids in IDS.values() for each in ids), *(text for row in CODE for text in row[::2])]
    for _ in range(400):
        name = chance.choice(written)
        name = name[chance.choice([0, *(at + 1 for at, letter in enumerate(name) if letter in "/.:")]) :]
        name = chance.choice([str, str, str.upper, str.lower, lambda text: text.replace("0", ""), "{}.0".format])(name)
        expected = names.find(name, ARTIFACT_LABELS, prefix=None)
        try:
            assert [find_artifact(GRAPH, name)] == expected, name
            answered += 1
        except TracegraphError:
            assert len(expected) != 1, name
    assert answered > 100
