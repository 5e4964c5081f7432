"""Compares our edges with a compiler's sites. The unit is a pair of a caller and its exact target.

A call counts if the source spells it as one, and its static target is a function, a method or a declared constructor
of the project. A call through an interface or a virtual method targets the declared method. A call in C targets the
definition, not the prototype. A target for which we have no element is a missed call.

These are optional, so they add to neither figure: the use of a macro, a call that a macro's body makes, an implicit
call (an operator, a destructor, a conversion), a function that is passed as a value, a function that is local to
another, a variable that holds a function, and a call for which the build chooses among several definitions.

These edges are not judged, and their number is reported: one from a macro, one to a type, one from a file that the
compiler did not read, one to a variant that it did not compile, and one whose caller calls that name at a place where
the compiler has no answer. Every other edge is wrong.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from .code import Calls, Code, Element
from .sites import ARGUMENTS, Site

_CALLABLE = ("function", "method")
_C_SUFFIXES = (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp")
_TEXT = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.DOTALL)
_CALLED = re.compile(rf"(?<![\w$#])([\w$#]+)(?=(?:\?\.|!|\.call|\.apply)?{ARGUMENTS})|<(?:\w+\.)?([A-Z]\w*)[\s/]")
_MACRO = re.compile(r"\s*(#\s*define\b|macro_rules!)")


@dataclass
class Score:
    right: int = 0
    """This many of our edges are right."""
    calls: int = 0
    unjudged: int = 0
    wrong: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        precision = self.right / max(1, self.right + len(self.wrong))
        recall = 1 - len(self.missed) / max(1, self.calls)
        errors = f"{len(self.wrong):,} wrong, {len(self.missed):,} missed, {self.unjudged:,} not judged"
        return f"{self.calls:,} calls: precision {precision:.3f}, recall {recall:.3f} ({errors})"


def score_of_pairs(ours: Calls, truth: Calls) -> Score:
    wrong, missed = ([" -> ".join(call) for call in sorted(calls)] for calls in (ours - truth, truth - ours))
    return Score(len(ours & truth), len(truth), 0, wrong, missed)


class Comparison:
    def __init__(self, code: Code, sites: Sequence[Site]) -> None:
        self._code = code
        self._around = cache(self._elements_around)
        self._elements = {each["id"]: each for elements in code.files.values() for each in elements}
        self._lines = {path: (self._elements[path]["text"] or "").split("\n") for path in code.files}
        self._read = {site.path for site in sites if site.role == "file"} & set(self._lines)
        self._sites = [site for site in sites if site.path in self._read and site.role != "file"]
        self._understood = {(site.path, site.line, site.name) for site in self._sites}
        self._compiled = {
            self._target(site.path, site.line, site.name) for site in self._sites if site.role == "definition"
        }

    def score(self) -> Score:
        required: dict[tuple[str, str], Site] = {}
        right, optional, found = set(), set(), set()
        for site in self._sites:
            # Generated and vendored files are not the project's own.
            if site.target_path not in self._lines:
                continue
            target = self._target(site.target_path, site.target_line, site.target_name)
            pairs = [(caller, target) for caller in self._callers(site.path, site.line)]
            if site.role == "optional":
                optional.update(pairs)
                continue
            required.setdefault(pairs[0], site)
            if ours := self._code.calls.intersection(pairs):
                right |= ours
                found.add(pairs[0])
        others = {call for call in self._code.calls - right - optional if call[0] in self._elements}
        targets = defaultdict(set)
        for site in self._sites:
            # A library's function can have a variant in the project, for another platform.
            if site.role != "definition" and site.path.endswith(_C_SUFFIXES):
                targets[self._callers(site.path, site.line)[0]].add(site.name)
        for caller, target in {*required, *right, *optional}:
            targets[caller].add(self._member(target))
        unanswered = self._unanswered()
        wrong = [call for call in sorted(others) if self._is_judged(*call, targets[call[0]], unanswered[call[0]])]
        missed = [self._shown(*pair, site.line) for pair, site in required.items() if pair not in found]
        return Score(len(right), len(required), len(others) - len(wrong), [self._shown(*c) for c in wrong], missed)

    def _elements_around(self, path: str, line: int) -> list[Element]:
        """Return the elements around a line, the innermost first."""
        around = [each for each in self._code.files[path] if each["start_line"] <= line <= each["end_line"]]
        return sorted(around, key=lambda each: (each["end_line"] - each["start_line"], -len(each["id"])))

    def _callers(self, path: str, line: int) -> list[str]:
        """Return each element that may own a call. A line on which a function starts or ends may hold other code."""
        callers = []
        for each in self._around(path, line):
            callers.append(each["id"])
            if each["kind"] in _CALLABLE and each["start_line"] < line < each["end_line"]:
                break
        return sorted(callers, key=lambda each: self._elements[each]["kind"] not in _CALLABLE) or [path]

    def _target(self, path: str, line: int, name: str) -> str:
        """Find a definition by its line and name. One with no name of its own is the function that starts there."""
        around = [each for each in self._around(path, line) if each["kind"] not in ("file", "class", "interface")]
        named = [each for each in around if _simple(each["name"]) == _simple(name)]
        starting = [each for each in around if each["start_line"] == line and each["kind"] in _CALLABLE]
        return next((each["id"] for each in named + starting), f"{path}:{line} {name} (no element)")

    def _member(self, identity: str) -> str:
        """Return what the variants of a definition have in common: its name, and its type's."""
        return re.sub(r"#\d+", "", identity.partition("::")[2])

    def _unanswered(self) -> dict[str, set[str]]:
        """Return the names that each element calls at places where the compiler has no answer."""
        names = defaultdict(set)
        for path in self._read:
            text = _TEXT.sub(lambda match: "\n" * match[0].count("\n"), "\n".join(self._lines[path]))
            for line, source in enumerate(text.split("\n"), 1):
                for name in map("".join, _CALLED.findall(source + "\n")):
                    if (path, line, name) not in self._understood:
                        for caller in self._callers(path, line):
                            names[caller].add(_simple(name))
                            # An alias may stand for any class.
                            if re.search(rf"\bnew\s+[\w$.]*\.{re.escape(name)}\b", source):
                                names[caller].add("constructor")
        return names

    def _is_judged(self, source: str, target: str, targets: set[str], unanswered: set[str]) -> bool:
        caller, called = self._elements[source], self._elements[target]
        if caller["path"] not in self._read or called["kind"] in ("class", "interface"):
            return False
        if caller["kind"] != "file" and _MACRO.match(self._lines[caller["path"]][caller["start_line"] - 1]):
            return False
        if target not in self._compiled and self._member(target) in targets:
            return False
        return not unanswered & {self._spelling(target), called["name"]}

    def _spelling(self, identity: str) -> str:
        """Return the name by which an element is called."""
        return _simple(self._elements[identity]["qualified_name"].removesuffix(".constructor"))

    def _shown(self, source: str, target: str, line: int | None = None) -> str:
        caller = self._elements[source]
        lines, first = self._lines[caller["path"]], caller["start_line"]
        if line is None:
            called = re.compile(rf"(?<!\w){re.escape(self._spelling(target))}!?{ARGUMENTS}")
            line = next((at for at in range(caller["end_line"], first, -1) if called.search(lines[at - 1])), first)
        return f"{source} -> {target}\n    {caller['path']}:{line}: {lines[line - 1].strip()[:160]}"


def _simple(name: str) -> str:
    return re.split(r"[.:#]", name)[-1]
