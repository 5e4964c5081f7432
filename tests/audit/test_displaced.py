"""A marker that loses its definition makes a suspect link. Each case has a file and a requirement of its own."""

import pytest

from tests.audit.test_declared import built
from tests.repositories import Repository, write

FORMS = {
    "py": ("{}", "# @satisfies {}\n", "def {0}(x):\n    return x + {1}_gain * {1}_bias\n\n"),
    "c": ("{}", "/* @satisfies {} */\n", "static int\n{0}(int x) {{ return x + {1}_gain * {1}_bias; }}\n\n"),
    "java": ("class U {{\n{}}}\n", "// @satisfies {}\n", "int {0}() {{ return x + {1}_gain * {1}_bias; }}\n\n"),
    "js": ("{}", "// @satisfies {}\n", "function {0}(x) {{ return x + {1}_gain * {1}_bias; }}\n\n"),
    "go": ("package u\n\n{}", "// @satisfies {}\n", "func {0}(x int) int {{ return x + {1}_gain * {1}_bias }}\n\n"),
    "rs": ("{}", "// @satisfies {}\n", "fn {0}(x: i32) -> i32 {{ x + {1}_gain * {1}_bias }}\n\n"),
    "cs": ("class U {{\n{}}}\n", "// @satisfies {}\n", "int {0}() {{ return x + {1}_gain * {1}_bias; }}\n\n"),
}
# Each version lists a file's parts: `@` is the marker, `_` a blank line, and `z=a` is `z` with the body of `a`.
# The last version is not committed. Then comes what the suspect link leads to, if there is one.
CASES = {
    "deleted": ("p @ a b", "p @ _ b", "p @ _ b c", "the whole file"),
    "next": ("p @ a b", "p @ b", "p @ b", "b"),
    "inserted": ("p @ a b", "p @ n a b", "p @ n a b", "n"),
    "uncommitted": ("p @ a b", "p @ a b", "p @ n a b", "n"),
    "carried off": ("p @ a b", "p @ b a", "p @ b a", "b"),
    "renamed later": ("p @ a b", "p @ b", "p @ z=b", "z"),
    "renamed too": ("p @ a b", "p @ n z=a b", "p @ n z=a b", "n"),
    "next renamed": ("p @ a b", "p @ z=b", "p @ z=b", "z"),
    "file renamed": ("p @ a b", "p @ b", "p @ b", "b"),
    "put back": ("p @ a b", "p @ n a b", "p n @ a b", None),
    "restored": ("p @ a b", "p @ _ b", "p @ a b c", None),
    "moved on": ("p @ a b c", "p @ b c", "p b @ c", None),
    "moved down": ("p @ a b", "p a @ b", "p a @ b", None),
    "moved up": ("p @ a b", "@ p a b", "@ p a b", None),
    "moved along": ("p @ a b", "p b @ a", "@ a p b", None),
    "renamed": ("p @ a b", "p @ z=a b", "p @ y b", None),
    "wrapped": ("p @ a b", "p @ z=a a=n b", "p @ z=a a=n b", None),
    "both marked": ("p @ a b", "p @ n @ a b", "p @ @ a b", None),
}
FILES = [
    *((case, "py") for case in CASES),
    *((case, form) for form in FORMS if form != "py" for case in ("next", "inserted", "renamed")),
]


def version(number):
    files = {}
    for index, (case, form) in enumerate(FILES):
        whole, marker, definition = FORMS[form]
        signs = {"@": marker.format(f"SW-{index}"), "_": "\n"}
        parts = (signs.get(each) or definition.format(each[0], each[-1]) for each in CASES[case][number].split())
        path = f"unit{index}.{form}"
        if case == "file renamed" and number:
            files[path], path = None, f"other.{form}"
        files[path] = whole.format("".join(parts))
    return files


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    made = Repository(tmp_path_factory.mktemp("displaced") / "plant")
    spec = "ID,Text\n" + "".join(f"SW-{index},It shall do step {index}.\n" for index in range(len(FILES)))
    made.commit("Begin", version(0) | {"spec.csv": spec, "tracegraph.toml": 'requirements = "spec.csv"\n'})
    commit = made.commit("Edit", version(1))
    write(made.path, {path: text for path, text in version(2).items() if text})
    with pytest.MonkeyPatch.context() as patch, built(made.path, patch) as project:
        project.confirm(f"SW-{FILES.index(('next', 'go'))}", f"unit{FILES.index(('next', 'go'))}.go::b")
        rows = project.check(["suspect"]).rows
    return commit, {FILES[int(row["subject"].split()[0][3:])]: row["message"] for row in rows if row["new"]}


def test_a_marker_that_loses_its_definition_is_suspect_until_it_is_moved_or_confirmed(found):
    marked = {file: message.partition("now marks ")[2].partition(". ")[0] for file, message in found[1].items()}
    expected = {file: CASES[file[0]][3] for file in FILES if CASES[file[0]][3] and file != ("next", "go")}
    assert {file: name.removeprefix("U.").removesuffix("()") for file, name in marked.items()} == expected


def test_the_message_names_the_definition_and_the_commit(found):
    commit, messages = found
    assert messages["deleted", "py"].startswith(f"The marker stood on a, which was removed in {commit[:10]}.")
    assert messages["uncommitted", "py"].startswith(
        "The marker stood on a, and was parted from it in the working tree."
    )
