"""Recognises the tests of C and C++, and gives each the name by which its runner selects it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from tracegraph.loaders.code.elements import field_text, text_of
from tracegraph.loaders.code.tagged.defining import items_of, mark
from tracegraph.loaders.code.tagged.facts import AS_TYPE, FUNCTION, PROTOTYPE, UNKNOWN, Expression, Symbol
from tracegraph.loaders.code.tagged.walkers.c_expressions import CExpressions

_HEADER = re.compile(r"\b(?:CATCH_|DOCTEST_)?([A-Z][A-Z_]*+)\s*+\(((?:\"(?:\\.|[^\"\\])*+\"|[^()\"])*+)\)\s*+$")
_TITLE = re.compile(r'"((?:\\.|[^"\\])*+)"')
_LONGEST_HEADER = 1000
# GoogleTest, with the filters that select all instances of a test.
_BY_SUITE = {
    "TEST_P": "*/{}.{}/*",
    "TYPED_TEST": "{}/*.{}",
    "TYPED_TEST_P": "*/{}/*.{}",
}
# Catch2 and doctest.
_BY_TITLE = re.compile(r"(TEMPLATE_(\w+_)?)?TEST_CASE(_\w+)?|SCENARIO(_METHOD)?")
# Any other macro with this word before a body, as in Boost, Check, Zephyr, Azure's CTest and projects' own runners.
_BY_NAME = re.compile(r"(?!.*(SUITE|GROUP|CLASS))(\w+_|Z)?TEST(_\w+)?")
_HOOK_MACRO = re.compile(r"\w*TEST\w*_(INIT|INITIALIZE|CLEANUP|SETUP|TEAR_?DOWN)")
_SUITES = ("BOOST_AUTO_TEST_SUITE", "BOOST_FIXTURE_TEST_SUITE")
_END_OF_SUITE = "BOOST_AUTO_TEST_SUITE_END"
_HOOKS = {"setUp", "tearDown", "SetUp", "TearDown", "SetUpTestSuite", "TearDownTestSuite", "SetUpTestCase"}
REGISTRARS = re.compile(r"UtTest_Add\w*|ADD_TEST|RUN_TEST|cmocka_unit_test\w*|CU_add_test|g_test_add_func")
"""These take a test function, and perhaps its hooks after it."""
_SETS_UP = re.compile(r"(?i)set_?up|tear_?down|main$|(suite|tests|init|cleanup)$|^run")
_COMMENT_OR_WORD = re.compile(rb'"(?:\\.|[^"\\\n])*+"|//[^\n]*+|/\*.*?(?:\*/|\Z)|(\w++)', re.DOTALL)


class Test(NamedTuple):
    name: str
    test_name: str | None
    """This is None for a hook."""
    fixture: str = ""
    """This is the class whose members the test's body sees."""


class CTests(CExpressions):
    is_local = False
    """This is True inside a function's body."""

    def read(self, root: Node, source: bytes) -> None:
        self._suites: list[str] = []
        self._registered: list[list[str]] = []
        super().read(root, source)
        functions = {each.name: each for each in self.symbols if each.kind == FUNCTION and not each.flags & PROTOTYPE}
        is_test_file = self.rules.is_test(self.definitions.path)
        for name, function in functions.items():
            if is_test_file and name in _HOOKS:
                mark(function.element, "fixture")
            elif is_test_file and re.match("test[_A-Z]", name) and not function.parameters:
                mark(function.element, "test", name)
        tests = []
        for registrar, *names in self._registered:
            if test := next((functions[each] for each in names if each in functions), None):
                mark(test.element, "test", test.name)
                tests.append(test)
                # A hook may be defined in another file, or be named by a macro that wraps the registrar.
                self.enter(test)
                for hook in filter(str.isidentifier, [registrar, *names[names.index(test.name) + 1 :]]):
                    self.name(hook)
                self.leave()
        for each in _unregistered(functions.values(), tests, source) if is_test_file and tests else ():
            mark(each.element, "test", each.name)

    def on_call_expression(self, node: Node) -> Expression:
        name = field_text(node, "function")
        if REGISTRARS.fullmatch(name):
            self._registered.append([name, *map(text_of, items_of(node.child_by_field_name("arguments")))])
        elif name in _SUITES:
            self._suites.append(field_text(node, "arguments").strip("()").partition(",")[0].strip())
        elif name == _END_OF_SUITE:
            del self._suites[-1:]
        return super().on_call_expression(node)

    def on_compound_statement(self, node: Node) -> None:
        """The grammar reads most tests that a macro declares as a call, and a block after it."""
        before = None if self.is_local and self.scope.kind == FUNCTION else node.prev_named_sibling
        if before is None or not self.read_test(before, node):
            self.body(node)

    def body(self, node: Node) -> None:
        was_local, self.is_local = self.is_local, True
        self.block(node)
        self.is_local = was_local

    def read_test(self, header: Node, body: Node) -> bool:
        """Read a body as a test, if the text before it declares one."""
        test = _test_of(self.source[header.start_byte : body.start_byte].decode(errors="replace"), self._suites)
        if test is None:
            return False
        element = self.ending.get(body.end_byte)
        if not element:
            element = self.add("function", test.name.replace("#", " "), body)
            element.name, element.start_line = test.name, header.start_point[0] + 1
        mark(element, "test" if test.test_name else "fixture", test.test_name)
        symbol = self.symbol(FUNCTION, "", element)
        symbol.owner = self.row("name", test.fixture, self.scope.index, AS_TYPE) if test.fixture else UNKNOWN
        self.enter(symbol)
        self.body(body)
        self.leave()
        return True


def _unregistered(functions: Iterable[Symbol], tests: Sequence[Symbol], source: bytes) -> Iterator[Symbol]:
    """Yield the functions that look like the registered tests, but that no code in their file uses.

    Taking out its registration is how such a test is skipped, so it is still a test, and one that did not run.
    """
    counts = Counter(_COMMENT_OR_WORD.findall(source))
    shapes = {(len(each.parameters), _form_of(each.name)) for each in tests}
    for each in functions:
        is_alike = (len(each.parameters), form := _form_of(each.name)) in shapes
        if is_alike and form and counts[each.name.encode()] == 1 and not _SETS_UP.search(each.name):
            yield each


def _form_of(name: str) -> str:
    """Say whether the word `test` starts a name or comes later, as it is spelled."""
    found = re.search(r"(?<![a-z])test|Test|TEST", name)
    return "" if not found else found[0] if found.start() == 0 else f"_{found[0]}"


def _test_of(header: str, suites: list[str]) -> Test | None:
    """Return the test that the text before a body declares, within Boost's open suites."""
    match = _HEADER.search(header[-_LONGEST_HEADER:])
    if not match:
        return None
    macro, words = match[1], [each.strip() for each in match[2].split(",")]
    if _HOOK_MACRO.fullmatch(macro):
        return Test(macro, None)
    if (title := _TITLE.search(match[2])) and _BY_TITLE.fullmatch(macro):
        name = re.sub(r"\\(.)", r"\1", title[1])
        fixture = words[0].partition("<")[0] if macro.endswith(("_METHOD", "_FIXTURE")) else ""
        return Test(name, f"Scenario: {name}" if macro.startswith("SCENARIO") else name, fixture)
    if not _BY_NAME.fullmatch(macro) or not words[0].strip('"'):
        return None
    if len(words) == 2 and not macro.startswith("BOOST") and all(map(str.isidentifier, words)):
        test_name = _BY_SUITE.get(macro, "{}.{}").format(*words)
        return Test(".".join(words), test_name, words[0] if macro.endswith(("_F", "_P", "TYPED_TEST")) else "")
    name = words[0].strip('"')
    return Test(name, "/".join([*suites, name]), words[-1] if "FIXTURE" in macro else "")
