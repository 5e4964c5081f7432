"""Covers what the graph has no edges for: languages whose calls are not read, data files, and other processes."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

import polars as pl

from tracegraph.audit.affected_tests.configured import SCRIPT_CONFIGURATION
from tracegraph.graph import Graph
from tracegraph.loaders.code.languages import LANGUAGES
from tracegraph.loaders.formats.skipped import skip_note
from tracegraph.paths import is_support

_CALL_EACH_OTHER = (
    ("Java", "Kotlin", "Groovy", "Scala", "JSP"),
    ("JavaScript", "TypeScript", "Vue"),
    ("C", "C++", "Objective-C", "Swift", "Assembly", "Fortran", "Ada"),
    ("Python", "Cython"),
    ("Erlang", "Elixir"),
)
_UNFOLLOWED = [each.name for each in LANGUAGES if not each.has_calls]
_BUILD_FILES = {
    r"pyproject\.toml|setup\.cfg|(tox|pytest)\.ini|(uv|poetry)\.lock|(requirements|constraints).*\.txt": ["Python"],
    r"pom\.xml|.*\.gradle": ["Java", "Kotlin", "Groovy", "Scala"],
    r"package(-lock)?\.json|yarn\.lock|pnpm-lock\.yaml|tsconfig.*\.json": ["JavaScript", "TypeScript"],
    SCRIPT_CONFIGURATION: ["JavaScript", "TypeScript"],
    r"go\.(mod|sum|work)": ["Go"],
    r"Cargo\.(toml|lock)": ["Rust"],
    r"CMakeLists\.txt|.*\.cmake|meson\.build|(GNUm|M)akefile(\.am)?|BUILD(\.bazel)?": ["C", "C++"],
    r".*\.csproj": ["C#"],
}
_DATA_FOLDER = re.compile(r"(^|[/_.-])(snapshots?|fixtures?|test-?data|goldens?)_*/")
_STARTS_A_PROCESS = (
    r"\bsubprocess\.(run|call|check_\w+|Popen)\(|\bsys\.executable|[\"':](child_process|execa)[\"']"
    r"|new ProcessBuilder\(|\bexec\.Command(Context)?\(|\bCommand::(new|cargo_bin)\(|\bProcess\.Start\("
)


def process_starters(graph: Graph, elements: pl.DataFrame, changed: list[int]) -> list[tuple[int, int]]:
    """Return pairs of a change and the code among the tests that starts a program, which may be the project's own."""
    changes = elements[changed].filter(~pl.col("among_tests")).unique("family", keep="first")
    code = elements.filter("among_tests").join(changes.select("family", change="node"), on="family")
    files = graph.select("CodeElement", "id", "text", id=code.filter(kind="file")["id"])
    lines = files.filter(pl.col("text").str.contains(_STARTS_A_PROCESS)).select(
        path="id", text=pl.col("text").str.split("\n")
    )
    lines = lines.explode("text").with_columns(line=pl.int_range(1, pl.len() + 1).over("path"))
    lines = lines.filter(pl.col("text").str.contains(_STARTS_A_PROCESS), ~pl.col("text").str.contains(r"[\"']git\b"))
    around = lines.join(code, on="path").filter(pl.col("line").is_between("start_line", "end_line"))
    innermost = around.sort("start_line", "id").unique(["path", "line"], keep="last")
    return sorted(set(innermost.select("change", "node").iter_rows()))


def related_files(elements: pl.DataFrame, changed: list[int]) -> Iterator[tuple[int, int]]:
    """Yield pairs of a change and a test file that may depend on it, where the calls of either are not read."""
    tests = elements.filter("is_test", kind="file")
    for node, language in (
        elements[changed].unique("language", keep="first", maintain_order=True).select("node", "language").rows()
    ):
        near = next((group for group in _CALL_EACH_OTHER if language in group), (language,))
        wanted = [each for each in near if each in _UNFOLLOWED or language in _UNFOLLOWED]
        yield from ((node, test) for test in tests.filter(pl.col("language").is_in(wanted))["node"])


def tests_built_by(elements: pl.DataFrame, path: str) -> list[int]:
    """Return the test files in and below the folder of a file that sets their libraries or how they are built."""
    folder, slash, name = path.rpartition("/")
    languages = next((some for pattern, some in _BUILD_FILES.items() if re.fullmatch(pattern, name)), [])
    is_built = pl.col("language").is_in(languages) & pl.col("path").str.starts_with(folder + slash)
    return elements.filter("is_test", is_built, kind="file")["node"].to_list() if languages else []


def is_test_data(path: str, is_code: bool) -> bool:
    """Say whether tests may read a file by a path that they compute, as they do a snapshot or a golden file."""
    return bool(_DATA_FOLDER.search(path)) or (not is_code and (is_support(path) or path.endswith(".snap")))


def tests_beside(elements: pl.DataFrame, path: str, is_named: bool) -> list[int]:
    """Return the test files that a data file is called after. Else, unless code names it, return the nearest ones."""
    tests = elements.filter("is_test", ~pl.col("path").str.contains(_DATA_FOLDER.pattern), kind="file")
    for folder in PurePosixPath(path).parents:
        prefix = f"{folder}/".removeprefix("./")
        if below := tests.filter(pl.col("path").str.starts_with(prefix)).select("node", "name").rows():
            inside = f"/{path.removeprefix(prefix)}"
            owners = [node for node, name in below if any(f"/{name.rpartition('.')[0]}{end}" in inside for end in "./")]
            return owners or ([] if is_named else [node for node, _ in below])
    return []


def files_naming(graph: Graph, names: Sequence[str]) -> list[tuple[str, str]]:
    """Return pairs of a name and a source file that has it as a whole word."""
    if not names:
        return []
    files = graph.select("CodeElement", "id", "text", kind="file")
    files = files.with_columns(name=pl.col("text").str.extract_many(list(names), overlapping=True).list.unique())
    found = files.explode("name").drop_nulls().sort("name", "id").select("name", "id", "text").iter_rows()
    return [(name, path) for name, path, text in found if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)]


def name_of(path: str, is_code: bool) -> str:
    """Return the word by which code would refer to a file. An import leaves out the suffix."""
    file = PurePosixPath(path)
    return file.name if not is_code else file.parent.name if file.stem in ("__init__", "index", "mod") else file.stem


def is_unfollowed(language: str | None) -> bool:
    return language in _UNFOLLOWED


def notes_on(elements: pl.DataFrame, changed: list[int], other_files: Sequence[str]) -> list[str]:
    """Say what could not be seen, so that a short list of tests is not taken for a complete one."""
    files = elements.filter(pl.col("language").is_in(_UNFOLLOWED), kind="file")
    is_changed = pl.col("node").is_in(elements["file"].gather(changed).implode())
    languages = set(elements["language"].gather(changed))
    near = [each for group in _CALL_EACH_OTHER if languages.intersection(group) for each in group]
    may_depend = pl.col("language").is_in([*near, *languages - {None}]) | pl.col("is_test")
    notes = skip_note(
        "Changed files that are not code in the graph, so that what reads them may be missed", other_files
    )
    for what, some in (
        ("Changed files", files.filter(is_changed)),
        ("Files that may depend on the change", files.filter(~is_changed, may_depend, bool(changed))),
    ):
        for (language,), group in some.group_by("language", maintain_order=True):
            notes += skip_note(f"{what} in {language}, whose calls are not parsed", group["path"].to_list())
    return notes
