import pytest

from tracegraph.loaders.code import load_code
from tracegraph.loaders.files import Folder
from tracegraph.loaders.history import load_history
from tracegraph.loaders.history.changes import changed_elements

JAVA = """\
class Queue {
    int size = 0;

    /**
     * Adds one.
     */
    @Deprecated
    void add(int item) {
        size += 1;
    }

    void add(final java.util.List<Map<A, B>> items,
             String... names)
    {
// a comment at the margin
        run(new Task() {
            public void call() {
                size += 2;
            }
        });
        size += 3;
    }
}
"""


def changes(repository):
    commits = load_history(repository.path).tables["Commit"]
    found = changed_elements(commits, load_code(Folder(repository.path)).tables["CodeElement"])
    return {sha: {t.partition("::")[2] for t in found.filter(source=sha)["target"]} - {""} for sha in commits["id"]}


def test_a_change_reaches_the_overload_and_the_inner_method_that_hold_its_lines(repository):
    one, many = "Queue.add(int)", "Queue.add(List,String[])"
    edits = {
        ("size += 1", "size += 10"): {one},
        ("    @Deprecated\n", ""): {one},
        ("size += 2", "size += 20"): {many, f"{many}.$Task.call()"},
        ("        size += 3;\n", ""): {many},
        ("Adds one", "Adds an item"): set(),
        ("size = 0", "size = -1"): set(),
        ("class Queue {\n", "class Queue {\n\tvoid clear() {\n\t\tsize = 0;\n\t}\n"): {"Queue.clear()"},
    }
    text, expected = JAVA, {repository.commit("Add", {"Queue.java": JAVA}): {one, many, f"{many}.$Task.call()"}}
    for edit, functions in edits.items():
        text = text.replace(*edit)
        expected[repository.commit("Edit", {"Queue.java": text})] = functions
    assert changes(repository) == expected


@pytest.mark.parametrize(
    ("path", "shape", "name"),
    [
        ("a.py", "class A:\n    @cache\n    async def %s(\n        self,\n    ):\n        return %d\n", "A.hit"),
        ("a.go", "func (a *A) %s() int {\n\treturn %d\n}\n", "A.hit"),
        ("a.rs", "impl<T> Show for A<T> {\n    pub(crate) fn %s() -> u8 {\n        %d\n    }\n}\n", "A.hit"),
        ("a.js", "export const %s = async (a) => {\n  return %d;\n};\n", "hit"),
        ("a.ts", "class A {\n  private %s(a: B): C {\n    if (a) {\n      go(%d);\n    }\n  }\n}\n", "A.hit"),
        ("a.c", "static int\n%s(const char *a)\n{\n#if X\nagain:\n\treturn %d;\n#endif\n}\n", "hit(char)"),
        ("a.cc", "int A::%s(int a) const {\n  B b(%d);\n}\n", "A.hit(int)"),
        ("a.cs", "class A\r\n{\r\n  int %s(int a = 1)\r\n  {\r\n    return %d;\r\n  }\r\n}\r\n", "A.hit(int)"),
    ],
)
def test_each_language_names_the_changed_function_alone(repository, path, shape, name):
    before, after = shape.replace("A", "Before") % ("first", 0), shape.replace("A", "After") % ("last", 0)
    repository.commit("Add", {path: (before + shape % ("hit", 1) + after).encode()})
    sha = repository.commit("Edit", {path: (before + shape % ("hit", 2) + after).encode()})
    assert load_history(repository.path).tables["Commit"].filter(id=sha)["definitions"].to_list() == [
        [f"{path}::{name}"]
    ]
    assert changes(repository)[sha] == {name.removesuffix("(char)")}


def test_a_change_follows_its_file_and_its_method_through_renames(repository):
    repository.commit("Add", {"Queue.java": JAVA})
    text = JAVA.replace("size += 1", "size += 10")
    edit = repository.commit("Edit", {"Queue.java": text})
    text = text.replace("add(int item)", "push(long item)")
    repository.commit("Rename the method", {"Queue.java": text})
    repository.commit("Move", {"Queue.java": None, "core/Queue.java": text})
    repository.commit("Reuse the name", {"core/Queue.java": text[:-2] + "    void add(int item) {}\n}\n"})
    assert changes(repository)[edit] == {"Queue.push(long)"}
    commit = load_history(repository.path).tables["Commit"].filter(id=edit)
    assert commit["definitions"].to_list() == [["Queue.java::Queue.add(int)"]]


def test_a_removed_function_is_named_but_its_namesake_in_another_class_is_not_linked(repository):
    kept = "class B:\n    def run(self):\n        return 2\n"
    repository.commit("Add", {"a.py": "class A:\n    def run(self):\n        pass\n" + kept})
    sha = repository.commit("Remove", {"a.py": kept})
    assert load_history(repository.path).tables["Commit"].filter(id=sha)["definitions"].to_list() == [["a.py::A.run"]]
    assert changes(repository)[sha] == set()
