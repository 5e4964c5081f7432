"""What code rests on, in each kind of language, and which edits change it."""

from functools import cache, partial

import pytest

from tracegraph.versions.dependencies import Dependencies
from tracegraph.versions.earlier import family_of
from tracegraph.versions.parts import name_in_file, parts_of

FILES = {
    "limits.h": "#define BASE 3 // units\n#define LIMIT (BASE + 1)\n#define FEATURE 2\n#define UNUSED 1\n"
    "enum mode { OFF = BASE, SLOW, FAST };\ntypedef struct { int heat; int spare; } state;\n",
    "trip.c": '#include "limits.h"\nstatic int hot(state *s) { return s->heat > LIMIT; }\n'
    "#if FEATURE > 1\nint trip(state *s, int (*hook)(void)) { return hot(s) ? SLOW : hook(); }\n#endif\n",
    "pump.py": "from rates import RATE\nTABLE = {}\nTABLE['a'] = 4\nNAME = 'x'\n\n"
    "class Pump:\n    '''Pumps.'''\n    def rate(self):\n        return RATE\n    def idle(self):\n        return 0\n\n"
    "class Fast(Pump):\n    def rate(self):\n        return 9\n\n"
    "def run(pump: Pump):\n    return pump.rate() + TABLE[NAME]\n",
    "rates.py": "try:\n    RATE = 1\nexcept OSError:\n    RATE = 2\n",
    "Valve.java": "class Valve { static final int MOST; static { MOST = 7; } int open() { return MOST; } }",
    "heat.py": "BAND = 2\nclass Heat:\n    def __init__(self, top=37, low=1):\n        self.top = top + BAND\n"
    "        self.low = low\n    def is_hot(self, t):\n        return t > self.top\n",
    "Lid.java": "class Lid { static final int WIDE = 9; int angle; int age; Lid() { this.angle = 4 * WIDE; age = 0; }"
    " int open() { return angle; } }",
    "fan.go": "package fan\nconst (\n\tLow = iota\n\tHigh\n)\nfunc Spin() int { return High }\n",
    "door.hpp": "int wait(int seconds = 30);\n",
    "door.cpp": '#include "door.hpp"\nint wait(int seconds) { return seconds; }\nint shut() { return wait(); }\n',
}
ROOTS = (
    "heat.py::Heat.is_hot",
    "Lid.java::Lid.open()",
    "trip.c::trip",
    "pump.py::run",
    "Valve.java::Valve.open()",
    "fan.go::Spin",
    "door.cpp::shut()",
)


def state_of(files, folder, family):
    found = Dependencies.of_texts({path: text for path, text in files.items() if family_of(path) == family}, folder)
    reached = [each for root in ROOTS if root in found for each in (root, *found.reach(root).dependencies)]
    return {(name_in_file(each), value) for each, value in found.hashes(reached).items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("code")


@pytest.fixture(scope="module")
def first(folder):
    return cache(partial(state_of, FILES, folder))


def test_the_search_stops_at_code_with_links_of_its_own(folder):
    reach = Dependencies.of_texts(FILES, folder).reach("trip.c::trip", {"trip.c::hot", "trip.c::trip"})
    assert reach.stops == ["trip.c::hot"]
    assert set(map(name_in_file, reach.dependencies)) == {"FEATURE", "mode.SLOW", "BASE", "state"}


def test_the_way_back_finds_all_that_rests_on_a_constant(folder):
    found = Dependencies.of_texts(FILES, folder).resting_on(["limits.h::LIMIT"])
    assert found == {"limits.h::LIMIT", "limits.h", "trip.c::hot", "trip.c::trip", "trip.c"}


@pytest.mark.parametrize(
    ("path", "old", "new", "changed"),
    [
        ("limits.h", "BASE 3", "BASE 30", {"BASE"}),
        ("limits.h", "FEATURE 2", "FEATURE 0", {"FEATURE"}),
        ("limits.h", "SLOW, FAST", "FAST, SLOW", {"mode.SLOW"}),
        ("limits.h", "int heat", "char heat", {"state.heat"}),
        ("trip.c", "FEATURE > 1", "FEATURE > 2", {"trip"}),
        ("trip.c", "> LIMIT", "> UNUSED", {"hot", "LIMIT", "UNUSED"}),
        ("pump.py", "= 4", "= 5", {"TABLE"}),
        ("pump.py", "return 9", "return 8", {"Fast.rate"}),
        ("rates.py", "RATE = 2", "RATE = 3", {"RATE"}),
        ("Valve.java", "= 7", "= 8", {"Valve", "Valve.MOST"}),
        ("heat.py", "top=37", "top=42", {"Heat.top"}),
        ("heat.py", "BAND = 2", "BAND = 3", {"BAND"}),
        ("heat.py", "low=1", "low=2", set()),
        ("Lid.java", "4 *", "5 *", {"Lid.angle"}),
        ("Lid.java", "= 9", "= 8", {"Lid.WIDE"}),
        ("Lid.java", "age = 0", "age = 1", set()),
        ("fan.go", "\tHigh", "\tMiddle\n\tHigh", {"High"}),
        ("door.hpp", "30", "3", {"wait(int)"}),
        ("limits.h", "3 // units", "  3 /* degrees */", set()),
        ("limits.h", "(BASE + 1)", "\\\n  (BASE+1)", set()),
        ("limits.h", "UNUSED 1", "UNUSED 2", set()),
        ("limits.h", "int spare;", "long spare; int more[2];", set()),
        ("limits.h", "FAST }", "FAST, FASTER, }", set()),
        ("trip.c", "static int hot", "int\nhot", set()),
        ("limits.h", "int spare;", "\n#if FEATURE\nint spare;\n#endif\n", set()),
        ("pump.py", "'", '"', set()),
        ("pump.py", "Pumps.", "It pumps.", set()),
        (
            "pump.py",
            "    def idle(self):\n        return 0\n",
            "    @property\n    def off(self): ...\n    n = 1\n",
            set(),
        ),
    ],
)
def test_an_edit_changes_just_the_parts_that_it_concerns(first, folder, path, old, new, changed):
    assert old in FILES[path]
    edited = state_of(FILES | {path: FILES[path].replace(old, new)}, folder, family_of(path))
    assert {name for name, _ in first(family_of(path)) ^ edited} == changed


@pytest.mark.parametrize(
    ("path", "one", "other", "is_same"),
    [
        ("a.c", "void f(void) { g();; return; /* end */ }", "void f(void) { g(); }", True),
        ("a.c", "void f(void) { g(); h(); return; }", "void f(void) { g(); h(); }", True),
        ("a.c", "void f(int a) { if (a) { return; } g(); }", "void f(int a) { if (a) { } g(); }", False),
        ("a.c", "void f(int a) { if (a); g(); }", "void f(int a) { if (a) g(); }", False),
        ("a.c", "int f(int a) { int *b = &a; return *b; }", "int f(int x) { int *y = &x; return *y; }", True),
        ("a.c", "int f(int a, int b) { return a - b; }", "int f(int b, int a) { return a - b; }", False),
        ("a.c", "void f(int a) { s.a = a; }", "void f(int b) { s.b = b; }", False),
        ("a.c", "int f(void) { { int a; } return a; }", "int f(void) { { int b; } return b; }", False),
        ("a.c", "int f(void) { extern int a; return a; }", "int f(void) { extern int b; return b; }", False),
        ("A.java", "class A { int f(int a) { return a; } }", "class A { int f(int b) { return b; } }", True),
        ("A.java", "class A { void f(int a) { s.a = a; } }", "class A { void f(int b) { s.b = b; } }", False),
        ("a.h", "#define N (3)\n", "#define N 3\n", True),
        ("a.h", "#define N (3 + 1)\n", "#define N 3 + 1\n", False),
        ("a.rs", "fn f() { g() }", "pub(crate) fn f() { g() }", True),
        ("a.py", "def f(a): return a", "def f(b): return b", False),
        ("a.py", "@public\ndef f(): ...", "@private\ndef f(): ...", False),
    ],
)
def test_only_what_cannot_change_behaviour_is_tidying(path, one, other, is_same):
    before, after = (list(parts_of(path, each).values())[-1].hash for each in (one, other))
    assert (before == after) == is_same
