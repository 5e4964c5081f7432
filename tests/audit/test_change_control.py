"""A confirmed link watches what it rests on, and nothing else."""

import json
import re
import shutil

import pytest

from tests.repositories import Repository, write
from tracegraph import Project
from tracegraph.audit.suspect import unwatched
from tracegraph.decisions.file import FILE_NAME

SPEC = "ID,Text,ASIL,Last Modified On\nR-1,The unit shall trip.,A,Monday\nR-2,The fan shall spin.,B,Monday\n"
HOT = "static int hot(int t) { return t > LIMIT; }\n"
FILES = {
    "tracegraph.toml": 'requirements = "r.csv"\n',
    ".gitignore": ".tracegraph\n",
    "r.csv": SPEC,
    "limits.h": "#define LIMIT 3\n#define SPEED 10\n#define SPARE 1\n#define HAS_TRIP 1\n",
    "trip.c": f'#include "limits.h"\n{HOT}#if HAS_TRIP\nint trip(int t) {{ return hot(t) + spin() + GAIN; }}\n#endif\n',
    "fan.c": '#include "limits.h"\nint spin(void) { return SPEED; }\nint poll(int (*read)(void)) { return read(); }\n',
}


class Unit(Repository):
    def __init__(self, path):
        super().__init__(path)
        self.project = Project(str(path / ".tracegraph"), "unit")

    def build(self):
        self.project.build(self.path, facts_only=True)

    def change(self, path, old, new):
        text = (self.path / path).read_text()
        assert old in text
        return self.commit(f"Change {path}", {path: text.replace(old, new)})[:10]

    def confirm(self, *pairs):
        with self.project.reviewing() as review:
            for pair in pairs:
                review.confirm(*pair, by="Ada")

    def suspects(self):
        self.build()
        rows = self.project.suspect(origins=["confirmed"])
        return sorted(f"{row['source']}: {row['message'].partition(', after')[0]}" for row in rows)

    def as_first_release(self, **changes):
        path = self.path / FILE_NAME
        lines = (json.loads(line) | {"rests_on": None, "reader": 0} | changes for line in path.read_text().splitlines())
        path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    made = Unit(tmp_path_factory.mktemp("unit"))
    made.commit("Begin", FILES)
    made.build()
    made.confirm(("R-1", "trip"))
    return made


@pytest.fixture
def unit(first, tmp_path, monkeypatch):
    """R-1 is confirmed on `trip`, which reaches `hot` and `spin`."""
    monkeypatch.chdir(shutil.copytree(first.path, tmp_path / "unit"))
    made = Unit(tmp_path / "unit")
    made.time = first.time
    return made


@pytest.mark.parametrize("is_old", [False, True], ids=["recorded", "first release"])
def test_a_change_to_a_constant_a_helper_or_an_attribute_is_named_with_its_commit(unit, is_old):
    if is_old:
        unit.as_first_release()
    held = (unit.path / FILE_NAME).read_text()
    limit = unit.change("limits.h", "LIMIT 3", "LIMIT 300")
    helper, level = unit.change("trip.c", "t > LIMIT", "t >= LIMIT"), unit.change("r.csv", ",A,", ",D,")
    unit.change("limits.h", "SPARE 1", "SPARE 2")
    assert unit.suspects() == [
        f"R-1: ASIL changed from A to D in {level}",
        f"R-1: `LIMIT` changed from 3 to 300 in {limit}",
        f"R-1: `hot` changed in {helper}",
    ]
    assert (unit.path / FILE_NAME).read_text() == held
    unit.confirm(("R-1", "trip"))
    assert list(unit.project.suspect()) == []


def test_layout_comments_moves_and_bookkeeping_raise_nothing(unit):
    unit.change("r.csv", "Monday", "Friday")
    unit.change("limits.h", "LIMIT 3", "LIMIT   3 /* degrees */")
    moved = '#include "limits.h"\nint\nhot(int t)\n{\n    return (t > LIMIT); // Too hot\n}\n'
    unit.commit("Move", {"trip.c": FILES["trip.c"].replace(HOT, ""), "heat.c": moved})
    unit.git("mv", "fan.c", "blower.c")
    assert unit.suspects() == []
    culprit = unit.change("heat.c", "t > LIMIT", "t < LIMIT")
    assert unit.suspects() == [f"R-1: `hot` changed in {culprit}"]


def test_renames_raise_nothing_but_another_constant_does(unit):
    unit.change("fan.c", "int spin", "// @satisfies R-2\nint spin")
    unit.build()
    unit.confirm(("R-1", "trip"))
    names = {"LIMIT": "MOST", "hot": "is_hot", "t": "heat", "spin": "turn"}
    code = {path: (unit.path / path).read_text() for path in ("limits.h", "trip.c", "fan.c")}
    unit.commit(
        "Rename", {path: re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text) for path, text in code.items()}
    )
    assert unit.suspects() == []
    unit.change("trip.c", "> MOST", "> SPEED")
    assert len(unit.suspects()) == 1
    edit = unit.change("trip.c", "+ GAIN", "- GAIN")
    assert f"R-1: trip changed in {edit}" in unit.suspects()


def test_a_variable_may_get_a_new_name_but_not_give_way_to_another(unit):
    code = "struct S { int good; int bad; };\nstruct S s;\nvoid count(void) { s.good++; }\n"
    unit.commit("Add", {"count.c": code})
    unit.build()
    unit.confirm(("R-2", "count.c::count"))
    unit.change("count.c", "good", "valid")
    assert unit.suspects() == []
    unit.commit("Merge", {"count.c": code.replace("int good; ", "").replace("good", "bad")})
    assert [each.partition(" in ")[0] for each in unit.suspects()] == ["R-2: count changed"]


def test_dead_code_and_new_or_lost_dependencies_are_changes(unit):
    added = unit.change("limits.h", "#define SPARE 1", "#define GAIN 2")
    removed = unit.change("limits.h", "#define SPEED 10\n", "")
    assert unit.suspects() == [f"R-1: `GAIN` became a dependency in {added}", f"R-1: `SPEED` was removed in {removed}"]
    dead = unit.change("trip.c", "#if HAS_TRIP", "#if 0")
    assert unit.suspects() == [f"R-1: `trip` became dead code in {dead}"]


@pytest.mark.parametrize("is_old", [False, True], ids=["recorded", "first release"])
def test_a_helper_that_gets_its_own_link_answers_for_later_changes(unit, is_old):
    unit.confirm(("R-2", "spin"))
    if is_old:
        unit.as_first_release()
    culprit = unit.change("limits.h", "SPEED 10", "SPEED 20")
    assert unit.suspects() == [f"R-2: `SPEED` changed from 10 to 20 in {culprit}"]
    unit.confirm(("R-2", "spin"))
    assert list(unit.project.suspect()) == []


def test_a_link_that_is_added_after_a_change_does_not_hide_it(unit):
    culprit = unit.change("limits.h", "SPEED 10", "SPEED 20")
    unit.change("fan.c", "int spin", "// @satisfies R-2\nint spin")
    assert unit.suspects() == [f"R-1: `SPEED` changed from 10 to 20 in {culprit}"]
    unit.confirm(("R-2", "spin"))
    assert [row["source"] for row in unit.project.suspect()] == ["R-1"]


def test_a_helper_that_loses_its_link_is_watched_again(unit):
    unit.change("fan.c", "int spin", "// @satisfies R-2\nint spin")
    unit.build()
    unit.confirm(("R-1", "trip"))
    unit.change("fan.c", "// @satisfies R-2\n", "")
    assert unit.suspects() == []
    culprit = unit.change("limits.h", "SPEED 10", "SPEED 20")
    assert unit.suspects() == [f"R-1: `SPEED` changed from 10 to 20 in {culprit}"]
    path = unit.path / FILE_NAME
    path.write_text(path.read_text().replace(json.loads(path.read_text().splitlines()[-1])["commit"], "1" * 40))
    [row] = unit.project.suspect()
    assert "`spin` has lost its own links" in row["message"]


def test_a_graph_behind_the_checkout_signs_only_what_it_shows(unit):
    built, culprit = unit.git("rev-parse", "HEAD"), unit.change("limits.h", "SPEED 10", "SPEED 20")
    assert unit.project.confirm("R-2", "spin").commit == built
    assert unit.suspects() == [f"R-2: `SPEED` changed from 10 to 20 in {culprit}"]


def test_what_cannot_be_watched_is_said(unit):
    unit.as_first_release(commit="1" * 40)
    unit.confirm(("R-2", "poll"))
    with unit.project.reviewing() as review:
        said = {source.id: sentences for (source, _), sentences in unwatched(review.snapshot).items()}
    assert "dependencies are unwatched" in said["R-1"][0] and "1111111111 is not in this clone" in said["R-1"][0]
    assert said["R-2"] == ["Calls that could not be followed, and so are not watched: `read` in poll."]


def test_a_record_is_bounded_and_written_once_and_still_watches_the_farthest_constant(unit):
    chain = "".join(f"#define N{n} (N{n + 1} + 1)\n" for n in range(400))
    unit.commit(
        "Add", {"far.c": f"#define N400 1\n{chain}int far(void) {{ return N0; }}\nint near(void) {{ return far(); }}\n"}
    )
    unit.build()
    unit.confirm(("R-1", "far.c::near"), ("R-2", "far.c::far"))
    held = (unit.path / FILE_NAME).read_text()
    unit.confirm(("R-1", "far.c::near"), ("R-2", "far.c::far"))
    assert (unit.path / FILE_NAME).read_text() == held and len(held.splitlines()[-1]) < 3000
    culprit = unit.change("far.c", "N400 1", "N400 2")
    assert unit.suspects() == [f"R-2: `N400` changed from 1 to 2 in {culprit}"]


def test_the_command_shows_each_cause_once_with_its_diff_and_no_secret(unit, run):
    unit.confirm(("R-2", "trip"))
    token = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    write(unit.path, {"limits.h": FILES["limits.h"].replace("LIMIT 3", f'LIMIT "{token}"')})
    unit.build()
    graph = (str(unit.path / ".tracegraph"), "unit")
    shown = run("suspect", "--group-by", "cause", "--origin", "confirmed", graph=graph).output
    assert shown.startswith("limits.h::LIMIT\n  R-1 -> trip.c::trip: `LIMIT` changed from 3 to ")
    assert shown.count("    -#define LIMIT 3\n    +#define LIMIT ") == 1 and token not in shown
    assert "No link is suspect" in run("suspect", "--rule", "removed", graph=graph).output
