"""Finds the code and the requirements that the name of a test or a suite means."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from tracegraph.graph import Graph
from tracegraph.graph.direction import is_test_code
from tracegraph.graph.names import is_one
from tracegraph.graph.refs import Ref
from tracegraph.graph.standing import has_trait
from tracegraph.identifiers import spaced

_PREFIX = re.compile(r"^[\w.-]+:(?![: ])")
# GoogleTest numbers the instances of a test after its name, and those of a typed suite after the suite's.
_PARAMETERS = re.compile(r"[\[({].*|/\d+(?=\.|$)", re.DOTALL)
_TEST_MACRO = re.compile(r"\b\w*TEST\w*\((\w+)(?:, ?(\w+))?\)")
_LONGEST_ID = 6
# These words can stand between the start of a name and an id, or between two ids.
_LEADING = {"test", "tests", "verify", "verifies", "check", "covers", "req", "requirement", "case", "and", "it"}
_TITLED = ("C", "C++", "JavaScript", "TypeScript")
"""In these languages a macro or a callback declares a test, so its name need not be part of its id."""


def unprefixed(name: str) -> str:
    return _PREFIX.sub("", name)


class TestNames:
    def __init__(self, graph: Graph) -> None:
        self.functions: set[str] = set()
        self._functions_by_file: dict[str, list[Ref]] = defaultdict(list)
        self._test_files: dict[str, list[str]] = defaultdict(list)
        self._go_packages: dict[str, list[str]] = defaultdict(list)
        self._bases: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[str, list[tuple[str, str, bool, list[str]]]] = defaultdict(list)
        elements = graph.select("CodeElement", "id", "kind", "path", "qualified_name", "language", "test_name")
        elements = elements.filter(~pl.col("kind").is_in(["package", "field"]))
        namesakes = _namesakes(graph)
        title = pl.when(pl.col("language").is_in(_TITLED)).then("test_name")
        columns = elements.select("id", "kind", "path", "qualified_name", title, is_test=is_test_code(pl.col("id")))
        for each, kind, path, qualified, test_name, is_test in columns.iter_rows():
            own = _PARAMETERS.sub("", _TEST_MACRO.sub(r"\1.\2", namesakes.get(each, each).partition("::")[2]))
            steps = _steps(f"{path.rpartition('.')[0]}/{own}")
            spellings = (steps, _steps(qualified or ""), *_titles(path, test_name))
            for spelling in spellings if namesakes.get(each, each) else ():
                self._by_name[spelling[-1] if spelling else ""].append((each, path, is_test, spelling))
            if kind in ("method", "function"):
                self.functions.add(each)
                self._functions_by_file[path].append(Ref.of("CodeElement", each))
            elif kind == "file" and is_test:
                self._test_files[path.rpartition("/")[2]].append(path)
                if path.endswith("_test.go"):
                    self._go_packages[path.rpartition("/")[0]].append(path)
        self._runners = dict(elements.select("id", "test_name").drop_nulls().iter_rows())
        for name in ("INHERITS", "IMPLEMENTS"):
            for heir, base in graph.select(name, "source", "target").sort("target").iter_rows():
                self._bases[heir].append(base)
        self._requirements: dict[tuple[str, ...], list[Ref]] = defaultdict(list)
        for each in graph.select("Requirement", "id")["id"]:
            words = _words(unprefixed(each))
            if len(words) > 1 and words[0].isalpha() and words[-1].isdigit():
                self._requirements[words].append(Ref.of("Requirement", each))

    def code_of(self, name: str, path: str) -> list[Ref]:
        """Return a test's function, or else the class or file that its name or the report gives.

        An inherited test has both its function and the class that ran it.
        """
        steps = _steps(_PARAMETERS.sub("", name))
        if self._bases and len(steps) > 1:
            for heir in self._best(steps[:-1], path, anywhere=False):
                if inherited := self._inherited(heir.id, steps[-1]):
                    return [*inherited, heir]
        for end in range(len(steps), 0, -1):
            if found := self._best(steps[:end], path, anywhere=end == len(steps) > 1):
                return found
        return self._best(_steps(path.rpartition(".")[0]), path, anywhere=False)

    def whole_named(self, name: str, path: str) -> list[Ref]:
        """Return the class or file that has that very name, or the test files of the Go package with that path."""
        name = name.replace("\\", "/")
        files = [each for each in self._test_files.get(name.rpartition("/")[2], ()) if _is_same_file(each, name)]
        if not files and (found := self._best(_steps(name), path, anywhere=False)):
            return [each for each in found if each.id not in self.functions]
        folders = name.split("/")
        # The root of a module has no folder to go by, so only an import path that begins with a host can mean it.
        endings = ["/".join(folders[start:]) for start in range(len(folders) + ("." in folders[0] and "/" in name))]
        files = files or next(filter(None, map(self._go_packages.get, endings)), [])
        return [Ref.of("CodeElement", each) for each in files]

    def functions_in(self, whole: Ref) -> list[Ref]:
        inside = self._functions_by_file.get(whole.path, [])
        if whole.id == whole.path:
            return inside
        # The tests of a GoogleTest fixture stand beside its class.
        return [each for each in inside if _TEST_MACRO.sub(r"\1.\2", each.id).startswith(f"{whole.id}.")]

    def requirements_in(self, name: str) -> Iterator[tuple[Ref, bool]]:
        """Yield the requirements whose ids are in a test's name, each with whether the name surely means it.

        It does if the id begins or ends a part of the name, as in test_tc_12_login, or is spelled exactly. In the
        middle of a sentence the same letters and digits may be chance, as in test_reboot_by_sw_12_times.
        """
        written = name.partition("[")[0]
        # An id such as SW-1.2 has a dot of its own.
        for part in re.split(r"[/:$#+(),]|(?<![A-Z])\.(?!\d)", written):
            words, is_at_start, after = _words(part), True, 0
            for start, word in enumerate(words):
                ends = range(min(len(words), start + _LONGEST_ID), start + 1, -1) if start >= after else ()
                if end := next((each for each in ends if words[start:each] in self._requirements), 0):
                    found, after = self._requirements[words[start:end]], end
                    # REQ_1_2 is not REQ-1.
                    if len(found) == 1 and not "".join(words[end : end + 1]).isdigit():
                        yield found[0], is_at_start or end == len(words) or unprefixed(found[0].id) in written
                is_at_start &= start < after or word in _LEADING

    def _inherited(self, heir: str, name: str) -> list[Ref]:
        """Return the method that a class has from its bases, or none if it has its own.

        Where several bases have one, the parser knows which of them runs.
        """
        if heir not in self._bases:
            return []
        classes = [heir]
        for each in classes:
            classes += [base for base in self._bases.get(each, ()) if base not in classes]
        namesakes = dict.fromkeys(each for each, *_ in self._by_name.get(name, ()) if each in self.functions)
        by_class = [[e for e in namesakes if _PARAMETERS.sub("", e.removeprefix(f"{one}.")) == name] for one in classes]
        runner = re.compile(rf"(^|,){re.escape(self._runners.get(heir, heir))}(::|#)")
        known = [each for some in by_class for each in some if runner.search(self._runners.get(each, ""))]
        found = [] if by_class[0] else known or next(filter(None, by_class), [])
        return [Ref.of("CodeElement", each) for each in found]

    def _best(self, steps: Sequence[str], path: str, anywhere: bool) -> list[Ref]:
        """Return the code element that best fits the parts of a test's name.

        Only test code and the report's own file are considered, unless `anywhere` is set. It is set for a whole name,
        because Rust keeps tests beside the code.
        """
        fits: dict[tuple[bool, int, bool], dict[Ref, None]] = defaultdict(dict)
        for each, file, is_test, spelling in self._by_name.get(steps[-1], ()) if steps else ():
            shared = _shared_ending(steps, spelling)
            same_file = bool(path) and _is_same_file(path, file)
            is_named = shared >= min(2, len(steps), len(spelling))
            if _in_package(steps, spelling):
                is_named, shared = True, max(shared, 1 + _shared_ending(steps[:-1], spelling[:-2]))
            if same_file or (is_named and (is_test or (anywhere and shared > 1))):
                fits[same_file, shared, each != file][Ref.of("CodeElement", each)] = None
        found = list(fits[max(fits)]) if fits else []
        return found if is_one(found) else []


def _namesakes(graph: Graph) -> dict[str, str]:
    """Among definitions with one name, give the id without a number to those that run, and none to the others.

    In Python a later definition replaces an earlier one. In any language, a live one replaces a dead one.
    """
    code = graph.select("CodeElement", "id", "kind", "language", "start_line", "traits")
    code = code.filter(pl.col("kind").is_in(["class", "function", "method"]))
    code = code.with_columns(plain=pl.col("id").str.replace_all(r"#\d+(\.|$)", "$1"), is_dead=has_trait("dead"))
    is_python = pl.col("language") == "Python"
    code = code.filter(pl.col("plain").is_duplicated(), is_python | pl.col("is_dead").any().over("plain"))
    is_last = pl.col("start_line") == pl.col("start_line").filter(~pl.col("is_dead")).max().over("plain")
    runs = ~pl.col("is_dead") & (is_last | ~is_python)
    return dict(code.select("id", pl.when(runs).then("plain").otherwise(pl.lit(""))).iter_rows())


def _titles(path: str, test_name: str | None) -> list[list[str]]:
    """Spell a test's name after its file's. A title of several words is distinct enough without the file."""
    title = _steps(_PARAMETERS.sub("", test_name or ""))
    in_file = [*_steps(path.rpartition(".")[0]), *title]
    return [] if not title else [in_file, title] if " " in title[-1] else [in_file]


def _is_same_file(first: str, second: str) -> bool:
    return f"/{first}".endswith(f"/{second}") or f"/{second}".endswith(f"/{first}")


def _in_package(steps: Sequence[str], spelling: Sequence[str]) -> bool:
    """Return whether a name fits a Go test, which reports name by its package and not by its file."""
    return len(spelling) > 1 and steps[-1].startswith("Test") and spelling[-2].endswith("_test")


def _shared_ending(first: Sequence[str], second: Sequence[str]) -> int:
    same = [a == b for a, b in zip(reversed(first), reversed(second), strict=False)]
    return [*same, False].index(False)


def _steps(name: str) -> list[str]:
    return [step.strip() for step in re.split(r"[./:$#+]+", name) if step]


def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Za-z]+|\d+", spaced(name)))
