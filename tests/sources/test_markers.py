from tracegraph.loaders.links.markers import without_markers

PYTHON = '''"""@relation(R-1, scope=file)"""
EXAMPLE = """
# @relation(R-9, scope=file)
"""
class Car:
    """
    @relation(R-2,
              R-3, scope=class, role=Implementation)
    """
    def stop(self):
        print("@relation(R-9)")  # Write `@relation(R-9)`.
        return 1  # @relation(R-4, scope=line)

# req-Id: R-5, R-77
@cache
def go(): ...

# @relation(R-6, scope=range_start)
def left(): ...
def right(): ...
# @relation(R-6, scope=range_end)
def back(): ...
'''
JAVA = """class Van {
    String example = "// [impl->dsn~load~1]";
    // [impl -> dsn~load~1]
    @Override
    public void load() {}

    /**
     * Doesn't drop it.
     * @satisfies R-7
     */
    void unload() {}
}"""
TEST = '@pytest.mark.requirement("R-8", "R-1")\ndef test_go(): ...'


def test_markers_link_requirements_to_what_they_mark(ingested):
    table = "id,text\ndsn~load~1,x\n" + "\n".join(f"R-{number},x" for number in range(1, 10))
    files = {"r.csv": table, "car.py": PYTHON, "Van.java": JAVA, "tests/test_car.py": TEST}
    graph, notes = ingested(files, "code .", "requirements r.csv")
    assert set(graph["TRACES"].select("source", "target", "kind").rows()) == {
        ("R-1", "car.py", "implements"),
        ("R-2", "car.py::Car", "implements"),
        ("R-3", "car.py::Car", "implements"),
        ("R-4", "car.py::Car.stop", "implements"),
        ("R-5", "car.py::go", "implements"),
        ("R-6", "car.py::left", "implements"),
        ("R-6", "car.py::right", "implements"),
        ("dsn~load~1", "Van.java::Van.load()", "implements"),
        ("R-7", "Van.java::Van.unload()", "implements"),
        ("R-8", "tests/test_car.py::test_go", "verifies"),
        ("R-1", "tests/test_car.py::test_go", "verifies"),
    }
    assert "markers to an id that the graph lacks: 1 (R-77)" in notes


def test_stripping_leaves_no_id_and_every_line():
    for text in (PYTHON, JAVA, TEST):
        stripped = without_markers(text)
        assert "R-" not in stripped
        assert "dsn~" not in stripped
        assert stripped.count("\n") == text.count("\n")
